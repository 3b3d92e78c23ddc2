//! The haptic loop. Its threads never take the GIL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments;
use crate::arrays::{Matrix, Vector, matrix, vector};
use crate::errors::engine;
use crate::world::World;

/// How long the thread that keeps the world up to date rests.
const PAUSE: Duration = Duration::from_millis(1);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<HapticLoop>()?;
    module.add_class::<ManualDevice>()?;
    module.add_class::<ScriptedDevice>()
}

#[pyclass(frozen, module = "pliant._native")]
struct HapticLoop {
    shared: Arc<Shared>,
    /// Calls `sync` while the loop runs.
    keeper: Mutex<Option<JoinHandle<pliant::Result<()>>>>,
}

struct Shared {
    world: Py<World>,
    /// Taken after the world, and never with the GIL.
    haptic: Mutex<pliant::HapticLoop>,
    is_stopping: AtomicBool,
}

#[pyclass(frozen, module = "pliant._native")]
struct ScriptedDevice(pliant::ScriptedDevice);

#[pyclass(frozen, module = "pliant._native")]
struct ManualDevice(pliant::ManualDevice);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn keep_up(&self) -> pliant::Result<()> {
        let mut outcome = Ok(());
        while outcome.is_ok() && !self.is_stopping.load(Ordering::Relaxed) {
            std::thread::sleep(PAUSE);
            let mut world = self.world.get().lock();
            outcome = lock(&self.haptic).sync(&mut world);
        }
        let stopped = lock(&self.haptic).stop();
        outcome.and(stopped)?;
        let mut world = self.world.get().lock();
        lock(&self.haptic).sync(&mut world)
    }
}

impl HapticLoop {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut pliant::HapticLoop, &mut pliant::World) -> pliant::Result<T> + Send,
    ) -> PyResult<T> {
        let Shared { world, haptic, .. } = &*self.shared;
        (world.get()).detached(py, |world| call(&mut lock(haptic), world))
    }

    fn join(&self) -> pliant::Result<()> {
        let mut keeper = lock(&self.keeper);
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        let outcome = keeper.take().map_or(Ok(Ok(())), JoinHandle::join);
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Raises the error that has ended a run, if one has.
    fn check(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.world.get().check_process()?;
        let has_ended = || (lock(&self.keeper).as_ref()).is_some_and(JoinHandle::is_finished);
        py.detach(|| engine(|| if has_ended() { self.join() } else { Ok(()) }))
    }

    fn launch(&self, py: Python<'_>, device: impl pliant::Device + 'static) -> PyResult<()> {
        self.check(py)?;
        self.with(py, |haptic, world| {
            haptic.sync(world)?;
            haptic.start(device)
        })?;
        py.detach(|| {
            let (mut keeper, shared) = (lock(&self.keeper), Arc::clone(&self.shared));
            shared.is_stopping.store(false, Ordering::Relaxed);
            let thread = std::thread::Builder::new().spawn(move || shared.keep_up());
            *keeper = Some(thread.inspect_err(|_| drop(lock(&self.shared.haptic).stop()))?);
            Ok(())
        })
    }
}

impl Drop for HapticLoop {
    fn drop(&mut self) {
        self.shared.is_stopping.store(true, Ordering::Relaxed);
    }
}

#[pymethods]
impl HapticLoop {
    #[new]
    fn new(world: &Bound<'_, World>, probe: &Bound<'_, PyAny>) -> PyResult<Self> {
        let name = arguments::text(probe, "probe")?;
        let haptic =
            (world.get()).detached(world.py(), |own| pliant::HapticLoop::new(own, &name))?;
        Ok(Self {
            shared: Arc::new(Shared {
                world: world.clone().unbind(),
                haptic: Mutex::new(haptic),
                is_stopping: AtomicBool::new(false),
            }),
            keeper: Mutex::new(None),
        })
    }

    fn tick<'py>(&self, position: &Bound<'py, PyAny>) -> PyResult<Vector<'py>> {
        let (py, position) = (position.py(), arguments::vector(position, "position")?);
        self.check(py)?;
        let force = self.with(py, |haptic, world| {
            haptic.sync(world)?;
            let force = haptic.tick(position)?;
            haptic.sync(world).map(|()| force)
        })?;
        Ok(vector(py, &force))
    }

    fn start_scripted(&self, device: &Bound<'_, ScriptedDevice>) -> PyResult<()> {
        self.launch(device.py(), device.get().0.clone())
    }

    fn start_manual(&self, device: &Bound<'_, ManualDevice>) -> PyResult<()> {
        self.launch(device.py(), device.get().0.clone())
    }

    fn stop(&self, py: Python<'_>) -> PyResult<()> {
        self.shared.world.get().check_process()?;
        py.detach(|| engine(|| self.join()))
    }

    fn running(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |haptic, _| Ok(haptic.is_running()))
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |haptic, _| Ok(haptic.warnings().to_vec()))
    }

    fn reading<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.check(py)?;
        let (reading, entries) = (self.with(py, |own, _| Ok(own.reading()))?, PyDict::new(py));
        entries.set_item("ticks", reading.ticks)?;
        entries.set_item("late_ticks", reading.late_ticks)?;
        entries.set_item("position", vector(py, &reading.position))?;
        entries.set_item("proxy", vector(py, &reading.proxy))?;
        entries.set_item("force", vector(py, &reading.force))?;
        entries.set_item("engaged", reading.engaged)?;
        Ok(entries)
    }
}

fn force_limit(limit: Option<&Bound<'_, PyAny>>) -> PyResult<f64> {
    limit.map_or(Ok(f64::INFINITY), |own| {
        arguments::number(own, "max_force", "newtons")
    })
}

#[pymethods]
impl ScriptedDevice {
    #[new]
    fn new(keys: &Bound<'_, PyAny>, max_force: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let wrong = |own| arguments::mismatch("keys", "pairs of a time and a position", own);
        let mut pairs = Vec::new();
        for key in keys.try_iter().map_err(|_| wrong(keys))? {
            let [time, position]: [Bound<'_, PyAny>; 2] =
                key?.extract().map_err(|_| wrong(keys))?;
            let time = arguments::number(&time, "keys", "seconds")?;
            pairs.push((time, arguments::vector(&position, "keys")?));
        }
        let limit = force_limit(max_force)?;
        engine(|| pliant::ScriptedDevice::new(&pairs, limit)).map(Self)
    }

    fn positions<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        matrix(py, &self.0.positions())
    }

    fn forces<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        matrix(py, &self.0.forces())
    }

    fn finished(&self) -> bool {
        self.0.is_finished()
    }
}

#[pymethods]
impl ManualDevice {
    #[new]
    fn new(position: &Bound<'_, PyAny>, max_force: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let (position, limit) = (
            arguments::vector(position, "position")?,
            force_limit(max_force)?,
        );
        engine(|| pliant::ManualDevice::new(position, limit)).map(Self)
    }

    fn set_position(&self, position: &Bound<'_, PyAny>) -> PyResult<()> {
        let position = arguments::vector(position, "position")?;
        engine(|| self.0.set_position(position))
    }

    fn force<'py>(&self, py: Python<'py>) -> Vector<'py> {
        vector(py, &self.0.force())
    }
}
