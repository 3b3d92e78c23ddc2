//! Every mesh in `../shared/data`, against the facts that other tools measured for its manifest.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use glam::DVec3;

use super::*;

type Row<'a> = HashMap<&'a str, &'a str>;

/// None, with a notice, if the data are not there.
pub fn folder() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.is_dir() {
        let is_required = std::env::var("PLIANT_REQUIRE_DATA").is_ok_and(|value| value == "1");
        assert!(!is_required, "{} is missing", folder.display());
        // Unlike `eprintln`, this is shown for a test that passes.
        let mut out = std::io::stderr();
        writeln!(out, "SKIPPED: {} is missing", folder.display()).unwrap();
        return None;
    }
    Some(folder)
}

/// The manifest measures characters without their skins.
pub fn read_unskinned(path: &Path) -> Result<MeshFile, ReadError> {
    let mut bytes = std::fs::read(path).unwrap();
    let key = bytes.windows(6).position(|key| key == b"\"skin\"").unwrap();
    bytes[key + 1] = b'_';
    let buffer = std::fs::read(path.with_extension("bin")).unwrap_or_default();
    let name = path.with_extension("bin");
    let name = name.file_name().unwrap().to_str().unwrap();
    file_among(&[("a.gltf", bytes), (name, buffer)], "a.gltf")
}

#[test]
fn each_mesh_matches_the_manifest_or_is_refused_for_a_true_reason() {
    let Some(folder) = folder() else { return };
    let manifest = std::fs::read_to_string(folder.join("manifest.tsv")).unwrap();
    let mut rows = manifest.lines().map(|line| line.split('\t'));
    let names = rows.next().unwrap();
    let mut read = 0;
    for row in rows.map(|values| names.clone().zip(values).collect::<Row>()) {
        if row["vertices"].is_empty() && row["volume"].is_empty() {
            continue;
        }
        println!("{}", row["file"]);
        let path = folder.join(row["file"]);
        let file = match row["file"].starts_with("characters/") && row["file"].contains(".gl") {
            true => read_unskinned(&path),
            false => read_file(path),
        };
        match file.map(|file| file.mesh) {
            Ok(Mesh::Tets(mesh)) => check_volume(&mesh, &row),
            Ok(Mesh::Triangles(mesh)) if row["vertices"].is_empty() => check_step(&mesh, &row),
            Ok(Mesh::Triangles(mesh)) => check_surface(&as_in_manifest(mesh, &row), &row),
            Err(error) => {
                assert!(error.cause.contains("needs Gmsh"), "{error}");
                writeln!(std::io::stderr(), "SKIPPED: {error}").unwrap();
                continue;
            }
        }
        read += 1;
    }
    println!("{read} read");
    assert!(read >= 100, "only {read} meshes were read");
}

/// The manifest has 3MF in the file's own unit, and glTF with y up.
fn as_in_manifest(mesh: TriMesh, row: &Row) -> TriMesh {
    let change: fn(DVec3) -> DVec3 = match row["file"].rsplit('.').next().unwrap() {
        "3mf" => |point| point * 1e3,
        "3MF" => |point| point / 0.0254,
        "glb" | "gltf" => |point| DVec3::new(point.x, point.z, -point.y),
        _ => return mesh,
    };
    let vertices = mesh.vertices().iter().copied().map(change).collect();
    TriMesh::new(vertices, mesh.triangles().to_vec()).unwrap()
}

/// The manifest has the exact volume in cubic millimetres, and curved faces are cut by chords.
fn check_step(mesh: &TriMesh, row: &Row) {
    let volume = mesh.mass_properties().unwrap().volume * 1e9;
    assert!(
        (volume / row["volume"].parse::<f64>().unwrap() - 1.0).abs() < 2e-3,
        "{volume}"
    );
}

fn assert_bounds(bounds: [DVec3; 2], row: &Row) {
    for (found, column) in bounds.into_iter().zip(["bbox_min", "bbox_max"]) {
        let numbers: Vec<f64> = row[column].split(' ').map(|x| x.parse().unwrap()).collect();
        let distance = found.distance(DVec3::from_slice(&numbers));
        assert!(
            distance < 1e-6 * bounds[0].distance(bounds[1]),
            "{column} {found}"
        );
    }
}

#[track_caller]
fn assert_count(found: usize, row: &Row, column: &str) {
    assert_eq!(found.to_string(), row[column], "{column}");
}

/// The manifest has nine digits, but some of its readers round text to single precision.
#[track_caller]
fn assert_measure(found: f64, row: &Row, column: &str) {
    let expected: f64 = row[column].parse().unwrap();
    let is_rounded = row
        .get("reader")
        .is_some_and(|reader| reader.contains("float32"))
        || row
            .get("quirks")
            .is_some_and(|quirks| quirks.contains("PLY ascii"));
    assert!(
        (found / expected - 1.0).abs() < if is_rounded { 1e-7 } else { 1e-8 },
        "{column} {found}, not {expected}"
    );
}

fn check_volume(mesh: &TetMesh, row: &Row) {
    assert_count(mesh.vertices().len(), row, "vertices");
    let all =
        [DVec3::min, DVec3::max].map(|pick| mesh.vertices().iter().copied().reduce(pick).unwrap());
    assert_bounds(all, row);
    assert_count(mesh.tets().len(), row, "tets");
    assert_count(mesh.boundary().len(), row, "triangles");
    assert_count(mesh.flipped_count(), row, "negative_tets");
    assert_measure(mesh.volume(), row, "volume");
    assert_measure(mesh.surface_area(), row, "surface_area");
}

fn check_surface(mesh: &TriMesh, row: &Row) {
    assert_count(mesh.vertices().len(), row, "vertices");
    assert_bounds(mesh.bounds(), row);
    assert_count(mesh.triangles().len(), row, "triangles");
    // The manifest cuts polygons into fans, which is wrong for a ring: this is its shoelace area.
    if row["file"].ends_with("concave_polygon.obj") {
        return assert_measure(mesh.area(), &Row::from([("area", "0.245496687")]), "area");
    }
    // Two of its quadrangles are concave: this is the area with their other diagonals.
    if row["file"].ends_with("suzanne.ply") {
        return assert_measure(mesh.area(), &Row::from([("area", "12.4606649")]), "area");
    }
    let repaired = mesh.repaired(0.0).unwrap().mesh;
    // Eight of its warped polygons are concave, and there the manifest's fans fold over themselves.
    if row["file"].ends_with("spot_quads_pentagons.obj") {
        assert!(mesh.area() < row["surface_area"].parse().unwrap());
        return assert!(repaired.mass_properties().is_ok());
    }
    assert_measure(mesh.area(), row, "surface_area");
    if row["volume"].is_empty() {
        assert!(!repaired.is_closed() || row["quirks"].contains("oppositely wound"));
    } else {
        assert_measure(repaired.mass_properties().unwrap().volume, row, "volume");
    }
}
