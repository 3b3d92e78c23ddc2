//! Mesh files, told apart by their extension.
//!
//! A reader takes lines, numbers or XML from `input`, and hands nodes and cells to `build`.

mod abaqus;
mod animation;
mod attributes;
mod build;
mod error;
pub(crate) mod files;
mod gltf;
mod gmsh;
mod input;
mod limits;
mod medit;
mod npy;
mod obj;
mod off;
mod ply;
mod step;
mod stl;
mod tetgen;
mod three_mf;
pub(crate) mod vtk;

use std::path::Path;

use glam::DVec3;

use crate::{Mesh, MeshFile, VertexData};
pub use animation::{close_loop, read_animation, sequence_files};
use attributes::Attributes;
use error::{CUT_SHORT, Spot};
pub use error::{Place, ReadError};
use input::Text;
pub use npy::read_vertex_array;

const CONVERT: &str = "give tetrahedra as .node, .ele, .msh, .mesh, .meshb, .vtk, .vtu or .inp, \
    or a surface as .obj, .stl, .ply, .off, .gltf, .glb, .3mf, .step or .stp";

/// Reads a mesh file, with its mid-edge nodes and groups. A TetGen pair may be given by either
/// file or by their base name.
pub fn read_file(path: impl AsRef<Path>) -> Result<MeshFile, ReadError> {
    read_with(path.as_ref(), &mut Attributes::default())
}

/// Reads the values that a mesh file has on its vertices under a name, or a group as 0 and 1. A
/// suffix such as `.x` or `.r` takes one column.
pub fn read_attribute(path: impl AsRef<Path>, name: &str) -> Result<VertexData, ReadError> {
    let (path, mut attributes) = (path.as_ref(), Attributes::wanting(name));
    let spot = Spot(path, Place::File);
    if let Some(points) = points_with(path, &mut attributes) {
        return attributes.finish(spot, points.len(), &[]);
    }
    let mut attributes = Attributes::wanting(name);
    let file = read_with(path, &mut attributes)?;
    let count = match &file.mesh {
        Mesh::Tets(mesh) => mesh.vertices().len(),
        Mesh::Triangles(mesh) => mesh.vertices().len(),
    };
    attributes.finish(spot, count, &file.groups)
}

/// The text of a file of any kind, such as a scene: UTF-8, or UTF-16 with a byte-order mark. Pipes,
/// devices and files of more than `most_bytes` are refused unread.
pub fn read_text(path: impl AsRef<Path>, most_bytes: u64) -> Result<String, ReadError> {
    let path = path.as_ref();
    let bytes = input::file::without_mark(input::file::read_up_to(path, most_bytes)?);
    String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = Place::Line(sound.split(|&byte| byte == b'\n').count());
        let remedy = "save it with the encoding UTF-8";
        ReadError::new(path, line, "this is not UTF-8 text", remedy)
    })
}

/// The vertices of a sound OBJ file that has no faces. Any other file is for [`read_file`] to read,
/// or to refuse.
pub fn read_points(path: impl AsRef<Path>) -> Option<Vec<DVec3>> {
    points_with(path.as_ref(), &mut Attributes::default())
}

fn points_with(path: &Path, attributes: &mut Attributes) -> Option<Vec<DVec3>> {
    if extension(path) != "obj" {
        return None;
    }
    obj::read_points(&Text::open(path).ok()?, attributes)
}

fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

fn read_with(path: &Path, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    if matches!(files::length(path), Ok(Some(0))) {
        return Err(ReadError::new(
            path,
            Place::File,
            "the file is empty",
            CUT_SHORT,
        ));
    }
    match extension(path).as_str() {
        "node" | "ele" => tetgen::read_pair(path),
        "msh" => gmsh::read(path, attributes),
        "mesh" | "meshb" => medit::read(path),
        "vtk" => vtk::read_legacy(path, attributes),
        "vtu" => vtk::read_vtu(path, attributes),
        "inp" => abaqus::read(path),
        "obj" => obj::read(&Text::open(path)?, attributes),
        "stl" => stl::read(path),
        "ply" => ply::read(path, attributes),
        "off" => off::read(&Text::open(path)?),
        "gltf" | "glb" => gltf::read(path, attributes),
        "3mf" => three_mf::read(path),
        "step" | "stp" => step::read(path),
        other => match tetgen::file_of_base(path) {
            Some(file) => tetgen::read_pair(&file),
            None => {
                input::file::check(path)?;
                Err(unsupported(path, other))
            }
        },
    }
}

/// Whether the format states its unit, as 3MF and STEP do. [`read_file`] then gives metres.
pub fn states_unit(path: impl AsRef<Path>) -> bool {
    let extension = path.as_ref().extension().unwrap_or_default();
    ["3mf", "step", "stp"]
        .iter()
        .any(|own| extension.eq_ignore_ascii_case(own))
}

fn unsupported(path: &Path, extension: &str) -> ReadError {
    let cause = match extension {
        "" => "the name has no extension to tell the format by".to_owned(),
        _ => format!("Pliant does not read `.{extension}` files"),
    };
    ReadError::new(path, Place::File, cause, CONVERT)
}
