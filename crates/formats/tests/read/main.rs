//! The readers, on small files written here and on public data.

mod abaqus;
mod animation;
mod any_file;
mod attributes;
mod clips;
mod gltf;
mod gmsh;
mod limits;
mod medit;
mod obj;
mod public_data;
mod quadratic;
mod surfaces;
mod tetgen;
mod three_mf;
mod vtk;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use pliant_formats::{Mesh, MeshFile, ReadError, read_file};
use pliant_mesh::{TetMesh, TriMesh};

fn folder_of(files: &[(&str, impl AsRef<[u8]>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
        keep_as_seed(name, content.as_ref());
    }
    folder
}

/// The files of these tests are where the fuzzer starts: see `fuzz/README.md`.
fn keep_as_seed(name: &str, content: &[u8]) {
    if let (Some(corpus), Some((_, kind))) = (
        std::env::var_os("PLIANT_FUZZ_CORPUS"),
        name.rsplit_once('.'),
    ) {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((kind, content));
        let path = std::path::Path::new(&corpus).join(format!("{hash:x}"));
        std::fs::write(path, [kind.as_bytes(), b"\n", content].concat()).unwrap();
    }
}

/// Writes `files` into a new folder, and reads `name` there.
fn file_among(files: &[(&str, impl AsRef<[u8]>)], name: &str) -> Result<MeshFile, ReadError> {
    read_file(folder_of(files).path().join(name))
}

fn file(name: &str, content: impl AsRef<[u8]>) -> MeshFile {
    file_among(&[(name, content)], name).unwrap()
}

/// Each group as its name, its vertices and any faces.
fn groups(file: &MeshFile) -> Vec<String> {
    let shown = file.groups.iter().map(|group| match &group.faces[..] {
        [] => format!("{} {:?}", group.name, group.vertices),
        faces => format!("{} {:?} {faces:?}", group.name, group.vertices),
    });
    shown.collect()
}

/// Each fault is a piece of `text`, its replacement, the place to be named, and words of the cause.
#[track_caller]
fn assert_faults(name: &str, text: &str, faults: &[(&str, &str, &str, &str)]) {
    for (from, to, place, words) in faults {
        assert!(text.contains(from), "{from}");
        assert_refused(
            read(name, text.replacen(from, to, 1)),
            &format!("{name}{place}"),
            words,
        );
    }
}

fn read_among(files: &[(&str, impl AsRef<[u8]>)], name: &str) -> Result<Mesh, ReadError> {
    file_among(files, name).map(|file| file.mesh)
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Mesh, ReadError> {
    read_among(&[(name, content)], name)
}

fn surface(result: Result<Mesh, ReadError>) -> TriMesh {
    match result.unwrap() {
        Mesh::Triangles(mesh) => mesh,
        Mesh::Tets(_) => panic!("not a surface"),
    }
}

const POINTS: [[f64; 3]; 5] = [
    [0., 0., 0.],
    [1., 0., 0.],
    [0., 1., 0.],
    [0., 0., 1.],
    [0., 0., -1.5],
];

/// What each sample of a volume holds.
fn two_tets() -> Mesh {
    let tets = vec![[0, 1, 2, 3], [0, 2, 1, 4]];
    Mesh::Tets(TetMesh::new(POINTS.map(Into::into).to_vec(), tets).unwrap())
}

/// `place` is the file's name and, after a colon, the line or other place.
#[track_caller]
fn assert_refused(result: Result<impl std::fmt::Debug, ReadError>, place: &str, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(&format!("{place}: ")), "{message}");
    assert!(message.contains(words), "{message}");
}
