//! A scene in motion.

mod body;
mod body_mut;
mod driven;
pub(crate) mod forces;
pub(crate) mod messages;
mod parts;
mod pressure;
mod readings;
mod segment;
mod set;
mod skeleton;
mod solid;
pub(crate) mod stress;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::DVec3;
use pliant_physics::{Definition, Parameters, Record, Simulation, State};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use body::{Body, BodyKind, RigidBody};
pub use body_mut::BodyMut;
pub use readings::{Energy, Pose, StepReport};
pub use segment::SegmentHit;
pub use skeleton::SkeletonBody;
use solid::Measures;
pub use solid::SolidBody;

use crate::model::{Model, Remarks};
use crate::{Error, Result, Scene, Value};

const MOST_THREADS: usize = 1024;

/// For each body, the force that was set on each vertex; empty if none ever was.
pub(crate) type Forces = Vec<Vec<[f64; 3]>>;

/// Bodies in motion.
///
/// The same build on the same model of processor gives the same bits, on any number of threads.
pub struct World {
    pub(crate) model: Arc<Model>,
    pub(crate) simulation: Simulation,
    /// Each body's frame, and a solid's nodes, at time 0.
    pub(crate) initial: Vec<(pliant_physics::Pose, Vec<DVec3>)>,
    measures: Vec<Measures>,
    pub(crate) forces: Forces,
    remarks: Remarks,
    pub(crate) pool: Arc<ThreadPool>,
    /// How many haptic loops have been made for it. Only the last may drive it.
    pub(crate) haptic_loops: u64,
}

/// All that can change in a [`World`], settings included, at one moment.
#[derive(Clone)]
pub struct Snapshot {
    model: Arc<Model>,
    state: State,
    forces: Forces,
    time: f64,
}

impl World {
    /// Reads the scene's meshes and builds its world, with a thread for each core.
    ///
    /// Bodies that touch or slightly overlap are moved clear; see [`warnings`](Self::warnings).
    pub fn new(scene: &Scene) -> Result<Self> {
        Self::on_pool(scene, thread_pool(None)?)
    }

    /// Like [`new`](Self::new), with this many threads.
    pub fn with_threads(scene: &Scene, threads: usize) -> Result<Self> {
        Self::on_pool(scene, thread_pool(Some(threads))?)
    }

    pub(crate) fn on_pool(scene: &Scene, pool: Arc<ThreadPool>) -> Result<Self> {
        let mut remarks = Remarks::default();
        let started = run_on(&pool, || {
            let (model, definition) = Model::compile(scene, &mut remarks)?;
            let (simulation, notices) = Simulation::new(definition)
                .map_err(|error| remarks.explain(messages::start(&model, error)))?;
            messages::remark(&model, &notices, &mut remarks);
            Ok((model, simulation))
        });
        let (model, simulation) = started.map_err(|error| scene.locate(error))?;
        Ok(Self::assemble(model, simulation, remarks, pool))
    }

    /// At time 0, with its bodies where those of a record began.
    pub(crate) fn begun_as(
        model: Model,
        definition: Definition,
        record: &Record,
        remarks: Remarks,
        pool: Arc<ThreadPool>,
    ) -> Result<Self> {
        let simulation = Simulation::begun_as(definition, record)
            .map_err(|error| messages::start(&model, error))?;
        Ok(Self::assemble(model, simulation, remarks, pool))
    }

    fn assemble(
        model: Model,
        simulation: Simulation,
        remarks: Remarks,
        pool: Arc<ThreadPool>,
    ) -> Self {
        let initial = (0..model.bodies.len())
            .map(|body| (simulation.pose(body), simulation.positions(body).to_vec()));
        Self {
            initial: initial.collect(),
            forces: vec![Vec::new(); model.bodies.len()],
            measures: vec![Measures::default(); model.bodies.len()],
            model: Arc::new(model),
            haptic_loops: 0,
            simulation,
            remarks,
            pool,
        }
    }

    /// The scene that it was built from. That holds the files as they were read, and builds the same
    /// world again whatever has become of them. What was [`set`](Self::set) since is not in it.
    pub fn scene(&self) -> &Scene {
        &self.model.scene
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn parameters(&self) -> &Parameters {
        self.simulation.parameters()
    }

    pub(crate) fn forget_measures(&mut self) {
        self.measures.fill(Measures::default());
    }

    /// Likely mistakes in the scene that did not stop the world from starting.
    pub fn warnings(&self) -> &[String] {
        &self.remarks.warnings
    }

    /// Harmless changes made before time 0, such as the shift of a body to its contact gap.
    pub fn notes(&self) -> &[String] {
        &self.remarks.notes
    }

    /// The time, s.
    pub fn time(&self) -> f64 {
        self.simulation.time()
    }

    /// The length of the next step, s.
    pub fn time_step(&self) -> f64 {
        self.simulation.parameters().time_step
    }

    /// The number of threads that it works on.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Takes `count` steps. If one fails, the world stays as the step before it left it.
    pub fn step(&mut self, count: usize) -> Result<StepReport> {
        self.forget_measures();
        let (model, simulation) = (&self.model, &mut self.simulation);
        run_on(&self.pool, || {
            (0..count).try_fold(StepReport::default(), |total, _| {
                let parameters = simulation.parameters();
                model.check_pins(parameters, simulation.time() + parameters.time_step)?;
                match simulation.step() {
                    Ok(report) => Ok(total.merge(StepReport::of(report))),
                    Err(error) => Err(model.suspect_fields(messages::step(model, error))),
                }
            })
        })
    }

    /// Changes a setting for the steps to come.
    ///
    /// `path` is that of any key that can be animated, such as `"solid.ball.material.young"`, or
    /// of the world's `time_step`, `tolerance` or `envelope`. The value is as in a scene file, keys
    /// and maps included, with paths that start from the working folder. A
    /// collider sweeps to a new `position` or `rotation` during the next step.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        self.forget_measures();
        let parameters = self.simulation.parameters_mut();
        let value = value.into();
        let mut change = || set::set(&self.model, parameters, path, &value);
        match value.get("map") {
            // An attribute is of the mesh as it was read, whatever its file now holds.
            Some(Value::Text(name)) if !name.to_ascii_lowercase().ends_with(".npy") => {
                self.model.scene.rereading(change)
            }
            _ => change(),
        }
    }

    /// All bodies, in the scene's order.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        (0..self.model.bodies.len()).map(|index| Body::new(self, index))
    }

    /// The body of this name.
    pub fn body(&self, name: &str) -> Result<Body<'_>> {
        Ok(Body::new(self, self.model.find_body(name)?))
    }

    /// The solid of this name.
    pub fn solid(&self, name: &str) -> Result<SolidBody<'_>> {
        let body = self.body(name)?;
        body.as_solid()
            .ok_or_else(|| messages::not_a("solid", body.model()))
    }

    /// The rigid body or collider of this name.
    pub fn rigid(&self, name: &str) -> Result<RigidBody<'_>> {
        let body = self.body(name)?;
        body.as_rigid()
            .ok_or_else(|| messages::not_a("rigid body", body.model()))
    }

    /// The skeleton of this name.
    pub fn skeleton(&self, name: &str) -> Result<SkeletonBody<'_>> {
        let body = self.body(name)?;
        body.as_skeleton()
            .ok_or_else(|| messages::not_a("skeleton", body.model()))
    }

    /// The body of this name, to be moved or pushed.
    pub fn body_mut(&mut self, name: &str) -> Result<BodyMut<'_>> {
        let index = self.model.find_body(name)?;
        Ok(BodyMut::new(self, index))
    }

    /// The present state. Restoring it repeats the run from here, bit for bit.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            model: Arc::clone(&self.model),
            state: self.simulation.state().clone(),
            forces: self.forces.clone(),
            time: self.time(),
        }
    }

    /// Returns to a snapshot of this world. Another world's is refused.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        if !Arc::ptr_eq(&self.model, &snapshot.model) {
            let error = Error::scene("the snapshot was taken of another world");
            return Err(error.with_remedy("restore it in the world that it came from"));
        }
        self.forget_measures();
        run_on(&self.pool, || {
            self.simulation.restore(&snapshot.state);
            self.forces.clone_from(&snapshot.forces);
            Ok(())
        })
    }
}

impl Snapshot {
    /// The time at which it was taken, s.
    pub fn time(&self) -> f64 {
        self.time
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("World"))
            .field("time", &self.time())
            .field("bodies", &Vec::from_iter(self.bodies()))
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Snapshot").field("time", &self.time)).finish_non_exhaustive()
    }
}

/// By default, with a thread for each core.
pub(crate) fn thread_pool(threads: Option<usize>) -> Result<Arc<ThreadPool>> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.unwrap_or_else(|| cores().min(MOST_THREADS));
    if !(1..=MOST_THREADS).contains(&threads) {
        return Err(Error::scene(format!(
            "the number of threads must be from 1 to {MOST_THREADS}, but is {threads}"
        )));
    }
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("pliant-{index}"));
    builder
        .num_threads(threads)
        .build()
        .map(Arc::new)
        .map_err(|cause| {
            Error::scene(format!("cannot start {threads} threads: {cause}"))
                .with_remedy("use fewer")
        })
}

/// Runs engine code on a world's threads. A fault in it becomes an error.
pub(crate) fn run_on<T: Send>(
    pool: &ThreadPool,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    // Waking a thread, and being woken by it, can take longer than a small step.
    let stays = pool.current_num_threads() == 1 && rayon::current_thread_index().is_none();
    catch_unwind(AssertUnwindSafe(|| {
        if stays { work() } else { pool.install(work) }
    }))
    .unwrap_or_else(|panic| Err(Error::internal(&*panic)))
}
