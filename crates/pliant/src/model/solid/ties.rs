//! The nodes that carry a given vertex, or any point of a solid.

use glam::{DMat3, DVec3};
use pliant_mesh::lattice::{self, Locator};
use pliant_mesh::meshing::nearest_tets;
use pliant_physics::EmbeddedPoint;

use super::{Carrier, SolidGeometry, grid};

/// A point this near to a tetrahedron, as a share of the body's size, is on it.
const TOUCH: f64 = 1e-6;
/// About how many cells tell the inside of a filled surface from its outside.
const PROBE_CELLS: usize = 2000;

/// How a solid carries a point.
#[derive(Clone, Debug)]
pub(crate) struct Tie {
    /// The nodes of one element, with weights that sum to 1 and give the point at rest.
    pub weights: Vec<(u32, f64)>,
    /// The distance to the shape as it was given, m; 0 in it or on it.
    pub outside: f64,
}

impl SolidGeometry {
    /// The nodes that carry a vertex of [`given`](Self::given), with their weights.
    pub fn weights_of(&self, vertex: usize) -> Vec<(u32, f64)> {
        match self.carriers[vertex] {
            Carrier::Node(node) => vec![(node, 1.0)],
            Carrier::Edge([a, b]) => vec![(a, 0.5), (b, 0.5)],
            Carrier::Skin(point) => self.nodes.weights(self.nodes.skin[point as usize]),
            Carrier::Nothing => Vec::new(),
        }
    }

    /// The same for each vertex of the user's file, unless it is in no tetrahedron or triangle.
    pub fn vertex_ties(&self) -> Vec<Option<Vec<(u32, f64)>>> {
        let tie = |(vertex, point): (usize, &Option<u32>)| match self.is_filled {
            true => point.map(|point| self.nodes.weights(self.nodes.skin[point as usize])),
            false => Some(self.weights_of(vertex)).filter(|own| !own.is_empty()),
        };
        self.exterior.index.iter().enumerate().map(tie).collect()
    }

    /// How it carries points that are given in its own coordinates, at rest.
    pub fn ties(&self, points: &[DVec3]) -> Vec<Tie> {
        let tie = |point, outside| Tie {
            weights: self.nodes.weights(point),
            outside,
        };
        let drawn = self.locator().map(|locator| locator.locate(points));
        if let Some(sites) = drawn.as_ref().filter(|_| self.is_grid()) {
            return Vec::from_iter(sites.iter().map(|own| tie(grid::embedded(own.0), own.1)));
        }
        let [low, high] = self.exterior.surface.bounds();
        let nearest = nearest_tets(&self.given, points).into_iter().enumerate();
        Vec::from_iter(nearest.map(|(at, (tet, barycentric, distance))| {
            let outside = match &drawn {
                Some(sites) => sites[at].1,
                None if distance > TOUCH * low.distance(high) => distance,
                None => 0.0,
            };
            tie(
                self.settled(EmbeddedPoint { tet, barycentric }, points[at]),
                outside,
            )
        }))
    }

    /// The lattice of a grid or over a filled surface. Cutting it again is quick, and keeping it
    /// would take 80 bytes a cell.
    fn locator(&self) -> Option<Locator> {
        let surface = &self.exterior.surface;
        let size = match &self.nodes.grid {
            Some(grid) => grid.size,
            None if self.is_filled => lattice::cell_size_for(surface, PROBE_CELLS).ok()?,
            None => return None,
        };
        Some(lattice::cut(surface, size).ok()?.1)
    }

    /// Corrects the coordinates of a point for its element's curved edges and for welding.
    fn settled(&self, mut point: EmbeddedPoint, place: DVec3) -> EmbeddedPoint {
        let [a, b, c, d] = self
            .nodes
            .tet(point.tet as usize)
            .map(|node| self.node(node));
        let inverse = DMat3::from_cols(b - a, c - a, d - a).inverse();
        let miss = |point| place - DVec3::from(self.interpolate(point, &self.nodes.vertices));
        let mut error = miss(point);
        for _ in 0..50 {
            let (step, mut next) = (inverse * error, point);
            let steps = [-step.element_sum(), step.x, step.y, step.z];
            next.barycentric = std::array::from_fn(|at| point.barycentric[at] + steps[at]);
            let rest = miss(next);
            if rest.length() >= error.length() {
                break;
            }
            (point, error) = (next, rest);
        }
        point
    }

    fn node(&self, node: u32) -> DVec3 {
        self.nodes.vertices[node as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Geometry;
    use crate::model::{Model, Remarks};
    use crate::{BoxShape, Element, MeshShape, Scene, Solid, WorldSettings};

    /// A cube of side 1 as tetrahedra and as twelve triangles, with every kind of element.
    fn each_solid(check: impl Fn(&SolidGeometry)) {
        let cube = pliant_mesh::TriMesh::cuboid(DVec3::splat(0.5), [1; 3]).unwrap();
        let vertices = Vec::from_iter(cube.vertices().iter().map(DVec3::to_array));
        let surface = MeshShape::new(vertices).triangles(cube.triangles().to_vec());
        let mut scene = Scene::new(WorldSettings::new().cell_size(0.3)).unwrap();
        for element in [Element::Linear, Element::Quadratic, Element::Grid] {
            let tets = Solid::new(BoxShape::new([0.5; 3]).cells(2));
            for (name, solid) in [("tets", tets), ("skin", Solid::new(surface.clone()))] {
                let name = format!("{name}_{element:?}");
                scene.add_solid(&name, solid.element(element)).unwrap();
            }
        }
        for body in Model::compile(&scene, &mut Remarks::default())
            .unwrap()
            .0
            .bodies
        {
            match &body.geometry {
                Geometry::Solid(solid) => check(solid),
                _ => unreachable!(),
            }
        }
    }

    fn place(solid: &SolidGeometry, weights: &[(u32, f64)]) -> DVec3 {
        assert!((weights.iter().map(|own| own.1).sum::<f64>() - 1.0).abs() < 1e-12);
        weights
            .iter()
            .map(|&(node, own)| own * solid.node(node))
            .sum()
    }

    #[test]
    fn ties_give_their_points_and_tell_what_is_outside() {
        let points = [
            [0.1, -0.2, 0.33],
            [0.5, 0.1, 0.0],
            [0.0, 0.55, 0.2],
            [0.8, 0.9, 0.0],
        ];
        let points = points.map(DVec3::from);
        each_solid(|solid| {
            for (at, tie) in solid.ties(&points).iter().enumerate() {
                assert!(place(solid, &tie.weights).distance(points[at]) < 1e-12);
                assert!((tie.outside - [0.0, 0.0, 0.05, 0.5][at]).abs() < 1e-7);
                assert_eq!(tie.outside == 0.0, at < 2);
            }
            for (tie, &vertex) in solid.vertex_ties().iter().zip(&solid.exterior.given) {
                assert!(place(solid, tie.as_ref().unwrap()).distance(vertex) < 1e-12);
            }
        });
    }

    #[test]
    fn maps_reach_the_nodes_and_the_points_that_collide() {
        each_solid(|solid| {
            let (given, mesh) = (&solid.exterior.given, &solid.nodes);
            let even = solid.map_to_nodes(&vec![0.3; given.len()]);
            assert_eq!(even, vec![0.3; solid.node_count()]);
            let heights = Vec::from_iter(given.iter().map(|vertex| vertex.z));
            let at_points = solid.map_to_points(&heights);
            for point in mesh.triangles.as_flattened().iter().map(|&at| at as usize) {
                let height = match mesh.skin.get(point) {
                    Some(&own) => solid.interpolate(own, &mesh.vertices)[2],
                    None => mesh.vertices[point].z,
                };
                assert!((at_points[point] - height).abs() < 1e-8);
            }
            // Inside a surface, a node takes the value of the nearest point.
            let reach = match (solid.is_filled(), solid.is_grid()) {
                (false, false) => 1e-12,
                (false, true) => 0.21,
                (true, _) => 0.51,
            };
            for (value, node) in solid.map_to_nodes(&heights).iter().zip(&mesh.vertices) {
                assert!((value - node.z).abs() < reach);
                assert!(node.z < 0.49 || *value > 0.3);
            }
        });
    }
}
