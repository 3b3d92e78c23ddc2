//! Decides which bodies a step skips, and which fall asleep at its end.

use pliant_collide::Bounds;

use super::Stepper;
use super::interval::Interval;
use crate::rest::{Repose, Rest, Sleeper};
use crate::reuse::{fill, refill};
use crate::sets::Sets;
use crate::solver::Progress;
use crate::stage::Role;
use crate::{Integrator, StepReport};

/// The steps for which a whole island must be calm. In these, any acceleration that the solver can see
/// builds a speed that is not calm.
const CALM_STEPS: u32 = 8;

#[derive(Debug, Default)]
pub(super) struct Watch {
    /// Whether each body has been changed, or has moved, in this step.
    restless: Vec<bool>,
    /// By the first body of an island: whether it is to be awake.
    roused: Vec<bool>,
    islands: Sets,
    next: Vec<Repose>,
}

impl Watch {
    /// After a step that has succeeded.
    pub fn hand_over(&mut self, rest: &mut Rest) {
        std::mem::swap(&mut rest.bodies, &mut self.next);
        rest.before = None;
    }
}

impl Stepper<'_> {
    /// Leaves asleep the islands for which nothing changes in a step.
    pub(super) fn cast_roles(&mut self, whole: Interval) {
        let (model, count) = (self.model, self.model.bodies.len());
        let Watch {
            restless, roused, ..
        } = &mut self.scratch.sleep;
        fill(
            restless,
            count,
            self.parameters.integrator == Integrator::Static,
        );
        let span = [whole.start, whole.end];
        (self.rest).find_changes(model, self.parameters, span, |body| restless[body] = true);
        self.grip.inspect(|grip| restless[grip.body] = true);
        fill(roused, count, false);
        let pairs =
            (self.motion.contacts.iter().chain(&self.motion.ties)).map(|group| group.bodies);
        let neighbours = pairs.flat_map(|[a, b]| [[a, b], [b, a]]);
        for [body, other] in neighbours.chain((0..count).map(|body| [body; 2])) {
            if let (true, Some(island)) = (restless[other], self.rest.bodies[body].island()) {
                roused[island] = true;
            }
        }
        let role = |(body, repose): (usize, &Repose)| match *repose {
            Repose::Asleep(Sleeper {
                island,
                corners: [low, high],
                ..
            }) if !roused[island] => Role::Asleep(Bounds { low, high }),
            Repose::Calm(1..) if model.bodies[body].is_collider() && !restless[body] => Role::Still,
            _ => Role::Awake,
        };
        refill(
            &mut self.stage.roles,
            self.rest.bodies.iter().enumerate().map(role),
        );
    }

    /// Wakes the islands that something has come near. False if there are none.
    pub(super) fn wake_disturbed(&mut self) -> bool {
        if self.stage.disturbed.is_empty() {
            return false;
        }
        let (roused, reposes) = (&mut self.scratch.sleep.roused, &self.rest.bodies);
        let islands = self
            .stage
            .disturbed
            .iter()
            .filter_map(|&body| reposes[body].island());
        islands.for_each(|island| roused[island] = true);
        for (role, repose) in self.stage.roles.iter_mut().zip(reposes) {
            if repose.island().is_some_and(|island| roused[island]) {
                *role = Role::Awake;
            }
        }
        true
    }

    /// Notes which bodies have moved in a part, and adds the sleepers to its report.
    pub(super) fn watch(&mut self, report: &mut StepReport) {
        for (body, progress) in self.stage.progress.iter().enumerate() {
            match (*progress, self.rest.bodies[body]) {
                (Progress::Solved(solved), _) => {
                    self.scratch.sleep.restless[body] |= !solved.is_calm
                }
                (_, Repose::Asleep(sleeper)) => {
                    report.contacts += sleeper.contacts;
                    report.min_gap = report.min_gap.min(sleeper.gap.unwrap_or(f64::INFINITY));
                    report.residual = report.residual.max(sleeper.residual);
                }
                _ => {}
            }
        }
    }

    /// Finds how each body rests after this step, and stops those that fall asleep.
    pub(super) fn fall_asleep(&mut self) {
        let (bodies, stage) = (&self.model.bodies, &*self.stage);
        let Watch {
            restless,
            roused,
            islands,
            next,
        } = &mut self.scratch.sleep;
        let repose = |(body, last): (usize, &Repose)| match *last {
            _ if stage.is_asleep(body) => *last,
            Repose::Calm(steps) if !restless[body] => Repose::Calm(CALM_STEPS.min(steps + 1)),
            _ => Repose::Calm(u32::from(!restless[body])),
        };
        refill(next, self.rest.bodies.iter().enumerate().map(repose));
        let is_ready = |repose: Repose| matches!(repose, Repose::Calm(CALM_STEPS));
        let moving =
            || (0..bodies.len()).filter(|&at| !bodies[at].is_collider() && !stage.is_asleep(at));
        if !moving().any(|body| is_ready(next[body])) {
            return;
        }
        let near = stage.interfaces.iter().map(|own| own.group.bodies);
        let pairs = near.chain(self.motion.ties.iter().map(|group| group.bodies));
        let pairs = pairs.filter(|&pair| !stage.has_sleeper(pair));
        islands.part(bodies.len());
        (pairs
            .clone()
            .filter(|pair| !pair.iter().any(|&body| bodies[body].is_collider())))
        .for_each(|pair| islands.join(pair));
        roused.fill(false);
        for [body, other] in
            (pairs.flat_map(|[a, b]| [[a, b], [b, a]])).chain(moving().map(|at| [at; 2]))
        {
            roused[islands.first(body)] |= !is_ready(next[other]);
        }
        for body in moving() {
            let (island, hull) = (islands.first(body), &stage.hulls[body]);
            if let (false, Progress::Solved(solved)) = (roused[island], stage.progress[body]) {
                let bounds = hull
                    .collides(bodies.len())
                    .then(|| hull.path().swept_bounds());
                next[body] = Repose::Asleep(Sleeper {
                    island,
                    corners: bounds
                        .flatten()
                        .map_or_else(Default::default, |own| [own.low, own.high]),
                    contacts: 0,
                    gap: None,
                    residual: solved.residual,
                });
                self.motion.bodies[body].stop();
            }
        }
        let owner = |[a, b]: [usize; 2]| if bodies[a].is_collider() { b } else { a };
        for interface in &stage.interfaces {
            if let Repose::Asleep(sleeper) = &mut next[owner(interface.group.bodies)] {
                let least = interface
                    .least_distance()
                    .min(sleeper.gap.unwrap_or(f64::INFINITY));
                sleeper.gap = least.is_finite().then_some(least);
            }
        }
        for group in self
            .motion
            .contacts
            .iter()
            .filter(|own| !stage.has_sleeper(own.bodies))
        {
            if let Repose::Asleep(sleeper) = &mut next[owner(group.bodies)] {
                sleeper.contacts += group.loaded();
            }
        }
    }
}
