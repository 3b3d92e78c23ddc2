//! A world's states, streamed to a folder.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::extent::Extent;
use super::folder::{CHECKPOINT, Folder};
use super::frames::{Frames, FramesMark};
use super::history::History;
use super::peaks::Peaks;
use super::readings::Readings;
use super::schedule::frame_falls;
use super::summary::{Outcome, Summary};
use crate::model::Model;
use crate::view::{REPORT, Reel, write_report};
use crate::wording::{exact, tidy};
use crate::{Error, ErrorKind, Result, StepReport, World};

/// How a [`Recorder`] is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecorderOptions {
    frame_rate: Option<f64>,
    overwrite: bool,
}

impl RecorderOptions {
    /// The scene's frame rate, and no results replaced.
    pub fn new() -> Self {
        Self::default()
    }

    /// Frames for each simulated second. Default: the scene's, or else one for each record.
    #[must_use]
    pub fn frame_rate(mut self, frame_rate: f64) -> Self {
        self.frame_rate = Some(frame_rate);
        self
    }

    /// Whether earlier results in the folder are replaced. Other files are never touched.
    #[must_use]
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }
}

/// Writes the folder of a [`Run`](crate::Run) for a world that the caller steps and sets.
///
/// ```no_run
/// use pliant::{Recorder, RecorderOptions, Scene, World};
///
/// let mut world = World::new(&Scene::load("slab.toml")?)?;
/// let mut recorder = Recorder::start(&world, "results/mine", &RecorderOptions::new())?;
/// for step in 0..100 {
///     world.set("solid.ball.material.young", 1e6 + 1e4 * f64::from(step))?;
///     recorder.step(&mut world)?;
/// }
/// println!("{}", recorder.finish(&world)?);
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Debug)]
pub struct Recorder {
    model: Arc<Model>,
    pub(super) frames: Frames,
    history: History,
    reel: Reel,
    pub(super) tally: Tally,
    pub(super) latest: Readings,
    pub(super) frame_rate: Option<f64>,
    /// Why the last step or write failed, if it did.
    pub(super) failure: Option<Error>,
    started: Instant,
    pub(super) folder: Folder,
}

/// What has been gathered over the records.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Tally {
    pub steps: u64,
    #[serde(with = "Work")]
    pub work: StepReport,
    /// Whether `work` covers all the steps.
    pub has_work: bool,
    pub peaks: Peaks,
    /// The wall time before this process took over, s.
    seconds: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "StepReport")]
struct Work {
    linear_solves: usize,
    linear_iterations: usize,
    factorizations: usize,
    substeps: usize,
    residual: f64,
    contacts: usize,
    min_gap: f64,
}

/// All that a recorder needs, beside its world and its files, to go on. Checkpoints hold it by the
/// names of its fields, so a new one needs a default.
#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Bookmark {
    pub tally: Tally,
    history: Extent,
    frames: FramesMark,
}

impl Recorder {
    /// Records the world as it is now, as the first frame.
    pub fn start(
        world: &World,
        folder: impl AsRef<Path>,
        options: &RecorderOptions,
    ) -> Result<Self> {
        let frame_rate = options.frame_rate.or(world.scene().world.frame_rate);
        if let Some(rate) = frame_rate.filter(|&rate| !(rate > 0.0 && rate.is_finite())) {
            let message = format!("must be a positive number, but is {}", exact(rate));
            return Err(Error::scene(message).under("frame_rate"));
        }
        Frames::check_names(world)?;
        let mut folder = Folder::claim(folder.as_ref())?;
        folder.take(options.overwrite)?;
        folder.remove(CHECKPOINT)?;
        Self::begin(world, folder, frame_rate, Instant::now())
    }

    /// Takes a step of the world, and records it. A step that fails is noted in the summary.
    pub fn step(&mut self, world: &mut World) -> Result<StepReport> {
        self.record(world, None)?;
        let report = (world.step(1)).inspect_err(|error| self.failure = Some(error.clone()))?;
        self.record(world, Some(report)).map(|()| report)
    }

    /// Records the world as it is now: a row of the history, and a frame if one is due.
    ///
    /// `report` is that of the steps since the last record; without it, the solver's work is left
    /// blank. A time that is recorded already is passed over, and an earlier one is refused.
    pub fn record(&mut self, world: &World, report: Option<StepReport>) -> Result<()> {
        self.check_world(world)?;
        if let Some(failure) = self.failure_to_write() {
            return Err(failure.clone());
        }
        let (before, now) = (self.latest.time, world.time());
        if now < before {
            let [before, now] = [before, now].map(|time| exact(tidy(time)));
            let message = format!("the world is at {now} s, and {before} s is recorded already");
            return Err(Error::scene(message).with_remedy("start another recorder, elsewhere"));
        } else if now == before {
            return Ok(());
        }
        let step = world.time_step();
        let is_frame = (self.frame_rate).is_none_or(|rate| frame_falls(rate, before, now, step));
        self.tally.steps += (((now - before) / step).round() as u64).max(1);
        self.failure = self.write(world, report, is_frame).err();
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Records the world's last state as a frame, and writes the summary and the report.
    pub fn finish(self, world: &World) -> Result<Summary> {
        self.end(world, Outcome::Finished)
    }

    /// Like [`finish`](Self::finish), for a run that was cut short: its outcome is `Stopped`.
    pub fn stop(self, world: &World) -> Result<Summary> {
        self.end(world, Outcome::Stopped)
    }

    fn end(mut self, world: &World, outcome: Outcome) -> Result<Summary> {
        self.check_world(world)?;
        let last = match self.failure.is_none() && world.time() > self.latest.time {
            true => self.record(world, None),
            false => Ok(()),
        };
        let summary = self.close(world, outcome, true);
        last.and(summary)
    }

    /// Replaces the results in a locked folder with the world's first frame.
    pub(super) fn begin(
        world: &World,
        folder: Folder,
        frame_rate: Option<f64>,
        started: Instant,
    ) -> Result<Self> {
        folder.clear()?;
        let bookmark = Bookmark {
            tally: Tally {
                steps: 0,
                work: StepReport::default(),
                has_work: true,
                peaks: Peaks::new(world),
                seconds: 0.0,
            },
            history: Extent::default(),
            frames: FramesMark::new(world),
        };
        let reel = Reel::create(folder.path(), world)?;
        let mut recorder = Self::open(world, folder, frame_rate, started, bookmark, reel)?;
        // The summary comes first, as a reader of the frames needs it.
        recorder.summarize(world, Outcome::Running)?;
        recorder.folder.reserve();
        if let Err(error) = recorder.write(world, Some(StepReport::default()), true) {
            recorder.failure = Some(error.clone());
            recorder.folder.release();
            // The first error is the one to report.
            let _ = recorder.summarize(world, Outcome::Failed);
            return Err(error);
        }
        Ok(recorder)
    }

    /// Takes the results in a locked folder back to a bookmark, unless they have been changed.
    pub(super) fn rewind(
        world: &World,
        folder: Folder,
        started: Instant,
        bookmark: Bookmark,
    ) -> Result<Self> {
        History::check(&folder, bookmark.history, world, &bookmark.tally.peaks)?;
        bookmark.frames.check(&folder, world)?;
        folder.release();
        folder.remove(REPORT)?;
        let reel = Reel::reopen(folder.path(), world, bookmark.frames.count)?;
        let frame_rate = world.scene().world.frame_rate;
        let mut recorder = Self::open(world, folder, frame_rate, started, bookmark, reel)?;
        // The summary goes back first, so that it never tells of more than the other files hold.
        recorder.summarize(world, Outcome::Running)?;
        recorder.frames.rewind(&recorder.folder)?;
        recorder.history.rewind()?;
        recorder.folder.reserve();
        Ok(recorder)
    }

    fn open(
        world: &World,
        folder: Folder,
        frame_rate: Option<f64>,
        started: Instant,
        bookmark: Bookmark,
        reel: Reel,
    ) -> Result<Self> {
        Ok(Self {
            model: Arc::clone(&world.model),
            frames: Frames::open(&folder, bookmark.frames),
            history: History::open(&folder, bookmark.history)?,
            reel,
            tally: bookmark.tally,
            latest: Readings::of(world)?,
            frame_rate,
            failure: None,
            started,
            folder,
        })
    }

    pub(super) fn bookmark(&self) -> Bookmark {
        Bookmark {
            tally: Tally {
                seconds: self.seconds(),
                ..self.tally.clone()
            },
            history: self.history.extent,
            frames: self.frames.mark(),
        }
    }

    /// The wall time of the run, with that of its earlier sittings, s.
    pub(super) fn seconds(&self) -> f64 {
        self.tally.seconds + self.started.elapsed().as_secs_f64()
    }

    /// A failure after which the files, or the world, may be half made.
    pub(super) fn failure_to_write(&self) -> Option<&Error> {
        let is_fatal = |kind| matches!(kind, ErrorKind::Write | ErrorKind::Internal);
        self.failure.as_ref().filter(|error| is_fatal(error.kind()))
    }

    fn check_world(&self, world: &World) -> Result<()> {
        match Arc::ptr_eq(&self.model, &world.model) {
            true => Ok(()),
            false => Err(Error::scene("the recorder was started on another world")
                .with_remedy("give each world a recorder of its own")),
        }
    }

    fn write(&mut self, world: &World, report: Option<StepReport>, is_frame: bool) -> Result<()> {
        let tally = &mut self.tally;
        tally.work = tally.work.merge(report.unwrap_or_default());
        tally.has_work &= report.is_some();
        tally.peaks.update(world);
        self.latest = Readings::of(world)?;
        self.history.append(world, &tally.peaks, report)?;
        if is_frame {
            self.frames.write(&self.folder, world)?;
            self.reel.push(world, self.frames.count() - 1)?;
        }
        Ok(())
    }

    /// Completes the files. Each is tried, even if another cannot be written.
    pub(super) fn close(
        &mut self,
        world: &World,
        outcome: Outcome,
        report: bool,
    ) -> Result<Summary> {
        self.folder.release();
        self.frames.drop_spares();
        let is_sound = (self.failure.as_ref()).is_none_or(|own| own.kind() != ErrorKind::Internal);
        let mut last = Ok(());
        // With the disk full, what little room there is goes to the summary.
        if self.failure.is_some() {
            let _ = self.summarize(world, Outcome::Failed);
        }
        if is_sound && world.time() == self.latest.time {
            last = (self.frames.write(&self.folder, world))
                .and_then(|()| self.reel.push_last(world, self.frames.count() - 1));
            self.frames.drop_spares();
        }
        self.failure = self.failure.take().or(last.clone().err());
        let outcome = self.failure.as_ref().map_or(outcome, |_| Outcome::Failed);
        let summary = self.summarize(world, outcome);
        let page = match report && summary.is_ok() {
            true => write_report(self.folder.path()).map(drop),
            false => Ok(()),
        };
        last.and(page).and(summary)
    }

    pub(super) fn summarize(&self, world: &World, outcome: Outcome) -> Result<Summary> {
        let summary = Summary::of(self, world, outcome);
        summary.write(&self.folder).map(|()| summary)
    }
}
