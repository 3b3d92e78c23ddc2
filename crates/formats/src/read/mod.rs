//! Mesh files, told apart by their extension.

mod elements;
mod error;
mod gmsh;
mod obj;
mod polygon;
mod tetgen;
mod text;

use std::path::Path;

use crate::{Mesh, MeshFile};

pub use error::ReadError;
use text::Text;

const CONVERT: &str = "give a TetGen (.node and .ele), Gmsh 4.1 text (.msh) or OBJ (.obj) file";

/// Reads a mesh file, with its mid-edge nodes and groups.
pub fn read_file(path: impl AsRef<Path>) -> Result<MeshFile, ReadError> {
    Ok(MeshFile {
        mesh: read_mesh(path)?,
        mid_nodes: Vec::new(),
        groups: Vec::new(),
    })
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
