//! A force for a haptic device, every millisecond.

mod device;
mod exchange;
mod skeletons;
mod ticker;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use glam::DVec3;
use pliant_collide::Bounds;
use pliant_physics::haptic::{Forecast, Probe, SolidDriver, TICK};

pub use device::{Device, ManualDevice, ScriptedDevice};
use exchange::{Reader, Writer, exchange};
use skeletons::Loan;
use ticker::{Latest, Subject, Ticker};

use crate::model::{Geometry, Model};
use crate::world::{messages, run_on};
use crate::{Error, Result, World};

/// A caller that drives the loop on a solid may leave this many of the world's steps untaken.
const MOST_OVERDUE: f64 = 50.0;

/// A probe on a skeleton or a solid, which gives a force every millisecond.
///
/// Either call [`tick`](Self::tick) yourself, or [`start`](Self::start) a thread that does. In both
/// cases, call [`sync`](Self::sync) often: it steps a solid, and shows a skeleton's motion in the
/// world. No physical device has been tested.
pub struct HapticLoop {
    model: Arc<Model>,
    /// Among the loops of its world.
    number: u64,
    probe: Probe,
    /// It is with the thread while that runs.
    ticker: Option<Ticker>,
    thread: Option<(Ticking, Arc<AtomicBool>)>,
    latest: Reader<Latest>,
    partner: Partner,
    /// The ticks that the world has answered.
    synced: f64,
}

/// The thread, which hands the ticker back with the reason that it ended.
type Ticking = JoinHandle<(Ticker, Result<()>)>;

/// The world's side of the loop.
enum Partner {
    Skeletons(Box<Loan>),
    Solid {
        driver: Box<SolidDriver>,
        forecasts: Writer<Forecast>,
        /// The ticks in a step; none before the first forecast.
        window: Option<f64>,
    },
}

/// A probe after a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HapticReading {
    /// The ticks so far.
    pub ticks: u64,
    /// Those that the thread finished after the next was due.
    pub late_ticks: u64,
    /// Where the device is.
    pub position: [f64; 3],
    /// The centre of the proxy, which stays outside the skin. Draw the tool here.
    pub proxy: [f64; 3],
    /// The force on the device, N.
    pub force: [f64; 3],
    /// False while a device that started inside the body has not left it, and so feels nothing.
    pub engaged: bool,
}

impl HapticLoop {
    /// The length of a tick, s.
    pub const TICK: f64 = TICK;

    /// A loop for the probe of this name, from the world as it is now. See its
    /// [`warnings`](Self::warnings). It takes the world over from any earlier loop.
    pub fn new(world: &mut World, probe: &str) -> Result<Self> {
        let model = Arc::clone(&world.model);
        let own = model.find_probe(probe)?;
        let skin = world.body(&model.bodies[own.body].name)?.surface();
        let size = Bounds::around(skin.vertices.into_iter().map(DVec3::from)).extents();
        let probe = Probe {
            radius: own.radius.unwrap_or(size.length() / 50.0),
            stiffness: own.stiffness.unwrap_or(1000.0),
            damping_ratio: own.damping_ratio.unwrap_or(0.05),
            friction: own.friction.unwrap_or(0.0),
            max_force: own.max_force.unwrap_or(10.0),
        };
        let solid = match &model.bodies[own.body].geometry {
            Geometry::Solid(solid) => {
                SolidDriver::new(&world.simulation, own.body, &solid.nodes.triangles, probe)
            }
            _ => None,
        };
        let mut first = Latest::default();
        let (subject, partner) = match solid {
            Some((driver, local)) => {
                let (forecasts, reader) = exchange(driver.forecast());
                let partner = Partner::Solid {
                    driver: Box::new(driver),
                    forecasts,
                    window: None,
                };
                (Subject::Solid(Box::new(local), reader), partner)
            }
            None => {
                let (loan, skeletons) = Loan::new(world, own.body, probe)?;
                first.nodes.clone_from(&loan.nodes);
                let subject = Subject::Skeletons(Box::new(skeletons));
                (subject, Partner::Skeletons(Box::new(loan)))
            }
        };
        let (writer, latest) = exchange(&first);
        world.haptic_loops += 1;
        Ok(Self {
            model,
            number: world.haptic_loops,
            probe,
            ticker: Some(Ticker {
                subject,
                ticks: 0,
                late_ticks: 0,
                latest: writer,
            }),
            thread: None,
            latest,
            partner,
            synced: 0.0,
        })
    }

    /// What the loop does not see of this world, and that may matter.
    pub fn warnings(&self) -> &[String] {
        match &self.partner {
            Partner::Skeletons(loan) => &loan.warnings,
            Partner::Solid { .. } => &[],
        }
    }

    /// Advances by a millisecond with the device at `position`, and returns the force on it, N.
    ///
    /// Unless it fails, it does not allocate, never waits, and has a bound on every iteration.
    pub fn tick(&mut self, position: [f64; 3]) -> Result<[f64; 3]> {
        let ticker = self.ticker.as_mut().ok_or_else(running)?;
        if let Partner::Solid { window, .. } = self.partner
            && ticker.ticks as f64 > self.synced + MOST_OVERDUE * window.unwrap_or(1.0).max(1.0)
        {
            let error = Error::scene("the solid under the probe is not being stepped");
            return Err(error.with_remedy("call `sync` between ticks"));
        }
        ticker.tick(position)
    }

    /// The latest tick.
    pub fn reading(&mut self) -> HapticReading {
        self.latest.update();
        let latest = self.latest.value();
        HapticReading {
            ticks: latest.ticks,
            late_ticks: latest.late_ticks,
            position: latest.proxy.device.into(),
            proxy: latest.proxy.position.into(),
            force: latest.proxy.force.into(),
            engaged: latest.proxy.is_engaged,
        }
    }

    /// Brings the world and the loop up to date with each other. It never holds up the thread.
    ///
    /// With a probe on a solid, the world takes one step if one is due. With one on a skeleton, the
    /// world's skeletons get the loop's motion; but if they were moved in the world meanwhile, the
    /// loop goes on from there. While the thread runs, such changes are refused.
    pub fn sync(&mut self, world: &mut World) -> Result<()> {
        if !Arc::ptr_eq(&self.model, &world.model) {
            let error = Error::scene("the haptic loop was made for another world");
            return Err(error.with_remedy("pass the world that it came from"));
        }
        if self.number != world.haptic_loops {
            let error = Error::scene("a newer haptic loop has taken over this world");
            return Err(
                error.with_remedy("use that one: a world is touched by one probe at a time")
            );
        }
        if self.thread.as_ref().is_some_and(|own| own.0.is_finished()) {
            self.stop()?;
        }
        self.latest.update();
        let latest = self.latest.value();
        let ticks = latest.ticks as f64;
        match &mut self.partner {
            Partner::Skeletons(loan) => {
                let (is_moved, is_reloaded) = (loan.is_moved(world), loan.is_reloaded(world));
                if (is_moved || is_reloaded) && self.ticker.is_none() {
                    let error = Error::scene("the world changed under a running haptic loop");
                    return Err(error.with_remedy("stop the loop before you step or set the world"));
                }
                if ticks > self.synced && !is_moved {
                    loan.give_back(world, &latest.nodes)?;
                }
                if let Some(ticker) = self.ticker.as_mut().filter(|_| is_moved || is_reloaded)
                    && let Subject::Skeletons(earlier) = &mut ticker.subject
                {
                    let (renewed, mut skeletons) = Loan::new(world, loan.bodies[0], self.probe)?;
                    if !is_moved || earlier.is_pressed() {
                        skeletons.inherit(earlier);
                    }
                    (**loan, **earlier) = (renewed, skeletons);
                }
                self.synced = ticks;
            }
            Partner::Solid {
                driver,
                forecasts,
                window,
            } => {
                let step = world.time_step() / TICK;
                if ticks < window.map_or(1.0, |_| self.synced + step - 1e-6) {
                    return Ok(());
                }
                world.forget_measures();
                let (model, simulation) = (&self.model, &mut world.simulation);
                let proxy = latest.proxy;
                model.check_pins(simulation.parameters(), simulation.time() + step * TICK)?;
                run_on(&world.pool, || {
                    let outcome = match window {
                        Some(_) => driver.step(simulation, proxy),
                        None => driver.begin(simulation, proxy),
                    };
                    outcome.map_err(|error| messages::step(model, error))
                })?;
                // A world that has fallen behind runs slow, and does not hurry later.
                self.synced =
                    window.map_or(ticks - 1.0, |_| (self.synced + step).max(ticks - step));
                *window = Some(step);
                forecasts.publish(|own| own.clone_from(driver.forecast()));
            }
        }
        Ok(())
    }

    /// Starts a thread that reads the device, ticks and writes the force, at 1 kHz.
    pub fn start(&mut self, mut device: impl Device + 'static) -> Result<()> {
        let limit = device::force_limit(device.max_force())?.min(self.probe.max_force);
        self.ticker.as_ref().ok_or_else(running)?;
        let stop = Arc::new(AtomicBool::new(false));
        // The ticker follows once the thread exists, so that a failure cannot lose it.
        let (told, (sender, receiver)) = (Arc::clone(&stop), std::sync::mpsc::channel::<Ticker>());
        let builder = std::thread::Builder::new().name("pliant-haptic".into());
        let thread = builder.spawn(move || {
            let mut ticker = receiver.recv().expect("the ticker is sent at once");
            let outcome = ticker.drive(&mut device, &told);
            (ticker, outcome)
        });
        let thread =
            thread.map_err(|cause| Error::scene(format!("cannot start a thread: {cause}")))?;
        self.limit(limit);
        self.ticker.take().map(|ticker| sender.send(ticker));
        self.thread = Some((thread, stop));
        Ok(())
    }

    /// Whether the thread is ticking. If it has failed, [`stop`](Self::stop) tells why.
    pub fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|own| !own.0.is_finished())
    }

    /// Ends the thread, if there is one, and leaves the device slack. Dropping the loop does too.
    pub fn stop(&mut self) -> Result<()> {
        let Some((thread, stop)) = self.thread.take() else {
            return Ok(());
        };
        stop.store(true, Ordering::Relaxed);
        let (ticker, outcome) = thread.join().map_err(|panic| Error::internal(&*panic))?;
        self.ticker = Some(ticker);
        self.limit(self.probe.max_force);
        outcome
    }

    fn limit(&mut self, max_force: f64) {
        self.ticker.iter_mut().for_each(|own| own.limit(max_force));
        if let Partner::Solid { driver, .. } = &mut self.partner {
            driver.limit(max_force);
        }
    }
}

impl Drop for HapticLoop {
    fn drop(&mut self) {
        // Nobody is left to hear of a failure.
        let _ = self.stop();
    }
}

impl fmt::Debug for HapticLoop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("HapticLoop"))
            .field("running", &self.is_running())
            .finish_non_exhaustive()
    }
}

fn running() -> Error {
    Error::scene("the haptic loop's thread has been started").with_remedy("call `stop` first")
}

fn finite(vector: [f64; 3]) -> Result<DVec3> {
    match DVec3::from(vector).length_squared().is_finite() {
        true => Ok(vector.into()),
        false => Err(Error::scene(format!(
            "expected finite numbers, found {vector:?}"
        ))),
    }
}
