//! `result.pvd` and `elements.pvd`, and the files that they list for each frame.

use glam::DVec3;
use pliant_formats::{DataSet, WriteError};
use serde::{Deserialize, Serialize};

use super::extent::Extent;
use super::folder::{COLLECTION, ELEMENTS, Folder, unresumable, write_error};
use super::grids::{
    vectors, write_driven, write_elements, write_nodes, write_rigid, write_skeleton, write_skin,
};
use super::listing::Listing;
use crate::model::Geometry;
use crate::recording::write_shape;
use crate::wording::tidy;
use crate::{Body, BodyKind, Error, Result, World};

#[derive(Debug)]
pub(super) struct Frames {
    mark: FramesMark,
    bodies: Listing,
    /// The tetrahedra of filled surfaces. They are listed apart, since they would hide the surfaces.
    elements: Listing,
}

/// How far the frames have come.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct FramesMark {
    pub count: usize,
    last_time: Option<f64>,
    /// Of the lists of bodies and of elements.
    extents: [Extent; 2],
    /// For each collider, what its newest file shows, and that file's frame. It serves until that changes.
    shown: Vec<Option<(Vec<f64>, usize)>>,
    /// For each plane, the corners of the square that stands for it, in its own coordinates.
    squares: Vec<Option<[DVec3; 4]>>,
}

impl FramesMark {
    pub fn new(world: &World) -> Self {
        let points = vectors(world.bodies().flat_map(|body| body.positions()).collect());
        let low = (points.iter().copied().reduce(DVec3::min)).unwrap_or(-DVec3::ONE);
        let high = (points.iter().copied().reduce(DVec3::max)).unwrap_or(DVec3::ONE);
        let square = |body| square(body, low.midpoint(high), low.distance(high));
        Self {
            count: 0,
            last_time: None,
            extents: Default::default(),
            shown: vec![None; world.bodies().len()],
            squares: world.bodies().map(square).collect(),
        }
    }

    /// Checks that the frames so far are still in the folder.
    pub fn check(&self, folder: &Folder, world: &World) -> Result<()> {
        if [self.shown.len(), self.squares.len()] != [world.bodies().len(); 2] {
            return Err(unresumable("the checkpoint's frames are of other bodies"));
        }
        self.listings(folder).iter().try_for_each(Listing::check)
    }

    fn listings(&self, folder: &Folder) -> [Listing; 2] {
        let [bodies, elements] = self.extents;
        [(COLLECTION, bodies), (ELEMENTS, elements)]
            .map(|(name, extent)| Listing::new(folder.file(name), extent))
    }
}

impl Frames {
    /// Refuses a name that the lists cannot hold, even escaped.
    pub fn check_names(world: &World) -> Result<()> {
        match (world.bodies()).find(|body| body.name().contains(['\u{fffe}', '\u{ffff}'])) {
            Some(body) => Err(Error::scene("the name holds a character that XML forbids")
                .with_remedy("rename the body")
                .in_table(body.model().section, body.name())),
            None => Ok(()),
        }
    }

    /// Drops the frames after its mark: first from the lists, and then from the disk.
    pub fn rewind(&mut self, folder: &Folder) -> Result<()> {
        self.drop_spares();
        self.bodies.append(&[])?;
        self.elements.append(&[])?;
        self.drop_spares();
        folder.keep_frames(self.count())
    }

    pub fn open(folder: &Folder, mark: FramesMark) -> Self {
        let [bodies, elements] = mark.listings(folder);
        Self {
            mark,
            bodies,
            elements,
        }
    }

    pub fn count(&self) -> usize {
        self.mark.count
    }

    pub fn mark(&self) -> FramesMark {
        self.mark.clone()
    }

    /// Writes the world as a frame and lists it, unless this time already has one.
    pub fn write(&mut self, folder: &Folder, world: &World) -> Result<()> {
        if self.mark.last_time == Some(world.time()) {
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
            if self.count() == 0 {
                write_shape(folder.path(), part, body)?;
            }
            let frame = self.write_body(folder, body, part).map_err(write_error)?;
            parts.push(data_set(part, Folder::frame_name(frame, part)));
            let file = Folder::elements_name(self.count(), part);
            let is_hidden = body.model().driven.is_some();
            if let Some(skeleton) = body.as_skeleton().filter(|own| !own.links().is_empty()) {
                write_nodes(&folder.file(&file), skeleton).map_err(write_error)?;
                elements.push(data_set(elements.len(), file));
            } else if let Some(solid) =
                (body.as_solid()).filter(|own| is_hidden || own.geometry().is_filled())
            {
                write_elements(&folder.file(&file), solid).map_err(write_error)?;
                elements.push(data_set(elements.len(), file));
            }
        }
        // An earlier try at this frame may have listed its elements, and then failed.
        self.elements.extent = self.mark.extents[1];
        self.elements.append(&elements)?;
        self.bodies.append(&parts)?;
        self.mark.extents = [self.bodies.extent, self.elements.extent];
        self.mark.count += 1;
        self.mark.last_time = Some(world.time());
        Ok(())
    }

    pub fn drop_spares(&mut self) {
        self.bodies.drop_spare();
        self.elements.drop_spare();
    }

    /// Returns the frame whose file shows the body as it is now.
    fn write_body(
        &mut self,
        folder: &Folder,
        body: Body,
        part: usize,
    ) -> Result<usize, WriteError> {
        let is_still = body.kind() == BodyKind::Collider && body.model().frames.is_none();
        let look = is_still.then(|| look(body));
        if let Some((shown, frame)) = &self.mark.shown[part]
            && Some(shown) == look.as_ref()
        {
            return Ok(*frame);
        }
        let path = folder.file(&Folder::frame_name(self.count(), part));
        match body.as_solid() {
            Some(solid) if body.model().driven.is_some() => write_driven(&path, solid)?,
            Some(solid) if solid.geometry().is_filled() => write_skin(&path, solid)?,
            Some(solid) => write_elements(&path, solid)?,
            None => match body.as_skeleton() {
                Some(skeleton) => write_skeleton(&path, skeleton)?,
                None => write_rigid(&path, body, self.mark.squares[part])?,
            },
        }
        self.mark.shown[part] = look.map(|look| (look, self.count()));
        Ok(self.count())
    }
}

/// A collider's pose, its linear and angular velocity, and the pressure on it.
fn look(body: Body) -> Vec<f64> {
    let pose = body.frame();
    let motion = [
        pose.position,
        body.linear_velocity(),
        body.angular_velocity(),
    ];
    let pressures = body.contact_pressure();
    [
        pose.rotation.as_flattened(),
        motion.as_flattened(),
        &pressures,
    ]
    .concat()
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
