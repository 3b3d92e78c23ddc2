//! Point caches, as Blender reads and writes them. Integers and reals have 4 bytes.
//!
//! ```text
//! PC2, little-endian   POINTCACHE2\0  1  points  first frame  frames per sample  samples  positions
//! MDD, big-endian      frames  points  the time of each frame in seconds  positions
//! ```

use std::path::Path;

use glam::DVec3;

use crate::Animation;
use crate::read::error::{Place, ReadError, Spot};
use crate::read::input::{Endian, Number, Scanner, file};

/// The samples, and the frames of the animation from each to the next.
pub fn read_pc2(path: &Path) -> Result<(Vec<Vec<DVec3>>, f64), ReadError> {
    let bytes = file::read(path)?;
    if !bytes.starts_with(b"POINTCACHE2\0") {
        let cause = "the file does not begin with `POINTCACHE2`, as a PC2 cache does";
        let remedy = "give it the extension of its format, or export it again";
        return Err(Spot(path, Place::File).error(cause, remedy));
    }
    let mut input = Scanner::new(path, &bytes);
    input.binary = Some(Endian::Little);
    input.skip(3, Number::INT, "the signature")?;
    let version = input.whole(Number::INT, "the version")?;
    if version != 1 {
        return Err(input.spot().expected("version 1", &version.to_string()));
    }
    let points = input.whole(Number::INT, "the count of points")?;
    input.skip(1, Number::Single, "the first frame")?;
    let sampling = input.real(Number::Single, "the frames per sample")?;
    if !(sampling > 0.0 && sampling.is_finite()) {
        let what = "a positive number of frames per sample";
        return Err(input.spot().expected(what, &sampling.to_string()));
    }
    let frames = input.whole(Number::INT, "the count of samples")?;
    check_length(&input, frames, points, 0)?;
    Ok((read_positions(&mut input, frames, points)?, tidy(sampling)))
}

/// A `rate` replaces the file's times.
pub fn read_mdd(path: &Path, rate: Option<f64>) -> Result<Animation, ReadError> {
    let bytes = file::read(path)?;
    let mut input = Scanner::new(path, &bytes);
    input.binary = Some(Endian::Big);
    let frames = input.whole(Number::INT, "the count of frames of an MDD cache")?;
    let points = input.whole(Number::INT, "the count of points of an MDD cache")?;
    check_length(&input, frames, points, 4)?;
    let times = (0..frames).map(|_| input.real(Number::Single, "a time"));
    let times: Vec<_> = times.collect::<Result<_, _>>()?;
    Ok(Animation {
        rate: rate.map_or_else(|| rate_of(path, &times), Ok)?,
        positions: read_positions(&mut input, frames, points)?,
    })
}

/// What follows the header must be just the frames, each with `extra` bytes beside its points.
fn check_length(
    input: &Scanner,
    frames: usize,
    points: usize,
    extra: u128,
) -> Result<(), ReadError> {
    let needed = frames as u128 * (12 * points as u128 + extra);
    let (found, file) = (input.rest().len(), Spot(input.spot().0, Place::File));
    let promise = format!("the header promises {frames} frames of {points} points");
    if frames == 0 || points == 0 {
        return Err(file.error(promise, "export the animation again"));
    }
    if needed == found as u128 {
        return Ok(());
    }
    Err(file.error(
        format!("{promise}, which take {needed} bytes, but {found} follow"),
        "it may be cut short or of another format, so check its extension, or export it again",
    ))
}

fn read_positions(
    input: &mut Scanner,
    frames: usize,
    points: usize,
) -> Result<Vec<Vec<DVec3>>, ReadError> {
    let frame = |_| (0..points).map(|_| input.point(Number::Single)).collect();
    (0..frames).map(frame).collect()
}

fn rate_of(path: &Path, times: &[f64]) -> Result<f64, ReadError> {
    let [first, .., last] = *times else {
        return Ok(1.0);
    };
    let interval = (last - first) / (times.len() - 1) as f64;
    // Wide enough for times that were rounded to milliseconds.
    let is_even = |(frame, time): (usize, &f64)| {
        (time - first - frame as f64 * interval).abs() < 0.07 * interval
    };
    if times.iter().enumerate().all(is_even) {
        return Ok(tidy(1.0 / interval));
    }
    Err(Spot(path, Place::File).error(
        "the times of the frames do not rise in even steps",
        "export every frame, or give `rate` to play them evenly",
    ))
}

/// Undoes the rounding to single precision of such numbers as 0.1 and 1/24.
fn tidy(value: f64) -> f64 {
    let round = (value * 1e3).round() / 1e3;
    match (round - value).abs() < 1e-6 * value {
        true => round,
        false => value,
    }
}
