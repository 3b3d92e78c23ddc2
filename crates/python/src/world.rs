//! A world that any Python thread may use, one at a time.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pliant::StepReport;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyDict;

use crate::arrays::{Vector, vector};
use crate::errors::{Error, engine};
use crate::scene::Scene;
use crate::{arguments, value};

/// How long steps run between looks for Ctrl-C. Taking the GIL after each short step would be
/// slow beside a busy Python thread.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub enum Worlds {
    One(Box<pliant::World>),
    Many(pliant::Batch),
}

/// Where a world lives, alone or with the rest of its batch.
pub struct Home {
    worlds: Mutex<Worlds>,
    /// Held while waiting for `worlds`. Without it, a thread that is stepping would take them back
    /// before a waiting thread had woken, every time.
    turn: Mutex<()>,
    process: u32,
}

impl Home {
    pub fn new(worlds: Worlds) -> Arc<Self> {
        Arc::new(Self {
            worlds: Mutex::new(worlds),
            turn: Mutex::new(()),
            process: std::process::id(),
        })
    }

    /// The caller must not hold the GIL.
    pub fn lock(&self) -> MutexGuard<'_, Worlds> {
        let _turn = self.turn.lock();
        self.worlds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A forked process has none of the world's threads, and would wait for them for ever.
    pub fn check_process(&self) -> PyResult<()> {
        if std::process::id() == self.process {
            return Ok(());
        }
        Err(Error::new_err(
            "this world was built in another process\n  help: build it in the one that uses it",
        ))
    }
}

/// One world of a home that is locked.
pub struct Guard<'a>(MutexGuard<'a, Worlds>, usize);

impl Deref for Guard<'_> {
    type Target = pliant::World;

    fn deref(&self) -> &pliant::World {
        match &*self.0 {
            Worlds::One(world) => world,
            Worlds::Many(batch) => &batch[self.1],
        }
    }
}

impl DerefMut for Guard<'_> {
    fn deref_mut(&mut self) -> &mut pliant::World {
        match &mut *self.0 {
            Worlds::One(world) => world,
            Worlds::Many(batch) => &mut batch[self.1],
        }
    }
}

#[pyclass(frozen, module = "pliant._native")]
pub struct World {
    home: Arc<Home>,
    index: usize,
}

#[pyclass(frozen, module = "pliant._native")]
pub struct Snapshot(pliant::Snapshot);

impl From<pliant::World> for World {
    fn from(world: pliant::World) -> Self {
        Self::within(Home::new(Worlds::One(Box::new(world))), 0)
    }
}

impl World {
    pub fn within(home: Arc<Home>, index: usize) -> Self {
        Self { home, index }
    }

    /// Runs a short call on the world.
    ///
    /// Python objects are made only once the lock is free, since making one can run any code.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut pliant::World) -> pliant::Result<T>,
    ) -> PyResult<T> {
        self.check_process()?;
        let turn = self.home.turn.lock_py_attached(py);
        let lock = self.home.worlds.lock_py_attached(py);
        drop(turn);
        let mut world = Guard(lock.unwrap_or_else(PoisonError::into_inner), self.index);
        engine(move || call(&mut world))
    }

    /// Runs a long call on the world, while other Python threads go on.
    pub fn detached<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut pliant::World) -> pliant::Result<T> + Send,
    ) -> PyResult<T> {
        self.check_process()?;
        py.detach(|| engine(|| call(&mut self.lock())))
    }

    /// Waits for the world. The caller must not hold the GIL.
    pub fn lock(&self) -> Guard<'_> {
        Guard(self.home.lock(), self.index)
    }

    pub fn check_process(&self) -> PyResult<()> {
        self.home.check_process()
    }
}

pub fn thread_count(threads: Option<&Bound<'_, PyAny>>) -> PyResult<Option<usize>> {
    (threads.map(|count| arguments::count(count, "threads", 1))).transpose()
}

pub fn report(py: Python<'_>, total: StepReport) -> PyResult<Bound<'_, PyDict>> {
    let report = PyDict::new(py);
    report.set_item("linear_solves", total.linear_solves)?;
    report.set_item("linear_iterations", total.linear_iterations)?;
    report.set_item("factorizations", total.factorizations)?;
    report.set_item("substeps", total.substeps)?;
    report.set_item("residual", total.residual)?;
    report.set_item("contacts", total.contacts)?;
    report.set_item("min_gap", total.min_gap)?;
    Ok(report)
}

#[pymethods]
impl World {
    #[new]
    fn new(scene: &Bound<'_, Scene>, threads: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let (threads, copy) = (thread_count(threads)?, scene.try_borrow()?.0.clone());
        let build = || match threads {
            Some(threads) => pliant::World::with_threads(&copy, threads),
            None => pliant::World::new(&copy),
        };
        scene.py().detach(|| engine(build)).map(Self::from)
    }

    #[staticmethod]
    fn resume(path: &Bound<'_, PyAny>, threads: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let (py, path, threads) = (path.py(), arguments::path(path)?, thread_count(threads)?);
        let build = || match threads {
            Some(threads) => pliant::World::resume_with_threads(path, threads),
            None => pliant::World::resume(path),
        };
        py.detach(|| engine(build)).map(Self::from)
    }

    fn save(&self, path: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, path) = (path.py(), arguments::path(path)?);
        self.detached(py, |world| world.save(path))
    }

    fn scene(&self, py: Python<'_>) -> PyResult<Scene> {
        self.with(py, |world| Ok(Scene(world.scene().clone())))
    }

    /// `told` is called now and then with the number of steps that have been taken.
    #[pyo3(signature = (n, told=None))]
    fn step<'py>(
        &self,
        n: &Bound<'py, PyAny>,
        told: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, count) = (n.py(), arguments::count(n, "n", 0)?);
        let (mut total, mut taken) = (StepReport::default(), 0);
        while taken < count {
            self.detached(py, |world| {
                let start = Instant::now();
                while taken < count && start.elapsed() < SIGNAL_INTERVAL {
                    total = total.merge(world.step(1)?);
                    taken += 1;
                }
                Ok(())
            })?;
            py.check_signals()?;
            told.map(|told| told.call1((taken,))).transpose()?;
        }
        report(py, total)
    }

    fn set(&self, path: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let key = arguments::text(path, "path")?;
        let value = value::read(value, &key)?;
        self.with(path.py(), |world| world.set(&key, value))
    }

    fn time(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |world| Ok(world.time()))
    }

    fn time_step(&self, py: Python<'_>) -> PyResult<f64> {
        self.with(py, |world| Ok(world.time_step()))
    }

    fn threads(&self, py: Python<'_>) -> PyResult<usize> {
        self.with(py, |world| Ok(world.threads()))
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |world| Ok(world.warnings().to_vec()))
    }

    fn notes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |world| Ok(world.notes().to_vec()))
    }

    /// The names of the bodies, of the pins and of the joints.
    fn names(&self, py: Python<'_>) -> PyResult<(Vec<String>, Vec<String>, Vec<String>)> {
        self.with(py, |world| {
            Ok((
                world.bodies().map(|body| body.name().into()).collect(),
                world.pin_names().map(Into::into).collect(),
                world.joint_names().map(Into::into).collect(),
            ))
        })
    }

    /// The force and the torque.
    fn pin<'py>(&self, name: &Bound<'py, PyAny>) -> PyResult<(Vector<'py>, Vector<'py>)> {
        let (py, name) = (name.py(), arguments::text(name, "name")?);
        let pin = self.with(py, |world| world.pin(&name))?;
        Ok((vector(py, &pin.force), vector(py, &pin.torque)))
    }

    /// The position, the speed and the effort.
    fn joint(&self, name: &Bound<'_, PyAny>) -> PyResult<(f64, f64, f64)> {
        let (py, name) = (name.py(), arguments::text(name, "name")?);
        let joint = self.with(py, |world| world.joint(&name))?;
        Ok((joint.position, joint.speed, joint.effort))
    }

    /// The force and the torque.
    fn joint_reaction<'py>(
        &self,
        name: &Bound<'py, PyAny>,
    ) -> PyResult<(Vector<'py>, Vector<'py>)> {
        let (py, name) = (name.py(), arguments::text(name, "name")?);
        let joint = self.with(py, |world| world.joint(&name))?;
        Ok((vector(py, &joint.force), vector(py, &joint.torque)))
    }

    fn contacts<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let entry = |contact: pliant::Contact| {
            let (entry, [first, second]) = (PyDict::new(py), contact.bodies);
            entry.set_item("bodies", (first, second))?;
            entry.set_item("point", vector(py, &contact.point))?;
            entry.set_item("normal", vector(py, &contact.normal))?;
            entry.set_item("force", vector(py, &contact.force))?;
            entry.set_item("gap", contact.gap)?;
            Ok(entry)
        };
        self.with(py, |world| Ok(world.contacts()))?
            .into_iter()
            .map(entry)
            .collect()
    }

    fn contact_force<'py>(
        &self,
        on: &Bound<'py, PyAny>,
        by: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vector<'py>> {
        let (py, on) = (on.py(), arguments::text(on, "on")?);
        let by = by.map(|name| arguments::text(name, "by")).transpose()?;
        let force = self.with(py, |world| world.contact_force(&on, by.as_deref()))?;
        Ok(vector(py, &force))
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Snapshot> {
        self.with(py, |world| Ok(Snapshot(world.snapshot())))
    }

    fn restore(&self, snapshot: &Bound<'_, Snapshot>) -> PyResult<()> {
        let state = &snapshot.get().0;
        self.detached(snapshot.py(), |world| world.restore(state))
    }
}

#[pymethods]
impl Snapshot {
    fn time(&self) -> f64 {
        self.0.time()
    }
}
