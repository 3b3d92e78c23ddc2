//! The ground between a grid of heights and a flat base.
//!
//! Each cell of the grid is two triangles, with diagonals that alternate from the middle outward.
//! No diagonal is its own mirror image, so an odd count of cells has its middle one halved. Under
//! each point stands a column of evenly spaced vertices, as many as its depth asks for. A triangle's
//! three columns are climbed together, the lowest step first, and each step is a tetrahedron.

use glam::{DVec2, DVec3, IVec3};

use super::{Lattice, check_length, check_length_or_zero, check_size, grid, layers_along};
use crate::topology::is_collapsed;
use crate::{MeshError, TetMesh, TriMesh};

/// A column shallower than this share of a cell has no depth: its elements would be flat.
const SHALLOW: f64 = 1e-6;

/// A grid of heights along z, centred on the origin in x and y.
#[derive(Clone, Debug)]
pub struct Heightfield {
    /// The top of each column, by x and then y.
    tops: Vec<Vec<DVec3>>,
    base: f64,
    /// The side of a square as large as a cell.
    spacing: f64,
}

impl Heightfield {
    /// `heights[x][y]` spans `size`. By default, the base is as thick as a cell is wide.
    pub fn new(
        heights: &[Vec<f64>],
        size: DVec2,
        base_thickness: Option<f64>,
    ) -> Result<Self, MeshError> {
        let counts = [heights.len(), heights.first().map_or(0, Vec::len)];
        if counts.iter().any(|&count| count < 2) || heights.iter().any(|row| row.len() != counts[1])
        {
            let requirement = "at least 2 by 2, with rows of one length";
            return Err(MeshError::parameter(
                "the size of `heights`",
                counts,
                requirement,
            ));
        }
        check_length("size", size.x)?;
        check_length("size", size.y)?;
        let cells = DVec2::from(counts.map(|count| (count - 1) as f64));
        let spacing = (size / cells).element_product().sqrt();
        let thickness = base_thickness.unwrap_or(spacing);
        check_length_or_zero("base_thickness", thickness)?;
        let least = heights
            .iter()
            .flatten()
            .copied()
            .fold(f64::INFINITY, f64::min);
        let [along_x, along_y] = counts.map(stations);
        let top = |[x0, x1]: [usize; 2], [y0, y1]: [usize; 2]| {
            let place = DVec2::new((x0 + x1) as f64, (y0 + y1) as f64);
            let height = |x: usize| heights[x][y0].midpoint(heights[x][y1]);
            ((place - cells) / cells * size / 2.0).extend(height(x0).midpoint(height(x1)))
        };
        let row = |&x| along_y.iter().map(|&y| top(x, y)).collect();
        Ok(Self {
            tops: along_x.iter().map(row).collect(),
            base: least - thickness,
            spacing,
        })
    }

    /// Whether some triangles lie on the base itself, where the solid has nothing.
    pub fn has_bare_ground(&self) -> bool {
        (self.triangles()).any(|triangle| triangle.iter().all(|&column| self.depth(column) == 0.0))
    }

    /// Its tetrahedra.
    pub fn solid(&self) -> Result<TetMesh, MeshError> {
        let columns = || grid(self.cells() + 1);
        let deepest = columns()
            .map(|column| self.depth(column))
            .fold(0.0, f64::max);
        if deepest == 0.0 {
            return Err(MeshError::NoVolume);
        }
        let cell = deepest / layers_along(deepest, self.spacing, 8.0);
        let layers = |column| match self.depth(column) {
            0.0 => 0.0,
            depth => (depth / cell).round().max(1.0),
        };
        check_size("heights", 6.0 * columns().map(layers).sum::<f64>())?;
        let mut lattice = Lattice::new(|point: IVec3| {
            self.place(point, f64::from(point.z) / layers(point).max(1.0))
        });
        // Ties go by the distance from the middle, which mirrored columns share.
        let turn = |point: IVec3| {
            let middle_of_step = (f64::from(point.z) + 0.5) * self.depth(point) / layers(point);
            let offset = (2 * point - self.cells()).abs();
            (middle_of_step.to_bits(), offset.x, offset.y)
        };
        let mut tets = Vec::new();
        for mut front in self.triangles() {
            while let Some(next) = (0..3)
                .filter(|&corner| f64::from(front[corner].z) < layers(front[corner]))
                .min_by_key(|&corner| turn(front[corner]))
            {
                tets.push(lattice.element([front[0], front[1], front[2], front[next] + IVec3::Z]));
                front[next].z += 1;
            }
        }
        lattice.into_tet_mesh(tets)
    }

    /// A surface alone. Bare ground is a sheet with two sides.
    pub fn surface(&self) -> Result<TriMesh, MeshError> {
        let mut lattice = Lattice::new(|point: IVec3| self.place(point, f64::from(point.z)));
        let top = |column: IVec3| column.with_z(i32::from(self.depth(column) > 0.0));
        let cells = self.cells();
        let on_rim = |a: IVec3, b: IVec3| {
            (0..2).any(|axis| a[axis] == b[axis] && a[axis] % cells[axis] == 0)
        };
        let mut triangles = Vec::new();
        for [a, b, c] in self.triangles() {
            triangles.extend([[a, b, c].map(top), [a, c, b]].map(|each| lattice.element(each)));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if on_rim(from, to) {
                    let wall = [[from, to, top(to)], [from, top(to), top(from)]];
                    triangles.extend(wall.map(|half| lattice.element(half)));
                }
            }
        }
        triangles.retain(|&triangle| !is_collapsed(triangle));
        TriMesh::new(lattice.vertices, triangles)
    }

    /// An even number along x and y, and none along z.
    fn cells(&self) -> IVec3 {
        IVec3::new(self.tops.len() as i32 - 1, self.tops[0].len() as i32 - 1, 0)
    }

    /// The triangles of the grid, counter-clockwise as seen from above.
    fn triangles(&self) -> impl Iterator<Item = [IVec3; 3]> {
        let middle = self.cells() / 2;
        grid(self.cells().with_z(1)).flat_map(move |a| {
            let [b, c, d] = [a + IVec3::X, a + IVec3::X + IVec3::Y, a + IVec3::Y];
            match (a - middle).element_sum() % 2 {
                0 => [[a, b, c], [a, c, d]],
                _ => [[a, b, d], [b, c, d]],
            }
        })
    }

    fn top(&self, column: IVec3) -> DVec3 {
        self.tops[column.x as usize][column.y as usize]
    }

    fn depth(&self, column: IVec3) -> f64 {
        let depth = self.top(column).z - self.base;
        if depth < SHALLOW * self.spacing {
            0.0
        } else {
            depth
        }
    }

    /// The point that is the share `up` of the way from the base to the top of a column.
    fn place(&self, column: IVec3, up: f64) -> DVec3 {
        let top = self.top(column);
        top.with_z(self.base * (1.0 - up) + top.z * up)
    }
}

/// For each line of the grid, the two of `count` given lines whose mean it is.
fn stations(count: usize) -> Vec<[usize; 2]> {
    let mut stations: Vec<_> = (0..count).map(|line| [line, line]).collect();
    if count.is_multiple_of(2) {
        stations.insert(count / 2, [count / 2 - 1, count / 2]);
    }
    stations
}
