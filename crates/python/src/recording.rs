//! A folder of results.

use std::path::PathBuf;

use numpy::ndarray::ArrayView1;
use numpy::{PyArray1, PyArrayMethods};
use pliant::{ExportOptions, RecordedField};
use pyo3::prelude::*;

use crate::arguments;
use crate::arrays::{Indices, Matrix, Vector, indices, matrix, vector};
use crate::errors::engine;

#[pyclass(frozen, module = "pliant._native")]
pub struct Recording(pliant::Recording);

#[pyclass(frozen, module = "pliant._native")]
pub struct RecordedBody(pliant::RecordedBody);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Recording>()?;
    module.add_class::<RecordedBody>()
}

/// Reads or writes files, while other Python threads go on.
fn detached<T: Send>(
    py: Python<'_>,
    call: impl FnOnce() -> pliant::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| engine(call))
}

#[pymethods]
impl Recording {
    #[new]
    fn new(folder: &Bound<'_, PyAny>) -> PyResult<Self> {
        let path = arguments::path(folder)?;
        detached(folder.py(), || pliant::Recording::open(path)).map(Self)
    }

    fn folder(&self) -> PathBuf {
        self.0.folder().to_owned()
    }

    fn summary(&self) -> &str {
        self.0.summary_json()
    }

    fn times<'py>(&self, py: Python<'py>) -> Vector<'py> {
        vector(py, self.0.times())
    }

    fn frame_rate(&self) -> f64 {
        self.0.frame_rate()
    }

    fn names(&self) -> Vec<&str> {
        self.0.body_names().collect()
    }

    fn history<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Vector<'py>)>> {
        let history = detached(py, || self.0.history())?;
        let column = |name: &String| Ok((name.clone(), vector(py, history.column(name)?)));
        engine(|| history.names().iter().map(column).collect())
    }

    fn body(&self, frame: usize, name: &Bound<'_, PyAny>) -> PyResult<RecordedBody> {
        let (py, name) = (name.py(), arguments::text(name, "name")?);
        detached(py, || self.0.body(frame, &name)).map(RecordedBody)
    }

    fn elements(&self, py: Python<'_>, frame: usize, name: &str) -> PyResult<Option<RecordedBody>> {
        Ok(detached(py, || self.0.elements(frame, name))?.map(RecordedBody))
    }

    fn shape_positions<'py>(
        &self,
        py: Python<'py>,
        frame: usize,
        name: &str,
    ) -> PyResult<Matrix<'py>> {
        let rows = detached(py, || self.0.shape_positions(frame, name))?;
        Ok(matrix(py, &rows))
    }

    fn shape_points<'py>(
        &self,
        py: Python<'py>,
        name: &str,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let rows = detached(py, || self.0.shape_points(name))?.iter();
        Ok(PyArray1::from_iter(
            py,
            rows.map(|own| own.map_or(-1, i64::from)),
        ))
    }

    /// The files and the warnings. Ctrl-C, or an exception in `progress`, ends it.
    fn export(
        &self,
        to: &Bound<'_, PyAny>,
        bodies: Option<Vec<Bound<'_, PyAny>>>,
        rate: Option<&Bound<'_, PyAny>>,
        overwrite: bool,
        progress: Py<PyAny>,
    ) -> PyResult<(Vec<PathBuf>, Vec<String>)> {
        let (py, to) = (to.py(), arguments::text(to, "to")?);
        let mut options = ExportOptions::new().overwrite(overwrite);
        if let Some(bodies) = bodies {
            let names = bodies.iter().map(|name| arguments::text(name, "bodies"));
            options = options.bodies(names.collect::<PyResult<Vec<_>>>()?);
        }
        if let Some(rate) = rate {
            options = options.rate(arguments::number(rate, "rate", "frames a second")?);
        }
        let mut raised = None;
        let tell = |share: f64| {
            let told = Python::attach(|py| {
                py.check_signals()
                    .and_then(|()| progress.call1(py, (share,)))
            });
            raised = told.err();
            raised.is_none()
        };
        let exported = detached(py, || {
            self.0.export_with_progress(to.parse()?, &options, tell)
        });
        let exported = raised.map_or(exported, Err)?;
        Ok((exported.files, exported.warnings))
    }
}

/// For each field, its name and its rows.
fn fields<'py>(py: Python<'py>, all: &[RecordedField]) -> PyResult<Vec<(String, Matrix<'py>)>> {
    let rows = |own: &RecordedField| {
        let shape = [own.values.len() / own.width, own.width];
        Ok((own.name.clone(), vector(py, &own.values).reshape(shape)?))
    };
    all.iter().map(rows).collect()
}

#[pymethods]
impl RecordedBody {
    fn kind(&self) -> String {
        format!("{:?}", self.0.kind()).to_lowercase()
    }

    fn points<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        matrix(py, self.0.points())
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Indices<'py>> {
        let (cells, width) = (self.0.cells(), self.0.cell_width());
        let flat = PyArray1::from_owned_array(py, ArrayView1::from(cells).mapv(i64::from));
        flat.reshape([cells.len() / width, width])
    }

    fn point_data<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Matrix<'py>)>> {
        fields(py, self.0.point_data())
    }

    fn cell_data<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Matrix<'py>)>> {
        fields(py, self.0.cell_data())
    }

    /// The vertices and the triangles.
    fn surface<'py>(&self, py: Python<'py>) -> (Matrix<'py>, Indices<'py>) {
        let surface = self.0.surface();
        (
            matrix(py, &surface.vertices),
            indices(py, &surface.triangles),
        )
    }
}
