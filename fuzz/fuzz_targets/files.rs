//! Every reader of meshes, animation and arrays. An input is an extension, a line end and the file.

#![no_main]

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, process};

use pliant_formats::{
    Mesh, Playback, ReadError, read_animation, read_attribute, read_file, read_vertex_array,
};
use zip::{ZipWriter, write::SimpleFileOptions};

const KINDS: &str =
    "node msh mesh meshb vtk vtu inp obj stl ply off gltf glb 3mf model pc2 mdd npy";

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = env::temp_dir().join(format!("pliant-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let split = |kind: &'static str| {
        Some((
            kind,
            input.strip_prefix(kind.as_bytes())?.strip_prefix(b"\n")?,
        ))
    };
    if let Some((kind, content)) = KINDS.split(' ').find_map(split) {
        read(kind, content);
    }
});

fn read(kind: &str, content: &[u8]) {
    let path = FOLDER.join("a").with_extension(kind);
    match kind {
        // Checksums would keep changes from the XML in an archive.
        "model" => return read("3mf", &archive(content)),
        "node" => {
            let mut parts = content.split(|&byte| byte == b'|');
            for ending in ["node", "ele", "face"] {
                fs::write(path.with_extension(ending), parts.next().unwrap_or(b"")).unwrap();
            }
        }
        _ => fs::write(&path, content).unwrap(),
    }
    if ["gltf", "glb", "pc2", "mdd", "npy"].contains(&kind) {
        // At a low rate, a long clip is still few frames.
        let rate = (kind != "mdd").then_some(1e-3);
        let playback = Playback {
            rate,
            looped: content.len().is_multiple_of(2),
            clip: kind.starts_with('g').then_some("0"),
        };
        if let Some(animation) = sound(read_animation(&path, playback)) {
            let count = animation.positions[0].len();
            assert!(animation.rate > 0.0 && animation.rate.is_finite() && count > 0);
            for frame in animation.positions {
                assert!(frame.len() == count && frame.iter().all(|own| own.is_finite()));
            }
        }
    }
    if kind == "npy" {
        sound(read_vertex_array(&path));
    } else if let Some(file) = sound(read_file(&path)) {
        let (vertices, corners) = match &file.mesh {
            Mesh::Tets(mesh) => (mesh.vertices(), mesh.tets().as_flattened()),
            Mesh::Triangles(mesh) => (mesh.vertices(), mesh.triangles().as_flattened()),
        };
        let grouped =
            (file.groups.iter()).flat_map(|own| [&own.vertices, own.faces.as_flattened()]);
        let mut used = grouped
            .chain([corners, file.mid_nodes.as_flattened()])
            .flatten();
        assert!(used.all(|&vertex| (vertex as usize) < vertices.len()));
        assert!(vertices.iter().all(|own| own.is_finite()));
        for name in ["color", "soft", "COLOR_0.r"] {
            if let Some(data) = sound(read_attribute(&path, name)) {
                assert_eq!(data.values.len(), data.width * vertices.len());
            }
        }
    }
}

/// A refusal must be fit to print.
fn sound<T>(result: Result<T, ReadError>) -> Option<T> {
    let check = |error: ReadError| assert!(!error.cause.contains(char::is_control), "{error:?}");
    result.map_err(check).ok()
}

fn archive(model: &[u8]) -> Vec<u8> {
    let links = br#"<Relationships><Relationship Target="/a" Type="/3dmodel"/></Relationships>"#;
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("_rels/.rels", &links[..]), ("a", model)] {
        zip.start_file(name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
