//! Mesh files, told apart by their extension.

mod elements;
mod error;
mod gmsh;
mod obj;
mod polygon;
mod tetgen;
mod text;

use std::path::Path;

use pliant_mesh::{TetMesh, TriMesh};

pub use error::ReadError;
use text::Text;

const CONVERT: &str = "give a TetGen (.node and .ele), Gmsh 4.1 text (.msh) or OBJ (.obj) file";

/// What a mesh file holds: all its vertices, in the file's order and units, and not welded.
#[derive(Clone, Debug, PartialEq)]
pub enum Mesh {
    /// A volume.
    Tets(TetMesh),
    /// A surface, wound as in the file.
    Triangles(TriMesh),
}

/// Reads a TetGen pair (by either file or their base name), a Gmsh 4.1 text file or an OBJ file.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh, ReadError> {
    let path = path.as_ref();
    let extension = path.extension().unwrap_or_default();
    match extension.to_string_lossy().to_lowercase().as_str() {
        "node" | "ele" => tetgen::read_pair(path).map(Mesh::Tets),
        "msh" => gmsh::read(&Text::open(path)?),
        "obj" => obj::read(&Text::open(path)?).map(Mesh::Triangles),
        other => match tetgen::file_of_base(path) {
            Some(file) => tetgen::read_pair(&file).map(Mesh::Tets),
            None => {
                text::check_is_file(path)?;
                Err(unsupported(path, other))
            }
        },
    }
}

fn unsupported(path: &Path, extension: &str) -> ReadError {
    let cause = match extension {
        "" => "the name has no extension to tell the format by".to_owned(),
        _ => format!("this version of Pliant does not read `.{extension}` files"),
    };
    ReadError::new(path, None, cause, CONVERT)
}
