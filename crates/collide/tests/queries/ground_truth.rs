//! V17: the queries of Wang et al. 2021, "A large-scale benchmark and an inclusion-based algorithm
//! for continuous collision detection", whose answers were found symbolically.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use glam::DVec3;
use pliant_collide::first_approach;

use crate::shapes::simplices;

/// Goes past the capture of output, so that it shows when the test passes.
fn announce(line: &str) {
    writeln!(io::stderr().lock(), "{line}").unwrap();
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path())
}

/// A row is three fractions, each of which is exactly an `f64`, and the answer.
fn row(line: &str) -> (DVec3, bool) {
    let fields: Vec<f64> = line.split(',').map(|text| text.parse().unwrap()).collect();
    let point = [0, 2, 4].map(|i| fields[i] / fields[i + 1]);
    (point.into(), fields[6] == 1.0)
}

/// For each query in a file: whether it truly is a hit, and whether one is found.
fn outcomes(file: &Path) -> Vec<(bool, bool)> {
    let is_edges = file.parent().unwrap().ends_with("edge-edge");
    let counts = if is_edges { [2, 2] } else { [1, 3] };
    let rows: Vec<_> = fs::read_to_string(file).unwrap().lines().map(row).collect();
    let outcome = |query: &[(DVec3, bool)]| {
        let end = |first: usize| simplices(std::array::from_fn(|i| query[first + i].0), counts);
        let [a, b] = [0, 1].map(|side| [end(0)[side], end(4)[side]]);
        (query[0].1, first_approach(&a, &b, 0.0, 0.0).is_some())
    };
    rows.chunks(8).map(outcome).collect()
}

#[test]
fn v17_the_swept_test_misses_no_hit() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/ccd");
    if !data.is_dir() {
        let absent = format!("the public test data is not at {}", data.display());
        let required = env::var_os("PLIANT_REQUIRE_DATA").is_some_and(|value| !value.is_empty());
        assert!(!required, "PLIANT_REQUIRE_DATA is set, but {absent}");
        return announce(&format!("V17 skipped: {absent}"));
    }
    let scenes = entries(&data).filter(|path| path.is_dir());
    let files = scenes.flat_map(|scene| entries(&scene).flat_map(|kind| entries(&kind)));
    let outcomes: Vec<_> = files.flat_map(|file| outcomes(&file)).collect();
    let count = |wanted| outcomes.iter().filter(|&&found| found == wanted).count();
    let (found, missed, alarms) = (
        count((true, true)),
        count((true, false)),
        count((false, true)),
    );
    let clear = alarms + count((false, false));
    announce(&format!(
        "V17: {found} hits found, {missed} missed; {alarms} false alarms in {clear} clear queries"
    ));
    assert_eq!((outcomes.len(), found, missed), (2909, 314, 0));
    assert!(alarms < clear / 10);
}
