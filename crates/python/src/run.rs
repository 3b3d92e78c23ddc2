//! A run that is recorded, and a recorder of a world that Python steps.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pliant::{RecorderOptions, RunOptions, StepReport, Summary};
use pyo3::prelude::*;

use crate::arguments;
use crate::errors::{Error, engine};
use crate::scene::Scene;
use crate::world::World;

/// How long steps run before Python may draw its bar and look for Ctrl-C.
const TURN: Duration = Duration::from_millis(50);

/// Something that its last call uses up.
struct Slot<T>(Mutex<Option<T>>);

impl<T: Send> Slot<T> {
    fn new(content: T) -> Self {
        Self(Mutex::new(Some(content)))
    }

    /// Runs a call while other Python threads go on. It gives `None` if the slot is empty.
    fn detached<R: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut Option<T>) -> Option<pliant::Result<R>> + Send,
    ) -> PyResult<R> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        py.detach(|| engine(|| call(&mut lock()).transpose()))?
            .ok_or_else(|| Error::new_err("the recording is finished\n  help: start another"))
    }
}

fn warnings(summary: Summary) -> Vec<String> {
    summary.warnings().to_vec()
}

#[pyclass(frozen, module = "pliant._native")]
struct Run(Slot<pliant::Run>);

#[pymethods]
impl Run {
    #[new]
    fn new(
        scene: &Bound<'_, Scene>,
        out: &Bound<'_, PyAny>,
        threads: Option<&Bound<'_, PyAny>>,
        interval: &Bound<'_, PyAny>,
        overwrite: bool,
        resume: bool,
        report: bool,
    ) -> PyResult<Self> {
        let name = "checkpoint_interval";
        let seconds = arguments::number(interval, name, "seconds")?;
        let seconds = Duration::try_from_secs_f64(seconds)
            .map_err(|_| arguments::mismatch(name, "a number of seconds, 0 or more", interval))?;
        let mut options = (RunOptions::new().overwrite(overwrite).resume(resume))
            .checkpoint_interval(seconds)
            .report(report);
        if let Some(threads) = threads {
            options = options.threads(arguments::count(threads, "threads", 1)?);
        }
        let (copy, out) = (scene.try_borrow()?.0.clone(), arguments::path(out)?);
        let start = || engine(|| pliant::Run::start(&copy, out, &options));
        Ok(Self(Slot::new(scene.py().detach(start)?)))
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        (self.0).detached(py, |run| {
            Some(Ok(run.as_ref()?.world().warnings().to_vec()))
        })
    }

    /// The steps so far, the steps in all, and the time.
    fn position(&self, py: Python<'_>) -> PyResult<(u64, u64, f64)> {
        let position = |run: &pliant::Run| Ok((run.steps(), run.total_steps(), run.world().time()));
        self.0.detached(py, |run| run.as_ref().map(position))
    }

    /// Steps for a moment. Returns whether more steps are left.
    fn advance(&self, py: Python<'_>) -> PyResult<bool> {
        let advance = |run: &mut pliant::Run| {
            let start = Instant::now();
            while run.advance()? {
                if start.elapsed() >= TURN {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        self.0.detached(py, |run| run.as_mut().map(advance))
    }

    /// Returns the warnings about the results.
    fn finish(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        (self.0).detached(py, |run| Some(run.take()?.finish().map(warnings)))
    }
}

#[pyclass(frozen, module = "pliant._native")]
struct Recorder {
    recorder: Slot<pliant::Recorder>,
    world: Py<World>,
}

#[pymethods]
impl Recorder {
    #[new]
    fn new(
        world: Py<World>,
        out: &Bound<'_, PyAny>,
        frame_rate: Option<&Bound<'_, PyAny>>,
        overwrite: bool,
    ) -> PyResult<Self> {
        let mut options = RecorderOptions::new().overwrite(overwrite);
        if let Some(rate) = frame_rate {
            options = options.frame_rate(arguments::number(rate, "frame_rate", "hertz")?);
        }
        let folder = arguments::path(out)?;
        let start = |world: &mut pliant::World| pliant::Recorder::start(world, folder, &options);
        let recorder = Slot::new(world.get().detached(out.py(), start)?);
        Ok(Self { recorder, world })
    }

    /// Takes and records `n` steps, telling `told` now and then how many are done. Returns the
    /// fields of their report.
    fn step(&self, n: &Bound<'_, PyAny>, told: &Bound<'_, PyAny>) -> PyResult<Work> {
        let (py, count) = (n.py(), arguments::count(n, "n", 0)?);
        let (mut total, mut done) = (StepReport::default(), 0);
        while done < count {
            self.with(py, |recorder, world| {
                let (recorder, start) = (recorder.as_mut()?, Instant::now());
                while done < count && start.elapsed() < TURN {
                    match recorder.step(world) {
                        Ok(report) => (total, done) = (total.merge(report), done + 1),
                        Err(error) => return Some(Err(error)),
                    }
                }
                Some(Ok(()))
            })?;
            py.check_signals()?;
            told.call1((done,))?;
        }
        Ok(total.into())
    }

    fn record(&self, py: Python<'_>, report: Option<Work>) -> PyResult<()> {
        let report = report.map(StepReport::from);
        self.with(py, |recorder, world| {
            Some(recorder.as_mut()?.record(world, report))
        })
    }

    /// Returns the warnings about the results.
    fn finish(&self, py: Python<'_>, is_whole: bool) -> PyResult<Vec<String>> {
        let summary = self.with(py, |recorder, world| match is_whole {
            true => Some(recorder.take()?.finish(world)),
            false => Some(recorder.take()?.stop(world)),
        });
        summary.map(warnings)
    }
}

impl Recorder {
    fn with<R: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(
            &mut Option<pliant::Recorder>,
            &mut pliant::World,
        ) -> Option<pliant::Result<R>>
        + Send,
    ) -> PyResult<R> {
        let world = self.world.get();
        world.check_process()?;
        (self.recorder).detached(py, |recorder| call(recorder, &mut world.lock()))
    }
}

/// Read from Python's `StepReport`, and given back as a dictionary of its fields.
#[derive(FromPyObject, IntoPyObject)]
struct Work {
    linear_solves: usize,
    linear_iterations: usize,
    factorizations: usize,
    substeps: usize,
    residual: f64,
    contacts: usize,
    min_gap: f64,
}

impl From<StepReport> for Work {
    fn from(report: StepReport) -> Self {
        Self {
            linear_solves: report.linear_solves,
            linear_iterations: report.linear_iterations,
            factorizations: report.factorizations,
            substeps: report.substeps,
            residual: report.residual,
            contacts: report.contacts,
            min_gap: report.min_gap,
        }
    }
}

impl From<Work> for StepReport {
    fn from(work: Work) -> Self {
        let mut report = Self::default();
        report.linear_solves = work.linear_solves;
        report.linear_iterations = work.linear_iterations;
        report.factorizations = work.factorizations;
        report.substeps = work.substeps;
        report.residual = work.residual;
        report.contacts = work.contacts;
        report.min_gap = work.min_gap;
        report
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Run>()?;
    module.add_class::<Recorder>()
}
