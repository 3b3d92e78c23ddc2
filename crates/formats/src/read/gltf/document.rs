//! The parts of glTF 2's JSON that tell of shape and motion.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::read::error::{ReadError, Spot};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Clip>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
}

impl Document {
    /// glTF lets an integer be written as `3.0`. The first reading's error has the line.
    pub fn parse(json: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(json).or_else(|error| {
            let again = serde_json::from_slice(json).and_then(|mut value| {
                make_whole(&mut value);
                serde_json::from_value(value)
            });
            again.map_err(|_| error)
        })
    }
}

fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(entries) => entries.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) = value.as_f64().filter(|&own| f64::from(own as u32) == own) {
                *value = (number as u32).into();
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: String,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Vec<f64>,
    pub matrix: Option<[f64; 16]>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f64>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    #[serde(default)]
    pub targets: Vec<BTreeMap<String, usize>>,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Target {
    pub node: Option<usize>,
    pub path: String,
    pub extensions: Value,
}

#[derive(Deserialize)]
pub struct Sampler {
    pub input: usize,
    pub output: usize,
    pub interpolation: Option<String>,
}

/// Where an array begins.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: Option<u32>,
}

#[derive(Deserialize)]
pub struct Accessor {
    #[serde(flatten)]
    pub start: Start,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    #[serde(default)]
    pub normalized: bool,
    pub sparse: Option<Sparse>,
}

/// Items that replace some of an accessor's.
#[derive(Deserialize)]
pub struct Sparse {
    pub count: usize,
    pub indices: Start,
    pub values: Start,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub struct Buffer {
    pub uri: Option<String>,
}

/// The item that `user` refers to by its index.
pub fn item<'a, T>(
    user: Spot,
    items: &'a [T],
    kind: &str,
    index: usize,
) -> Result<&'a T, ReadError> {
    let count = items.len();
    let fault = || {
        user.damaged(format!(
            "it uses {kind} {index}, but there are {count}, counted from 0"
        ))
    };
    items.get(index).ok_or_else(fault)
}
