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
use pliant_linear::{BlockMatrix, Cholesky, Pattern, Workspace};

use super::lock::Lock;
use super::{Joint, Link, Mechanism, Seat, Wrench};
use crate::bodies::Trend;
use crate::reuse::refill;
use crate::rotation::turn_between;

const SMALL_TURN: f64 = 0.04;
const MOST_PARTS: f64 = 100.0;
const SHIFT: f64 = 1e-8;
/// The error at which a drift is good enough, and that at which it has failed, in units of the
/// constraints' lengths.
const CLOSED: f64 = 1e-4;
const OPEN: f64 = 100.0;

/// The memory for one mechanism's flights. What it held before never affects a result.
#[derive(Debug)]
pub(crate) struct Flight {
    links: Vec<Link>,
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
    /// By block. Each link has two: its velocity and its angular velocity, or what stands for them.
    velocities: Vec<DVec3>,
    /// By block: in one drift, and since the coasting began.
    drift: Vec<DVec3>,
    moves: Vec<DVec3>,
    /// Each link's, when the coasting began.
    rotations: Vec<DMat3>,
    /// By lock.
    rates: Vec<DVec3>,
    matrix: BlockMatrix,
    cholesky: Cholesky,
    workspace: Workspace,
}

/// A mechanism on the move.
pub(crate) struct Flying<'a> {
    mechanism: &'a Mechanism,
    joints: &'a [Joint],
    own: &'a mut Flight,
}

impl Flight {
    pub fn new(mechanism: &Mechanism) -> Self {
        let (pattern, blocks) = (mechanism.analysis.pattern(), 2 * mechanism.bodies.len());
        Self {
            links: Vec::new(),
            speeds: vec![None; mechanism.joints.len()],
            locks: Vec::new(),
            impulses: vec![DVec3::ZERO; pattern.size()],
            blows: vec![Wrench::default(); mechanism.joints.len()],
            mobilities: Vec::new(),
            velocities: vec![DVec3::ZERO; blocks],
            drift: Vec::new(),
            moves: vec![DVec3::ZERO; blocks],
            rotations: Vec::new(),
            rates: Vec::new(),
            matrix: BlockMatrix::zeros(pattern.clone()),
            cholesky: Cholesky::new(mechanism.analysis.clone()),
            workspace: Workspace::default(),
        }
    }

    /// Takes the links in the order of the mechanism's bodies. None if their numbers overflow.
    pub fn start<'a>(
        &'a mut self,
        mechanism: &'a Mechanism,
        joints: &'a [Joint],
        links: impl Iterator<Item = Link>,
    ) -> Option<Flying<'a>> {
        refill(&mut self.links, links);
        self.speeds.fill(None);
        self.impulses.fill(DVec3::ZERO);
        self.blows.fill(Wrench::default());
        let mut flying = Flying {
            mechanism,
            joints,
            own: self,
        };
        flying.linearize().map(|()| flying)
    }

    /// Brings the constraints' rates to a `share` of those that they must keep. The second round
    /// takes out what the raised diagonal has left.
    fn project(&mut self, share: f64) {
        for _ in 0..2 {
            let excess =
                |lock: &Lock| lock.axes * (lock.rate_at(&self.velocities) - lock.rate * share);
            refill(&mut self.rates, self.locks.iter().map(excess));
            self.cancel();
        }
    }

    /// Applies to the velocities the impulses that take the rates out of the constraints.
    fn cancel(&mut self) {
        self.cholesky.solve(&mut self.rates, &mut self.workspace);
        for ((lock, &impulse), total) in self.locks.iter().zip(&self.rates).zip(&mut self.impulses)
        {
            let impulse = -lock.axes * impulse;
            *total += impulse;
            self.blows[lock.place] += Wrench::of(&lock.constraint, impulse, &[DVec3::ZERO; 2]);
            lock.push(impulse, &self.mobilities, &mut self.velocities);
        }
    }

    fn read_links(&mut self, read: impl Fn(&Link) -> [DVec3; 2]) {
        refill(&mut self.velocities, self.links.iter().flat_map(read));
    }

    fn read_velocities(&mut self) {
        self.read_links(|link| [link.state.velocity, link.state.angular_velocity]);
    }

    fn write_velocities(&mut self) {
        for (link, pair) in self.links.iter_mut().zip(self.velocities.chunks(2)) {
            (link.state.velocity, link.state.angular_velocity) = (pair[0], pair[1]);
        }
    }

    /// Finds the velocities that keep the joints closed over a short drift, and its moves.
    fn find_drift(&mut self, length: f64) -> Option<()> {
        let (still, mut last) = ([DVec3::ZERO; 2], f64::INFINITY);
        self.read_velocities();
        loop {
            refill(
                &mut self.drift,
                self.links.iter().flat_map(|link| link.moves(length)),
            );
            let mut worst = 0.0_f64;
            let rate = |lock: &Lock| {
                if lock.axes == DVec3::ZERO {
                    return DVec3::ZERO;
                }
                let sides = lock.firsts.map(|first| &self.drift[first..first + 2]);
                let change =
                    lock.constraint.relative(sides) - lock.constraint.relative([&still; 2]);
                let opening = lock.axes * (change - lock.rate * length);
                worst = worst.max(opening.length() / lock.constraint.length);
                opening / length
            };
            refill(&mut self.rates, self.locks.iter().map(rate));
            if worst <= CLOSED || worst >= 0.7 * last {
                return (worst <= OPEN && self.drift.iter().all(|own| own.is_finite()))
                    .then_some(());
            }
            self.cancel();
            self.write_velocities();
            last = worst;
        }
    }

    fn factor(&mut self, pattern: &Pattern) -> Option<()> {
        refill(
            &mut self.mobilities,
            self.links.iter().flat_map(Link::mobilities),
        );
        let blocks = self.matrix.blocks_mut();
        blocks.fill(DMat3::ZERO);
        for (row, lock) in self.locks.iter().enumerate() {
            for slot in pattern.row(row) {
                let other = &self.locks[pattern.columns()[slot] as usize];
                for (block, own) in &lock.blocks {
                    for (_, theirs) in other.blocks.iter().filter(|theirs| theirs.0 == *block) {
                        blocks[slot] += DMat3::from_diagonal(lock.axes)
                            * *own
                            * self.mobilities[*block]
                            * theirs.transpose().mul_diagonal_scale(other.axes);
                    }
                }
            }
            let diagonal = &mut blocks[pattern.row(row).start];
            let size = diagonal.x_axis.x + diagonal.y_axis.y + diagonal.z_axis.z;
            let size = if size > 0.0 { size } else { 1.0 };
            *diagonal += DMat3::from_diagonal((1.0 - lock.axes + SHIFT) * size);
        }
        self.cholesky.factor(&self.matrix, &mut self.workspace).ok()
    }
}

impl Flying<'_> {
    pub fn links(&self) -> &[Link] {
        &self.own.links
    }

    /// Takes out of the velocities what the joints forbid, as an inelastic blow would.
    pub fn restrain(&mut self) {
        self.own.read_velocities();
        self.own.project(1.0);
        self.own.write_velocities();
    }

    /// Does the same to the trends. What the joints cancel would otherwise be carried from step to
    /// step, and grow in a slender body as it turns.
    pub fn restrain_trends(&mut self) {
        let own = &mut *self.own;
        own.read_links(|link| link.state.trends.map(|trend| trend.lag));
        own.project(0.0);
        std::mem::swap(&mut own.velocities, &mut own.drift);
        let scales = |link: &Link| {
            link.mobilities()
                .map(|own| own * link.mass.map_or(0.0, |own| own.0))
        };
        own.read_links(|link| {
            let scales = scales(link);
            [0, 1].map(|block| scales[block] * link.state.trends[block].kick)
        });
        own.project(0.0);
        for (place, link) in own
            .links
            .iter_mut()
            .enumerate()
            .filter(|own| own.1.mass.is_some())
        {
            let scales = scales(link);
            link.state.trends = [0, 1].map(|block| Trend {
                lag: own.drift[2 * place + block],
                kick: scales[block].inverse() * own.velocities[2 * place + block],
            });
        }
    }

    /// The mean effort that a joint, by its place in the mechanism, took to hold while coasting.
    pub fn effort(&self, place: usize, length: f64) -> f64 {
        let row = self.own.locks.len() - self.own.speeds.len() + place;
        self.own.impulses[row].z * self.joints[self.mechanism.joints[place]].unit() / length
    }

    /// Adds the impulses of its joints so far to a list of all joints'.
    pub fn add_blows(&self, blows: &mut [Wrench]) {
        for (&joint, &blow) in self.mechanism.joints.iter().zip(&self.own.blows) {
            blows[joint] += blow;
        }
    }

    /// Each link's movement and turn while it coasted.
    pub fn moves(&self) -> &[[DVec3; 2]] {
        self.own.moves.as_chunks().0
    }

    /// Coasts for a time, with the joints that are held at their speeds. None if it cannot be followed.
    pub fn coast(&mut self, length: f64, is_held: impl Fn(usize) -> bool) -> Option<()> {
        self.restrain();
        let own = &mut *self.own;
        let drives = &own.locks[own.locks.len() - own.speeds.len()..];
        for (place, (speed, drive)) in own.speeds.iter_mut().zip(drives).enumerate() {
            *speed = is_held(place).then(|| drive.rate_at(&own.velocities).z);
        }
        if own.speeds.iter().any(Option::is_some) {
            self.linearize()?;
        }
        let own = &mut *self.own;
        own.impulses.fill(DVec3::ZERO);
        own.moves.fill(DVec3::ZERO);
        refill(
            &mut own.rotations,
            own.links.iter().map(|link| link.state.rotation),
        );
        let spins = own
            .links
            .iter()
            .map(|link| link.state.angular_velocity.length());
        let parts = (spins.fold(0.0, f64::max) * length / SMALL_TURN)
            .ceil()
            .clamp(1.0, MOST_PARTS);
        for _ in 0..parts as usize {
            let own = &mut *self.own;
            own.find_drift(length / parts)?;
            let moves = own.moves.chunks_mut(2).zip(own.drift.chunks(2));
            for (link, (total, step)) in own.links.iter_mut().zip(moves) {
                link.advance(step[0], step[1]);
                (total[0], total[1]) = (total[0] + step[0], step[1]);
            }
            self.linearize()?;
            self.restrain();
        }
        let own = &mut *self.own;
        for (place, link) in own.links.iter().enumerate().filter(|_| parts > 1.0) {
            own.moves[2 * place + 1] = turn_between(own.rotations[place], link.state.rotation);
        }
        Some(())
    }

    /// A hinge's or a slider's acceleration for a unit of effort.
    pub fn mobility(&mut self, joint: &Joint) -> f64 {
        let (seats, firsts) = self.seats(joint);
        let (drive, own) = (
            Lock::new(0, joint.drive(0, seats, 0.0, [0.0; 2]), firsts),
            &mut *self.own,
        );
        own.read_links(|_| [DVec3::ZERO; 2]);
        drive.push(DVec3::Z, &own.mobilities, &mut own.velocities);
        own.project(0.0);
        drive.rate_at(&own.velocities).z.max(0.0) / joint.unit().powi(2)
    }

    fn linearize(&mut self) -> Option<()> {
        self.own.locks.clear();
        let joints = self
            .mechanism
            .joints
            .iter()
            .map(|&joint| &self.joints[joint]);
        for (place, joint) in joints.clone().enumerate() {
            let (seats, firsts) = self.seats(joint);
            (self.own.locks).extend(joint.locks(seats).map(|own| Lock::new(place, own, firsts)));
        }
        for (place, joint) in joints.enumerate() {
            let ((seats, firsts), speed) = (self.seats(joint), self.own.speeds[place]);
            self.own.locks.push(Lock {
                axes: DVec3::Z * f64::from(speed.is_some()),
                rate: DVec3::Z * speed.unwrap_or(0.0),
                ..Lock::new(place, joint.drive(0, seats, 0.0, [0.0; 2]), firsts)
            });
        }
        self.own.factor(self.mechanism.analysis.pattern())
    }

    fn seats(&self, joint: &Joint) -> ([Seat; 2], [usize; 2]) {
        let place = |body: usize| self.mechanism.bodies.partition_point(|&own| own < body);
        let places = joint.bodies().map(|body| body.map(place));
        (
            places
                .map(|place| place.map_or(Seat::WORLD, |at| Seat::new(&self.own.links[at].state))),
            places.map(|place| 2 * place.unwrap_or(0)),
        )
    }
}
