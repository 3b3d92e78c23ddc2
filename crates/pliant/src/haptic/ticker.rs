//! The part of a haptic loop that runs each millisecond, and the thread that can drive it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use pliant_physics::Nodes;
use pliant_physics::haptic::{Fault, Forecast, LocalModel, Proxy, Skeletons, TICK};

use super::exchange::{Reader, Writer};
use super::{Device, finite};
use crate::{Error, ErrorKind, Result};

pub(super) enum Subject {
    Skeletons(Box<Skeletons>),
    Solid(Box<LocalModel>, Reader<Forecast>),
}

/// What a tick publishes.
#[derive(Clone, Default)]
pub(super) struct Latest {
    pub ticks: u64,
    pub late_ticks: u64,
    pub proxy: Proxy,

    /// Of each skeleton.
    pub nodes: Vec<Nodes>,
}

pub(super) struct Ticker {
    pub subject: Subject,
    pub ticks: u64,
    pub late_ticks: u64,
    pub latest: Writer<Latest>,
}

impl Ticker {
    pub fn limit(&mut self, max_force: f64) {
        match &mut self.subject {
            Subject::Skeletons(skeletons) => skeletons.probe.max_force = max_force,
            Subject::Solid(model, _) => model.probe.max_force = max_force,
        }
    }

    pub fn tick(&mut self, position: [f64; 3]) -> Result<[f64; 3]> {
        let device = finite(position).map_err(|error| error.under("position"))?;
        let proxy = match &mut self.subject {
            Subject::Skeletons(skeletons) => skeletons.tick(device).map_err(failure)?,
            Subject::Solid(model, forecasts) => {
                if forecasts.update() {
                    model.follow(&forecasts.value());
                }
                model.tick(device)
            }
        };
        if !proxy.force.is_finite() {
            return Err(failure(Fault::Numbers));
        }
        self.ticks += 1;
        self.latest.publish(|latest| {
            (latest.ticks, latest.late_ticks, latest.proxy) = (self.ticks, self.late_ticks, proxy);
            if let Subject::Skeletons(skeletons) = &self.subject {
                let nodes = skeletons.nodes().zip(&mut latest.nodes);
                nodes.for_each(|(from, to)| to.copy_motion(from));
            }
        });
        Ok(proxy.force.into())
    }

    /// Ticks at 1 kHz until it is told to stop or fails, and leaves the device slack.
    pub fn drive(&mut self, device: &mut dyn Device, stop: &AtomicBool) -> Result<()> {
        let outcome = guarded(|| self.keep_time(device, stop));
        outcome.and(guarded(|| device.write_force([0.0; 3]).map_err(broken)))
    }

    fn keep_time(&mut self, device: &mut dyn Device, stop: &AtomicBool) -> Result<()> {
        let (period, mut due) = (Duration::from_secs_f64(TICK), Instant::now());
        while !stop.load(Ordering::Relaxed) {
            let force = self.tick(device.read_pose().map_err(broken)?.position)?;
            device.write_force(force).map_err(broken)?;
            due += period;
            let now = Instant::now();
            match due.checked_duration_since(now) {
                Some(rest) => std::thread::sleep(rest),
                // Lost time is not made up: a burst of ticks would be felt.
                None => (due, self.late_ticks) = (now, self.late_ticks + 1),
            }
        }
        Ok(())
    }
}

fn guarded(work: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::internal(&*panic)))
}

fn broken(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Step, format!("the device failed: {cause}"))
}

pub(super) fn failure(fault: Fault) -> Error {
    let (message, remedy) = match fault {
        Fault::Numbers => (
            "the haptic loop's equations are beyond double precision",
            "check the units of the masses, the stiffnesses and the loads",
        ),
        Fault::Crowded => (
            "too many spheres of different skeletons overlap",
            "start the skeletons apart, or raise their `sphere_stiffness`",
        ),
    };
    Error::new(ErrorKind::Step, message).with_remedy(remedy)
}
