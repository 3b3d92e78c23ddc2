//! A tick of a world's skeletons, one of which a probe presses.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_collide::Bounds;
use pliant_mesh::skeleton::{Nodes as Poses, Skin};

use super::coupling::Give;
use super::levers::{Lever, Levers};
use super::loads::Loads;
use super::nearby::{Nearby, Surface};
use super::pairs::Pairs;
use super::stepper::Stepper;
use super::{Probe, Proxy, TICK};
use crate::{Nodes, Simulation};

/// The share of the footprint that is renewed in a tick.
const RENEWAL: f64 = 0.1;
/// A node's share that has faded to this is dropped.
const FADED: f64 = 1e-9;

/// Why skeletons cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A matrix could not be factored, or a number is no longer finite.
    Numbers,
    /// More spheres overlap than there is room for.
    Crowded,
}

/// Skeletons that move at the rate of a haptic loop.
pub struct Skeletons {
    /// The probe presses the first.
    steppers: Vec<Stepper>,
    pairs: Pairs,
    skin: Arc<Skin>,
    is_closed: bool,
    /// Each vertex of the skin, and the last tick in which it was placed.
    placed: Vec<(DVec3, u64)>,
    ticks: u64,
    /// The probe.
    pub probe: Probe,
    proxy: Proxy,
    nearby: Nearby,
    footprint: Vec<Lever>,
    fresh: Vec<Lever>,
    levers: Levers,
    /// The moves under a unit force along each axis.
    responses: [Vec<DVec3>; 3],
}

/// A skin whose vertices are placed only when they are asked for.
struct Posed<'a> {
    skin: &'a Skin,
    nodes: &'a Nodes,
    placed: &'a mut [(DVec3, u64)],
    tick: u64,
}

impl Skeletons {
    /// Copies `bodies` out of a simulation. The first has this skin, and the probe presses it.
    /// `meetings` are places in `bodies`, with the stiffness between their spheres.
    pub fn new(
        simulation: &Simulation,
        bodies: &[usize],
        meetings: Vec<([usize; 2], f64)>,
        skin: Arc<Skin>,
        probe: Probe,
    ) -> Result<Self, Fault> {
        let stepper = |&body: &usize| {
            let state = simulation.state().motion.bodies[body].skeleton()?;
            Stepper::new(
                state,
                Loads::new(simulation, body, &state.skeleton.definition, &state.nodes),
            )
        };
        let steppers: Option<Vec<_>> = bodies.iter().map(stepper).collect();
        let steppers = steppers.ok_or(Fault::Numbers)?;
        let size = Bounds::around(skin.rest().iter().copied()).extents();
        let footprint = vec![(0.0, DVec3::ZERO); steppers[0].radii.len()];
        Ok(Self {
            pairs: Pairs::new(&steppers, meetings),
            placed: vec![(DVec3::ZERO, 0); skin.rest().len()],
            is_closed: !skin.neighbours().as_flattened().contains(&u32::MAX),
            ticks: 0,
            probe,
            proxy: Proxy::default(),
            nearby: Nearby::new(skin.triangles().len(), size.length()),
            responses: std::array::from_fn(|_| vec![DVec3::ZERO; steppers[0].rows()]),
            fresh: footprint.clone(),
            levers: Levers::new(&steppers[0]),
            footprint,
            steppers,
            skin,
        })
    }

    /// Whether the probe presses on the skin.
    pub fn is_pressed(&self) -> bool {
        self.proxy.force != DVec3::ZERO
    }

    /// Goes on with the probe of an earlier copy of the same bodies.
    pub fn inherit(&mut self, earlier: &Self) {
        self.proxy = earlier.proxy;
        self.footprint.copy_from_slice(&earlier.footprint);
    }

    /// The nodes of each body.
    pub fn nodes(&self) -> impl Iterator<Item = &Nodes> {
        self.steppers.iter().map(|stepper| &stepper.nodes)
    }

    /// Advances by a tick.
    pub fn tick(&mut self, device: DVec3) -> Result<Proxy, Fault> {
        self.ticks += 1;
        // The last force stays on, so that the proxy meets the skin with its dent.
        let held = self.proxy.force;
        if self.is_pressed() {
            self.turn_levers();
        }
        for (index, stepper) in self.steppers.iter_mut().enumerate() {
            let pressed = |row: usize| match index {
                0 => self.levers.loads[row] * -held,
                _ => DVec3::ZERO,
            };
            stepper.step(pressed).map_err(|_| Fault::Numbers)?;
        }
        if !self.pairs.act(&mut self.steppers) {
            return Err(Fault::Crowded);
        }
        let is_finite = |nodes: &Nodes| nodes.positions.iter().all(|at| at.is_finite());
        if !self.nodes().all(is_finite) {
            return Err(Fault::Numbers);
        }
        if held == DVec3::ZERO {
            let rigid = self.advanced(device, Give::NONE);
            if rigid.force == DVec3::ZERO {
                self.proxy = rigid;
                return Ok(rigid);
            }
            self.renew_footprint(rigid.center, 0.0, 1.0);
            self.turn_levers();
        }
        let compliance = self.compliance();
        let sunk = compliance * held;
        self.proxy = self.advanced(device, Give { compliance, sunk });
        if !self.proxy.force.is_finite() {
            return Err(Fault::Numbers);
        }
        let change = held - self.proxy.force;
        let [x, y, z] = &mut self.responses;
        for ((x, y), z) in x.iter_mut().zip(&*y).zip(&*z) {
            *x = *x * change.x + *y * change.y + *z * change.z;
        }
        self.steppers[0].apply(x, 1.0);
        self.renew_footprint(self.proxy.center, sunk.length(), RENEWAL);
        Ok(self.proxy)
    }

    fn advanced(&mut self, device: DVec3, give: Give) -> Proxy {
        let mut surface = Posed {
            skin: &self.skin,
            nodes: &self.steppers[0].nodes,
            placed: &mut self.placed,
            tick: self.ticks,
        };
        // A skin that is crushed folds over, and can shut the proxy in. It would then hold the device back.
        if self.is_closed && self.proxy.is_behind(&mut surface) {
            self.nearby.gather_all(&mut surface);
            if self.nearby.encloses(self.proxy.center) {
                self.proxy = Proxy::default();
            }
        }
        (self.proxy).advanced(&self.probe, device, give, &mut surface, &mut self.nearby)
    }

    fn turn_levers(&mut self) {
        (self.levers).place(
            &self.footprint,
            &self.steppers[0],
            self.proxy.force.length(),
        );
    }

    /// How the footprint answers a force within the tick.
    fn compliance(&mut self) -> DMat3 {
        let mut compliance = DMat3::ZERO;
        for (axis, rows) in self.responses.iter_mut().enumerate() {
            for (row, own) in rows.iter_mut().enumerate() {
                *own = self.levers.loads[row].col(axis);
            }
        }
        self.steppers[0].solve(self.responses.each_mut().map(Vec::as_mut_slice));
        for (axis, rows) in self.responses.iter().enumerate() {
            let moves =
                (rows.iter().zip(&self.levers.loads)).map(|(&own, load)| load.transpose() * own);
            *compliance.col_mut(axis) = moves.sum();
        }
        compliance
    }

    fn renew_footprint(&mut self, center: DVec3, sunk: f64, renewal: f64) {
        self.fresh.fill((0.0, DVec3::ZERO));
        let spread = self.nearby.spread(self.probe.radius, sunk);
        self.nearby.press(center, spread, |triangle, shares| {
            let corners = self.skin.triangles()[triangle as usize];
            for (vertex, share) in corners.into_iter().zip(shares) {
                for term in self.skin.weights(vertex as usize) {
                    let (own, weight) = (&mut self.fresh[term.node as usize], share * term.weight);
                    *own = (own.0 + weight, own.1 + term.arm * weight);
                }
            }
        });
        let total: f64 = self.fresh.iter().map(|own| own.0).sum();
        for (own, fresh) in (self.footprint.iter_mut().zip(&self.fresh)).filter(|_| total > 0.0) {
            let kept = if own.0 > FADED { 1.0 - renewal } else { 0.0 };
            own.0 = own.0 * kept + fresh.0 * (renewal / total);
            own.1 = own.1 * kept + fresh.1 * (renewal / total);
        }
    }
}

impl<'a> Posed<'a> {
    fn poses(&self) -> Poses<'a> {
        Poses {
            positions: &self.nodes.positions,
            rotations: &self.nodes.rotations,
        }
    }
}

impl Surface for Posed<'_> {
    fn corners(&mut self, triangle: u32) -> [DVec3; 3] {
        let poses = self.poses();
        self.skin.triangles()[triangle as usize].map(|vertex| {
            let own = &mut self.placed[vertex as usize];
            if own.1 != self.tick {
                *own = (self.skin.vertex(poses, vertex as usize), self.tick);
            }
            own.0
        })
    }

    fn visit(&mut self, center: DVec3, reach: f64, mut visit: impl FnMut(u32, [DVec3; 3])) {
        let (skin, poses) = (self.skin, self.poses());
        skin.near(poses, center, center, reach, |triangle| {
            visit(triangle, self.corners(triangle));
        });
    }

    fn travel(&self) -> f64 {
        let speeds = self.nodes.velocities.iter().map(|own| own.length_squared());
        speeds.fold(0.0, f64::max).sqrt() * TICK
    }
}
