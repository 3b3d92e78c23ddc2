//! The free flight of rigid bodies that joints hold together.
//!
//! If a step pulled bodies back onto their joints from straight paths, a crank that turns `theta` in
//! a step would lose `theta^2` of its speed in each, and its motor would read a drag that is not
//! there. So a step departs from where the whole mechanism would coast to, with no force on it but
//! its joints'. That flight is followed by RATTLE (Andersen, 1983), in small turns:
//!
//! ```text
//! v += M^-1 J^T p      with p such that the joints are closed after a drift at v
//! v += M^-1 J^T q      after it, with q such that J v = 0
//! ```
//!
//! A joint that a motor, a brake or a stop holds keeps its speed in that flight, and the impulse that
//! this takes is counted.
//!
//! The constraints of a closed loop are redundant, so `J M^-1 J^T` has its diagonal raised a little.

use glam::{DMat3, DVec3};
use pliant_linear::{BlockMatrix, Cholesky, Workspace};

use super::{Joint, Link, Mechanism, Seat, Wrench};
use crate::bodies::{Stencil, Trend};
use crate::rotation::{outer, turn_between};
use crate::solver::{Constraint, Law};

const SMALL_TURN: f64 = 0.04;
const MOST_PARTS: f64 = 100.0;
const SHIFT: f64 = 1e-8;
/// The error at which a drift is good enough, and that at which it has failed, in units of the
/// constraints' lengths.
const CLOSED: f64 = 1e-4;
const OPEN: f64 = 100.0;

/// A constraint where the links now are.
struct Lock {
    /// Its joint's place in the mechanism.
    place: usize,
    constraint: Constraint,
    /// The first block of each side.
    firsts: [usize; 2],
    /// 1 on each held axis.
    axes: DVec3,
    /// The rate that it must keep.
    rate: DVec3,
    stencil: Stencil,
}

/// A mechanism on the move. Each link has two blocks: its velocity and its angular velocity.
pub(crate) struct Flight<'a> {
    mechanism: &'a Mechanism,
    joints: &'a [Joint],
    pub links: Vec<Link>,
    /// For each of the mechanism's joints, the speed at which it is held, if it is.
    speeds: Vec<Option<f64>>,
    /// One for each joint's anchor and frame, then one for each joint's own freedom.
    locks: Vec<Lock>,
    /// What each of those has applied since the coasting began.
    impulses: Vec<DVec3>,
    /// The impulse that each of the mechanism's joints has given its body.
    blows: Vec<Wrench>,
    /// `M^-1`, by block.
    mobilities: Vec<DMat3>,
    cholesky: Cholesky,
    workspace: Workspace,
}

impl<'a> Flight<'a> {
    /// Takes the links in the order of the mechanism's bodies. None if their numbers overflow.
    pub fn new(mechanism: &'a Mechanism, joints: &'a [Joint], links: Vec<Link>) -> Option<Self> {
        let mut flight = Self {
            mechanism,
            joints,
            links,
            speeds: vec![None; mechanism.joints.len()],
            locks: Vec::new(),
            impulses: vec![DVec3::ZERO; mechanism.analysis.pattern().size()],
            blows: vec![Wrench::default(); mechanism.joints.len()],
            mobilities: Vec::new(),
            cholesky: Cholesky::new(mechanism.analysis.clone()),
            workspace: Workspace::default(),
        };
        flight.linearize().map(|()| flight)
    }

    /// Takes out of the velocities what the joints forbid, as an inelastic blow would.
    pub fn restrain(&mut self) {
        let mut velocities = self.velocities();
        self.project(&mut velocities, 1.0);
        self.set_velocities(&velocities);
    }

    /// Does the same to the trends. What the joints cancel would otherwise be carried from step to
    /// step, and grow in a slender body as it turns.
    pub fn restrain_trends(&mut self) {
        let trends = Vec::from_iter(self.links.iter().flat_map(|link| link.state.trends));
        let masses = self
            .links
            .iter()
            .flat_map(|link| [link.mass.map_or(0.0, |own| own.0); 2]);
        let scales = Vec::from_iter(
            self.mobilities
                .iter()
                .zip(masses)
                .map(|(&own, mass)| own * mass),
        );
        let mut lags = Vec::from_iter(trends.iter().map(|trend| trend.lag));
        let mut kicks = Vec::from_iter(
            trends
                .iter()
                .zip(&scales)
                .map(|(trend, &scale)| scale * trend.kick),
        );
        self.project(&mut lags, 0.0);
        self.project(&mut kicks, 0.0);
        for (place, link) in self
            .links
            .iter_mut()
            .enumerate()
            .filter(|own| own.1.mass.is_some())
        {
            link.state.trends = [2 * place, 2 * place + 1].map(|block| Trend {
                lag: lags[block],
                kick: scales[block].inverse() * kicks[block],
            });
        }
    }

    /// The mean effort that a joint, by its place in the mechanism, took to hold while coasting.
    pub fn effort(&self, place: usize, length: f64) -> f64 {
        let row = self.locks.len() - self.speeds.len() + place;
        self.impulses[row].z * self.joints[self.mechanism.joints[place]].unit() / length
    }

    /// Adds the impulses of its joints so far to a list of all joints'.
    pub fn add_blows(&self, blows: &mut [Wrench]) {
        for (&joint, &blow) in self.mechanism.joints.iter().zip(&self.blows) {
            blows[joint] += blow;
        }
    }

    /// Coasts for a time, with the joints that are `held` at their speeds, and returns each link's
    /// movement and turn. None if it cannot be followed.
    pub fn coast(&mut self, length: f64, held: &[bool]) -> Option<Vec<[DVec3; 2]>> {
        self.restrain();
        if held.contains(&true) {
            let velocities = self.velocities();
            let drives = &self.locks[self.locks.len() - held.len()..];
            let speed =
                |(drive, &held): (&Lock, &bool)| held.then(|| drive.stencil.apply(&velocities).z);
            self.speeds = drives.iter().zip(held).map(speed).collect();
            self.linearize()?;
        }
        self.impulses.fill(DVec3::ZERO);
        let starts = self.links.clone();
        let spins = self
            .links
            .iter()
            .map(|link| link.state.angular_velocity.length());
        let parts = (spins.fold(0.0, f64::max) * length / SMALL_TURN)
            .ceil()
            .clamp(1.0, MOST_PARTS);
        let mut moves = vec![[DVec3::ZERO; 2]; starts.len()];
        for _ in 0..parts as usize {
            let drift = self.drift(length / parts)?;
            for ((link, total), step) in self.links.iter_mut().zip(&mut moves).zip(drift.chunks(2))
            {
                link.advance(step[0], step[1]);
                *total = [total[0] + step[0], step[1]];
            }
            self.linearize()?;
            self.restrain();
        }
        if parts > 1.0 {
            for ((total, start), end) in moves.iter_mut().zip(&starts).zip(&self.links) {
                total[1] = turn_between(start.state.rotation, end.state.rotation);
            }
        }
        Some(moves)
    }

    /// A hinge's or a slider's acceleration for a unit of effort.
    pub fn mobility(&mut self, joint: &Joint) -> f64 {
        let (seats, firsts) = self.seats(joint);
        let drive = Lock::new(0, joint.drive(0, seats, 0.0, [0.0; 2]), firsts);
        let mut velocities = vec![DVec3::ZERO; self.mobilities.len()];
        for (block, push) in drive.stencil.spread(DVec3::Z) {
            velocities[block as usize] += self.mobilities[block as usize] * push;
        }
        self.project(&mut velocities, 0.0);
        drive.stencil.apply(&velocities).z.max(0.0) / joint.unit().powi(2)
    }

    /// Finds the velocities that keep the joints closed over a short drift, and returns its moves.
    fn drift(&mut self, length: f64) -> Option<Vec<DVec3>> {
        let still = [DVec3::ZERO; 2];
        let (mut velocities, mut last) = (self.velocities(), f64::INFINITY);
        loop {
            let moves: Vec<DVec3> = self
                .links
                .iter()
                .flat_map(|link| link.moves(length))
                .collect();
            let (mut rates, mut worst) = (Vec::new(), 0.0_f64);
            for Lock {
                constraint,
                firsts,
                axes,
                rate,
                ..
            } in &self.locks
            {
                if *axes == DVec3::ZERO {
                    rates.push(DVec3::ZERO);
                    continue;
                }
                let after = constraint.relative(firsts.map(|first| &moves[first..first + 2]));
                let opening = *axes * (after - constraint.relative([&still; 2]) - *rate * length);
                worst = worst.max(opening.length() / constraint.length);
                rates.push(opening / length);
            }
            if worst <= CLOSED || worst >= 0.7 * last {
                return (worst <= OPEN && moves.iter().all(|own| own.is_finite())).then_some(moves);
            }
            self.cancel(&mut rates, &mut velocities);
            self.set_velocities(&velocities);
            last = worst;
        }
    }

    /// Brings the constraints' rates to a `share` of those that they must keep. The second round
    /// takes out what the raised diagonal has left.
    fn project(&mut self, velocities: &mut [DVec3], share: f64) {
        for _ in 0..2 {
            let excess =
                |lock: &Lock| lock.axes * (lock.stencil.apply(velocities) - lock.rate * share);
            let mut rates: Vec<DVec3> = self.locks.iter().map(excess).collect();
            self.cancel(&mut rates, velocities);
        }
    }

    /// Applies the impulses that take these rates out of the constraints.
    fn cancel(&mut self, rates: &mut [DVec3], velocities: &mut [DVec3]) {
        self.cholesky.solve(rates, &mut self.workspace);
        for ((lock, &impulse), total) in self.locks.iter().zip(&*rates).zip(&mut self.impulses) {
            *total -= lock.axes * impulse;
            self.blows[lock.place] +=
                Wrench::of(&lock.constraint, -lock.axes * impulse, &[DVec3::ZERO; 2]);
            for (block, push) in lock.stencil.spread(lock.axes * impulse) {
                velocities[block as usize] -= self.mobilities[block as usize] * push;
            }
        }
    }

    fn linearize(&mut self) -> Option<()> {
        self.locks.clear();
        for (place, &joint) in self.mechanism.joints.iter().enumerate() {
            let joint = &self.joints[joint];
            let (seats, firsts) = self.seats(joint);
            self.locks
                .extend(joint.locks(seats).map(|own| Lock::new(place, own, firsts)));
        }
        for (place, (&joint, speed)) in self.mechanism.joints.iter().zip(&self.speeds).enumerate() {
            let (seats, firsts) = self.seats(&self.joints[joint]);
            self.locks.push(Lock {
                axes: DVec3::Z * f64::from(speed.is_some()),
                rate: DVec3::Z * speed.unwrap_or(0.0),
                ..Lock::new(
                    place,
                    self.joints[joint].drive(0, seats, 0.0, [0.0; 2]),
                    firsts,
                )
            });
        }
        self.mobilities = self.links.iter().flat_map(Link::mobilities).collect();
        let pattern = self.mechanism.analysis.pattern();
        let mut matrix = BlockMatrix::zeros(pattern.clone());
        let rows = Vec::from_iter(self.locks.iter().map(Lock::blocks));
        for row in 0..pattern.size() {
            for slot in pattern.row(row) {
                for (block, own) in &rows[row] {
                    let others = rows[pattern.columns()[slot] as usize].iter();
                    for (_, other) in others.filter(|other| other.0 == *block) {
                        matrix.blocks_mut()[slot] +=
                            *own * self.mobilities[*block] * other.transpose();
                    }
                }
            }
            let diagonal = &mut matrix.blocks_mut()[pattern.row(row).start];
            let size = diagonal.x_axis.x + diagonal.y_axis.y + diagonal.z_axis.z;
            let size = if size > 0.0 { size } else { 1.0 };
            *diagonal += DMat3::from_diagonal((1.0 - self.locks[row].axes + SHIFT) * size);
        }
        self.cholesky.factor(&matrix, &mut self.workspace).ok()
    }

    fn seats(&self, joint: &Joint) -> ([Seat; 2], [usize; 2]) {
        let place = |body: usize| self.mechanism.bodies.partition_point(|&own| own < body);
        let places = joint.bodies().map(|body| body.map(place));
        (
            places.map(|place| place.map_or(Seat::WORLD, |at| Seat::new(&self.links[at].state))),
            places.map(|place| 2 * place.unwrap_or(0)),
        )
    }

    fn velocities(&self) -> Vec<DVec3> {
        let states = self.links.iter().map(|link| link.state);
        states
            .flat_map(|own| [own.velocity, own.angular_velocity])
            .collect()
    }

    fn set_velocities(&mut self, velocities: &[DVec3]) {
        for (link, pair) in self.links.iter_mut().zip(velocities.chunks(2)) {
            (link.state.velocity, link.state.angular_velocity) = (pair[0], pair[1]);
        }
    }
}

impl Lock {
    fn new(place: usize, constraint: Constraint, firsts: [usize; 2]) -> Self {
        let mut stencil = Stencil::default();
        constraint.linearize(
            [&[DVec3::ZERO; 2]; 2],
            firsts.map(|first| first as u32),
            &mut stencil,
        );
        let axes = match constraint.law {
            Law::Tie { axes, .. } => axes,
            Law::Contact { .. } => DVec3::ZERO,
        };
        Self {
            place,
            constraint,
            firsts,
            axes,
            rate: DVec3::ZERO,
            stencil,
        }
    }

    /// The blocks of `J`.
    fn blocks(&self) -> Vec<(usize, DMat3)> {
        let blocks = self.stencil.spread(DVec3::ZERO);
        let mut blocks = Vec::from_iter(blocks.map(|(block, _)| (block as usize, DMat3::ZERO)));
        for axis in DVec3::AXES {
            for (block, (_, row)) in blocks.iter_mut().zip(self.stencil.spread(axis * self.axes)) {
                block.1 += outer(axis, row);
            }
        }
        blocks
    }
}
