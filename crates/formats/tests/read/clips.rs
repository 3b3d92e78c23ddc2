//! glTF's clips, skins, morph targets and attributes, on a triangle and on public characters.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::DVec3;
use pliant_formats::{Animation, Playback, read_animation};
use serde_json::{Value, json};

use super::*;

#[derive(Clone)]
struct Model(Value);

impl Model {
    /// Node 0 shows a triangle with its corners on the axes. Node 2 is a child of node 1.
    fn new() -> Self {
        let mut model = Self(json!({
            "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0}, {"children": [2]}, {}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [], "bufferViews": [], "buffers": [],
        }));
        model.array("VEC3", &[1., 0., 0., 0., 1., 0., 0., 0., 1.]);
        model
    }

    fn array(&mut self, shape: &str, numbers: &[f32]) -> Value {
        let bytes: Vec<_> = numbers.iter().flat_map(|own| own.to_le_bytes()).collect();
        let width = match shape {
            "SCALAR" => 1,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        let index = self.0["buffers"].as_array().unwrap().len();
        let count = numbers.len() / width;
        for (list, item) in [
            (
                "buffers",
                json!({"uri": format!("data:;base64,{}", STANDARD.encode(&bytes))}),
            ),
            (
                "bufferViews",
                json!({"buffer": index, "byteLength": bytes.len()}),
            ),
            (
                "accessors",
                json!({"bufferView": index, "componentType": 5126, "count": count, "type": shape}),
            ),
        ] {
            self.0[list].as_array_mut().unwrap().push(item);
        }
        index.into()
    }

    fn attribute(mut self, name: &str, shape: &str, numbers: &[f32]) -> Self {
        self.0["meshes"][0]["primitives"][0]["attributes"][name] = self.array(shape, numbers);
        self
    }

    /// Gives it a clip of one curve.
    fn moved(
        mut self,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) -> Self {
        let shape = match path {
            "weights" => "SCALAR",
            "rotation" => "VEC4",
            _ => "VEC3",
        };
        let (input, output) = (self.array("SCALAR", times), self.array(shape, values));
        self.0["animations"] = json!([{
            "name": "Wave", "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        }]);
        self
    }

    fn with(mut self, pointer: &str, key: &str, value: Value) -> Self {
        self.0.pointer_mut(pointer).unwrap()[key] = value;
        self
    }

    fn play(&self, playback: Playback) -> Result<Animation, ReadError> {
        let folder = folder_of(&[("a.gltf", self.0.to_string())]);
        read_animation(folder.path().join("a.gltf"), playback)
    }

    fn frames(&self) -> Vec<Vec<DVec3>> {
        self.play(AT_4).unwrap().positions
    }

    fn rest(&self) -> TriMesh {
        surface(read("a.gltf", self.0.to_string()))
    }
}

const AT_4: Playback = Playback {
    clip: None,
    rate: Some(4.0),
    looped: false,
};

/// `expected` is in the file's axes.
#[track_caller]
fn assert_at(found: DVec3, [x, y, z]: [f64; 3]) {
    assert!(found.distance(DVec3::new(x, -z, y)) < 1e-12, "{found}");
}

fn slide(interpolation: &str, times: [f32; 2]) -> Model {
    Model::new().moved(
        (0, "translation"),
        interpolation,
        &times,
        &[0., 0., 0., 0., 4., 0.],
    )
}

/// Vertex 0 is half on each joint, 1 is on the second, and 2 on none. The second joint is bound at
/// x = 2, and is stored at x = 3.
fn skinned() -> Model {
    let mut model = Model::new()
        .attribute("JOINTS_0", "VEC4", &[0.; 12])
        .attribute(
            "WEIGHTS_0",
            "VEC4",
            &[[0.25, 0., 0., 0.], [0.; 4], [0.; 4]].concat(),
        )
        .attribute("JOINTS_1", "VEC4", &[1.; 12])
        .attribute(
            "WEIGHTS_1",
            "VEC4",
            &[[0.25, 0., 0., 0.], [0., 0., 0., 1.], [0.; 4]].concat(),
        );
    let unbind =
        [0., -2.].map(|x| glam::Mat4::from_translation([x, 0., 0.].into()).to_cols_array());
    let unbind = model.array("MAT4", &unbind.concat());
    model
        .with(
            "",
            "skins",
            json!([{"joints": [1, 2], "inverseBindMatrices": unbind}]),
        )
        .with("/nodes/0", "skin", json!(0))
        .with("/nodes/0", "translation", json!([0, 0, 50]))
        .with("/nodes/1", "translation", json!([0, 10, 0]))
        .with("/nodes/2", "translation", json!([3, 0, 0]))
        .moved((2, "scale"), "LINEAR", &[0., 1.], &[1., 1., 1., 3., 3., 3.])
}

#[test]
fn samplers_match_closed_forms() {
    for (interpolation, heights) in [
        ("LINEAR", [0., 0., 0., 2., 4.]),
        ("STEP", [0., 0., 0., 0., 4.]),
    ] {
        let frames = slide(interpolation, [0.5, 1.]).frames();
        assert_eq!(
            frames.iter().map(|own| own[0].z).collect::<Vec<_>>(),
            heights
        );
    }
    // y = t³ + t, with tangents that are not used set to 99.
    let keys = [99., 0., 1., 13., 10., 99.].map(|y| [0., y, 0.]).concat();
    let cubic = Model::new().moved((0, "translation"), "CUBICSPLINE", &[0., 2.], &keys);
    for (frame, points) in cubic.frames().iter().enumerate() {
        let time = frame as f64 / 4.0;
        assert_at(points[0], [1., time.powi(3) + time, 0.]);
    }
    // A quarter turn about y, whose quaternion has the sign of the long way round.
    let turn = Model::new().moved(
        (0, "rotation"),
        "LINEAR",
        &[0., 1.],
        &[0., 0., 0., 1., 0., -0.7, 0., -0.7],
    );
    for (frame, points) in turn.frames().iter().enumerate() {
        let (sin, cos) = (FRAC_PI_2 * frame as f64 / 4.0).sin_cos();
        assert_at(points[0], [cos, 0., -sin]);
    }
    let keys = [
        [0.; 4],
        [0., 0., 0., 1.],
        [0.; 4],
        [0.; 4],
        [0., 1., 0., 0.],
        [0.; 4],
    ]
    .concat();
    let turn = Model::new().moved((0, "rotation"), "CUBICSPLINE", &[0., 1.], &keys);
    let halfway = &turn.frames()[2];
    assert_at(halfway[0], [0., 0., -1.]);
    assert!((halfway[0].distance(halfway[2]) - SQRT_2).abs() < 1e-12);
}

#[test]
fn a_clip_and_its_loop_keep_their_length_at_any_rate() {
    let model = slide("LINEAR", [0., 1.125]);
    for (looped, frames, last) in [(false, 6, 4.0), (true, 5, 3.2)] {
        let animation = model.play(Playback { looped, ..AT_4 }).unwrap();
        assert_eq!(
            (animation.positions.len(), animation.rate),
            (frames, 5.0 / 1.125)
        );
        assert_at(animation.positions[frames - 1][0], [1., last, 0.]);
    }
    let rounded_up = slide("STEP", [0., 0.1]).play(Playback::default());
    assert_eq!(rounded_up.unwrap().positions.len(), 13);
    assert_eq!(slide("LINEAR", [0., 0.]).frames().len(), 1);
}

#[test]
fn joints_place_a_skin_and_its_rest_mesh_alike() {
    let frames = skinned().frames();
    assert_eq!(skinned().rest().vertices(), frames[0]);
    for (frame, expected) in [
        (0, [[1.5, 10., 0.], [1., 11., 0.], [0., 0., 51.]]),
        (4, [[0.5, 10., 0.], [-3., 13., 0.], [0., 0., 51.]]),
    ] {
        frames[frame]
            .iter()
            .zip(expected)
            .for_each(|(&at, right)| assert_at(at, right));
    }
    assert_eq!(
        skinned().with("/scenes/0", "nodes", json!([0])).frames(),
        frames
    );
    let mirrored = |node| {
        skinned()
            .with(node, "scale", json!([-1, 1, 1]))
            .rest()
            .triangles()[0]
    };
    assert_eq!(
        [mirrored("/nodes/0"), mirrored("/nodes/1")],
        [[0, 1, 2], [0, 2, 1]]
    );
}

#[test]
fn morph_targets_come_before_the_transform() {
    let mut model = Model::new();
    let (dense, sparse) = (model.array("VEC3", &[1.; 9]), model.array("VEC3", &[0.; 9]));
    // The first byte of the positions is 0, so this gives vertex 0 the move (0, 1, 0).
    let changes = json!({"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 12}});
    let model = model
        .with("/accessors/2", "bufferView", Value::Null)
        .with("/accessors/2", "sparse", changes)
        .with(
            "/meshes/0/primitives/0",
            "targets",
            json!([{"POSITION": dense}, {}, {"POSITION": sparse}]),
        )
        .with("/meshes/0", "weights", json!([0.5, 0, 0]))
        .with("/nodes/0", "scale", json!([2, 2, 2]))
        .moved(
            (0, "weights"),
            "LINEAR",
            &[0., 1.],
            &[0., 0., 0., 2., 9., 6.],
        );
    assert_at(model.rest().vertices()[0], [3., 1., 1.]);
    assert_at(model.frames()[2][0], [4., 8., 2.]);
    assert_at(model.frames()[2][1], [2., 4., 2.]);
}

#[test]
fn clips_go_by_name_or_index() {
    let mut model = slide("LINEAR", [0., 1.]);
    let linear = model.frames();
    let mut step = model.0["animations"][0].clone();
    (step["name"], step["samplers"][0]["interpolation"]) = (json!(""), json!("STEP"));
    model.0["animations"]
        .as_array_mut()
        .unwrap()
        .insert(0, step);
    let play = |clip| model.play(Playback { clip, ..AT_4 });
    for (clip, is_linear) in [("Wave", true), ("1", true), ("0", false)] {
        assert_eq!(play(Some(clip)).unwrap().positions == linear, is_linear);
    }
    for clip in [None, Some("2"), Some("Run")] {
        assert_refused(play(clip), "a.gltf", "0 (no name), 1 `Wave`");
    }
}

#[test]
fn colours_and_custom_attributes_follow_the_instances() {
    let model = Model::new()
        .attribute("COLOR_0", "VEC4", &[[0.5, 0.5, 0.5, 1.]; 3].concat())
        .attribute("_SOFT", "SCALAR", &[1., 2., 3.])
        .with("/nodes/2", "mesh", json!(0));
    let values = |name| attributes::values("a.gltf", model.0.to_string(), name);
    assert_eq!(values("_SOFT").unwrap(), [1., 2., 3., 1., 2., 3.]);
    assert_eq!(values("COLOR_0").unwrap(), [0.5; 18]);
    assert_eq!(values("COLOR_0.a").unwrap(), [1.; 6]);
    assert_refused(values("soft"), "a.gltf", "`COLOR_0`, `COLOR_0.a`, `_SOFT`");
}

#[test]
fn faults() {
    let cycle =
        skinned()
            .with("/scenes/0", "nodes", json!([0]))
            .with("/nodes/2", "children", json!([1]));
    let no_turn = Model::new().moved((0, "rotation"), "STEP", &[0.], &[0.; 4]);
    for (model, place, words) in [
        (Model::new(), "a.gltf", "no clips"),
        (slide("LINEAR", [0., 1e30]), "clip 0", "lower `rate`"),
        (slide("LINEAR", [1., 0.]), "clip 0", "do not rise"),
        (slide("LINEAR", [0., f32::NAN]), "clip 0", "not finite"),
        (slide("SMOOTH", [0., 1.]), "clip 0", "`SMOOTH`"),
        (
            slide("CUBICSPLINE", [0., 1.]),
            "accessor 2",
            "2 items, where 6",
        ),
        (
            slide("STEP", [0., 1.]).with("/accessors/1", "count", json!(1_u64 << 60)),
            "accessor 1",
            "correct the count",
        ),
        (no_turn, "frame 0", "not finite"),
        (cycle, "skin 0", "its own ancestor"),
        (
            skinned().with("/skins/0", "joints", json!([1])),
            "mesh 0",
            "joint 1",
        ),
        (
            skinned().with("/skins/0", "joints", json!([1, 7])),
            "skin 0",
            "node 7",
        ),
        (
            skinned().with("/skins/0", "joints", json!([0, 1, 2])),
            "skin 0",
            "fewer inverse",
        ),
        (
            skinned().attribute("WEIGHTS_0", "VEC4", &[-1.; 12]),
            "mesh 0",
            "weight -1",
        ),
    ] {
        assert_refused(model.play(AT_4), place, words);
    }
}

#[test]
fn no_changed_digit_panics() {
    let text = skinned().0.to_string();
    for (at, _) in text.match_indices(|letter: char| letter.is_ascii_digit()) {
        for digits in ["0", "3", "18446744073709551615"] {
            let changed = format!("{}{digits}{}", &text[..at], &text[at + 1..]);
            if let Ok(Ok(animation)) =
                serde_json::from_str(&changed).map(|own| Model(own).play(AT_4))
            {
                assert!(animation.positions.concat().iter().all(|at| at.is_finite()));
            }
        }
    }
}

/// Each right value is the mean of `(1 + i % 7) x[i]` in frame 11, from `benchmarks/skinning.py`.
#[test]
fn characters_match_an_independent_evaluation() {
    let Some(folder) = public_data::folder() else {
        return;
    };
    for (name, clip, frames, right) in [
        (
            "CesiumMan.glb",
            "0",
            61,
            [0.095236670165, -0.060790866058, 4.347113348356],
        ),
        (
            "Fox/Fox.gltf",
            "Survey",
            104,
            [-7.3808301637, 9.3919987574, 131.0460355129],
        ),
        (
            "Fox/Fox.gltf",
            "Walk",
            23,
            [-1.2866195010, 10.2016299007, 135.7592208125],
        ),
        (
            "Fox/Fox.gltf",
            "Run",
            36,
            [-0.9391542098, -13.2819361731, 151.7075999811],
        ),
    ] {
        let playback = Playback {
            clip: Some(clip),
            rate: Some(30.0),
            looped: false,
        };
        let animation = read_animation(folder.join("characters").join(name), playback).unwrap();
        assert_eq!(animation.positions.len(), frames);
        let points = animation.positions[11].iter().enumerate();
        let sum: DVec3 = points.map(|(at, &point)| point * (1 + at % 7) as f64).sum();
        let mean = sum / animation.positions[11].len() as f64;
        assert!(mean.distance(right.into()) < 1e-9, "{name} {clip}: {mean}");
    }
    // These are stored in the pose in which they were bound, to single precision.
    for name in ["CesiumMan.glb", "Fox/Fox.gltf", "hand_skinned.glb"] {
        let path = folder.join("characters").join(name);
        let [posed, bound] = [read_file(&path), public_data::read_unskinned(&path)]
            .map(|file| surface(file.map(|file| file.mesh)));
        let size = bound.bounds()[0].distance(bound.bounds()[1]);
        let mut pairs = posed.vertices().iter().zip(bound.vertices());
        assert!(pairs.all(|(a, &b)| a.distance(b) < 1e-5 * size), "{name}");
        assert_eq!(posed.triangles(), bound.triangles());
    }
}
