//! A body's motion, with enough of its mesh to tell that it is that body's.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Misfit, require};
use crate::bodies::{
    BodyState, Density, RigidState, SkeletonState, SolidMaterial, SolidState, Trend,
};
use crate::model::{Body, Kind};
use crate::{Mapped, Nodes, Pose, Track};

/// How far a node may be from where it was made, as a share of the body's size. Another processor
/// rounds otherwise.
const ROUND_OFF: f64 = 1e-9;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct BodyRecord {
    /// The nodes in the body's own coordinates; a rigid body's centre of mass.
    rest: Vec<DVec3>,
    /// The nodes of each element or link, each list and the whole in rising order.
    elements: Vec<Vec<u32>>,
    /// A digest of how its vertices, edges and faces are numbered.
    surface: u64,
    start: MotionRecord,
    now: MotionRecord,
    pub spin_credit: f64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MotionRecord {
    Rigid(RigidState),
    Solid {
        frame: Pose,
        positions: Vec<DVec3>,
        velocities: Vec<DVec3>,
        trends: Vec<Trend>,
        forces: Vec<DVec3>,
        tangled: bool,
        material: Option<SolidMaterial>,
        density: f64,
        density_map: Option<Arc<[f64]>>,
    },
    Skeleton {
        frame: Pose,
        nodes: Nodes,
        twists: Vec<f64>,
        trends: Vec<[Trend; 2]>,
    },
}

impl BodyRecord {
    pub fn new(body: &Body, states: [&BodyState; 2], spin_credit: f64) -> Self {
        let [start, now] = states.map(|state| MotionRecord::new(state.clone()));
        Self {
            rest: rest(body),
            elements: elements(body),
            surface: surface(body),
            start,
            now,
            spin_credit,
        }
    }

    pub fn has_mesh_of(&self, body: &Body) -> bool {
        let rest = rest(body);
        let is_near =
            |(a, b): (&DVec3, &DVec3)| a.distance(*b) <= ROUND_OFF * (body.size() + a.length());
        rest.len() == self.rest.len()
            && rest.iter().zip(&self.rest).all(is_near)
            && elements(body) == self.elements
    }

    pub fn has_surface_of(&self, body: &Body) -> bool {
        surface(body) == self.surface
    }

    pub fn start(&self, body: &Body) -> Result<BodyState, Misfit> {
        self.start.state(body)
    }

    pub fn now(&self, body: &Body) -> Result<BodyState, Misfit> {
        self.now.state(body)
    }
}

impl MotionRecord {
    fn new(state: BodyState) -> Self {
        match state {
            BodyState::Rigid(state) => Self::Rigid(state),
            BodyState::Solid(state) => Self::Solid {
                frame: state.frame,
                positions: state.positions,
                velocities: state.velocities,
                trends: state.trends,
                forces: state.forces,
                tangled: state.tangled,
                material: state.material,
                density: state.density.scale,
                density_map: state.density.map,
            },
            BodyState::Skeleton(state) => Self::Skeleton {
                frame: state.frame,
                nodes: state.nodes,
                twists: state.twists,
                trends: state.trends,
            },
        }
    }

    fn state(&self, body: &Body) -> Result<BodyState, Misfit> {
        match (self, &body.kind) {
            (Self::Rigid(state), Kind::Rigid(_) | Kind::Collider) => Ok(BodyState::Rigid(*state)),
            (
                Self::Solid {
                    frame,
                    positions,
                    velocities,
                    trends,
                    forces,
                    tangled,
                    material,
                    density,
                    density_map,
                },
                Kind::Solid(solid),
            ) => {
                let count = solid.rest.len();
                let maps = material.iter().flat_map(SolidMaterial::maps);
                require(positions.len() == count && velocities.len() == count)?;
                require([0, count].contains(&trends.len()) && [0, count].contains(&forces.len()))?;
                require(maps.chain(density_map).all(|map| map.len() == count))?;
                let density = Mapped {
                    course: Track::constant(*density),
                    map: density_map.clone(),
                };
                Ok(BodyState::Solid(SolidState {
                    positions: positions.clone(),
                    velocities: velocities.clone(),
                    trends: trends.clone(),
                    forces: forces.clone(),
                    frame: *frame,
                    tangled: *tangled,
                    material: material.clone(),
                    density: Density::uniform(solid, 1.0).changed_to(solid, &density, 0.0),
                }))
            }
            (
                Self::Skeleton {
                    frame,
                    nodes,
                    twists,
                    trends,
                },
                Kind::Skeleton(skeleton),
            ) => {
                let count = skeleton.definition.nodes.len();
                require(has_count(nodes, count) && trends.len() == count)?;
                require(twists.len() == skeleton.links.len())?;
                Ok(BodyState::Skeleton(Box::new(SkeletonState {
                    skeleton: Arc::clone(skeleton),
                    nodes: nodes.clone(),
                    twists: twists.clone(),
                    trends: trends.clone(),
                    frame: *frame,
                })))
            }
            _ => Err(Misfit::Lists),
        }
    }
}

fn has_count(nodes: &Nodes, count: usize) -> bool {
    let vectors = [
        &nodes.positions,
        &nodes.velocities,
        &nodes.angular_velocities,
        &nodes.accelerations,
        &nodes.angular_accelerations,
        &nodes.forces,
        &nodes.moments,
    ];
    vectors.map(Vec::len) == [count; 7] && [nodes.rotations.len(), nodes.fixed.len()] == [count; 2]
}

fn rest(body: &Body) -> Vec<DVec3> {
    match &body.kind {
        Kind::Solid(solid) => solid.rest.clone(),
        Kind::Skeleton(own) => Vec::from_iter(own.definition.nodes.iter().map(|own| own.position)),
        Kind::Rigid(_) | Kind::Collider => vec![body.center()],
    }
}

/// Sorted, as the order in which a solver likes its elements is no part of the state.
fn elements(body: &Body) -> Vec<Vec<u32>> {
    let mut lists = match &body.kind {
        Kind::Solid(solid) => {
            Vec::from_iter((0..solid.elements.len()).map(|at| solid.elements.nodes(at).to_vec()))
        }
        Kind::Skeleton(own) => Vec::from_iter(own.definition.links.iter().map(|l| l.nodes.into())),
        Kind::Rigid(_) | Kind::Collider => Vec::new(),
    };
    lists.iter_mut().for_each(|nodes| nodes.sort_unstable());
    lists.sort_unstable();
    lists
}

/// FNV-1a over whole indices: the number of vertices, then the triangles, then the edges.
fn surface(body: &Body) -> u64 {
    body.shape.surface().map_or(0, |surface| {
        let count = [surface.rest().len() as u32];
        let lists = [
            &count,
            surface.triangles().as_flattened(),
            surface.edges().as_flattened(),
        ];
        (lists.into_iter().flatten()).fold(0xcbf2_9ce4_8422_2325, |digest, &index| {
            (digest ^ u64::from(index)).wrapping_mul(0x0100_0000_01b3)
        })
    })
}
