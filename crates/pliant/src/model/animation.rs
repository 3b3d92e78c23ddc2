//! Shapes and frames that share a body's coordinates.

use std::path::Path;

use glam::DVec3;
use pliant_formats::{Playback, close_loop, read_animation, states_unit};
use pliant_physics as physics;

use super::Remarks;
use super::canvas::welded_means;
use crate::scene::BodySettings;
use crate::wording::{count, length, list};
use crate::{Error, Frames, Result, WorldSettings};

/// Frames that are this many times larger or smaller than their shape are in another unit.
const LIKELY_UNIT_SLIP: f64 = 5.0;
/// Welded vertices have parted when they are this share of the shape's size from their mean.
const PARTED: f64 = 1e-4;

/// What takes given coordinates to a body's own.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    scale: DVec3,
    mesh_unit: f64,
}

impl Scaling {
    pub fn new(settings: &BodySettings, world: &WorldSettings) -> Self {
        Self {
            scale: settings.scale.map_or(DVec3::ONE, |scale| scale.0.into()),
            mesh_unit: settings.mesh_unit.or(world.mesh_unit).unwrap_or(1.0),
        }
    }

    /// The factor on coordinates that come from this file, or from none.
    pub fn of(self, file: Option<&Path>) -> DVec3 {
        match file.filter(|path| !states_unit(path)) {
            Some(_) => self.scale * self.mesh_unit,
            None => self.scale,
        }
    }
}

/// The diagonal of the box around points.
pub(super) fn diagonal(points: &[DVec3]) -> f64 {
    let corner = |pick: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(pick);
    (corner(DVec3::min).zip(corner(DVec3::max))).map_or(0.0, |(low, high)| low.distance(high))
}

/// The animation of the vertices `rest`, which are scaled already and come from `shape_file`.
pub(super) fn read(
    settings: &Frames,
    (rest, shape_file): (&[DVec3], Option<&Path>),
    scaling: Scaling,
    remarks: &mut Remarks,
) -> Result<physics::Frames> {
    let looped = settings.r#loop == Some(true);
    let (mut positions, rate, file) = match &settings.positions {
        Some(given) => {
            let frame = |own: &Vec<[f64; 3]>| own.iter().map(|&point| point.into()).collect();
            let positions: Vec<Vec<DVec3>> = given.iter().map(frame).collect();
            (positions, settings.rate.unwrap_or(1.0), None)
        }
        None => {
            let file = (settings.file.as_deref()).or(shape_file.filter(|own| is_gltf(own)));
            let file = file.ok_or_else(|| {
                Error::scene("`file` is missing").with_remedy("give a `file`, or `positions`")
            })?;
            let playback = Playback {
                clip: settings.clip.as_ref().map(|clip| clip.0.as_str()),
                rate: settings.rate,
                looped,
            };
            let animation = read_animation(file, playback).map_err(Error::mesh)?;
            (animation.positions, animation.rate, Some(file))
        }
    };
    if let Some(odd) = positions.iter().position(|own| own.len() != rest.len()) {
        return Err(Error::scene(format!(
            "frame {odd} has {}, but the shape has {}",
            count(positions[odd].len(), "vertex", "vertices"),
            rest.len()
        ))
        .with_remedy("export both from the same mesh, and keep the order of its vertices"));
    }
    if looped && file.is_none() {
        close_loop(&mut positions);
    }
    let scale = scaling.of(file);
    (positions.iter_mut().flatten()).for_each(|point| *point *= scale);
    warn_of_size("its first frame", &positions[0], rest, remarks);
    Ok(physics::Frames {
        positions: positions.into(),
        rate,
        start: settings.start.unwrap_or(0.0),
        looped,
    })
}

fn is_gltf(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("glb") || extension.eq_ignore_ascii_case("gltf")
}

pub(super) fn warn_of_size(what: &str, points: &[DVec3], rest: &[DVec3], remarks: &mut Remarks) {
    let (own, expected) = (diagonal(points), diagonal(rest));
    if own > LIKELY_UNIT_SLIP * expected || expected > LIKELY_UNIT_SLIP * own {
        remarks.warn(format!(
            "{what} is {} across, and the shape {}; `mesh_unit` scales only what is read from files",
            length(own),
            length(expected)
        ));
    }
}

/// Other points at the same times.
pub(super) fn derived(frames: &physics::Frames, positions: Vec<Vec<DVec3>>) -> physics::Frames {
    physics::Frames {
        positions: positions.into(),
        ..frames.clone()
    }
}

/// The frames of the points into which vertices are welded. They cannot follow vertices that part.
pub(super) fn welded(
    frames: &physics::Frames,
    index: &[Option<u32>],
    rest: &[DVec3],
) -> Result<physics::Frames> {
    let (reach, at_rest) = (PARTED * diagonal(rest), welded_means(index, rest));
    let weld = |(number, frame): (usize, &Vec<DVec3>)| {
        let means = welded_means(index, frame);
        let has_parted = |&vertex: &usize| {
            index[vertex].is_some_and(|own| {
                // A crack that was closed may stretch with the shape.
                let crack = at_rest[own as usize].distance(rest[vertex]);
                means[own as usize].distance(frame[vertex]) > reach + 4.0 * crack
            })
        };
        let parted = Vec::from_iter((0..frame.len()).filter(has_parted));
        if parted.is_empty() {
            return Ok(means);
        }
        Err(Error::scene(format!(
            "the vertices {} are welded to others in the shape, but part from them in frame {number}",
            list(&parted)
        ))
        .with_remedy(
            "check that the frames have the shape's order of vertices, or give a shape in which \
             those parts do not touch",
        )
        .with_vertices(parted))
    };
    let positions = frames.positions.iter().enumerate().map(weld);
    Ok(derived(frames, positions.collect::<Result<_>>()?))
}
