//! A world on disk: its scene with its files, its state, and its solver's cache.
//!
//! To resume, the world is built again from the stored scene, and then given the state.

mod file;

use std::path::Path;

use pliant_physics::{BUILD, Misfit, Record};
use serde::{Deserialize, Serialize};

use crate::model::{Filling, Model, Remarks};
use crate::scene::envelope::{Envelope, damaged};
use crate::world::{Forces, run_on, thread_pool};
use crate::{Error, ErrorKind, Result, Scene, VERSION, World};

/// The part `state`. The names of its fields are the file format.
#[derive(Serialize, Deserialize)]
struct State {
    /// Of the Pliant that wrote it.
    version: String,
    /// The solver that the part `cache` is for.
    build: String,
    fillings: Vec<Filling>,
    forces: Forces,
    warnings: Vec<String>,
    notes: Vec<String>,
    simulation: Record,
}

/// A file that has been read and checked.
pub(crate) struct Checkpoint {
    envelope: Envelope,
    scene: Scene,
}

impl World {
    /// Writes a checkpoint, from which [`resume`](Self::resume) goes on as this world would.
    ///
    /// It holds the scene and its files too. It replaces what is at `path` whole or not at all, and
    /// is on the disk when this returns. Saving does not change the run.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &[], true)
    }

    /// Also stores bytes of the caller's own. Unless `is_exact`, the solver's cache is left out,
    /// and the file resumes as that of another build would.
    pub(crate) fn save_with(
        &self,
        path: impl AsRef<Path>,
        data: &[u8],
        is_exact: bool,
    ) -> Result<()> {
        let unwritten = |cause| {
            Error::new(
                ErrorKind::Write,
                format!("cannot encode the state: {cause}"),
            )
        };
        let (simulation, cache) = self.simulation.record();
        let state = State {
            version: VERSION.to_owned(),
            build: if is_exact { BUILD } else { "" }.to_owned(),
            fillings: self.model.fillings.clone(),
            forces: self.forces.clone(),
            warnings: self.warnings().to_vec(),
            notes: self.notes().to_vec(),
            simulation,
        };
        let scene = self.scene().bundle()?;
        let state = rmp_serde::to_vec_named(&state).map_err(unwritten)?;
        let cache = is_exact.then(|| rmp_serde::to_vec(&cache)).transpose();
        let cache = cache.map_err(unwritten)?.unwrap_or_default();
        let parts = [
            ("scene", &*scene),
            ("state", &state),
            ("cache", &cache),
            ("data", data),
        ];
        file::write(path.as_ref(), &parts)
    }

    /// The world that was saved at `path`, with a thread for each core. No other file is read.
    ///
    /// With the same build on the same model of processor it goes on bit for bit; with a later
    /// version, or on another processor, within the solver's tolerance.
    pub fn resume(path: impl AsRef<Path>) -> Result<Self> {
        Checkpoint::read(path)?.world(None)
    }

    /// Like [`resume`](Self::resume), with this many threads.
    pub fn resume_with_threads(path: impl AsRef<Path>, threads: usize) -> Result<Self> {
        Checkpoint::read(path)?.world(Some(threads))
    }
}

impl Checkpoint {
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let envelope = file::read(path.as_ref())?;
        let scene = Scene::from_bundle(&envelope)?;
        Ok(Self { envelope, scene })
    }

    /// What was given to [`World::save_with`].
    pub fn data(&self) -> &[u8] {
        self.envelope.part("data").unwrap_or_default()
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn world(&self, threads: Option<usize>) -> Result<World> {
        let (state, pool): (State, _) = (self.envelope.decode("state")?, thread_pool(threads)?);
        run_on(&pool, || {
            let remarks = Remarks {
                warnings: state.warnings,
                notes: state.notes,
                ..Remarks::default()
            };
            let (model, definition) =
                Model::refill(self.scene(), state.fillings, &mut Remarks::default())?;
            let mut world =
                World::begun_as(model, definition, &state.simulation, remarks, pool.clone())?;
            let has_cache = state.build == BUILD && self.envelope.part("cache").is_some();
            let cache = has_cache.then(|| self.envelope.decode("cache"));
            let loaded = (world.simulation).load(state.simulation, cache.transpose()?);
            match loaded.and_then(|()| world.load_forces(state.forces)) {
                Ok(()) => Ok(world),
                Err(misfit) => Err(self.refusal(&world, misfit, &state.version)),
            }
        })
    }

    fn refusal(&self, world: &World, misfit: Misfit, version: &str) -> Error {
        let (Misfit::Mesh(body), subject) = (misfit, &self.envelope.subject) else {
            return damaged(&self.envelope.subject, "its state is not one of its scene");
        };
        let name = &world.model.bodies[body].name;
        Error::scene(format!(
            "{subject} holds another mesh of `{name}` than Pliant {VERSION} makes here"
        ))
        .with_remedy(format!(
            "resume it where it was written, with Pliant {version}"
        ))
        .with_bodies(vec![name.to_string()])
    }
}

impl World {
    fn load_forces(&mut self, forces: Forces) -> Result<(), Misfit> {
        let suits = |(body, own): (crate::Body, &Vec<_>)| {
            own.is_empty() || own.len() == body.positions().len()
        };
        if forces.len() != self.forces.len() || !self.bodies().zip(&forces).all(suits) {
            return Err(Misfit::Lists);
        }
        self.forces = forces;
        Ok(())
    }
}
