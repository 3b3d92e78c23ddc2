//! Light handles on the parts of a mesh.

use std::fmt;
use std::hash::{Hash, Hasher};

use glam::DVec3;

use super::Meshed;
use super::topology::adjacency;

/// The corners that each edge of a tetrahedron joins, which is also the order of mid-edge nodes.
pub(crate) const TET_EDGES: [[usize; 2]; 6] = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];

/// Defines handles, which are equal if they have the same index in the very same mesh.
macro_rules! handles {
    ($($(#[doc = $doc:literal])+ $name:ident,)*) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy)]
        pub struct $name<M> {
            pub(crate) owner: M,
            pub(crate) index: usize,
        }

        impl<M: Meshed> $name<M> {
            pub(super) fn new(owner: M, index: usize) -> Self {
                Self { owner, index }
            }

            /// Its number among its own kind, counted from 0.
            pub fn index(self) -> usize {
                self.index
            }
        }

        impl<M: Meshed> PartialEq for $name<M> {
            fn eq(&self, other: &Self) -> bool {
                self.index == other.index
                    && std::ptr::eq(self.owner.tet_mesh(), other.owner.tet_mesh())
            }
        }

        impl<M: Meshed> Eq for $name<M> {}

        impl<M> Hash for $name<M> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.index.hash(state);
            }
        }

        impl<M> fmt::Debug for $name<M> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({})", stringify!($name), self.index)
            }
        }
    )*};
}

handles! {
    /// A vertex.
    Vertex,
    /// A vertex on the surface, under the surface's own numbering.
    SurfaceVertex,
    /// An edge with a direction.
    Edge,
    /// One side of one tetrahedron. An inner triangle is two faces, each the other's opposite.
    Face,
    /// A face on the surface, under the surface's own numbering.
    SurfaceFace,
    /// A tetrahedron.
    Tet,
}

impl<M: Meshed> Vertex<M> {
    /// Where it is: for a solid, in the world and now.
    pub fn position(self) -> [f64; 3] {
        self.point().into()
    }

    /// The same vertex under the surface's numbering, if it is on the surface.
    pub fn surface_vertex(self) -> Option<SurfaceVertex<M>> {
        let (adjacency, vertex) = (adjacency(&self.owner), self.index as u32);
        let index = adjacency.surface_vertices_before(vertex);
        (adjacency.surface_vertices().get(index) == Some(&vertex))
            .then(|| SurfaceVertex::new(self.owner, index))
    }

    /// Whether a surface face has it.
    pub fn is_on_surface(self) -> bool {
        self.surface_vertex().is_some()
    }

    fn point(self) -> DVec3 {
        self.owner.position_of(self.index)
    }
}

impl<M: Meshed> SurfaceVertex<M> {
    /// The same vertex under the numbering of all vertices.
    pub fn vertex(self) -> Vertex<M> {
        vertex(
            self.owner,
            adjacency(&self.owner).surface_vertices()[self.index],
        )
    }

    /// The position of its [`vertex`](Self::vertex).
    pub fn position(self) -> [f64; 3] {
        self.vertex().position()
    }
}

impl<M: Meshed> Edge<M> {
    /// Where it starts and where it ends.
    pub fn vertices(self) -> [Vertex<M>; 2] {
        (adjacency(&self.owner).edge(self.index)).map(|end| vertex(self.owner, end))
    }

    /// The edge that runs the other way.
    pub fn opposite(self) -> Self {
        Self::new(self.owner, self.index ^ 1)
    }

    /// Its length, m.
    pub fn length(self) -> f64 {
        let [start, end] = self.vertices().map(Vertex::point);
        start.distance(end)
    }

    /// The distance from a point to the nearest place on it, ends included, m.
    pub fn distance_to(self, point: [f64; 3]) -> f64 {
        let [start, end] = self.vertices().map(Vertex::point);
        let (along, offset) = (end - start, DVec3::from(point) - start);
        let share = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        offset.distance(share.clamp(0.0, 1.0) * along)
    }

    fn between(owner: M, from: u32, to: u32) -> Self {
        Self::new(owner, adjacency(&owner).edge_between(from, to))
    }
}

impl<M: Meshed> Face<M> {
    /// Its corners, counter-clockwise as seen from outside its tetrahedron.
    pub fn vertices(self) -> [Vertex<M>; 3] {
        self.corners().map(|corner| vertex(self.owner, corner))
    }

    /// Its edges, each from one of its [`vertices`](Self::vertices) to the next.
    pub fn edges(self) -> [Edge<M>; 3] {
        let [a, b, c] = self.corners();
        [(a, b), (b, c), (c, a)].map(|(from, to)| Edge::between(self.owner, from, to))
    }

    /// The tetrahedron that it bounds.
    pub fn tet(self) -> Tet<M> {
        Tet::new(self.owner, self.index / 4)
    }

    /// Its area, m^2.
    pub fn area(self) -> f64 {
        self.area_vector().length()
    }

    /// The unit vector that points out of its tetrahedron.
    pub fn normal(self) -> [f64; 3] {
        self.area_vector().normalize_or_zero().into()
    }

    /// The same triangle as a face of the neighbouring tetrahedron. A face on the surface has none.
    pub fn opposite(self) -> Option<Self> {
        let opposite = adjacency(&self.owner).opposite_face(self.index);
        opposite.map(|index| Self::new(self.owner, index))
    }

    /// The same face under the surface's numbering, if it is on the surface.
    pub fn surface_face(self) -> Option<SurfaceFace<M>> {
        let index = adjacency(&self.owner).surface_face_of(self.index);
        index.map(|index| SurfaceFace::new(self.owner, index))
    }

    /// Whether no tetrahedron lies beyond it.
    pub fn is_on_surface(self) -> bool {
        self.surface_face().is_some()
    }

    fn corners(self) -> [u32; 3] {
        self.owner.tet_mesh().face(self.index)
    }

    fn area_vector(self) -> DVec3 {
        let [a, b, c] = self.vertices().map(Vertex::point);
        (b - a).cross(c - a) / 2.0
    }
}

impl<M: Meshed> SurfaceFace<M> {
    /// The same face under the numbering of all faces.
    pub fn face(self) -> Face<M> {
        Face::new(
            self.owner,
            adjacency(&self.owner).surface_faces()[self.index],
        )
    }

    /// Its corners, counter-clockwise as seen from outside.
    pub fn vertices(self) -> [SurfaceVertex<M>; 3] {
        let index = |corner| adjacency(&self.owner).surface_vertices_before(corner);
        (self.face().corners()).map(|corner| SurfaceVertex::new(self.owner, index(corner)))
    }

    /// The area of its [`face`](Self::face), m^2.
    pub fn area(self) -> f64 {
        self.face().area()
    }
}

impl<M: Meshed> Tet<M> {
    /// Its corners.
    pub fn vertices(self) -> [Vertex<M>; 4] {
        self.corners().map(|corner| vertex(self.owner, corner))
    }

    /// Its edges, from corner to corner: 01, 12, 02, 03, 13 and 23.
    pub fn edges(self) -> [Edge<M>; 6] {
        let corners = self.corners();
        TET_EDGES.map(|[from, to]| Edge::between(self.owner, corners[from], corners[to]))
    }

    /// The face opposite each corner.
    pub fn faces(self) -> [Face<M>; 4] {
        [0, 1, 2, 3].map(|corner| Face::new(self.owner, 4 * self.index + corner))
    }

    /// The volume between its corners, m^3.
    pub fn volume(self) -> f64 {
        let [a, b, c, d] = self.vertices().map(Vertex::point);
        (b - a).cross(c - a).dot(d - a) / 6.0
    }

    fn corners(self) -> [u32; 4] {
        self.owner.tet_mesh().tets()[self.index]
    }
}

fn vertex<M: Meshed>(owner: M, index: u32) -> Vertex<M> {
    Vertex::new(owner, index as usize)
}
