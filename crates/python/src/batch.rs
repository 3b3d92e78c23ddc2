//! Many worlds that step together.

use std::sync::Arc;
use std::time::Instant;

use pliant::StepReport;
use pyo3::prelude::*;

use crate::arguments;
use crate::errors::engine;
use crate::scene::Scene;
use crate::world::{Home, SIGNAL_INTERVAL, World, Worlds, report, thread_count};

#[pyclass(frozen, module = "pliant._native")]
pub struct Batch(Arc<Home>);

impl Batch {
    fn detached<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut pliant::Batch) -> pliant::Result<T> + Send,
    ) -> PyResult<T> {
        self.0.check_process()?;
        py.detach(|| {
            engine(|| match &mut *self.0.lock() {
                Worlds::Many(batch) => call(batch),
                Worlds::One(_) => unreachable!("a batch is made of many"),
            })
        })
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        py: Python<'_>,
        scenes: Vec<PyRef<'_, Scene>>,
        threads: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let threads = thread_count(threads)?;
        let copies = Vec::from_iter(scenes.into_iter().map(|scene| scene.0.clone()));
        let build = || match threads {
            Some(threads) => pliant::Batch::with_threads(&copies, threads),
            None => pliant::Batch::new(&copies),
        };
        Ok(Self(Home::new(Worlds::Many(py.detach(|| engine(build))?))))
    }

    fn worlds(&self, py: Python<'_>) -> PyResult<Vec<World>> {
        let count = self.detached(py, |batch| Ok(batch.len()))?;
        Ok(Vec::from_iter(
            (0..count).map(|index| World::within(self.0.clone(), index)),
        ))
    }

    fn threads(&self, py: Python<'_>) -> PyResult<usize> {
        self.detached(py, |batch| Ok(batch.threads()))
    }

    /// For each world, its report or its exception. They keep in step, so that Ctrl-C finds them all
    /// after as many steps.
    fn step<'py>(&self, n: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, mut left) = (n.py(), arguments::count(n, "n", 0)?);
        let count = self.detached(py, |batch| Ok(batch.len()))?;
        let mut totals: Vec<pliant::Result<StepReport>> = vec![Ok(StepReport::default()); count];
        while left > 0 && totals.iter().any(Result::is_ok) {
            self.detached(py, |batch| {
                let start = Instant::now();
                while left > 0 && start.elapsed() < SIGNAL_INTERVAL {
                    let outcomes = batch.step_if(1, |index| totals[index].is_ok());
                    for (total, outcome) in totals.iter_mut().zip(outcomes) {
                        if let Ok(before) = *total {
                            *total = outcome.map(|own| before.merge(own));
                        }
                    }
                    left -= 1;
                }
                Ok(())
            })?;
            py.check_signals()?;
        }
        let outcome = |total| match engine(|| total) {
            Ok(total) => Ok(report(py, total)?.into_any()),
            Err(error) => Ok(error.into_value(py).into_bound(py).into_any()),
        };
        totals.into_iter().map(outcome).collect()
    }

    fn reset(&self, py: Python<'_>, index: usize) -> PyResult<()> {
        self.detached(py, |batch| batch.reset(index))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Batch>()
}
