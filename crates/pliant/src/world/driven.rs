//! Reading the mesh that a solid drives.

use glam::DVec3;

use super::SolidBody;
use crate::Surface;
use crate::mesh::arrays;

impl SolidBody<'_> {
    /// One position for each vertex of its `driven` mesh, in that mesh's order.
    ///
    /// Without one, the same for its own shape as it was given, even if that is a surface.
    pub fn driven_positions(&self) -> Vec<[f64; 3]> {
        let (nodes, pose) = (self.simulation().positions(self.index), self.pose());
        arrays(self.on_driven(nodes, |rest| pose.apply(rest)))
    }

    /// How far each of those has moved since time 0, and its velocity.
    pub(crate) fn driven_motion(&self) -> [Vec<DVec3>; 2] {
        let (simulation, start) = (self.simulation(), &self.world.initial[self.index].1);
        let nodes = simulation.positions(self.index).iter().zip(start);
        let moves = Vec::from_iter(nodes.map(|(now, start)| now - start));
        [&moves, simulation.velocities(self.index)].map(|own| self.on_driven(own, |_| DVec3::ZERO))
    }

    /// A value for each driven vertex, from one for each node, or else from its place at rest.
    fn on_driven(&self, by_node: &[DVec3], loose: impl Fn(DVec3) -> DVec3) -> Vec<DVec3> {
        let value = |(tie, &rest): (&Option<Vec<(u32, f64)>>, &DVec3)| {
            let share = |&(node, weight): &(u32, f64)| by_node[node as usize] * weight;
            (tie.as_ref()).map_or_else(|| loose(rest), |tie| tie.iter().map(share).sum())
        };
        let geometry = self.geometry();
        let (ties, rest) = match &self.model().driven {
            Some(driven) => (&driven.ties, &driven.rest),
            None => (&geometry.vertex_ties(), &geometry.exterior.given),
        };
        ties.iter().zip(rest).map(value).collect()
    }

    /// Its `driven` mesh as it is now, if it has one.
    pub fn driven(&self) -> Option<Surface> {
        Some(Surface {
            triangles: self.model().driven.as_ref()?.triangles.clone(),
            vertices: self.driven_positions(),
        })
    }
}
