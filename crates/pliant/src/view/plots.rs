//! The curves under a report's picture, from `history.csv`.
//!
//! The rows are cut into runs of equal length, and each curve keeps the lowest and the highest
//! point of every run, so that no peak is lost. It also keeps its value at every frame that is
//! shown, for the time cursor to read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Value as Json, json};

use super::packet::Packet;

/// About a run of rows for each pixel of a plot.
const RUNS: usize = 500;
/// A plot keeps the curves that reach highest.
const MOST_CURVES: usize = 8;

/// The start and the end of a column's heading, between which is a name, and its plot. Columns
/// whose headings differ only in `.x`, `.y` or `.z` make one curve: the length of the vector.
const NAMED: [(&str, &str, &str); 9] = [
    ("solid.", ".contact_force", "contact"),
    ("rigid.", ".contact_force", "contact"),
    ("skeleton.", ".contact_force", "contact"),
    ("solid.", ".max_von_mises", "stress"),
    ("pin.", ".force", "pin"),
    ("joint.", ".force", "joint force"),
    ("joint.", ".torque", "joint torque"),
    ("joint.", ".effort", "effort"),
    ("solver.", "", "solver"),
];
const SOLVER: [&str; 3] = ["linear_solves", "linear_iterations", "substeps"];
const ENERGIES: [&str; 3] = ["kinetic", "elastic", "potential"];

/// A row's number, its time and a value.
type Point = (usize, f64, f64);

#[derive(Default)]
struct Curve {
    columns: Vec<usize>,
    is_vector: bool,
    /// The greatest size of a value.
    reach: f64,
    points: Vec<Point>,
    /// The lowest and the highest point of the present run.
    extremes: Option<[Point; 2]>,
}

/// Curves by their plot and name.
type Curves = BTreeMap<(&'static str, String), Curve>;

/// The curves, and for each plot how many were left out. `times` are those of the frames, rising.
pub(super) fn encode_plots(path: &Path, times: &[f64], packet: &mut Packet) -> io::Result<Json> {
    // A run that is going on, or was killed, may end in half a row.
    let length = whole_lines(path)?;
    let reader = || io::Result::Ok(csv::Reader::from_reader(File::open(path)?.take(length)));
    let mut curves = curves(reader()?.headers()?);
    let rows = each_row(reader()?, |_, row| {
        for curve in curves.values_mut() {
            curve.reach = curve.reach.max(curve.value(row).abs());
        }
    })?;
    let omitted = keep_highest(&mut curves);
    let (run, mut times) = (rows.div_ceil(RUNS).max(1), times.iter().peekable());
    each_row(reader()?, |at, row| {
        while times.next_if(|&&time| time < row[0]).is_some() {}
        let is_wanted = at == 0 || at + 1 == rows || times.peek() == Some(&&row[0]);
        for curve in curves.values_mut() {
            curve.add((at, row[0], curve.value(row)), is_wanted);
            if (at + 1) % run == 0 || at + 1 == rows {
                (curve.points).extend(curve.extremes.take().into_iter().flatten());
            }
        }
    })?;
    let curves = curves.into_iter().map(|((plot, name), mut curve)| {
        curve.points.sort_by_key(|point| point.0);
        curve.points.dedup_by_key(|point| point.0);
        json!({
            "plot": plot,
            "name": name,
            "times": packet.numbers(curve.points.iter().map(|point| point.1)),
            "values": packet.numbers(curve.points.iter().map(|point| point.2)),
        })
    });
    Ok(json!({ "curves": Vec::from_iter(curves), "omitted": omitted }))
}

fn whole_lines(path: &Path) -> io::Result<u64> {
    let (mut input, mut line, mut length) = (BufReader::new(File::open(path)?), Vec::new(), 0);
    while input.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        length += line.len() as u64;
        line.clear();
    }
    Ok(length)
}

fn curves(headings: &csv::StringRecord) -> Curves {
    let mut curves = Curves::new();
    for (column, heading) in headings.iter().enumerate() {
        let of_vector = [".x", ".y", ".z"].map(|axis| heading.strip_suffix(axis));
        let of_vector = of_vector.into_iter().flatten().next();
        let mut add = |plot, name: &str| {
            let curve = curves.entry((plot, name.to_owned())).or_default();
            curve.columns.push(column);
            curve.is_vector = of_vector.is_some();
        };
        for (start, end, plot) in NAMED {
            let name = of_vector.unwrap_or(heading).strip_prefix(start);
            if let Some(name) = name.and_then(|rest| rest.strip_suffix(end))
                && (plot != "solver" || SOLVER.contains(&name))
            {
                add(plot, name);
            }
        }
        for kind in ENERGIES {
            if heading.ends_with(&format!(".{kind}_energy")) {
                add("energy", kind);
                add("energy", "total");
            }
        }
    }
    curves
}

/// Calls `visit` with the number and the values of each row, and returns how many there are.
fn each_row(
    mut reader: csv::Reader<impl Read>,
    mut visit: impl FnMut(usize, &[f64]),
) -> io::Result<usize> {
    let (mut record, mut row, mut count) = (csv::StringRecord::new(), Vec::new(), 0);
    while reader.read_record(&mut record)? {
        row.clear();
        row.extend(record.iter().map(|text| text.parse().unwrap_or(f64::NAN)));
        visit(count, &row);
        count += 1;
    }
    Ok(count)
}

fn keep_highest(curves: &mut Curves) -> BTreeMap<&'static str, usize> {
    curves.retain(|_, curve| curve.reach > 0.0);
    let mut order = Vec::from_iter(curves.iter().map(|(key, curve)| (key.clone(), curve.reach)));
    order.sort_by(|a, b| (a.0.0.cmp(b.0.0)).then(b.1.total_cmp(&a.1)));
    let mut omitted = BTreeMap::new();
    for plot in order.chunk_by(|a, b| a.0.0 == b.0.0) {
        for (key, _) in plot.iter().skip(MOST_CURVES) {
            curves.remove(key);
            *omitted.entry(key.0).or_default() += 1;
        }
    }
    omitted
}

impl Curve {
    fn value(&self, row: &[f64]) -> f64 {
        let values = self.columns.iter().map(|&column| row[column]);
        match self.is_vector {
            true => values.map(|value| value * value).sum::<f64>().sqrt(),
            false => values.sum(),
        }
    }

    fn add(&mut self, point: Point, is_wanted: bool) {
        if !(point.1.is_finite() && point.2.is_finite()) {
            return;
        }
        self.points.extend(is_wanted.then_some(point));
        let [low, high] = self.extremes.get_or_insert([point; 2]);
        if point.2 < low.2 {
            *low = point;
        } else if point.2 > high.2 {
            *high = point;
        }
    }
}
