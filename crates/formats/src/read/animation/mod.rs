//! Positions of a mesh's vertices over time, told apart by the file's extension.

mod cache;
mod sequence;

use std::path::Path;

use glam::DVec3;
use pliant_mesh::MAX_COORDINATE;

use super::error::{Place, ReadError, Spot, quoted};
use super::{extension, gltf, npy};
use crate::{Animation, Playback};
pub use sequence::sequence_files;

/// Reads a PC2 or MDD cache, a NumPy array, an OBJ sequence or a glTF clip. The frames have the
/// vertex order, axes and units in which [`read_file`](crate::read_file) gives the mesh.
pub fn read_animation(path: impl AsRef<Path>, playback: Playback) -> Result<Animation, ReadError> {
    let path = path.as_ref();
    let file = Spot(path, Place::File);
    if let Some(rate) = playback.rate {
        check_rate(file, rate)?;
    }
    let rate = || {
        let remedy = "give `rate`, the frames a second of the animation, such as 24";
        let fault = || file.error("this format does not say how fast it plays", remedy);
        playback.rate.ok_or_else(fault)
    };
    let extension = extension(path);
    let is_clip = matches!(extension.as_str(), "gltf" | "glb");
    if let (Some(clip), false) = (playback.clip, is_clip) {
        let cause = format!("there is no clip {}: only glTF has clips", quoted(clip));
        return Err(file.error(cause, "remove `clip`"));
    }
    let at_rate = |positions| rate().map(|rate| Animation { positions, rate });
    let mut animation = match extension.as_str() {
        "gltf" | "glb" => gltf::read_clip(path, playback)?,
        "mdd" => cache::read_mdd(path, playback.rate)?,
        "pc2" => {
            let (positions, frames_per_sample) = cache::read_pc2(path)?;
            let rate = rate()? / frames_per_sample;
            Animation { positions, rate }
        }
        "npy" => at_rate(npy::read_frames(path)?)?,
        "obj" => at_rate(sequence::read(path)?)?,
        _ => {
            let remedy = "give a .pc2, .mdd, .npy, .gltf or .glb file, \
                or OBJ files by a pattern such as `walk_####.obj`";
            return Err(file.error("the extension is not that of an animation", remedy));
        }
    };
    check_rate(file, animation.rate)?;
    check_positions(path, &animation.positions)?;
    if playback.looped && !is_clip {
        close_loop(&mut animation.positions);
    }
    Ok(animation)
}

/// Drops a last frame that repeats the first, at which a loop would stall for a frame. It repeats
/// it if they are a hundred times closer than the last two frames are, or equal.
pub fn close_loop(positions: &mut Vec<Vec<DVec3>>) {
    let apart = |from: &[DVec3], to: &[DVec3]| {
        let distances = from.iter().zip(to).map(|(from, &to)| from.distance(to));
        distances.fold(0.0, f64::max)
    };
    if let [.., before, last] = &positions[..]
        && apart(last, &positions[0]) <= 0.01 * apart(last, before)
    {
        positions.pop();
    }
}

fn check_rate(file: Spot, rate: f64) -> Result<(), ReadError> {
    if rate > 0.0 && rate.is_finite() {
        return Ok(());
    }
    let cause = format!("the rate is {rate:e} frames a second");
    Err(file.error(cause, "give a positive, finite `rate`"))
}

fn check_positions(path: &Path, positions: &[Vec<DVec3>]) -> Result<(), ReadError> {
    let is_bad = |point: &DVec3| !point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
    for (frame, points) in positions.iter().enumerate() {
        if let Some(vertex) = points.iter().position(is_bad) {
            let [x, y, z] = points[vertex].to_array();
            return Err(Spot(path, Place::Item("frame", frame)).damaged(format!(
                "vertex {vertex} is at ({x:e}, {y:e}, {z:e}), \
                 which is not finite or not within {MAX_COORDINATE:e} of zero"
            )));
        }
    }
    Ok(())
}
