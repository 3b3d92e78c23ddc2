//! A scene run for its `duration`, with results streamed to a folder.

mod extent;
mod folder;
mod frames;
mod grids;
mod history;
mod listing;
mod peaks;
mod readings;
mod recorder;
mod resume;
mod schedule;
mod summary;

use std::path::Path;
use std::time::{Duration, Instant};

use folder::{Folder, unresumable};
use frames::Frames;
use recorder::Bookmark;
pub use recorder::{Recorder, RecorderOptions};
use schedule::Schedule;
pub use summary::{Outcome, Summary};

use crate::wording::{exact, tidy};
use crate::{Error, Result, Scene, World};

/// How a [`Run`] is made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    threads: Option<usize>,
    overwrite: bool,
    resume: bool,
    checkpoint_interval: Duration,
    report: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            threads: None,
            overwrite: false,
            resume: false,
            checkpoint_interval: Duration::from_secs(60),
            report: true,
        }
    }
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

    /// Whether the run in the folder goes on from its checkpoint. If there are no results, it starts.
    ///
    /// Of the scene and the files that it reads, only `duration` may have changed.
    #[must_use]
    pub fn resume(mut self, resume: bool) -> Self {
        self.resume = resume;
        self
    }

    /// The wall time between checkpoints, which changes no result. Default: a minute.
    #[must_use]
    pub fn checkpoint_interval(mut self, interval: Duration) -> Self {
        self.checkpoint_interval = interval;
        self
    }

    /// Whether `report.html` is written at the end. Default: it is.
    #[must_use]
    pub fn report(mut self, report: bool) -> Self {
        self.report = report;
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
    recorder: Recorder,
    options: RunOptions,
    last_saved: Instant,
    /// What closing the files gave, once that was tried.
    ending: Option<Result<Summary>>,
}

impl Run {
    /// Builds the world and records time 0, or resumes. Nothing is written unless the scene is sound.
    pub fn start(scene: &Scene, folder: impl AsRef<Path>, options: &RunOptions) -> Result<Self> {
        let started = Instant::now();
        if options.resume && options.overwrite {
            let error = Error::scene("a run cannot both resume and overwrite");
            return Err(error.with_remedy("choose one"));
        }
        let mut folder = Folder::claim(folder.as_ref())?;
        let earlier = match options.resume {
            true => resume::load(scene, &folder, options.threads)?,
            false => folder.check_replaceable(options.overwrite).map(|()| None)?,
        };
        let may_replace = options.overwrite || earlier.is_some();
        let (world, bookmark) = match earlier {
            Some(earlier) => earlier,
            None => (resume::build(scene, options.threads)?, None),
        };
        let schedule = Schedule::of(&scene.world, &world);
        let schedule = schedule.map_err(|error| scene.locate(error.under("world")))?;
        Frames::check_names(&world).map_err(|error| scene.locate(error))?;
        folder.take(may_replace)?;
        let recorder = match bookmark {
            Some(Bookmark { tally, .. }) if tally.steps > schedule.steps => {
                let time = exact(tidy(world.time()));
                let cause = format!("the run is at {time} s, which is past the scene's `duration`");
                return Err(unresumable(cause));
            }
            Some(bookmark) => Recorder::rewind(&world, folder, started, bookmark)?,
            None => {
                // The checkpoint comes before all else, so that whatever a kill leaves can be resumed.
                // If it finds no room, the results that it replaces make some.
                let save = || resume::save(&world, &folder, None);
                save().or_else(|_| folder.clear().and_then(|()| save()))?;
                Recorder::begin(&world, folder, scene.world.frame_rate, started)?
            }
        };
        Ok(Self {
            world,
            schedule,
            recorder,
            options: options.clone(),
            last_saved: Instant::now(),
            ending: None,
        })
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The steps taken so far, those before a resume included.
    pub fn steps(&self) -> u64 {
        self.recorder.tally.steps
    }

    /// The steps in the whole run.
    pub fn total_steps(&self) -> u64 {
        self.schedule.steps
    }

    /// Takes and records a step, if one is left. Returns whether more are.
    ///
    /// After an error the run is over, and the folder holds everything up to the last good step.
    pub fn advance(&mut self) -> Result<bool> {
        if let Some(failure) = &self.recorder.failure {
            return Err(failure.clone());
        }
        if self.steps() < self.schedule.steps
            && let Err(error) = self.step()
        {
            self.recorder.failure = Some(error.clone());
            self.ending = Some(self.close());
            return Err(error);
        }
        Ok(self.steps() < self.schedule.steps)
    }

    /// Completes the files, however far the run came. It can be resumed from there.
    pub fn finish(mut self) -> Result<Summary> {
        self.ending.take().unwrap_or_else(|| self.close())
    }

    fn step(&mut self) -> Result<()> {
        self.recorder.step(&mut self.world)?;
        if self.last_saved.elapsed() >= self.options.checkpoint_interval {
            self.save()?;
            self.recorder.summarize(&self.world, Outcome::Running)?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let recorder = &self.recorder;
        resume::save(&self.world, &recorder.folder, Some(recorder.bookmark()))?;
        self.last_saved = Instant::now();
        Ok(())
    }

    fn close(&mut self) -> Result<Summary> {
        // This comes before the closing frame, which an unbroken run might not have.
        let saved = match self.recorder.failure_to_write() {
            Some(_) => Ok(()),
            None => self.save(),
        };
        self.recorder.failure = self.recorder.failure.take().or(saved.clone().err());
        let outcome = match self.steps() < self.schedule.steps {
            true => Outcome::Stopped,
            false => Outcome::Finished,
        };
        let summary = (self.recorder).close(&self.world, outcome, self.options.report);
        saved.and(summary)
    }
}
