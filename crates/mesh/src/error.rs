//! What can be wrong with a mesh.

use glam::DVec3;

use crate::{shapes::MAX_ELEMENTS, vertices::MAX_COORDINATE};

/// Why a mesh was refused. Vertices and elements are counted from 0, in the order given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum MeshError {
    #[error("the mesh has no {elements}; give at least one")]
    Empty { elements: &'static str },

    #[error("the mesh has more vertices or elements than 32-bit indices can count; coarsen it")]
    TooLarge,

    #[error(
        "vertex {vertex} is at ({:?}, {:?}, {:?}); coordinates must be finite numbers within \
         {MAX_COORDINATE:e} of zero", position.x, position.y, position.z
    )]
    BadVertex { vertex: usize, position: DVec3 },

    #[error(
        "{kind} {element} uses vertex {vertex}, but there are {vertex_count} vertices; \
         indices count from 0"
    )]
    IndexOutOfRange {
        kind: &'static str,
        element: usize,
        vertex: u32,
        vertex_count: usize,
    },

    #[error(
        "tetrahedron {tet} is flat: its four corners lie in one plane; remove it or mesh again"
    )]
    FlatTet { tet: usize },

    #[error("tetrahedra {} and {} have the same four vertices; remove one", tets[0], tets[1])]
    DuplicateTets { tets: [usize; 2] },

    #[error(
        "tetrahedra {}, {} and {} share the face {face:?}, so they overlap; remove one or mesh again",
        tets[0], tets[1], tets[2]
    )]
    OversharedFace { face: [u32; 3], tets: [usize; 3] },

    #[error(
        "merging vertices closer than {distance:?} collapses tetrahedron {tet}; \
         use a smaller merge distance"
    )]
    CollapsedTet { tet: usize, distance: f64 },

    #[error(
        "merging vertices closer than {distance:?} collapses every triangle; \
         use a smaller merge distance"
    )]
    CollapsedSurface { distance: f64 },

    #[error(
        "the surface is open along {edges} edges, so it encloses no volume; \
         merge its vertices or close its holes"
    )]
    Open { edges: usize },

    #[error(
        "the triangles on the two sides of {edges} edges are wound against each other, so the \
         surface has no inside; wind them all counter-clockwise as seen from outside"
    )]
    InconsistentWinding { edges: usize },

    #[error("the surface is inside out; wind its triangles counter-clockwise as seen from outside")]
    InsideOut,

    #[error("the surface encloses no volume; give it a thickness")]
    NoVolume,

    #[error("the surface has no area: the corners of every triangle lie on one line")]
    NoArea,

    #[error(
        "the shape is so thin, or so far from its origin, that its tetrahedra are flat to \
         round-off; check its sizes and their units"
    )]
    TooThin,

    #[error(
        "the triangle at ({:?}, {:?}, {:?}) has no area, so no tetrahedron can stand on it; \
         remove it, or `simplify` the surface", at.x, at.y, at.z
    )]
    FlatTriangle { at: DVec3 },

    #[error("{name} is {value}, but must be {requirement}")]
    BadParameter {
        name: &'static str,
        value: String,
        requirement: &'static str,
    },

    #[error(
        "the shape would have about {elements:.1e} elements and the limit is {MAX_ELEMENTS:.0e}; \
         lower `{parameter}`"
    )]
    TooFine {
        parameter: &'static str,
        elements: f64,
    },
}

impl MeshError {
    pub(crate) fn parameter(
        name: &'static str,
        value: impl std::fmt::Debug,
        requirement: &'static str,
    ) -> Self {
        Self::BadParameter {
            name,
            value: format!("{value:?}"),
            requirement,
        }
    }
}
