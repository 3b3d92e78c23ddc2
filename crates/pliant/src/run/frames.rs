//! `result.pvd` and `elements.pvd`, and the files that they list for each frame.

use std::time::{Duration, Instant};

use glam::DVec3;
use pliant_formats::{DataSet, WriteError, write_pvd};

use super::folder::{COLLECTION, ELEMENTS, Folder, write_error};
use super::grids::{
    vectors, write_driven, write_elements, write_nodes, write_rigid, write_skeleton, write_skin,
};
use crate::model::Geometry;
use crate::wording::tidy;
use crate::{Body, BodyKind, Pose, Result, World};

/// The list grows with the run, so writing it after every frame would take quadratic time.
const LISTING_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Frames {
    pub count: usize,
    data_sets: Vec<DataSet>,
    /// The tetrahedra of filled surfaces. They are listed apart, since they would hide the surfaces.
    elements: Vec<DataSet>,
    last_step: Option<u64>,
    last_listed: Option<Instant>,
    /// For each collider, what its newest file shows, and that file. It serves until that changes.
    shown: Vec<Option<(Look, String)>>,
    /// For each plane, the corners of the square that stands for it, in its own coordinates.
    squares: Vec<Option<[DVec3; 4]>>,
}

/// A collider's pose, its linear and angular velocity, and the pressure on it.
type Look = (Pose, [f64; 3], [f64; 3], Vec<f64>);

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
            elements: Vec::new(),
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
        let (mut parts, mut elements) = (Vec::new(), Vec::new());
        for (part, body) in world.bodies().enumerate() {
            let data_set = |part, file| DataSet {
                time: tidy(world.time()),
                part,
                name: body.name().to_owned(),
                file,
            };
            let file = self.write_body(folder, body, part).map_err(write_error)?;
            parts.push(data_set(part, file));
            if let Some(skeleton) = body.as_skeleton().filter(|own| !own.links().is_empty()) {
                let file = Folder::elements_name(self.count, part);
                write_nodes(&folder.file(&file), skeleton).map_err(write_error)?;
                elements.push(data_set(elements.len(), file));
            }
            let is_hidden = body.model().driven.is_some();
            if let Some(solid) =
                (body.as_solid()).filter(|own| is_hidden || own.geometry().is_filled())
            {
                let file = Folder::elements_name(self.count, part);
                write_elements(&folder.file(&file), solid).map_err(write_error)?;
                elements.push(data_set(elements.len(), file));
            }
        }
        self.data_sets.extend(parts);
        self.elements.extend(elements);
        self.count += 1;
        self.last_step = Some(step);
        match self.last_listed {
            Some(moment) if moment.elapsed() < LISTING_INTERVAL => Ok(()),
            _ => self.list(folder),
        }
    }

    /// Brings the lists up to date.
    pub fn list(&mut self, folder: &Folder) -> Result<()> {
        write_pvd(folder.file(COLLECTION), &self.data_sets).map_err(write_error)?;
        if !self.elements.is_empty() {
            write_pvd(folder.file(ELEMENTS), &self.elements).map_err(write_error)?;
        }
        self.last_listed = Some(Instant::now());
        Ok(())
    }

    fn write_body(
        &mut self,
        folder: &Folder,
        body: Body,
        part: usize,
    ) -> Result<String, WriteError> {
        let look =
            (body.kind() == BodyKind::Collider && body.model().frames.is_none()).then(|| {
                (
                    body.frame(),
                    body.linear_velocity(),
                    body.angular_velocity(),
                    body.contact_pressure(),
                )
            });
        if let Some((shown, file)) = &self.shown[part]
            && Some(shown) == look.as_ref()
        {
            return Ok(file.clone());
        }
        let file = Folder::frame_name(self.count, part);
        match body.as_solid() {
            Some(solid) if body.model().driven.is_some() => {
                write_driven(&folder.file(&file), solid)?
            }
            Some(solid) if solid.geometry().is_filled() => write_skin(&folder.file(&file), solid)?,
            Some(solid) => write_elements(&folder.file(&file), solid)?,
            None => match body.as_skeleton() {
                Some(skeleton) => write_skeleton(&folder.file(&file), skeleton)?,
                None => write_rigid(&folder.file(&file), body, self.squares[part])?,
            },
        }
        self.shown[part] = look.map(|look| (look, file.clone()));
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
