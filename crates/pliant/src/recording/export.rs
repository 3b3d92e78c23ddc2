//! A run as files for other programs.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use glam::DVec3;
use pliant_formats::results::{Actor, Glb, Movement, Usda, file_stems, write_obj, write_pc2};

use super::Recording;
use super::motion::Motion;
use super::staging::{Destination, Staging};
use super::timing::{self, Sample};
use crate::wording::{count, number};
use crate::{BodyKind, Error, ErrorKind, Outcome, Result};

/// Okabe and Ito's colours, which colour-blind people can tell apart, in linear light.
const COLORS: [[f32; 3]; 6] = [
    [0.791, 0.347, 0.0],
    [0.093, 0.456, 0.815],
    [0.0, 0.342, 0.171],
    [0.604, 0.191, 0.386],
    [0.0, 0.168, 0.445],
    [0.665, 0.112, 0.0],
];
const GREY: [f32; 3] = [0.5; 3];
/// With more frames than this, a mesh's morph weights are over a million.
const MANY_MORPHS: usize = 1001;

/// What a [`Recording`] can be turned into. It is parsed from the file's extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExportFormat {
    /// `result.glb`: animated glTF, in metres with y up.
    Glb,
    /// `result.usda`: animated USD, in metres with z up.
    Usda,
    /// `NAME.pc2`: a point cache for each body, in its `mesh_unit`.
    Pc2,
    /// `obj/NAME_0000.obj`: a mesh for each body and frame, in its `mesh_unit`.
    Obj,
    /// `report.html`, made again.
    Html,
}

impl FromStr for ExportFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        const NAMES: [&str; 5] = ["glb", "usda", "pc2", "obj", "html"];
        let found = NAMES.iter().position(|own| own.eq_ignore_ascii_case(name));
        let formats = [Self::Glb, Self::Usda, Self::Pc2, Self::Obj, Self::Html];
        found.map(|at| formats[at]).ok_or_else(|| {
            Error::scene(format!("unknown format `{name}`"))
                .with_remedy(format!("choose from {}", NAMES.join(", ")))
        })
    }
}

/// How an export is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    bodies: Option<Vec<String>>,
    rate: Option<f64>,
    overwrite: bool,
}

impl ExportOptions {
    /// Every body and every frame, and no file replaced.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only these bodies. By default all, but no cache is made of a collider that never moves.
    #[must_use]
    pub fn bodies(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.bodies = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// So many evenly spaced frames in a second, interpolated between the recorded ones.
    #[must_use]
    pub fn rate(mut self, rate: f64) -> Self {
        self.rate = Some(rate);
        self
    }

    /// Whether the files of an earlier export are replaced.
    #[must_use]
    pub fn overwrite(mut self, overwrite: bool) -> Self {
        self.overwrite = overwrite;
        self
    }
}

/// What an export made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The files, body by body.
    pub files: Vec<PathBuf>,
    /// The number of frames.
    pub frames: usize,
    /// The frames in a second at which to play a cache.
    pub rate: f64,
    /// How the files may differ from what was expected.
    pub warnings: Vec<String>,
}

impl Recording {
    /// Writes the run in another format, into its own folder. After an error nothing has changed.
    pub fn export(&self, format: ExportFormat, options: &ExportOptions) -> Result<Exported> {
        self.export_with_progress(format, options, |_| true)
    }

    /// The same. `progress` is told the share that is done, from 0 to 1, and returns whether to go
    /// on. If it does not, that is an error.
    pub fn export_with_progress(
        &self,
        format: ExportFormat,
        options: &ExportOptions,
        mut progress: impl FnMut(f64) -> bool,
    ) -> Result<Exported> {
        if self.times.is_empty() {
            let error = Error::scene(format!("{} has no frames", self.folder.display()));
            return Err(error.with_remedy("run a scene that has a body"));
        }
        let job = Job {
            recording: self,
            options,
            bodies: self.chosen(options)?,
            samples: timing::samples(&self.times, options.rate)?,
            rate: options.rate.unwrap_or_else(|| self.frame_rate()),
            progress: RefCell::new(&mut progress),
        };
        let files = match format {
            ExportFormat::Glb | ExportFormat::Usda => job.write_scene(format)?,
            ExportFormat::Pc2 | ExportFormat::Obj => job.write_caches(format)?,
            ExportFormat::Html => job.write_report()?,
        };
        Ok(Exported {
            files,
            frames: job.samples.len(),
            rate: job.rate,
            warnings: job.warnings(format),
        })
    }

    fn chosen(&self, options: &ExportOptions) -> Result<Vec<usize>> {
        let Some(names) = &options.bodies else {
            return Ok((0..self.bodies.len()).collect());
        };
        let mut chosen = Vec::new();
        for name in names {
            let body = self.find(0, name)?;
            chosen.extend((!chosen.contains(&body)).then_some(body));
        }
        match chosen.is_empty() {
            true => Err(Error::scene("`bodies` is empty").with_remedy("leave it out to have all")),
            false => Ok(chosen),
        }
    }
}

struct Job<'a> {
    recording: &'a Recording,
    options: &'a ExportOptions,
    bodies: Vec<usize>,
    samples: Vec<Sample>,
    rate: f64,
    progress: RefCell<&'a mut dyn FnMut(f64) -> bool>,
}

impl Job<'_> {
    fn write_scene(&self, format: ExportFormat) -> Result<Vec<PathBuf>> {
        let is_glb = format == ExportFormat::Glb;
        let target = [Destination::File(
            if is_glb { "result.glb" } else { "result.usda" }.to_owned(),
        )];
        self.claim(&target)?;
        let (folder, times) = (&self.recording.folder, self.times());
        let mut staging = Staging::new(folder)?;
        staging.write(target[0].path(0, 1), |out| {
            if is_glb {
                let mut glb = Glb::start(tempfile::tempfile_in(folder)?, &times)?;
                self.cast(|actor, movement| glb.add(actor, movement))?;
                glb.finish(out)
            } else {
                let mut usda = Usda::start(out, &times, self.rate)?;
                self.cast(|actor, movement| usda.add(actor, movement))?;
                usda.finish()
            }
        })?;
        staging.commit(self.claim(&target)?)
    }

    /// Hands each body to a writer of scenes.
    fn cast(&self, mut add: impl FnMut(Actor, Movement) -> io::Result<()>) -> io::Result<()> {
        let mut colors = COLORS.into_iter().cycle();
        for (turn, &body) in self.bodies.iter().enumerate() {
            let track = &self.recording.bodies[body];
            let motion = self.motion(turn).map_err(io::Error::other)?;
            let color = (track.kind != BodyKind::Collider).then(|| colors.next());
            let actor = Actor {
                name: &track.name,
                points: &motion.points,
                triangles: &motion.mesh.triangles,
                color: color.flatten().unwrap_or(GREY),
            };
            let samples = if motion.is_still() {
                &self.samples[..1]
            } else {
                &self.samples
            };
            let placements = samples.iter().map(|&sample| motion.placement(sample));
            match placements.collect::<Option<Vec<_>>>() {
                Some(placements) => add(actor, Movement::Rigid(&placements))?,
                None => add(
                    actor,
                    Movement::Deforming(&mut self.positions(turn, &motion, 1.0)),
                )?,
            }
        }
        Ok(())
    }

    fn write_caches(&self, format: ExportFormat) -> Result<Vec<PathBuf>> {
        let (recording, frames) = (self.recording, self.samples.len());
        let stems = file_stems(recording.body_names());
        let (mut staging, mut targets) = (Staging::new(&recording.folder)?, Vec::new());
        for (turn, &body) in self.bodies.iter().enumerate() {
            let (track, motion) = (&recording.bodies[body], self.motion(turn)?);
            let is_scenery = track.kind == BodyKind::Collider && motion.is_still();
            if is_scenery && self.options.bodies.is_none() {
                continue;
            }
            let target = match format {
                ExportFormat::Pc2 => Destination::File(format!("{}.pc2", stems[body])),
                _ => Destination::Sequence(stems[body].clone()),
            };
            target.claim(&recording.folder, self.options.overwrite)?;
            let mut positions = self.positions(turn, &motion, track.mesh_unit.unwrap_or(1.0));
            if format == ExportFormat::Pc2 {
                let counts = (motion.points.len(), frames);
                let path = target.path(0, frames);
                staging.write(path, |out| write_pc2(out, counts, &mut positions))?;
            } else {
                for (frame, points) in positions.enumerate() {
                    staging.write(target.path(frame, frames), |out| {
                        write_obj(out, &track.name, &points?, &motion.mesh.triangles)
                    })?;
                }
            }
            targets.push(target);
        }
        if targets.is_empty() {
            let error = Error::scene("the run has only colliders that never move");
            return Err(error.with_remedy("to have a cache of one, name it with --body (`bodies`)"));
        }
        staging.commit(self.claim(&targets)?)
    }

    fn write_report(&self) -> Result<Vec<PathBuf>> {
        if self.options.bodies.is_some() || self.options.rate.is_some() {
            let error = Error::scene("the report shows the whole run");
            return Err(error.with_remedy("leave out the bodies and the rate"));
        }
        self.claim(&[Destination::File("report.html".to_owned())])?;
        Ok(vec![crate::write_report(self.recording.path("")?)?])
    }

    /// The files of earlier exports, which may be replaced.
    fn claim(&self, targets: &[Destination]) -> Result<Vec<PathBuf>> {
        let each = |own: &Destination| own.claim(&self.recording.folder, self.options.overwrite);
        Ok(targets
            .iter()
            .map(each)
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    fn times(&self) -> Vec<f64> {
        self.samples.iter().map(|own| own.time).collect()
    }

    /// Looking for a rigid motion counts as the first half of the work on a body.
    fn motion(&self, turn: usize) -> Result<Motion<'_>> {
        let frames = self.recording.times.len() as f64;
        let advance = |frame| self.advance(turn, 0.5 * frame as f64 / frames);
        self.advance(turn, 0.0)?;
        Motion::new(self.recording, self.bodies[turn], &advance)
    }

    /// A body's vertices at each time, in a `unit` of length.
    fn positions(
        &self,
        turn: usize,
        motion: &Motion,
        unit: f64,
    ) -> impl Iterator<Item = io::Result<Vec<DVec3>>> {
        let before = if motion.mesh.may_be_rigid { 0.5 } else { 0.0 };
        self.samples.iter().zip(1..).map(move |(&sample, done)| {
            let share = f64::from(done) / self.samples.len() as f64;
            (self.advance(turn, before + (1.0 - before) * share)).map_err(io::Error::other)?;
            let points = motion.positions(sample).map_err(io::Error::other)?;
            Ok(points.into_iter().map(|point| point / unit).collect())
        })
    }

    fn advance(&self, turn: usize, share: f64) -> Result<()> {
        match (self.progress.borrow_mut())((turn as f64 + share) / self.bodies.len() as f64) {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::Write,
                "the export was stopped, and left no file",
            )),
        }
    }

    fn warnings(&self, format: ExportFormat) -> Vec<String> {
        let (recording, mut warnings) = (self.recording, Vec::new());
        let mut tracks = self.bodies.iter().map(|&body| &recording.bodies[body]);
        if recording.outcome != Outcome::Finished {
            let frames = count(recording.times.len(), "frame", "frames");
            let end = number(recording.times.last().map_or(0.0, |&own| own));
            warnings.push(format!(
                "the run did not finish: it has {frames}, up to {end} s"
            ));
        }
        if matches!(format, ExportFormat::Pc2 | ExportFormat::Obj) {
            let lag = timing::lag(&self.times(), self.rate);
            if lag * self.rate > 1e-3 {
                let (rate, lag) = (number(self.rate), number(lag));
                warnings.push(format!(
                    "the frames are not evenly spaced, so at {rate} a second they play up to {lag} \
                     s from their times; give a `rate` to interpolate them to even times"
                ));
            }
            if tracks.any(|own| own.mesh_unit.is_none()) {
                warnings.push(
                    "this run did not store its meshes as they were given, so the caches are in \
                     metres, and surfaces have their vertices as simulated; for caches that fit \
                     your own meshes, run the scene again"
                        .to_owned(),
                );
            }
        } else if format == ExportFormat::Glb
            && self.samples.len() > MANY_MORPHS
            && tracks.any(|own| matches!(own.kind, BodyKind::Solid | BodyKind::Skeleton))
        {
            warnings.push(format!(
                "each of the {} frames is a morph target, and a player's work grows with their \
                 square; give a lower `rate`, or export to usda",
                self.samples.len()
            ));
        }
        warnings
    }
}
