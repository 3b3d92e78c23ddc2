//! Binary glTF 2, with y up: a node for each body, and one clip.
//!
//! A rigid body's node moves. A deforming mesh has a morph target for each frame but the first,
//! whose weight rises to 1 at that frame. A clip holds every weight at every time, so they are
//! stored as a sparse array.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::{Actor, Movement, Placement, Positions, bounds, little_endian, single, unfit};

const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;
const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const THIN: &str = "export it at a lower `rate`, or choose fewer bodies";

/// A file that is being gathered.
pub struct Glb {
    /// The binary chunk. It comes after the JSON, which describes it, so it waits on disk.
    data: BufWriter<File>,
    length: usize,
    times: Vec<f32>,
    /// The accessor of the times, once something moves.
    clock: Option<usize>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

fn y_up(DVec3 { x, y, z }: DVec3) -> DVec3 {
    DVec3::new(x, z, -y)
}

impl Glb {
    /// Starts a file with frames at `times`, in seconds. `scratch` is empty, and can be read.
    pub fn start(scratch: File, times: &[f64]) -> io::Result<Self> {
        let times = Vec::from_iter(times.iter().map(|&time| time as f32));
        let is_sound = |time: &f32| (0.0..f32::INFINITY).contains(time);
        if !times.is_sorted_by(|a, b| a < b) || !times.iter().all(is_sound) {
            let cause = "the times of the frames do not rise from 0 in single precision";
            return Err(unfit(format!("{cause}; export it at a lower `rate`")));
        }
        Ok(Self {
            data: BufWriter::new(scratch),
            length: 0,
            times,
            clock: None,
            views: Vec::new(),
            accessors: Vec::new(),
            materials: Vec::new(),
            meshes: Vec::new(),
            nodes: Vec::new(),
            samplers: Vec::new(),
            channels: Vec::new(),
        })
    }

    /// Adds a body.
    pub fn add(&mut self, actor: Actor, movement: Movement) -> io::Result<()> {
        let (index, [red, green, blue]) = (self.nodes.len(), actor.color);
        let mut node = json!({ "name": actor.name, "mesh": index });
        let mut primitive = json!({
            "attributes": { "POSITION": self.vertices(actor.points.iter().copied())? },
            "material": index,
            "mode": if actor.triangles.is_empty() { POINTS } else { TRIANGLES },
        });
        if let corners @ [_, ..] = actor.triangles.as_flattened() {
            let view = self.view(&integers(corners), Some(INDICES))?;
            let accessor = accessor(UNSIGNED_INT, "SCALAR", corners.len());
            primitive["indices"] = self.keep(accessor, view).into();
        }
        match movement {
            Movement::Rigid(placements) => self.place(&mut node, placements)?,
            Movement::Deforming(positions) => self.deform(&mut primitive, actor, positions)?,
        }
        self.materials.push(json!({
            "name": actor.name,
            "doubleSided": true,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, 1],
                "metallicFactor": 0,
                "roughnessFactor": 0.6,
            },
        }));
        (self.meshes).push(json!({ "name": actor.name, "primitives": [primitive] }));
        self.nodes.push(node);
        Ok(())
    }

    /// Writes the file, which must have a body.
    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Pliant" },
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()) }],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": self.materials,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{ "byteLength": self.length }],
        });
        if !self.channels.is_empty() {
            document["animations"] =
                json!([{ "name": "run", "samplers": self.samplers, "channels": self.channels }]);
        }
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let whole = size(28 + text.len() + self.length)?;
        out.write_all(&[*b"glTF", size(2)?, whole, size(text.len())?, *b"JSON"].concat())?;
        out.write_all(&text)?;
        out.write_all(&[size(self.length)?, *b"BIN\0"].concat())?;
        let mut data = self.data.into_inner()?;
        data.rewind()?;
        io::copy(&mut data, out).map(drop)
    }

    fn place(&mut self, node: &mut Value, placements: &[Placement]) -> io::Result<()> {
        let shifts = placements.iter().map(|own| single(y_up(own.position)));
        let shifts = shifts.collect::<io::Result<Vec<_>>>()?;
        let turns = Vec::from_iter(placements.iter().map(|own| {
            let DVec3 { x, y, z } = y_up(own.rotation.xyz());
            (DQuat::from_xyzw(x, y, z, own.rotation.w).to_array()).map(|own| own as f32)
        }));
        node["translation"] = json!(shifts[0]);
        node["rotation"] = json!(turns[0]);
        if placements.len() == 1 {
            return Ok(());
        }
        for (path, kind, numbers) in [
            ("translation", "VEC3", shifts.as_flattened()),
            ("rotation", "VEC4", turns.as_flattened()),
        ] {
            let view = self.view(&little_endian(numbers), None)?;
            let values = self.keep(accessor(FLOAT, kind, placements.len()), view);
            self.animate(path, values)?;
        }
        Ok(())
    }

    fn deform(&mut self, primitive: &mut Value, actor: Actor, frames: Positions) -> io::Result<()> {
        let count = match u16::try_from(self.times.len()) {
            Ok(0 | 1) => return Ok(()),
            Ok(frames) => u32::from(frames) - 1,
            Err(_) => {
                let cause = format!("a mesh in glTF can have {} frames", u16::MAX);
                return Err(unfit(format!("{cause}; export it at a lower `rate`")));
            }
        };
        let mut targets = Vec::new();
        for (frame, points) in frames.enumerate() {
            let moves = (points?.into_iter().zip(actor.points)).map(|(now, start)| now - start);
            if frame > 0 {
                targets.push(json!({ "POSITION": self.vertices(moves)? }));
            }
        }
        primitive["targets"] = targets.into();
        let ones = Vec::from_iter((0..count).map(|target| (target + 1) * count + target));
        let mut weights = accessor(FLOAT, "SCALAR", self.times.len() * ones.len());
        weights["sparse"] = json!({
            "count": count,
            "indices": {
                "bufferView": self.view(&integers(&ones), None)?,
                "componentType": UNSIGNED_INT,
            },
            "values": { "bufferView": self.view(&little_endian(&vec![1.0; ones.len()]), None)? },
        });
        self.accessors.push(weights);
        self.animate("weights", self.accessors.len() - 1)
    }

    /// Gives the node that is being added a curve, with the values in an accessor.
    fn animate(&mut self, path: &str, values: usize) -> io::Result<()> {
        if self.clock.is_none() {
            let mut clock = accessor(FLOAT, "SCALAR", self.times.len());
            clock["min"] = json!([self.times.first()]);
            clock["max"] = json!([self.times.last()]);
            let view = self.view(&little_endian(&self.times), None)?;
            self.clock = Some(self.keep(clock, view));
        }
        let target = json!({ "node": self.nodes.len(), "path": path });
        (self.channels).push(json!({ "sampler": self.samplers.len(), "target": target }));
        (self.samplers).push(json!({ "input": self.clock, "output": values }));
        Ok(())
    }

    fn vertices(&mut self, points: impl Iterator<Item = DVec3>) -> io::Result<usize> {
        let points = (points.map(y_up).map(single)).collect::<io::Result<Vec<_>>>()?;
        let view = self.view(&little_endian(points.as_flattened()), Some(VERTICES))?;
        let (mut accessor, [low, high]) = (accessor(FLOAT, "VEC3", points.len()), bounds(&points));
        (accessor["min"], accessor["max"]) = (json!(low), json!(high));
        Ok(self.keep(accessor, view))
    }

    fn keep(&mut self, mut accessor: Value, view: usize) -> usize {
        accessor["bufferView"] = view.into();
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> io::Result<usize> {
        let mut view = json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.length += bytes.len();
        size(self.length)?;
        self.data.write_all(bytes)?;
        self.views.push(view);
        Ok(self.views.len() - 1)
    }
}

fn accessor(number: u32, kind: &str, count: usize) -> Value {
    json!({ "componentType": number, "type": kind, "count": count })
}

fn integers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|own| own.to_le_bytes()).collect()
}

fn size(bytes: usize) -> io::Result<[u8; 4]> {
    let size = u32::try_from(bytes).map(u32::to_le_bytes);
    size.map_err(|_| unfit(format!("a .glb file can hold 4 GiB; {THIN}")))
}
