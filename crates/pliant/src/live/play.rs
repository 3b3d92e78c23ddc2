//! A world that keeps pace with the clock, under a hand or a probe.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::DVec3;
use serde_json::json;

use super::hand::Hand;
use super::touch::{Touch, supply_probes};
use super::tuning::Tuning;
use crate::{ErrorKind, Result, Scene, Snapshot, World};

/// The real-time factor is a mean over this long.
const WINDOW: Duration = Duration::from_secs(1);
/// The most lost time that is made up.
const ARREARS: Duration = Duration::from_millis(50);

pub(super) enum Tool {
    Hand(Hand),
    Probe(Box<Touch>),
}

pub(super) struct Play {
    pub world: World,
    pub tuning: Tuning,
    pub tool: Option<Tool>,
    pub is_running: bool,
    /// Of the last step.
    pub failure: Option<String>,
    /// Why the tool let go.
    slip: Option<String>,
    start: Snapshot,
    pub due: Instant,
    /// When recent steps ended, with the time that each simulated.
    steps: VecDeque<(Instant, f64)>,
}

impl Play {
    pub fn new(scene: &Scene, threads: Option<usize>) -> Result<Self> {
        let mut world = match threads {
            Some(threads) => World::with_threads(scene, threads)?,
            None => World::new(scene)?,
        };
        supply_probes(&mut world);
        Ok(Self {
            tuning: Tuning::new(&world),
            start: world.snapshot(),
            world,
            tool: None,
            is_running: false,
            failure: None,
            slip: None,
            due: Instant::now(),
            steps: VecDeque::new(),
        })
    }

    /// Starts the clock afresh.
    pub fn run(&mut self, is_running: bool) {
        (self.is_running, self.due) = (is_running, Instant::now());
        self.steps = VecDeque::from([(self.due, 0.0)]);
    }

    /// Goes back to time 0, and keeps the tuning.
    pub fn reset(&mut self) -> Result<()> {
        self.release();
        self.world.restore(&self.start)?;
        self.tuning.apply(&mut self.world);
        let had_failed = self.failure.take().is_some();
        self.run(self.is_running && !had_failed);
        self.slip = None;
        Ok(())
    }

    pub fn tune(&mut self, change: impl FnOnce(&mut Tuning)) {
        if matches!(self.tool, Some(Tool::Probe(_))) {
            self.release();
        }
        change(&mut self.tuning);
        self.tuning.apply(&mut self.world);
    }

    pub fn take_up(&mut self, make: impl FnOnce(&mut World) -> Result<Tool>) -> Result<()> {
        self.release();
        self.slip = None;
        self.tool = Some(make(&mut self.world)?);
        Ok(())
    }

    pub fn aim(&mut self, point: DVec3) {
        match &mut self.tool {
            Some(Tool::Hand(hand)) => hand.aim = point,
            Some(Tool::Probe(touch)) => touch.aim = point,
            None => {}
        }
    }

    pub fn release(&mut self) {
        if let Some(Tool::Probe(touch)) = self.tool.take() {
            touch.end(&mut self.world);
        }
    }

    /// If a step fails under a tool, the tool lets go. If one fails without, the world stops.
    pub fn step(&mut self) {
        let (length, world) = (self.world.time_step(), &mut self.world);
        let outcome = match &mut self.tool {
            Some(Tool::Hand(hand)) => hand.step(world).map(|()| length),
            Some(Tool::Probe(touch)) => touch.step(world),
            None => world.step(1).map(|_| length),
        };
        match outcome {
            Ok(simulated) => {
                self.failure = None;
                self.keep_time(simulated);
            }
            Err(error) if self.tool.is_some() && error.kind() != ErrorKind::Internal => {
                self.release();
                self.slip = Some(format!("Let go, as the step could not be taken: {error}"));
            }
            Err(error) => {
                self.release();
                (self.failure, self.is_running) = (Some(error.to_string()), false);
            }
        }
    }

    fn keep_time(&mut self, simulated: f64) {
        let now = Instant::now();
        let next = self.due + Duration::from_secs_f64(simulated.min(3600.0));
        self.due = next.max(now.checked_sub(ARREARS).unwrap_or(now));
        self.steps.push_back((now, simulated));
        while self.steps.len() > 2 && now - self.steps[1].0 > WINDOW {
            self.steps.pop_front();
        }
    }

    /// Simulated time over the clock's.
    fn pace(&self) -> Option<f64> {
        let (first, last) = (self.steps.front()?.0, self.steps.back()?.0);
        let simulated: f64 = self.steps.iter().skip(1).map(|own| own.1).sum();
        (self.is_running && last - first > WINDOW / 4)
            .then(|| simulated / (last - first).as_secs_f64())
    }

    pub fn describe(&mut self) -> serde_json::Value {
        let tool = self.tool.as_mut().map(|tool| match tool {
            Tool::Hand(hand) => {
                json!({ "point": hand.point(&self.world), "aim": hand.aim, "force": hand.force })
            }
            Tool::Probe(touch) => touch.describe(),
        });
        json!({
            "time": self.world.time(),
            "running": self.is_running,
            "pace": self.pace(),
            "gravity": self.tuning.gravity,
            "bodies": self.tuning.describe(&self.world),
            "tool": tool,
            "failure": self.failure,
            "slip": self.slip,
        })
    }
}
