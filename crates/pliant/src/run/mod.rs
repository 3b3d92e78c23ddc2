//! A scene run for its `duration`, with results streamed to a folder.

mod folder;
mod frames;
mod grids;
mod history;
mod peaks;
mod schedule;
mod summary;

use std::path::Path;
use std::time::Instant;

use folder::Folder;
use frames::Frames;
use history::History;
use peaks::Peaks;
use schedule::Schedule;
pub use summary::{Outcome, Summary};

use crate::{Error, ErrorKind, Result, Scene, StepReport, World};

/// How a [`Run`] is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    threads: Option<usize>,
    overwrite: bool,
}

impl RunOptions {
    /// A thread for each core, and no results replaced.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of threads.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Whether earlier results in the folder are replaced. Other files are never touched.
    #[must_use]
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }
}

/// A world that is stepped to the end of its scene's `duration`, and recorded: what `pliant run` does.
///
/// ```no_run
/// use pliant::{Run, RunOptions, Scene};
///
/// let mut run = Run::start(&Scene::load("slab.toml")?, "results/slab", &RunOptions::new())?;
/// while run.advance()? {}
/// println!("{}", run.finish()?);
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Debug)]
pub struct Run {
    world: World,
    schedule: Schedule,
    folder: Folder,
    frames: Frames,
    history: History,
    peaks: Peaks,
    steps: u64,
    work: StepReport,
    failure: Option<Error>,
    started: Instant,
}

impl Run {
    /// Builds the world and records time 0. Nothing is written unless the scene is sound.
    pub fn start(scene: &Scene, folder: impl AsRef<Path>, options: &RunOptions) -> Result<Self> {
        let started = Instant::now();
        let folder = Folder::claim(folder.as_ref(), options.overwrite)?;
        let world = match options.threads {
            Some(threads) => World::with_threads(scene, threads)?,
            None => World::new(scene)?,
        };
        let schedule = Schedule::of(&scene.world, &world);
        let schedule = schedule.map_err(|error| scene.locate(error.under("world")))?;
        folder.prepare()?;
        let mut run = Self {
            frames: Frames::new(&world),
            history: History::create(&folder)?,
            peaks: Peaks::new(&world),
            steps: 0,
            work: StepReport::default(),
            failure: None,
            started,
            world,
            schedule,
            folder,
        };
        run.record(StepReport::default())?;
        run.write_summary(Outcome::Running)?;
        Ok(run)
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The steps in the whole run.
    pub fn total_steps(&self) -> u64 {
        self.schedule.steps
    }

    /// Takes and records a step, if one is left. Returns whether more are.
    ///
    /// After an error the run is over, and the folder holds everything up to the last good step.
    pub fn advance(&mut self) -> Result<bool> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        if self.steps < self.schedule.steps
            && let Err(error) = self.step()
        {
            self.failure = Some(error.clone());
            // The first error is the one to report; `finish` tries again, and says if it fails.
            let _ = self.close();
            return Err(error);
        }
        Ok(self.steps < self.schedule.steps)
    }

    /// Completes the files, however far the run came.
    pub fn finish(mut self) -> Result<Summary> {
        self.close()
    }

    fn step(&mut self) -> Result<()> {
        let report = self.world.step(1)?;
        self.steps += 1;
        self.work = self.work.merge(report);
        self.record(report)
    }

    fn record(&mut self, report: StepReport) -> Result<()> {
        self.peaks.update(&self.world);
        self.history.append(&self.world, &self.peaks, report)?;
        if self.schedule.has_frame(self.steps) {
            self.frames.write(&self.folder, &self.world, self.steps)?;
        }
        Ok(())
    }

    fn close(&mut self) -> Result<Summary> {
        let outcome = match &self.failure {
            Some(_) => Outcome::Failed,
            None if self.steps < self.schedule.steps => Outcome::Stopped,
            None => Outcome::Finished,
        };
        // After a fault in the engine, the state may be half made.
        let sound = (self.failure.as_ref()).is_none_or(|error| error.kind() != ErrorKind::Internal);
        let last = match sound {
            true => self.frames.write(&self.folder, &self.world, self.steps),
            false => Ok(()),
        };
        // Each file is tried, even if another cannot be written.
        let listed = self.frames.list(&self.folder);
        let written = last.and(listed);
        if let Err(error) = &written {
            self.failure.get_or_insert_with(|| error.clone());
        }
        let summary = self.write_summary(written.as_ref().map_or(Outcome::Failed, |()| outcome));
        written.and(summary)
    }

    fn write_summary(&self, outcome: Outcome) -> Result<Summary> {
        let summary = Summary::of(self, outcome);
        summary.write(&self.folder)?;
        Ok(summary)
    }
}
