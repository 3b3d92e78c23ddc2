//! What a haptic loop reads and drives.

use std::io;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use glam::DVec3;
use pliant_physics::haptic::TICK;

use super::finite;
use crate::{Error, Pose, Result};

/// The longest script, s.
const LONGEST: f64 = 3600.0;

/// A handle that reports its pose and exerts a force, in the world's axes and in SI units.
///
/// The loop's thread calls `read_pose` and then `write_force` once a millisecond, so neither should
/// block or allocate. An error stops the loop. However it stops, it last writes a force of zero.
pub trait Device: Send {
    /// Where the handle is. The probe is a sphere, so only the position is used.
    fn read_pose(&mut self) -> io::Result<Pose>;

    /// Exerts a force on the handle until the next call, N.
    fn write_force(&mut self, force: [f64; 3]) -> io::Result<()>;

    /// The greatest force that it may be given, N. It is asked once, at the start.
    fn max_force(&self) -> f64;
}

/// A device that follows a path, a millisecond of it in each tick, and records its forces.
///
/// Clones share their progress and their record: start the loop on one, and keep another.
#[derive(Clone, Debug)]
pub struct ScriptedDevice(Arc<Script>);

#[derive(Debug)]
struct Script {
    keys: Vec<(f64, DVec3)>,
    forces: Vec<SharedVector>,
    reads: AtomicUsize,
    writes: AtomicUsize,
    max_force: f64,
}

/// A device that another thread moves, such as one that polls a mouse or a maker's library.
///
/// Clones are the same device: start the loop on one, and keep another.
#[derive(Clone, Debug)]
pub struct ManualDevice {
    shared: Arc<(Mutex<DVec3>, SharedVector)>,
    last: DVec3,
    max_force: f64,
}

#[derive(Debug, Default)]
struct SharedVector([AtomicU64; 3]);

impl SharedVector {
    fn get(&self) -> [f64; 3] {
        (self.0.each_ref()).map(|own| f64::from_bits(own.load(Ordering::Relaxed)))
    }

    fn set(&self, vector: [f64; 3]) {
        for (own, value) in self.0.iter().zip(vector) {
            own.store(value.to_bits(), Ordering::Relaxed);
        }
    }
}

impl ScriptedDevice {
    /// From times and positions. The path is straight between them, and rests at its ends.
    /// `max_force` may be infinite.
    pub fn new(keys: &[(f64, [f64; 3])], max_force: f64) -> Result<Self> {
        let mut checked = Vec::<(f64, DVec3)>::new();
        for (index, &(time, position)) in keys.iter().enumerate() {
            let place = |error: Error| error.in_item(index).under("keys");
            if !(0.0..=LONGEST).contains(&time) || checked.last().is_some_and(|own| own.0 >= time) {
                let message = format!("times must rise, from 0 to {LONGEST} s, but one is {time}");
                return Err(place(Error::scene(message)));
            }
            checked.push((time, finite(position).map_err(place)?));
        }
        let Some(&(end, _)) = checked.last() else {
            return Err(Error::scene("expected at least one time and position").under("keys"));
        };
        let ticks = (end / TICK).round() as usize + 1;
        Ok(Self(Arc::new(Script {
            max_force: force_limit(max_force)?,
            keys: checked,
            forces: (0..ticks).map(|_| SharedVector::default()).collect(),
            reads: AtomicUsize::new(0),
            writes: AtomicUsize::new(0),
        })))
    }

    /// Its position in each tick of the script.
    pub fn positions(&self) -> Vec<[f64; 3]> {
        Vec::from_iter((0..self.0.forces.len()).map(|tick| self.0.position(tick)))
    }

    /// The force in each tick of the script so far, N.
    pub fn forces(&self) -> Vec<[f64; 3]> {
        let forces = self.0.forces.iter();
        Vec::from_iter((forces.take(self.0.writes.load(Ordering::Acquire))).map(SharedVector::get))
    }

    /// Whether the script has ended.
    pub fn is_finished(&self) -> bool {
        self.0.writes.load(Ordering::Acquire) >= self.0.forces.len()
    }
}

impl Script {
    fn position(&self, tick: usize) -> [f64; 3] {
        let time = tick as f64 * TICK;
        let next = self.keys.partition_point(|key| key.0 <= time);
        let [from, to] = [next.max(1) - 1, next.min(self.keys.len() - 1)].map(|at| self.keys[at]);
        match to.0 > from.0 {
            true => from.1.lerp(to.1, (time - from.0) / (to.0 - from.0)).into(),
            false => from.1.into(),
        }
    }
}

impl Device for ScriptedDevice {
    fn read_pose(&mut self) -> io::Result<Pose> {
        let tick = self.0.reads.fetch_add(1, Ordering::Relaxed);
        Ok(unturned(self.0.position(tick)))
    }

    fn write_force(&mut self, force: [f64; 3]) -> io::Result<()> {
        let tick = self.0.writes.load(Ordering::Relaxed);
        // The zero at a stop answers no pose, and is not a tick.
        if tick < self.0.reads.load(Ordering::Relaxed) {
            self.0.forces.get(tick).inspect(|own| own.set(force));
            self.0.writes.store(tick + 1, Ordering::Release);
        }
        Ok(())
    }

    fn max_force(&self) -> f64 {
        self.0.max_force
    }
}

impl ManualDevice {
    /// A device at a position. `max_force` may be infinite.
    pub fn new(position: [f64; 3], max_force: f64) -> Result<Self> {
        let last = finite(position).map_err(|error| error.under("position"))?;
        Ok(Self {
            shared: Arc::new((Mutex::new(last), SharedVector::default())),
            last,
            max_force: force_limit(max_force)?,
        })
    }

    /// Moves it.
    pub fn set_position(&self, position: [f64; 3]) -> Result<()> {
        let position = finite(position).map_err(|error| error.under("position"))?;
        *self.shared.0.lock().unwrap_or_else(PoisonError::into_inner) = position;
        Ok(())
    }

    /// The latest force, N. Its components may be of consecutive ticks.
    pub fn force(&self) -> [f64; 3] {
        self.shared.1.get()
    }
}

impl Device for ManualDevice {
    fn read_pose(&mut self) -> io::Result<Pose> {
        // The loop does not wait for a writer.
        self.last = self.shared.0.try_lock().map_or(self.last, |own| *own);
        Ok(unturned(self.last.into()))
    }

    fn write_force(&mut self, force: [f64; 3]) -> io::Result<()> {
        self.shared.1.set(force);
        Ok(())
    }

    fn max_force(&self) -> f64 {
        self.max_force
    }
}

fn unturned(position: [f64; 3]) -> Pose {
    Pose::new(position, glam::DMat3::IDENTITY.to_cols_array_2d())
}

pub(super) fn force_limit(limit: f64) -> Result<f64> {
    match limit > 0.0 {
        true => Ok(limit),
        false => Err(Error::scene(format!("must be above 0 N, but is {limit}")).under("max_force")),
    }
}
