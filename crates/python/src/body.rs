//! A body of a world, looked up by its name at each use.

use pliant::{BodyKind, BodyMut, Pose, SkeletonBody, SolidBody};
use pyo3::prelude::*;

use crate::arguments::{self, Rotation};
use crate::arrays::{Indices, Matrix, Vector, indices, matrix, vector};
use crate::mesh::TetMesh;
use crate::world::World;

/// The point, the normal, the fraction and the triangle.
type Hit<'py> = (Vector<'py>, Vector<'py>, f64, Option<usize>);

#[pyclass(frozen, module = "pliant._native")]
pub struct Body {
    pub(crate) world: Py<World>,
    pub(crate) name: String,
}

impl Body {
    fn any<T>(&self, py: Python<'_>, read: impl FnOnce(pliant::Body) -> T) -> PyResult<T> {
        (self.world.get()).with(py, |world| world.body(&self.name).map(read))
    }

    fn solid<T>(&self, py: Python<'_>, read: impl FnOnce(SolidBody) -> T) -> PyResult<T> {
        (self.world.get()).with(py, |world| world.solid(&self.name).map(read))
    }

    /// What both a skeleton and a solid have.
    fn deformable<T>(
        &self,
        py: Python<'_>,
        of_skeleton: impl FnOnce(SkeletonBody) -> T,
        of_solid: impl FnOnce(SolidBody) -> T,
    ) -> PyResult<T> {
        (self.world.get()).with(py, |world| match world.body(&self.name)?.as_skeleton() {
            Some(skeleton) => Ok(of_skeleton(skeleton)),
            None => world.solid(&self.name).map(of_solid),
        })
    }

    pub(crate) fn change(
        &self,
        py: Python<'_>,
        change: impl FnOnce(BodyMut) -> pliant::Result<()> + Send,
    ) -> PyResult<()> {
        (self.world.get()).detached(py, |world| change(world.body_mut(&self.name)?))
    }
}

#[pymethods]
impl Body {
    #[new]
    fn new(world: Py<World>, name: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (py, name) = (name.py(), arguments::text(name, "name")?);
        let body = Self { world, name };
        body.any(py, |_| ())?;
        Ok(body)
    }

    fn kind(&self, py: Python<'_>) -> PyResult<String> {
        let kind: BodyKind = self.any(py, |body| body.kind())?;
        Ok(format!("{kind:?}").to_lowercase())
    }

    fn mass(&self, py: Python<'_>) -> PyResult<f64> {
        self.any(py, |body| body.mass())
    }

    fn thickness(&self, py: Python<'_>) -> PyResult<f64> {
        self.any(py, |body| body.thickness())
    }

    fn contact_pressure<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.any(py, |body| body.contact_pressure())?))
    }

    fn center_of_mass<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.any(py, |body| body.center_of_mass())?))
    }

    fn linear_velocity<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.any(py, |body| body.linear_velocity())?))
    }

    fn angular_velocity<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.any(py, |body| body.angular_velocity())?))
    }

    fn angular_momentum<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.any(py, |body| body.angular_momentum())?))
    }

    /// Kinetic, elastic and potential.
    fn energy(&self, py: Python<'_>) -> PyResult<(f64, f64, f64)> {
        let energy = self.any(py, |body| body.energy())?;
        Ok((energy.kinetic, energy.elastic, energy.potential))
    }

    /// The position and the rotation.
    fn frame<'py>(&self, py: Python<'py>) -> PyResult<(Vector<'py>, Matrix<'py>)> {
        let pose = self.any(py, |body| body.frame())?;
        Ok((vector(py, &pose.position), matrix(py, &pose.rotation)))
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.any(py, |body| body.positions())?))
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.any(py, |body| body.velocities())?))
    }

    /// The vertices and the triangles.
    fn surface<'py>(&self, py: Python<'py>) -> PyResult<(Matrix<'py>, Indices<'py>)> {
        let surface = self.any(py, |body| body.surface())?;
        let vertices = matrix(py, &surface.vertices);
        Ok((vertices, indices(py, &surface.triangles)))
    }

    fn intersect_segment<'py>(
        &self,
        start: &Bound<'py, PyAny>,
        end: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Hit<'py>>> {
        let (py, start) = (start.py(), arguments::vector(start, "start")?);
        let end = arguments::vector(end, "end")?;
        let read =
            |world: &mut pliant::World| world.body(&self.name)?.intersect_segment(start, end);
        let hit = self.world.get().with(py, read)?;
        Ok(hit.map(|own| {
            (
                vector(py, &own.point),
                vector(py, &own.normal),
                own.fraction,
                own.triangle,
            )
        }))
    }

    fn position<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        let read = |world: &mut pliant::World| Ok(world.rigid(&self.name)?.position());
        Ok(vector(py, &self.world.get().with(py, read)?))
    }

    fn rotation<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let read = |world: &mut pliant::World| Ok(world.rigid(&self.name)?.rotation());
        Ok(matrix(py, &self.world.get().with(py, read)?))
    }

    fn mesh(&self, py: Python<'_>) -> PyResult<TetMesh> {
        self.solid(py, |solid| TetMesh(solid.mesh()))
    }

    fn initial_positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let rows = self.deformable(
            py,
            |own| own.initial_positions(),
            |own| own.initial_positions(),
        )?;
        Ok(matrix(py, &rows))
    }

    fn local_positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let rows = self.solid(py, |solid| solid.local_positions())?;
        Ok(matrix(py, &rows))
    }

    fn displacements<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(
            py,
            &self.deformable(py, |own| own.displacements(), |own| own.displacements())?,
        ))
    }

    fn driven_positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let rows = self.solid(py, |solid| solid.driven_positions())?;
        Ok(matrix(py, &rows))
    }

    fn stress<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.solid(py, |solid| solid.stress())?))
    }

    fn vertex_stress<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.solid(py, |solid| solid.vertex_stress())?))
    }

    fn vertex_von_mises<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(
            py,
            &self.solid(py, |solid| solid.vertex_von_mises())?,
        ))
    }

    fn surface_stress<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.solid(py, |solid| solid.surface_stress())?))
    }

    fn vertex_masses<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(
            py,
            &self.deformable(py, |own| own.vertex_masses(), |own| own.vertex_masses())?,
        ))
    }

    fn forces<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(
            py,
            &self.deformable(py, |own| own.forces(), |own| own.forces())?,
        ))
    }

    fn principal_stresses<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let rows = self.solid(py, |solid| solid.principal_stresses())?;
        Ok(matrix(py, &rows))
    }

    fn von_mises<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.solid(py, |solid| solid.von_mises())?))
    }

    fn inverted_elements(&self, py: Python<'_>) -> PyResult<usize> {
        self.solid(py, |solid| solid.inverted_elements())
    }

    fn factor_of_safety<'py>(
        &self,
        py: Python<'py>,
        yield_strength: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vector<'py>> {
        let strength = yield_strength.map(|given| arguments::number(given, "yield_strength", "Pa"));
        let strength = strength.transpose()?;
        let read = |world: &mut pliant::World| world.solid(&self.name)?.factor_of_safety(strength);
        Ok(vector(py, &self.world.get().with(py, read)?))
    }

    fn set_rigid_velocity(
        &self,
        linear: &Bound<'_, PyAny>,
        angular: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, linear) = (linear.py(), arguments::vector(linear, "linear")?);
        let angular = arguments::vector(angular, "angular")?;
        self.change(py, |mut body| body.set_rigid_velocity(linear, angular))
    }

    fn set_pose(&self, position: &Bound<'_, PyAny>, rotation: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, position) = (position.py(), arguments::vector(position, "position")?);
        let pose = match arguments::rotation(rotation)? {
            Rotation::Angles(angles) => Pose::from_angles(position, angles),
            Rotation::Matrix(rows) => Pose::new(position, rows),
        };
        self.change(py, |mut body| body.set_pose(pose))
    }

    fn set_positions(&self, positions: &Bound<'_, PyAny>) -> PyResult<()> {
        let rows = arguments::rows(positions, "positions")?;
        self.change(positions.py(), |mut body| body.set_positions(&rows))
    }

    fn set_velocities(&self, velocities: &Bound<'_, PyAny>) -> PyResult<()> {
        let rows = arguments::rows(velocities, "velocities")?;
        self.change(velocities.py(), |mut body| body.set_velocities(&rows))
    }

    fn set_forces(&self, forces: &Bound<'_, PyAny>) -> PyResult<()> {
        let rows = arguments::rows(forces, "forces")?;
        self.change(forces.py(), |mut body| body.set_forces(&rows))
    }

    fn set_vertex_position(
        &self,
        vertex: &Bound<'_, PyAny>,
        position: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, vertex) = (vertex.py(), arguments::count(vertex, "vertex", 0)?);
        let position = arguments::vector(position, "position")?;
        self.change(py, |mut body| body.set_vertex_position(vertex, position))
    }

    fn set_vertex_velocity(
        &self,
        vertex: &Bound<'_, PyAny>,
        velocity: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, vertex) = (vertex.py(), arguments::count(vertex, "vertex", 0)?);
        let velocity = arguments::vector(velocity, "velocity")?;
        self.change(py, |mut body| body.set_vertex_velocity(vertex, velocity))
    }

    fn set_vertex_force(
        &self,
        vertex: &Bound<'_, PyAny>,
        force: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, vertex) = (vertex.py(), arguments::count(vertex, "vertex", 0)?);
        let force = arguments::vector(force, "force")?;
        self.change(py, |mut body| body.set_vertex_force(vertex, force))
    }
}
