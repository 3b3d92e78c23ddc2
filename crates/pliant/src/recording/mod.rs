//! A folder of results, read frame by frame, and its exports.

mod body;
mod export;
mod history;
mod listing;
mod motion;
mod shape;
mod staging;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use pliant_formats::ReadError;
use pliant_formats::results::{read_grid, read_grid_points};
use serde_json::Value as Json;

pub use body::{RecordedBody, RecordedField};
pub use export::{ExportFormat, ExportOptions, Exported};
pub use history::RecordedHistory;
use shape::UserMesh;
pub(crate) use shape::write_shape;

use crate::mesh::arrays;
use crate::wording::count;
use crate::{BodyKind, Error, Outcome, Result};

/// The newest layout of results that this version reads.
const FORMAT: u64 = 1;
const RESTORE: &str = "copy the folder again, or run the scene again";

/// The results of a run, as they were when the folder was opened. Frames are read when asked for.
///
/// A run that failed, was killed or is still under way has the frames that it finished.
///
/// ```no_run
/// use pliant::{ExportFormat, ExportOptions, Recording};
///
/// let run = Recording::open("results/slab")?;
/// for (frame, time) in run.times().iter().enumerate() {
///     println!("{time} s: {:?}", run.body(frame, "slab")?.points()[0]);
/// }
/// run.export(ExportFormat::Glb, &ExportOptions::new())?;
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Debug)]
pub struct Recording {
    folder: PathBuf,
    summary_json: String,
    summary: Json,
    outcome: Outcome,
    times: Vec<f64>,
    bodies: Vec<Track>,
    /// When its first file was written, which tells it from a later run in the same folder.
    begun: Option<SystemTime>,
}

/// What a folder holds of one body.
#[derive(Debug)]
struct Track {
    name: String,
    kind: BodyKind,
    /// The first version stored none, nor the user's mesh.
    mesh_unit: Option<f64>,
    /// For each frame, from the folder.
    files: Vec<PathBuf>,
    /// The same for what lies under its surface; or empty.
    elements: Vec<PathBuf>,
    mesh: OnceLock<UserMesh>,
}

impl Recording {
    /// Opens the folder that a [`Run`](crate::Run) wrote.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = locate(folder.as_ref())?;
        let path = folder.join("summary.json");
        let summary_json = fs::read_to_string(&path).map_err(|cause| damaged(&path, cause))?;
        let summary: Json = serde_json::from_str(&summary_json).map_err(|e| damaged(&path, e))?;
        let (outcome, mut bodies) = interpret(&path, &summary)?;
        let times = listing::read(&folder, &mut bodies, outcome)?;
        if outcome == Outcome::Finished && summary["frames"] != times.len() && !bodies.is_empty() {
            let (listed, stated) = (count(times.len(), "frame", "frames"), &summary["frames"]);
            let cause = format!("it lists {listed}, but the run wrote {stated}");
            return Err(damaged(&folder.join("result.pvd"), cause));
        }
        Ok(Self {
            begun: begun(&folder, &bodies),
            folder,
            summary_json,
            summary,
            outcome,
            times,
            bodies,
        })
    }

    /// The folder, as an absolute path.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How far the run came.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The text of `summary.json`.
    pub fn summary_json(&self) -> &str {
        &self.summary_json
    }

    pub(crate) fn summary(&self) -> &Json {
        &self.summary
    }

    /// The time of each frame, s. They need not be evenly spaced.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The frames in a second at which the run plays in real time.
    pub fn frame_rate(&self) -> f64 {
        let number = |key: &str| self.summary()[key].as_f64().filter(|&own| own > 0.0);
        timing::rate(&self.times, number("frame_rate"), number("time_step"))
    }

    /// The names of the bodies, in the scene's order.
    pub fn body_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bodies.iter().map(|own| own.name.as_str())
    }

    /// Reads `history.csv`, with all the rows that it has by now.
    pub fn history(&self) -> Result<RecordedHistory> {
        RecordedHistory::read(&self.path("history.csv")?)
    }

    /// Reads a body in one frame, as `result.pvd` lists it.
    pub fn body(&self, frame: usize, name: &str) -> Result<RecordedBody> {
        let track = &self.bodies[self.find(frame, name)?];
        let grid = read_grid(&self.path(&track.files[frame])?).map_err(unreadable)?;
        Ok(RecordedBody::new(track.kind, grid, false))
    }

    /// Reads what lies under a body's surface, if anything does: the tetrahedra that fill it or
    /// drive it, or a skeleton's nodes and links.
    pub fn elements(&self, frame: usize, name: &str) -> Result<Option<RecordedBody>> {
        let track = &self.bodies[self.find(frame, name)?];
        let Some(file) = track.elements.get(frame) else {
            return Ok(None);
        };
        let grid = read_grid(&self.path(file)?).map_err(unreadable)?;
        let has_links = track.kind == BodyKind::Skeleton;
        Ok(Some(RecordedBody::new(track.kind, grid, has_links)))
    }

    /// One position for each vertex of the body's shape, or of its `driven` mesh or its skin, in
    /// the order in which they were given. This is what exports hold.
    pub fn shape_positions(&self, frame: usize, name: &str) -> Result<Vec<[f64; 3]>> {
        let body = self.find(frame, name)?;
        Ok(arrays(self.mesh(body)?.follow(&self.points(body, frame)?)))
    }

    /// For each of those vertices, the one of the body's [`points`](RecordedBody::points) that
    /// carries it, if any does.
    pub fn shape_points(&self, name: &str) -> Result<&[Option<u32>]> {
        Ok(&self.mesh(self.find(0, name)?)?.carriers)
    }

    /// Where one of the run's files is, unless another run has taken the folder.
    fn path(&self, file: impl AsRef<Path>) -> Result<PathBuf> {
        if begun(&self.folder, &self.bodies) == self.begun {
            return Ok(self.folder.join(file));
        }
        let folder = self.folder.display();
        let message = format!("the run in {folder} was replaced or removed after it was opened");
        Err(Error::scene(message).with_remedy("open it again, or give each run its own folder"))
    }

    /// The number of a body, if it is in that frame.
    fn find(&self, frame: usize, name: &str) -> Result<usize> {
        let body = self.body_names().position(|own| own == name);
        let unknown = || Error::unknown("body", name, &Vec::from_iter(self.body_names()));
        let body = body.ok_or_else(unknown)?;
        match self.times.len() {
            frames if frame < frames => Ok(body),
            frames => Err(
                Error::scene(format!("there is no frame {frame}: the run has {frames}"))
                    .with_remedy("frames are counted from 0"),
            ),
        }
    }

    fn mesh(&self, body: usize) -> Result<&UserMesh> {
        let track = &self.bodies[body];
        if let Some(mesh) = track.mesh.get() {
            return Ok(mesh);
        }
        let mesh = UserMesh::read(&self.folder, body, track, &self.body(0, &track.name)?)?;
        Ok(track.mesh.get_or_init(|| mesh))
    }

    /// A body's points alone, which are as many as in the first frame.
    fn points(&self, body: usize, frame: usize) -> Result<Vec<glam::DVec3>> {
        let path = self.path(&self.bodies[body].files[frame])?;
        let points = read_grid_points(&path).map_err(unreadable)?;
        match (points.len(), self.mesh(body)?.first.len()) {
            (own, first) if own == first => Ok(points),
            (own, first) => {
                let cause = format!("it has {own} points, but the first frame has {first}");
                Err(damaged(&path, cause))
            }
        }
    }
}

fn begun(folder: &Path, bodies: &[Track]) -> Option<SystemTime> {
    let first = folder.join(bodies.first()?.files.first()?);
    first.metadata().ok()?.modified().ok()
}

fn locate(folder: &Path) -> Result<PathBuf> {
    let cause = match std::path::absolute(folder) {
        Ok(found) if found.join("summary.json").is_file() => return Ok(found),
        _ if folder.is_dir() => "it has no summary.json",
        _ if folder.exists() => "it is a file",
        _ => "there is no such folder",
    };
    let error = Error::scene(format!("{} holds no run: {cause}", folder.display()));
    Err(error.with_remedy("name the folder that `pliant run` wrote, which has result.pvd in it"))
}

/// What the summary says of the run and of its bodies.
fn interpret(path: &Path, summary: &Json) -> Result<(Outcome, Vec<Track>)> {
    let fault = |key: &str| damaged(path, format!("`{key}` is missing or not what a run writes"));
    match summary["format"].as_u64() {
        Some(1..=FORMAT) => {}
        Some(format @ 1..) => {
            let message = format!("{} is of format {format}", path.display());
            let remedy = format!("upgrade Pliant; this version reads format {FORMAT}");
            return Err(Error::scene(message).with_remedy(remedy));
        }
        _ => return Err(fault("format")),
    }
    let outcome = match summary["status"].as_str() {
        Some("running") => Outcome::Running,
        Some("finished") => Outcome::Finished,
        Some("stopped") => Outcome::Stopped,
        Some("failed") => Outcome::Failed,
        _ => return Err(fault("status")),
    };
    let track = |(name, body): (&String, &Json)| {
        use BodyKind::{Collider, Rigid, Skeleton, Solid};
        let mut kinds = [Solid, Rigid, Collider, Skeleton].into_iter();
        let kind = kinds.find(|kind| body["kind"] == kind.name());
        let unit = |unit: &Json| unit.as_f64().filter(|own| own.is_normal() && *own > 0.0);
        let mesh_unit = body.get("mesh_unit").map(unit);
        Ok(Track {
            name: name.clone(),
            kind: kind.ok_or_else(|| fault("kind"))?,
            mesh_unit: (mesh_unit.map(|own| own.ok_or_else(|| fault("mesh_unit")))).transpose()?,
            files: Vec::new(),
            elements: Vec::new(),
            mesh: OnceLock::new(),
        })
    };
    let bodies = summary["bodies"].as_object();
    let bodies = bodies.ok_or_else(|| fault("bodies"))?.iter().map(track);
    Ok((outcome, bodies.collect::<Result<_>>()?))
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::scene(format!("cannot read {}: {cause}", path.display())).with_remedy(RESTORE)
}

/// The readers' own remedies are for a user's meshes.
fn unreadable(error: ReadError) -> Error {
    damaged(&error.path, error.cause)
}
