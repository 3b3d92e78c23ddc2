//! Which elements meet at each face or edge. Found by sorting, so the order never varies.

/// The corners of a positive tetrahedron's faces, wound outward. Face `i` is opposite corner `i`.
pub(crate) const TET_FACES: [[usize; 3]; 4] = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];
/// Edge `i` is opposite edge `5 - i`.
pub(crate) const TET_EDGES: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

/// One element's use of a face (`N` = 3) or an edge (`N` = 2).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side<const N: usize> {
    /// In rising order.
    pub vertices: [u32; N],
    pub element: u32,
    /// Whether the element runs through `vertices` against their order.
    pub reversed: bool,
}

impl Side<3> {
    pub fn outward(&self) -> [u32; 3] {
        let [a, b, c] = self.vertices;
        if self.reversed { [a, c, b] } else { [a, b, c] }
    }
}

/// The sides of a mesh, sorted so that those on the same vertices are neighbours.
pub(crate) struct Sides<const N: usize>(Vec<Side<N>>);

impl<const N: usize> Sides<N> {
    /// For each distinct face or edge, its uses.
    pub fn groups(&self) -> impl Iterator<Item = &[Side<N>]> {
        self.0.chunk_by(|a, b| a.vertices == b.vertices)
    }
}

impl Sides<3> {
    pub fn of_tets(tets: &[[u32; 4]]) -> Self {
        let mut sides = Vec::with_capacity(4 * tets.len());
        for (tet, element) in tets.iter().zip(0..) {
            for face in TET_FACES {
                let [a, b, c] = lowest_first(face.map(|corner| tet[corner]));
                sides.push(Side {
                    vertices: [a, b.min(c), b.max(c)],
                    element,
                    reversed: b > c,
                });
            }
        }
        sides.sort_unstable();
        Self(sides)
    }
}

impl Sides<2> {
    /// A triangle that repeats a vertex bounds nothing and is left out.
    pub fn of_triangles(triangles: &[[u32; 3]]) -> Self {
        let mut sides = Vec::with_capacity(3 * triangles.len());
        for (&[a, b, c], element) in triangles.iter().zip(0..) {
            if !is_collapsed([a, b, c]) {
                sides.extend([(a, b), (b, c), (c, a)].map(|(from, to)| Side {
                    vertices: [from.min(to), from.max(to)],
                    element,
                    reversed: from > to,
                }));
            }
        }
        sides.sort_unstable();
        Self(sides)
    }

    /// The edges that are not run through equally often in both directions.
    pub fn unbalanced_count(&self) -> usize {
        let reversed = |group: &[Side<2>]| group.iter().filter(|side| side.reversed).count();
        self.groups()
            .filter(|group| 2 * reversed(group) != group.len())
            .count()
    }

    /// The edges with an odd number of triangles, which no choice of winding balances.
    pub fn open_count(&self) -> usize {
        self.groups().filter(|group| group.len() % 2 == 1).count()
    }
}

pub(crate) fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    a == b || b == c || c == a
}

/// The same triangle with the same winding, starting at its lowest index.
pub(crate) fn lowest_first([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}
