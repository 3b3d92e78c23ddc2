//! The readers, on small files written here and on public data.

mod any_file;
mod gmsh;
mod obj;
mod public_data;
mod tetgen;

use pliant_formats::{Mesh, ReadError, read_mesh};
use pliant_mesh::{TetMesh, TriMesh};

/// Writes `files` into a new folder, and reads `name` there.
fn read_among(files: &[(&str, impl AsRef<[u8]>)], name: &str) -> Result<Mesh, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    read_mesh(folder.path().join(name))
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

/// What each sample of a volume holds.
fn two_tets() -> Mesh {
    let vertices = [
        [0., 0., 0.],
        [1., 0., 0.],
        [0., 1., 0.],
        [0., 0., 1.],
        [0., 0., -1.5],
    ];
    let tets = vec![[0, 1, 2, 3], [0, 2, 1, 4]];
    Mesh::Tets(TetMesh::new(vertices.map(Into::into).to_vec(), tets).unwrap())
}

/// `place` is the file's name and, after a colon, the line.
#[track_caller]
fn assert_refused(result: Result<Mesh, ReadError>, place: &str, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(&format!("{place}: ")), "{message}");
    assert!(message.contains(words), "{message}");
}
