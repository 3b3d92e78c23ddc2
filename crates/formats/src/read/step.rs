//! STEP, through Gmsh, which cuts its faces into triangles.
//!
//! Gmsh is under the GPL, so it is never linked: it runs as a process of its own, on a copy of the
//! file in a temporary folder.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use glam::DVec3;

use super::error::{CUT_SHORT, Place, ReadError, Spot};
use super::gmsh;
use super::input::file;
use crate::{Mesh, MeshFile};

const INSTALL: &str = "run `pip install \"pliant[step]\"`, or put the `gmsh` program on the PATH or \
    name it in PLIANT_GMSH; or export the part as STL or 3MF";

/// It works in millimetres, for which the kernel's tolerances are made, and groups each face.
const SCRIPT: &str = r#"Geometry.OCCTargetUnit = "MM";
Merge "part.step";
faces() = Surface{:};
For i In {0 : #faces() - 1}
  Physical Surface(faces(i)) = {faces(i)};
EndFor
Mesh.MeshSizeFromCurvature = 32;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFactor = 1;
Mesh.ElementOrder = 1;
Mesh.ScalingFactor = 1;
General.NumThreads = 1;
"#;

/// What the Python package's `gmsh` command does, without relying on the PATH.
const PYTHON: &str = "import importlib.util, sys
if not importlib.util.find_spec('gmsh'): sys.exit(127)
import gmsh
gmsh.initialize(sys.argv, run=True)
gmsh.finalize()";
const NOT_INSTALLED: i32 = 127;

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let spot = Spot(path, Place::File);
    let bytes = file::without_mark(file::read(path)?);
    let has = |marker: &[u8]| bytes.windows(marker.len()).any(|window| window == marker);
    if !has(b"ISO-10303-21") {
        return Err(spot.damaged("this is not a STEP file, which begins with `ISO-10303-21;`"));
    } else if !has(b"END-ISO-10303-21") {
        return Err(spot.error("the file ends before `END-ISO-10303-21;`", CUT_SHORT));
    }
    let folder = prepare(&bytes).map_err(|error| {
        let cause = format!("cannot copy it to a temporary folder for Gmsh: {error}");
        spot.error(cause, "free some space, or set TMPDIR to another folder")
    })?;
    let output = run(folder.path()).map_err(|error| match error.kind() {
        ErrorKind::NotFound => spot.error("reading STEP needs Gmsh, which was not found", INSTALL),
        _ => spot.error(format!("cannot run Gmsh to read it: {error}"), INSTALL),
    })?;
    check(spot, &output)?;
    let unreadable = |cause| spot.damaged(format!("Gmsh gave no surface for it: {cause}"));
    let mut file = gmsh::read(&folder.path().join("part.msh"), &mut Default::default())
        .map_err(|error| unreadable(error.cause))?;
    if let Mesh::Triangles(mesh) = &mut file.mesh {
        *mesh = mesh
            .scaled(DVec3::splat(1e-3))
            .map_err(|error| unreadable(error.to_string()))?;
    }
    Ok(file)
}

fn prepare(bytes: &[u8]) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("pliant-step-").tempdir()?;
    fs::write(folder.path().join("part.step"), bytes)?;
    fs::write(folder.path().join("part.geo"), SCRIPT)?;
    Ok(folder)
}

/// Runs the user's choice; or the package of the Python that runs Pliant; or the one on the PATH.
fn run(folder: &Path) -> io::Result<Output> {
    let run = |program: OsString, first: &[&str]| {
        let mut command = Command::new(&program);
        command.envs(path_with_folder_of(&program).map(|path| ("PATH", path)));
        command.args(first).arg(folder.join("part.geo"));
        command.args(["-2", "-v", "2", "-format", "msh41", "-o"]);
        command.arg(folder.join("part.msh")).output()
    };
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
    if let Some(program) = setting("PLIANT_GMSH") {
        let shown = program.display().to_string();
        let fault = |error| io::Error::other(format!("PLIANT_GMSH is {shown:?}: {error}"));
        return run(program, &[]).map_err(fault);
    }
    // Set by python/pliant/_step.py. `-P` keeps a `gmsh.py` in the working folder from being run.
    match setting("_PLIANT_PYTHON").map(|python| run(python, &["-P", "-c", PYTHON])) {
        Some(Ok(output)) if output.status.code() != Some(NOT_INSTALLED) => Ok(output),
        _ => run("gmsh".into(), &[]),
    }
}

/// The `gmsh` that pip installs is a script for the first `python` on the PATH, and only the one
/// beside it is sure to have the package.
fn path_with_folder_of(program: &OsStr) -> Option<OsString> {
    let folder = Path::new(program)
        .parent()
        .filter(|folder| folder.is_dir())?;
    let others = env::var_os("PATH").unwrap_or_default();
    env::join_paths(
        [folder.to_owned()]
            .into_iter()
            .chain(env::split_paths(&others)),
    )
    .ok()
}

/// Gmsh may write a mesh although it lost a face or could not parse an entity.
fn check(spot: Spot, output: &Output) -> Result<(), ReadError> {
    let [out, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let signs = ["Error", "ERR ", "No elements in surface"];
    let mut lines = out.lines().chain(errors.lines());
    let complaint = lines.find(|line| signs.iter().any(|sign| line.contains(sign)));
    if complaint.is_none() && output.status.success() {
        return Ok(());
    }
    let said = complaint.or(errors.lines().next_back());
    let said = said.map_or_else(|| output.status.to_string(), without_colours);
    let remedy = if said.contains("libGL") || said.contains("libX") {
        "install the system library that Gmsh needs, such as Debian's libglu1-mesa"
    } else if said.contains("No module") || output.status.code() == Some(NOT_INSTALLED) {
        INSTALL
    } else {
        "export the part again, as STEP, STL or 3MF"
    };
    Err(spot.error(format!("Gmsh failed on it: {said}"), remedy))
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split('\x1b');
    let first = parts.next();
    let others = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    let plain: String = first.into_iter().chain(others).collect();
    plain.trim_matches([' ', '*']).to_owned()
}
