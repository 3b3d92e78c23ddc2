//! `pliant mesh`.

use std::fmt::Display;
use std::path::Path;

use pliant::{Scene, TetMesh, Value};
use pliant_formats::{Mesh, read_file, states_unit, write_mesh};
use pliant_mesh::TriMesh;
use pliant_mesh::meshing::{Filled, Size, fill};

use crate::arguments::MeshArguments;
use crate::{BAD_INPUT, DONE, FAILED, report};

/// A part longer than this, m, was most likely drawn in millimetres.
const HUGE: f64 = 20.0;

pub fn mesh(arguments: &MeshArguments) -> u8 {
    let filled = match check_output(arguments).and_then(|()| filled(arguments)) {
        Ok(filled) => filled,
        Err(message) => {
            report::complain("error", message);
            return BAD_INPUT;
        }
    };
    let description = describe(&filled);
    if let Err(error) = write_mesh(&arguments.out, &Mesh::Tets(filled.mesh), &[]) {
        report::complain("error", error);
        return FAILED;
    }
    report::say(description);
    report::say(format!("Wrote {}, in metres.", arguments.out.display()));
    report::warn(&filled.warnings);
    DONE
}

/// Refuses before the work is done what would be refused after it.
fn check_output(arguments: &MeshArguments) -> Result<(), String> {
    let out = &arguments.out;
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    let mut files = vec![out.clone()];
    match extension.to_str() {
        Some("vtu" | "msh") => {}
        Some("node" | "ele") => {
            files.extend(["node", "ele", "NODE", "ELE"].map(|other| out.with_extension(other)));
        }
        _ => {
            let help = "help: end --out in .vtu, .msh or .node";
            return Err(about(out, format!("not a format for tetrahedra\n  {help}")));
        }
    }
    let exists = |file: &&std::path::PathBuf| file.symlink_metadata().is_ok();
    match files.iter().find(exists).filter(|_| !arguments.overwrite) {
        Some(file) => {
            let help = "help: pass --overwrite to replace it, or choose another --out";
            Err(about(file, format!("the file exists\n  {help}")))
        }
        None => Ok(()),
    }
}

fn filled(arguments: &MeshArguments) -> Result<Filled, String> {
    let path = &arguments.surface;
    let unit = length("mesh_unit", arguments.mesh_unit.as_deref())?;
    let cell_size = length("cell_size", arguments.cell_size.as_deref())?;
    let mut surface = match read_file(path).map_err(|error| error.to_string())?.mesh {
        Mesh::Triangles(surface) => Ok(surface),
        Mesh::Tets(mesh) => TriMesh::new(mesh.vertices().to_vec(), mesh.boundary()),
    };
    match unit {
        Some(_) if states_unit(path) => {
            report::complain(
                "warning",
                "the file states its unit, so --mesh-unit is ignored",
            );
        }
        Some(unit) => surface = surface.and_then(|surface| surface.scaled([unit; 3].into())),
        None => {}
    }
    let surface = surface.map_err(|error| about(path, error))?;
    let [low, high] = surface.bounds();
    let longest = (high - low).max_element();
    if unit.is_none() && !states_unit(path) && longest > HUGE {
        let remedy =
            "if it was drawn in millimetres, pass --mesh-unit mm, and if not, --mesh-unit m";
        report::complain(
            "warning",
            format!("it is {longest:.4} m long, as the file is read in metres; {remedy}"),
        );
    }
    let size = cell_size.map_or(Size::Tets(arguments.tets), Size::Cell);
    fill(&surface, size).map_err(|error| about(path, error))
}

/// Reads a flag as a scene reads the world's key of that name, so that units mean the same.
fn length(key: &str, text: Option<&str>) -> Result<Option<f64>, String> {
    let Some(text) = text.map(str::trim) else {
        return Ok(None);
    };
    let explain = |error: pliant::Error| {
        let help = (error.remedy()).map_or(String::new(), |remedy| format!("\n  help: {remedy}"));
        format!("--{}: {}{help}", key.replace('_', "-"), error.message())
    };
    let number = text.parse::<f64>().ok();
    let world = Value::table([(key, number.map_or_else(|| text.into(), Value::from))]);
    Scene::from_table(&Value::table([("world", world)])).map_err(explain)?;
    if number.is_some() {
        return Ok(number);
    }
    // A scene does not give its settings back, but a cube gives back its half extent.
    let count = if text.starts_with(char::is_alphabetic) {
        "1 "
    } else {
        ""
    };
    let extents = Value::List(vec![format!("{count}{text}").into(); 3]);
    let cube = Value::table([("type", "box".into()), ("half_extents", extents)]);
    let corners = TetMesh::from_value(&cube).map_err(explain)?.vertices();
    Ok(corners.into_iter().flatten().reduce(f64::max))
}

fn about(path: &Path, message: impl Display) -> String {
    format!("{}: {message}", path.display())
}

fn describe(filled: &Filled) -> String {
    let (mesh, enclosed) = (&filled.mesh, filled.enclosed);
    let quality = mesh.quality();
    let [low, high] = mesh.bounds();
    let size = (high - low).to_array().map(|side| format!("{side:.3e}"));
    [
        format!(
            "{} vertices, {} tetrahedra",
            mesh.vertices().len(),
            mesh.tets().len()
        ),
        format!("size: {} m", size.join(" x ")),
        format!("cell size: {:.3e} m", filled.cell_size),
        format!(
            "volume: {:.4e} m^3, {:.2}% of the surface's{}",
            mesh.volume(),
            100.0 * mesh.volume() / enclosed.volume,
            if enclosed.is_exact {
                ""
            } else {
                ", which is estimated as it has holes or overlaps"
            }
        ),
        format!(
            "dihedral angles: {:.1} to {:.1} deg",
            quality.min_dihedral_angle.to_degrees(),
            quality.max_dihedral_angle.to_degrees()
        ),
    ]
    .join("\n")
}
