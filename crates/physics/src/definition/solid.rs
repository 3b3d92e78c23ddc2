//! The description of a solid.

use glam::DVec3;

use crate::Frames;

/// Linear or quadratic tetrahedra, and the surface by which they collide.
#[derive(Clone, Debug, Default)]
pub struct SolidMesh {
    /// The rest position of each node, those on edges included. Every one belongs to an element.
    pub vertices: Vec<DVec3>,
    /// Tetrahedra of positive volume.
    pub tets: Vec<[u32; 4]>,
    /// For each quadratic element, the nodes on its edges 01, 12, 02, 03, 13 and 23, which may be
    /// curved. Empty for linear elements.
    pub mid_nodes: Vec<[u32; 6]>,
    /// The points of an embedded surface. Empty if the boundary itself collides.
    pub skin: Vec<EmbeddedPoint>,
    /// What collides, counter-clockwise seen from outside: indices of `skin`, or of `vertices` if
    /// there is none. A quadratic face is four triangles.
    pub triangles: Vec<[u32; 3]>,
    /// Whether the triangles enclose a volume, as a boundary always does.
    pub closed: bool,
    /// How far each point that collides lies from where it is drawn, at rest; empty for nowhere.
    pub inset: Vec<DVec3>,
    /// Its target and its bone, if it has them. Its material lists their parameters in this order.
    pub pulls: Vec<PullDefinition>,
}

impl SolidMesh {
    /// The corners at the ends of the edge under each of an element's `mid_nodes`.
    pub const EDGES: [[usize; 2]; 6] = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];
}

/// A point that an element with straight edges carries along.
#[derive(Clone, Copy, Debug)]
pub struct EmbeddedPoint {
    /// The element.
    pub tet: u32,
    /// Its weights on the element's corners at rest. They sum to 1, and may be negative.
    pub barycentric: [f64; 4],
}

/// Springs that pull points of a solid toward an animated shape: a target or a bone.
#[derive(Clone, Debug)]
pub struct PullDefinition {
    /// For each point, nodes of one element with weights that sum to 1.
    pub points: Vec<Vec<(u32, f64)>>,
    /// Where each point is pulled to, in the body's own coordinates: its starting pose takes them
    /// to the world's.
    pub goal: Frames,
}
