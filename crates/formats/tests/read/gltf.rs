use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::DVec3;

use super::*;

/// The points (0, 0, 0), (1, 0, 0) and (0, 1, 0), and the indices 0, 1, 2.
const DATA: &str = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAECAA==";

/// The child is mirrored in x, and then turned a quarter about y and raised along y.
pub const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
"nodes": [
  {"children": [1], "translation": [0, 5, 0], "rotation": [0, 0.70710678, 0, 0.70710678]},
  {"name": "fin", "mesh": 0, "matrix": [-2,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]},
  {"name": "in no scene", "mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
"accessors": [
  {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": 3, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 40}],
"buffers": [{"byteLength": 40,
"uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAECAA=="}]}
"#;

fn with_uri(uri: &str) -> String {
    GLTF.replace(
        &format!("\"data:application/octet-stream;base64,{DATA}\""),
        uri,
    )
}

pub fn glb() -> Vec<u8> {
    let json = format!("{:1024}", with_uri("null"));
    let numbers = |all: [u32; 3]| all.map(u32::to_le_bytes).concat();
    let (head, data) = (numbers([2, 1092, 1024]), STANDARD.decode(DATA).unwrap());
    [
        b"glTF",
        &head[..],
        b"JSON",
        json.as_bytes(),
        b"\x28\0\0\0BIN\0",
        &data,
    ]
    .concat()
}

#[test]
fn nodes_place_meshes_and_z_is_up() {
    let mesh = surface(read("a.gltf", GLTF));
    let expected = [[0., 0., 5.], [0., -2., 5.], [0., 0., 6.]].map(DVec3::from);
    for (found, expected) in mesh.vertices().iter().zip(expected) {
        assert!(found.distance(expected) < 1e-14, "{found}");
    }
    assert_eq!(groups(&file("a.gltf", GLTF)), ["fin [0, 1, 2] [[0, 2, 1]]"]);
    assert_eq!(surface(read("a.glb", glb())), mesh);
    let apart = [
        ("a.gltf", with_uri("\"a%20b.bin\"").into_bytes()),
        ("a b.bin", STANDARD.decode(DATA).unwrap()),
    ];
    assert_eq!(surface(read_among(&apart, "a.gltf")), mesh);
    for primitive in [r#""mode": 4"#, r#""mode": 5"#, r#""mode": 6"#] {
        assert_eq!(
            surface(read("a.gltf", GLTF.replace(r#""indices": 1"#, primitive))),
            mesh
        );
    }
}

#[test]
fn sparse_items_replace_others() {
    let sparse = r#""VEC3", "sparse": {"count": 1, "values": {"bufferView": 0, "byteOffset": 12},
        "indices": {"bufferView": 0, "byteOffset": 38, "componentType": 5121}}"#;
    let mesh = surface(read("a.gltf", GLTF.replace("\"VEC3\"", sparse)));
    assert_eq!(
        mesh.vertices()[2],
        surface(read("a.gltf", GLTF)).vertices()[1]
    );
}

#[test]
fn faults() {
    let draco = r#""extensionsRequired": ["KHR_draco_mesh_compression"], "asset""#;
    assert_faults(
        "a.gltf",
        GLTF,
        &[
            ("\"asset\"", draco, "", "without compression"),
            ("\"count\": 3", "\"count\": -3", "", "line 8"),
            (
                "\"count\": 3",
                "\"count\": 4",
                ": in accessor 0",
                "do not fit",
            ),
            ("[1]", "[0]", ": in node 0", "its own ancestor"),
            (
                "\"mesh\": 0",
                "\"mesh\": 1",
                ": in node 1",
                "mesh 1, but there are 1",
            ),
            ("AAECAA==", "AAEDAA==", ": in mesh 0", "vertex 3"),
            ("\"data:", "\"file:", ": in buffer 0", "not a relative path"),
        ],
    );
    assert_refused(
        read("a.gltf", with_uri("\"a.bin\"")),
        "in buffer 0",
        "`a.bin`: there is no such file",
    );
}

#[test]
fn integers_may_be_written_as_decimals() {
    let text = GLTF.replace("5126", "5.126e3").replace("5121", "5121.0");
    assert_ne!(text, GLTF);
    assert_eq!(read("a.gltf", text).unwrap(), read("a.gltf", GLTF).unwrap());
}
