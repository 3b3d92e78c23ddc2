//! `result.pvd`, and a VTK file for each body in each frame.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::DVec3;
use pliant_formats::{DataSet, Field, Grid, Values, WriteError, write_pvd, write_vtu};

use super::folder::{COLLECTION, Folder, write_error};
use crate::model::Geometry;
use crate::wording::tidy;
use crate::world::stress;
use crate::{Body, BodyKind, Pose, Result, SolidBody, World};

/// The list grows with the run, so writing it after every frame would take quadratic time.
const LISTING_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Frames {
    pub count: usize,
    data_sets: Vec<DataSet>,
    last_step: Option<u64>,
    last_listed: Option<Instant>,
    /// For each collider, what its newest file shows, and that file. It serves until that changes.
    shown: Vec<Option<(Look, String)>>,
    /// For each plane, the corners of the square that stands for it, in its own coordinates.
    squares: Vec<Option<[DVec3; 4]>>,
}

/// A collider's pose, and its linear and angular velocity.
type Look = (Pose, [f64; 3], [f64; 3]);

impl Frames {
    pub fn new(world: &World) -> Self {
        let points = vectors(world.bodies().flat_map(|body| body.positions()).collect());
        let low = points
            .iter()
            .copied()
            .reduce(DVec3::min)
            .unwrap_or(-DVec3::ONE);
        let high = points
            .iter()
            .copied()
            .reduce(DVec3::max)
            .unwrap_or(DVec3::ONE);
        let square = |body| square(body, low.midpoint(high), low.distance(high));
        Self {
            count: 0,
            data_sets: Vec::new(),
            last_step: None,
            last_listed: None,
            shown: vec![None; world.bodies().len()],
            squares: world.bodies().map(square).collect(),
        }
    }

    /// Writes the world as a frame, unless this step already has one.
    pub fn write(&mut self, folder: &Folder, world: &World, step: u64) -> Result<()> {
        if self.last_step == Some(step) {
            return Ok(());
        }
        let mut parts = Vec::new();
        for (part, body) in world.bodies().enumerate() {
            parts.push(DataSet {
                time: tidy(world.time()),
                part,
                name: body.name().to_owned(),
                file: self.write_body(folder, body, part).map_err(write_error)?,
            });
        }
        self.data_sets.extend(parts);
        self.count += 1;
        self.last_step = Some(step);
        match self.last_listed {
            Some(moment) if moment.elapsed() < LISTING_INTERVAL => Ok(()),
            _ => self.list(folder),
        }
    }

    /// Brings `result.pvd` up to date.
    pub fn list(&mut self, folder: &Folder) -> Result<()> {
        write_pvd(folder.file(COLLECTION), &self.data_sets).map_err(write_error)?;
        self.last_listed = Some(Instant::now());
        Ok(())
    }

    fn write_body(
        &mut self,
        folder: &Folder,
        body: Body,
        part: usize,
    ) -> Result<String, WriteError> {
        let look = (
            body.frame(),
            body.linear_velocity(),
            body.angular_velocity(),
        );
        if let Some((shown, file)) = &self.shown[part]
            && *shown == look
        {
            return Ok(file.clone());
        }
        let file = Folder::frame_name(self.count, part);
        match body.as_solid() {
            Some(solid) => write_solid(&folder.file(&file), solid)?,
            None => write_rigid(&folder.file(&file), body, self.squares[part])?,
        }
        if body.kind() == BodyKind::Collider {
            self.shown[part] = Some((look, file.clone()));
        }
        Ok(file)
    }
}

/// The square on a plane that lies under `center` and extends `reach` to each side.
fn square(body: Body, center: DVec3, reach: f64) -> Option<[DVec3; 4]> {
    let Geometry::Plane { normal } = body.model().geometry else {
        return None;
    };
    let pose = body.pose();
    let center = (pose.rotation.transpose() * (center - pose.position)).reject_from(normal);
    let across = normal.any_orthonormal_vector() * reach;
    let along = normal.cross(across);
    Some(
        [
            across + along,
            along - across,
            -across - along,
            across - along,
        ]
        .map(|to| center + to),
    )
}

fn vectors(arrays: Vec<[f64; 3]>) -> Vec<DVec3> {
    arrays.into_iter().map(DVec3::from).collect()
}

fn field<'a>(name: &'a str, values: Values<'a>) -> Field<'a> {
    Field { name, values }
}

fn write_solid(path: &Path, solid: SolidBody) -> Result<(), WriteError> {
    let stresses = solid.stress();
    let von_mises = Vec::from_iter(stresses.iter().map(stress::von_mises));
    let factors = solid.yield_strength().map(|strength| {
        Vec::from_iter(
            von_mises
                .iter()
                .map(|&own| stress::factor_of_safety(strength, own)),
        )
    });
    let mut cell_data = vec![
        field("stress", Values::SymmetricTensors(&stresses)),
        field("von_mises", Values::Scalars(&von_mises)),
    ];
    cell_data.extend(
        factors
            .iter()
            .map(|own| field("factor_of_safety", Values::Scalars(own))),
    );
    let (displacements, velocities) = (vectors(solid.displacements()), vectors(solid.velocities()));
    let mesh = solid.mesh();
    let grid = Grid {
        points: &vectors(solid.positions()),
        tets: mesh.0.tets(),
        triangles: &[],
        point_data: &[
            field("displacement", Values::Vectors(&displacements)),
            field("velocity", Values::Vectors(&velocities)),
        ],
        cell_data: &cell_data,
    };
    write_vtu(path, &grid)
}

fn write_rigid(path: &Path, body: Body, square: Option<[DVec3; 4]>) -> Result<(), WriteError> {
    let (own, triangles): (&[DVec3], &[[u32; 3]]) = match &body.model().geometry {
        Geometry::Rigid(rigid) => (rigid.surface.vertices(), rigid.surface.triangles()),
        _ => (&square.unwrap_or_default(), &[[0, 1, 2], [0, 2, 3]]),
    };
    let points = Vec::from_iter(body.carried(own));
    let velocities = Vec::from_iter(body.carried_velocities(own));
    let grid = Grid {
        points: &points,
        triangles,
        point_data: &[field("velocity", Values::Vectors(&velocities))],
        ..Grid::default()
    };
    write_vtu(path, &grid)
}
