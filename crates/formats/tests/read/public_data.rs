//! Every mesh in `../shared/data`, against the facts that other tools measured for its manifest.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use super::*;

type Row<'a> = HashMap<&'a str, &'a str>;

#[test]
fn each_mesh_matches_the_manifest_or_is_refused_for_a_true_reason() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let Ok(manifest) = std::fs::read_to_string(folder.join("manifest.tsv")) else {
        let is_required = std::env::var("PLIANT_REQUIRE_DATA").is_ok_and(|value| value == "1");
        assert!(!is_required, "{} is missing", folder.display());
        // Unlike `eprintln`, this is shown for a test that passes.
        writeln!(
            std::io::stderr(),
            "SKIPPED: {} is missing",
            folder.display()
        )
        .unwrap();
        return;
    };
    let mut rows = manifest.lines().map(|line| line.split('\t'));
    let names = rows.next().unwrap();
    let (mut read, mut refused) = (0, 0);
    for row in rows.map(|values| names.clone().zip(values).collect::<Row>()) {
        if row["vertices"].is_empty() {
            continue;
        }
        println!("{}", row["file"]);
        let result = read_mesh(folder.join(row["file"]));
        if let Some(reason) = reason_to_refuse(&row) {
            let error = result.unwrap_err();
            assert!(error.cause.contains(reason), "{error}");
            refused += 1;
        } else {
            match result.unwrap() {
                Mesh::Tets(mesh) => check_volume(&mesh, &row),
                Mesh::Triangles(mesh) => check_surface(&mesh, &row),
            }
            read += 1;
        }
    }
    println!("{read} read, {refused} refused");
    assert!(read >= 50, "only {read} meshes were read");
}

fn reason_to_refuse(row: &Row) -> Option<&'static str> {
    if ![".obj", ".msh", ".ele"]
        .iter()
        .any(|end| row["file"].ends_with(end))
    {
        return Some("does not read");
    }
    let reasons = [
        ("Gmsh 1 ", "version 1 "),
        ("Gmsh 2.2 ", "version 2.2 "),
        ("Gmsh 4 ", "version 4 "),
        ("Gmsh 4.1 binary", "binary"),
        ("nodes are no tet corner", "10 nodes"),
    ];
    let found = reasons
        .iter()
        .find(|(quirk, _)| row["quirks"].contains(quirk));
    found.map(|&(_, reason)| reason)
}

#[track_caller]
fn assert_count(found: usize, row: &Row, column: &str) {
    assert_eq!(found.to_string(), row[column], "{column}");
}

/// The manifest has nine digits.
#[track_caller]
fn assert_measure(found: f64, row: &Row, column: &str) {
    let expected: f64 = row[column].parse().unwrap();
    assert!(
        (found / expected - 1.0).abs() < 1e-8,
        "{column} {found}, not {expected}"
    );
}

fn check_volume(mesh: &TetMesh, row: &Row) {
    assert_count(mesh.vertices().len(), row, "vertices");
    assert_count(mesh.tets().len(), row, "tets");
    assert_count(mesh.boundary().len(), row, "triangles");
    assert_count(mesh.flipped_count(), row, "negative_tets");
    assert_measure(mesh.volume(), row, "volume");
    assert_measure(mesh.surface_area(), row, "surface_area");
}

fn check_surface(mesh: &TriMesh, row: &Row) {
    assert_count(mesh.vertices().len(), row, "vertices");
    assert_count(mesh.triangles().len(), row, "triangles");
    // The manifest cuts polygons into fans, which is wrong for a ring: this is its shoelace area.
    if row["file"].ends_with("concave_polygon.obj") {
        return assert_measure(mesh.area(), &Row::from([("area", "0.245496687")]), "area");
    }
    let repaired = mesh.repaired(0.0).unwrap().mesh;
    // Eight of its warped polygons are concave, and there the manifest's fans fold over themselves.
    if row["file"].ends_with("spot_quads_pentagons.obj") {
        assert!(mesh.area() < row["surface_area"].parse().unwrap());
        return assert!(repaired.mass_properties().is_ok());
    }
    assert_measure(mesh.area(), row, "surface_area");
    if row["volume"].is_empty() {
        assert!(!repaired.is_closed());
    } else {
        assert_measure(repaired.mass_properties().unwrap().volume, row, "volume");
    }
}
