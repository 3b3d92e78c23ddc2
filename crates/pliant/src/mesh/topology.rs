//! The way into a mesh's parts.

use std::fmt;

use glam::DVec3;
use pliant_mesh::Adjacency;

use super::{Edge, Face, SurfaceFace, SurfaceVertex, Tet, TetMesh, Vertex};

/// What handles point into: a `&`[`TetMesh`], or a solid in a world. Only Pliant implements it.
pub trait Meshed: sealed::Placed {}

impl<M: sealed::Placed> Meshed for M {}

pub(crate) mod sealed {
    /// A mesh, with a position for each vertex. Lengths, areas and volumes are measured on those.
    pub trait Placed: Copy {
        fn tet_mesh(&self) -> &pliant_mesh::TetMesh;
        fn position_of(&self, vertex: usize) -> glam::DVec3;
    }
}

impl sealed::Placed for &TetMesh {
    fn tet_mesh(&self) -> &pliant_mesh::TetMesh {
        &self.0
    }

    fn position_of(&self, vertex: usize) -> DVec3 {
        self.0.vertices()[vertex]
    }
}

/// The parts of a mesh, as handles that lead to one another.
///
/// A handle is a reference and an index, and is copied freely. Each kind is counted from 0, and a
/// look-up by an index past the last gives `None`.
///
/// ```
/// let mesh = pliant::TetMesh::cuboid([0.5; 3], 2)?;
/// let topology = mesh.topology();
/// let area: f64 = topology.surface_faces().map(|face| face.area()).sum();
/// assert!((area - 6.0).abs() < 1e-12);
/// for face in topology.faces() {
///     assert_eq!(face.opposite().is_none(), face.is_on_surface());
/// }
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Topology<M>(pub(crate) M);

/// Defines the look-up and the iterator for each kind of handle.
macro_rules! parts {
    ($($(#[doc = $doc:literal])+ $all:ident, $one:ident: $handle:ident, $count:expr;)*) => {
        impl<M: Meshed> Topology<M> {$(
            $(#[doc = $doc])+
            pub fn $all(self) -> impl ExactSizeIterator<Item = $handle<M>> + DoubleEndedIterator + Clone {
                let count: fn(&pliant_mesh::TetMesh) -> usize = $count;
                (0..count(self.0.tet_mesh())).map(move |index| $handle::new(self.0, index))
            }

            #[doc = concat!("One of the [`", stringify!($all), "`](Self::", stringify!($all), ").")]
            pub fn $one(self, index: usize) -> Option<$handle<M>> {
                (index < self.$all().len()).then(|| $handle::new(self.0, index))
            }
        )*}
    };
}

parts! {
    /// The vertices, in the order given.
    vertices, vertex: Vertex, |mesh| mesh.vertices().len();
    /// The vertices on the surface, in the same order, but numbered on their own.
    surface_vertices, surface_vertex: SurfaceVertex, |mesh| mesh.adjacency().surface_vertices().len();
    /// Every edge in both directions: `2 i` is edge `i` of [`TetMesh::edges`], and `2 i + 1` is its
    /// opposite.
    edges, edge: Edge, |mesh| mesh.adjacency().edge_count();
    /// The four faces of every tetrahedron: `4 t + k` lies opposite corner `k` of tetrahedron `t`.
    faces, face: Face, |mesh| 4 * mesh.tets().len();
    /// The faces on the surface, cavities included, numbered on their own.
    surface_faces, surface_face: SurfaceFace, |mesh| mesh.adjacency().surface_faces().len();
    /// The tetrahedra, in the order given.
    tets, tet: Tet, |mesh| mesh.tets().len();
}

impl<M> fmt::Debug for Topology<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Topology").finish_non_exhaustive()
    }
}

pub(super) fn adjacency(owner: &impl Meshed) -> &Adjacency {
    owner.tet_mesh().adjacency()
}
