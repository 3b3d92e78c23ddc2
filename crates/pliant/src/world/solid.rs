//! Reading a solid.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use pliant_physics::{EmbeddedPoint, Simulation};

use super::{Body, stress};
use crate::mesh::arrays;
use crate::model::{Carrier, SolidGeometry, compact};
use crate::vocabulary::Table;
use crate::{Error, Material, MeshGroup, MeshShape, Result, TetMesh};

/// A deformable body. It also offers all that a [`Body`] does.
///
/// Lists run over the vertices or the tetrahedra of [`mesh`](Self::mesh), whatever the element.
#[derive(Clone, Copy)]
pub struct SolidBody<'a> {
    body: Body<'a>,
    geometry: &'a SolidGeometry,
}

/// What is worked out for a whole solid at once, and kept until the world changes, so that asking
/// one handle after another is cheap.
#[derive(Clone, Default)]
pub(super) struct Measures {
    stress: OnceLock<Vec<[f64; 6]>>,
    nodal_stress: OnceLock<Vec<[f64; 6]>>,
    masses: OnceLock<Vec<f64>>,
}

impl<'a> SolidBody<'a> {
    pub(super) fn new(body: Body<'a>, geometry: &'a SolidGeometry) -> Self {
        Self { body, geometry }
    }

    /// Its shape at rest, scaled, in its own coordinates. For a shape that is a surface, the
    /// tetrahedra that fill it; on a grid, six for each cell.
    pub fn mesh(&self) -> TetMesh {
        let geometry = self.geometry;
        let plain = TetMesh::of(Arc::clone(&geometry.given));
        // The groups of a filled surface count the surface's vertices, not those of this mesh.
        let groups = (geometry.exterior.groups.iter()).filter(|_| !geometry.is_filled());
        let groups = Vec::from_iter(groups.map(|own| {
            MeshGroup::new(own.name.clone(), own.vertices.clone()).with_faces(own.faces.clone())
        }));
        if groups.is_empty() && geometry.mid_vertices.is_empty() {
            return plain;
        }
        let mut shape = MeshShape::new(plain.vertices())
            .tets(plain.tets())
            .groups(groups);
        shape.mid_nodes = Some(geometry.mid_vertices.clone()).filter(|own| !own.is_empty());
        TetMesh::from_shape(shape).unwrap_or(plain)
    }

    /// Its vertices at time 0.
    pub fn initial_positions(&self) -> Vec<[f64; 3]> {
        arrays(self.started())
    }

    /// Its vertices now, in the coordinates of its [`frame`](Body::frame).
    pub fn local_positions(&self) -> Vec<[f64; 3]> {
        let pose = self.pose();
        let positions = self.placed(self.simulation().positions(self.index));
        arrays(positions.map(|point| pose.rotation.transpose() * (point - pose.position)))
    }

    /// How far each vertex has moved since time 0.
    pub fn displacements(&self) -> Vec<[f64; 3]> {
        let now = self.placed(self.simulation().positions(self.index));
        let start = self.started();
        arrays(now.zip(start).map(|(now, start)| now - start))
    }

    /// Each vertex's share of the mass, kg. The shares add up to the whole: welded vertices split
    /// theirs, and a mid-edge node that is not a vertex leaves its own to the ends of its edge.
    pub fn vertex_masses(&self) -> Vec<f64> {
        self.masses().to_vec()
    }

    /// The force that was [set](crate::BodyMut::set_forces) on each vertex, N. Loads are not in it.
    pub fn forces(&self) -> Vec<[f64; 3]> {
        let mut forces = self.world.forces[self.index].clone();
        forces.resize(self.geometry.carriers.len(), [0.0; 3]);
        forces
    }

    /// Each element's elastic Cauchy stress in world axes, Pa: xx, yy, zz, xy, xz, yz. A quadratic
    /// element's is its mean, which understates a peak: see [`vertex_stress`](Self::vertex_stress).
    pub fn stress(&self) -> Vec<[f64; 6]> {
        self.element_stress().to_vec()
    }

    /// The stress at each vertex, recovered from the elements around it.
    pub fn vertex_stress(&self) -> Vec<[f64; 6]> {
        self.by_vertex(self.nodal_stress())
    }

    /// The von Mises stress at each vertex, Pa.
    pub fn vertex_von_mises(&self) -> Vec<f64> {
        self.vertex_stress().iter().map(stress::von_mises).collect()
    }

    /// The stress at each vertex of its [`surface`](Body::surface).
    pub fn surface_stress(&self) -> Vec<[f64; 6]> {
        // A vertex outside its element takes the stress of the element's border, not a guess.
        let inside = |mut point: EmbeddedPoint| {
            let weights = point.barycentric.map(|weight| weight.max(0.0));
            point.barycentric = weights.map(|weight| weight / weights.iter().sum::<f64>());
            point
        };
        self.on_surface(self.nodal_stress(), inside)
    }

    /// Each element's principal stresses, the most tensile first, Pa.
    pub fn principal_stresses(&self) -> Vec<[f64; 3]> {
        self.stress().iter().map(stress::principal).collect()
    }

    /// Each element's von Mises stress, Pa.
    pub fn von_mises(&self) -> Vec<f64> {
        self.stress().iter().map(stress::von_mises).collect()
    }

    /// Its material's yield strength, if it has one, Pa.
    pub fn yield_strength(&self) -> Option<f64> {
        self.model().yield_strength
    }

    /// For each element, the yield strength (the material's, for `None`) over the von Mises
    /// stress, the latter being at least 1e-3 Pa.
    pub fn factor_of_safety(&self, yield_strength: Option<f64>) -> Result<Vec<f64>> {
        let Some(strength) = yield_strength.or(self.yield_strength()) else {
            let error = Error::scene(format!("`{}` has no yield strength", self.name()));
            return Err(error.with_remedy("pass one, or give its material a `yield_strength`"));
        };
        let strength = Material::read_key("yield_strength", &strength.into())?;
        let factor = |von_mises| stress::factor_of_safety(strength, von_mises);
        Ok(self.von_mises().into_iter().map(factor).collect())
    }

    /// How many elements, or cells of a grid, are inside out. Their stresses mean little.
    pub fn inverted_elements(&self) -> usize {
        (self.world.pool).install(|| self.simulation().inverted_elements(self.index))
    }

    pub(crate) fn geometry(&self) -> &'a SolidGeometry {
        self.geometry
    }

    pub(super) fn check_vertex(&self, vertex: usize) -> Result<()> {
        let (name, count) = (self.name(), self.geometry.carriers.len());
        if vertex < count {
            return Ok(());
        }
        let error = Error::scene(format!("there is no vertex {vertex}: `{name}` has {count}"));
        Err(error.with_remedy("vertices are counted from 0"))
    }

    /// How far each vertex of its surface has moved since time 0.
    pub(crate) fn surface_displacements(&self) -> Vec<[f64; 3]> {
        let nodes =
            (self.simulation().positions(self.index).iter()).zip(&self.world.initial[self.index].1);
        let moves = Vec::from_iter(nodes.map(|(&now, &start)| now - start));
        self.on_surface(&moves, |point| point)
    }

    pub(crate) fn surface_velocities(&self) -> Vec<[f64; 3]> {
        self.on_surface(self.simulation().velocities(self.index), |point| point)
    }

    pub(super) fn element_stress(&self) -> &'a [[f64; 6]] {
        self.measure(
            |kept| &kept.stress,
            |simulation, body| self.geometry.by_given_tet(simulation.stress(body)),
        )
    }

    pub(super) fn nodal_stress(&self) -> &'a [[f64; 6]] {
        self.measure(|kept| &kept.nodal_stress, Simulation::nodal_stress)
    }

    pub(super) fn masses(&self) -> &'a [f64] {
        self.measure(
            |kept| &kept.masses,
            |simulation, body| self.geometry.vertex_masses(simulation.node_masses(body)),
        )
    }

    fn measure<T: Send>(
        &self,
        which: fn(&Measures) -> &OnceLock<Vec<T>>,
        work: impl FnOnce(&Simulation, usize) -> Vec<T> + Send,
    ) -> &'a [T] {
        let (world, body) = (self.body.world, self.index);
        let kept = which(&world.measures[body]);
        kept.get().unwrap_or_else(|| {
            // Not under the lock: a caller's thread pool may run another reader while this waits.
            let values = world.pool.install(|| work(&world.simulation, body));
            kept.get_or_init(|| values)
        })
    }

    /// A value for each vertex of the surface, from one for each node.
    pub(super) fn on_surface<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        by_node: &[T],
        adjust: impl Fn(EmbeddedPoint) -> EmbeddedPoint,
    ) -> Vec<[f64; N]> {
        let mesh = &self.geometry.nodes;
        let value = |&vertex: &u32| match mesh.skin.get(vertex as usize) {
            Some(&point) => self.geometry.interpolate(adjust(point), by_node),
            None => by_node[vertex as usize].into(),
        };
        compact(&mesh.triangles).0.iter().map(value).collect()
    }

    /// The value at one given vertex, from one for each node, unless it is in no tetrahedron.
    pub(super) fn at_vertex<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        vertex: usize,
        by_node: &[T],
    ) -> Option<[f64; N]> {
        let value = |node: u32| by_node[node as usize].into();
        match self.geometry.carriers[vertex] {
            Carrier::Node(node) => Some(value(node)),
            Carrier::Edge([a, b]) => Some(std::array::from_fn(|at| {
                value(a)[at].midpoint(value(b)[at])
            })),
            Carrier::Skin(point) => {
                let point = self.geometry.nodes.skin[point as usize];
                Some(self.geometry.interpolate(point, by_node))
            }
            Carrier::Nothing => None,
        }
    }

    /// A value for each given vertex, from one for each node; zero for one in no tetrahedron.
    pub(super) fn by_vertex<T: Copy + Into<[f64; N]>, const N: usize>(
        &self,
        by_node: &[T],
    ) -> Vec<[f64; N]> {
        let value = |vertex| self.at_vertex(vertex, by_node).unwrap_or([0.0; N]);
        (0..self.geometry.carriers.len()).map(value).collect()
    }

    /// A given vertex, from the nodes. One in no tetrahedron stays in its place in the frame.
    pub(super) fn place_of(&self, vertex: usize, nodes: &[DVec3]) -> DVec3 {
        let unmoved = || self.pose().apply(self.geometry.given.vertices()[vertex]);
        self.at_vertex(vertex, nodes)
            .map_or_else(unmoved, DVec3::from)
    }

    /// The same at time 0.
    pub(super) fn start_of(&self, vertex: usize) -> DVec3 {
        let (pose, nodes) = &self.world.initial[self.index];
        let unmoved = || pose.apply(self.geometry.given.vertices()[vertex]);
        self.at_vertex(vertex, nodes)
            .map_or_else(unmoved, DVec3::from)
    }

    fn started(&self) -> impl Iterator<Item = DVec3> {
        (0..self.geometry.carriers.len()).map(|vertex| self.start_of(vertex))
    }

    pub(super) fn placed(&self, nodes: &[DVec3]) -> impl Iterator<Item = DVec3> {
        (0..self.geometry.carriers.len()).map(|vertex| self.place_of(vertex, nodes))
    }
}

impl<'a> Deref for SolidBody<'a> {
    type Target = Body<'a>;

    fn deref(&self) -> &Body<'a> {
        &self.body
    }
}

impl fmt::Debug for SolidBody<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.body.fmt(formatter)
    }
}
