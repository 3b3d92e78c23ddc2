//! What never changes in a skeleton.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_collide::Surface;
use pliant_linear::{Analysis, Pattern, cheaper_order};

use super::Link;
use crate::SkeletonDefinition;
use crate::rotation::outer;

#[derive(Debug)]
pub(crate) struct Skeleton {
    pub definition: SkeletonDefinition,
    pub links: Vec<Link>,
    pub mass: f64,
    /// The radius of gyration at rest, m.
    pub radius: f64,
    /// How hard each node is to move with its neighbours held, N/m.
    pub stiffness: Vec<f64>,
    /// Whether a link resists each node's turning.
    pub is_bound: Vec<bool>,
    /// How the links couple the nodes.
    pub graph: Arc<Analysis>,
    /// The same for the moves of all the nodes and then their turns, with an order for a factor.
    pub pattern: Arc<Pattern>,
    pub order: Vec<u32>,
}

impl Skeleton {
    pub fn new(definition: SkeletonDefinition) -> Self {
        let (nodes, count) = (&definition.nodes, definition.nodes.len() as u32);
        let links = Vec::from_iter(definition.links.iter().map(|own| Link::new(own, nodes)));
        let mass: f64 = nodes.iter().map(|node| node.mass).sum();
        let center: DVec3 = (nodes.iter().map(|own| own.position * (own.mass / mass))).sum();
        let spread = nodes
            .iter()
            .map(|own| own.mass * own.position.distance_squared(center) + 1.5 * own.inertia());
        let (mut stiffness, mut is_bound) = (vec![0.0; nodes.len()], vec![false; nodes.len()]);
        for link in &links {
            let turning = 2.0 * link.flexion + link.torsion;
            for node in link.nodes {
                stiffness[node] += link.elongation + turning / link.length.powi(2);
                is_bound[node] |= turning > 0.0;
            }
        }
        let pairs = definition.links.iter().map(|link| link.nodes);
        let graph = Pattern::new(nodes.len(), pairs.clone());
        let order = cheaper_order(&graph).0;
        let couplings = pairs
            .flat_map(|[a, b]| {
                [
                    [a, b],
                    [a, count + b],
                    [count + a, b],
                    [count + a, count + b],
                ]
            })
            .chain((0..count).map(|node| [node, count + node]));
        Self {
            radius: (spread.sum::<f64>() / mass).sqrt(),
            pattern: Arc::new(Pattern::new(2 * nodes.len(), couplings)),
            graph: Arc::new(Analysis::new(Arc::new(graph), &order)),
            order: order.iter().flat_map(|&own| [count + own, own]).collect(),
            definition,
            links,
            mass,
            stiffness,
            is_bound,
        }
    }

    /// What it collides by.
    pub fn surface(&self) -> Surface {
        let SkeletonDefinition { nodes, links, .. } = &self.definition;
        Surface::wire(
            nodes.iter().map(|node| node.position).collect(),
            nodes.iter().map(|node| node.radius).collect(),
            links.iter().map(|link| link.nodes),
        )
    }

    /// The projectors onto the directions in which a node that is not fixed may move, and turn.
    pub fn freedom(&self) -> [DMat3; 2] {
        self.definition
            .plane
            .map_or([DMat3::IDENTITY; 2], |normal| {
                let about = outer(normal, normal);
                [DMat3::IDENTITY - about, about]
            })
    }

    /// Roughly the time that its slowest vibration takes for a radian, were it a slender beam of
    /// its softest link, s. None if nothing in it is elastic.
    pub fn slowest_time(&self) -> Option<f64> {
        let times = self.links.iter().flat_map(|link| {
            let (square, count) = (link.length.powi(2), 1.0 + 4.0 * self.radius / link.length);
            let bending = link.flexion / count.powi(2);
            [link.elongation, bending / square, link.torsion / square]
                .into_iter()
                .filter(|&stiffness| stiffness > 0.0)
                .map(move |stiffness| (self.mass * count / stiffness).sqrt())
        });
        times.reduce(f64::max)
    }
}
