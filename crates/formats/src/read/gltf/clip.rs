//! A clip: curves for the nodes' translations, rotations, scales and morph weights, sampled at even
//! times from 0 to the last key. A curve holds its first and last values beyond its keys.

use glam::DQuat;

use super::accessors::Accessors;
use super::document::{Channel, Clip, Document, Node, item};
use super::rig::Rig;
use crate::read::error::{Place, ReadError, Spot, listed, quoted};
use crate::{Animation, Playback};

/// A multiple of 24, 30 and 60, so that the usual keys are among the samples.
const RATE: f64 = 120.0;
/// In all frames together: 2.4 GB.
const MOST_POINTS: f64 = 1e8;
/// Of a key's time, which has single precision.
const ROUNDING: f64 = 2e-7;

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each key has an incoming tangent, a value and an outgoing tangent.
    Cubic,
}

struct Curve {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f64>,
    /// Numbers in one value.
    width: usize,
    values: Vec<f64>,
}

pub fn sample(
    file: Spot,
    document: &Document,
    accessors: &mut Accessors,
    playback: Playback,
) -> Result<Animation, ReadError> {
    let index = choose(file, &document.animations, playback.clip)?;
    let (clip, spot) = (
        &document.animations[index],
        Spot(file.0, Place::Item("clip", index)),
    );
    let rig = Rig::new(file, document, accessors, true)?;
    let vertices: usize = rig.parts.iter().map(|part| part.vertices.len()).sum();
    if vertices == 0 {
        let remedy = "export the mesh together with its animation";
        return Err(file.error("the scene has no surface for the clip to move", remedy));
    }
    let (mut curves, mut duration) = (Vec::new(), 0.0_f64);
    for channel in &clip.channels {
        let sampler = item(spot, &clip.samplers, "sampler", channel.sampler)?;
        let times = read_times(spot, sampler.input, accessors)?;
        duration = duration.max(times[times.len() - 1]);
        curves.extend(Curve::read(
            spot, clip, channel, times, &rig.nodes, accessors,
        )?);
    }
    if curves.is_empty() {
        let remedy = "choose a clip that moves nodes or morph targets";
        return Err(spot.error("it moves nothing", remedy));
    }
    // The rate rises so that a sample falls on the end. In a loop, that one is the first again.
    let rate = playback.rate.unwrap_or(RATE);
    let intervals = (duration * rate * (1.0 - ROUNDING)).ceil();
    let frames = (intervals + f64::from(!playback.looped)).max(1.0);
    let points = vertices + rig.nodes.len() + curves.len();
    if frames * points as f64 > MOST_POINTS {
        let (seconds, rate) = (duration as f32, rate as f32);
        let cause = format!(
            "its {seconds:?} s at {rate:?} frames a second make more than {MOST_POINTS:e} \
             positions of {vertices} vertices and their nodes"
        );
        return Err(spot.error(cause, "lower `rate`, or shorten the clip"));
    }
    let mut nodes = rig.nodes.clone();
    let frame = |frame: usize| {
        let time = duration * frame as f64 / intervals.max(1.0);
        curves
            .iter()
            .for_each(|curve| curve.apply(time, &mut nodes));
        let (pose, mut points) = (rig.pose(&nodes), Vec::with_capacity(vertices));
        for part in &rig.parts {
            points.extend(part.posed(&pose).map(|(point, _)| point));
        }
        points
    };
    Ok(Animation {
        positions: (0..frames as usize).map(frame).collect(),
        rate: if intervals > 0.0 {
            intervals / duration
        } else {
            rate
        },
    })
}

/// By name or, failing that, by index.
fn choose(file: Spot, clips: &[Clip], wanted: Option<&str>) -> Result<usize, ReadError> {
    if clips.is_empty() {
        let remedy = "export it with its animation, or give the frames in another file";
        return Err(file.error("the file has no clips", remedy));
    }
    let fits = |&index: &usize| wanted.is_none_or(|name| clips[index].name == name);
    let fitting: Vec<_> = (0..clips.len()).filter(fits).collect();
    let cause = match (&fitting[..], wanted) {
        (&[index], _) => return Ok(index),
        (_, None) => format!("the file has {} clips", clips.len()),
        ([], Some(name)) => match name.parse() {
            Ok(index) if index < clips.len() => return Ok(index),
            _ => format!("the file has no clip {}", quoted(name)),
        },
        (_, Some(name)) => format!("several clips are called {}", quoted(name)),
    };
    let shown = |(index, clip): (usize, &Clip)| match clip.name.as_str() {
        "" => format!("{index} (no name)"),
        name => format!("{index} {}", quoted(name)),
    };
    let all = listed(&clips.iter().enumerate().map(shown).collect::<Vec<_>>());
    Err(file.error(
        cause,
        format!("set `clip` to the index or name of one of {all}"),
    ))
}

fn read_times(spot: Spot, index: usize, accessors: &mut Accessors) -> Result<Vec<f64>, ReadError> {
    let times = accessors.read_finite(spot, index, 1, None)?;
    if times.first().is_some_and(|&first| first >= 0.0) && times.is_sorted() {
        return Ok(times);
    }
    Err(spot.damaged(format!(
        "the times in accessor {index} do not rise from 0 or later"
    )))
}

impl Curve {
    /// None for a channel that has no bearing on shape.
    fn read(
        spot: Spot,
        clip: &Clip,
        channel: &Channel,
        times: Vec<f64>,
        nodes: &[Node],
        accessors: &mut Accessors,
    ) -> Result<Option<Self>, ReadError> {
        let (target, sampler) = (&channel.target, &clip.samplers[channel.sampler]);
        let Some(index) = target.node else {
            let pointer = target.extensions["KHR_animation_pointer"]["pointer"].as_str();
            if pointer.is_some_and(|own| own.starts_with("/nodes") || own.starts_with("/meshes")) {
                let cause = "it moves a node by `KHR_animation_pointer`, which Pliant lacks";
                return Err(spot.error(cause, "export it without that extension"));
            }
            return Ok(None);
        };
        let node = item(spot, nodes, "node", index)?;
        let (property, item_width, items) = match target.path.as_str() {
            "translation" => (Property::Translation, 3, 1),
            "rotation" => (Property::Rotation, 4, 1),
            "scale" => (Property::Scale, 3, 1),
            "weights" if node.weights.is_empty() => return Ok(None),
            "weights" => (Property::Weights, 1, node.weights.len()),
            other => return Err(spot.expected("a path such as `rotation`", other)),
        };
        if node.matrix.is_some() && property != Property::Weights {
            return Err(spot.damaged(format!("it moves node {index}, which has a `matrix`")));
        }
        let (interpolation, per_key) = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            Some(other) => return Err(spot.expected("`LINEAR`, `STEP` or `CUBICSPLINE`", other)),
        };
        let count = times.len().saturating_mul(per_key * items);
        Ok(Some(Self {
            node: index,
            property,
            interpolation,
            times,
            width: item_width * items,
            values: accessors.read_finite(spot, sampler.output, item_width, Some(count))?,
        }))
    }

    fn apply(&self, time: f64, nodes: &mut [Node]) {
        let (value, node) = (self.at(time), &mut nodes[self.node]);
        match self.property {
            Property::Translation => node.translation.copy_from_slice(&value),
            Property::Rotation => node.rotation = value.first_chunk().copied(),
            Property::Scale => node.scale = value.first_chunk().copied(),
            Property::Weights => node.weights = value,
        }
    }

    /// A rotation is not yet of unit length.
    fn at(&self, time: f64) -> Vec<f64> {
        let row = |index: usize| &self.values[index * self.width..][..self.width];
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let value = |key: usize| row(if is_cubic { 3 * key + 1 } else { key });
        let next = self
            .times
            .partition_point(|&key| key <= time * (1.0 + ROUNDING));
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(key).to_vec();
        }
        let span = self.times[next] - self.times[key];
        let t = ((time - self.times[key]) / span).max(0.0);
        let (from, to, s) = (value(key), value(next), 1.0 - t);
        if is_cubic {
            let (leaving, arriving) = (row(3 * key + 2), row(3 * next));
            let hermite = |at: usize| {
                s * s * ((1.0 + 2.0 * t) * from[at] + t * span * leaving[at])
                    + t * t * ((1.0 + 2.0 * s) * to[at] - s * span * arriving[at])
            };
            (0..self.width).map(hermite).collect()
        } else if self.property == Property::Rotation {
            let [from, to] = [from, to].map(|turn| DQuat::from_slice(turn).normalize());
            from.slerp(to, t).to_array().to_vec()
        } else {
            from.iter().zip(to).map(|(a, b)| a + (b - a) * t).collect()
        }
    }
}
