//! Which file shows which body in which frame: `result.pvd` and `elements.pvd`.

use std::path::Path;

use pliant_formats::results::{Listed, read_collection};

use super::{Track, damaged, unreadable};
use crate::{Outcome, Result};

/// Gives the bodies their files, and returns the times of the frames.
pub(super) fn read(folder: &Path, bodies: &mut [Track], outcome: Outcome) -> Result<Vec<f64>> {
    let path = folder.join("result.pvd");
    let mut times = Vec::new();
    for frame in frames(&entries(&path)?) {
        let (number, time) = (times.len(), frame[0].time);
        let names = frame.iter().map(|own| &own.name);
        if !names.eq(bodies.iter().map(|own| &own.name)) {
            let cause = format!("frame {number} does not list the bodies of summary.json");
            return Err(damaged(&path, cause));
        }
        if frame.iter().any(|own| own.time != time) || times.last() > Some(&time) {
            return Err(damaged(&path, format!("frame {number} is out of order")));
        }
        for (body, listed) in bodies.iter_mut().zip(frame) {
            body.files.push(listed.file.clone());
        }
        times.push(time);
    }
    let path = folder.join("elements.pvd");
    if path.exists() {
        let listed = read_elements(&path, bodies, &times)?;
        // The two lists are written one after the other, and a run may end in between.
        if listed < times.len() && !matches!(outcome, Outcome::Running | Outcome::Failed) {
            return Err(damaged(&path, "it has fewer frames than result.pvd"));
        }
        times.truncate(listed);
        bodies.iter_mut().for_each(|own| own.files.truncate(listed));
    }
    Ok(times)
}

/// Returns how many of the frames it lists.
fn read_elements(path: &Path, bodies: &mut [Track], times: &[f64]) -> Result<usize> {
    let listed = entries(path)?;
    let first = frames(&listed).next().unwrap_or_default();
    let owner = |part: &Listed| bodies.iter().position(|own| own.name == part.name);
    let owners = Vec::from_iter(first.iter().map(owner));
    let mut count = 0;
    for (frame, &time) in frames(&listed).zip(times) {
        let misfit = || damaged(path, format!("frame {count} does not fit result.pvd"));
        if frame.len() != first.len() {
            return Err(misfit());
        }
        for (part, owner) in frame.iter().zip(&owners) {
            let body = &mut bodies[owner.ok_or_else(misfit)?];
            if part.time != time || part.name != body.name || body.elements.len() != count {
                return Err(misfit());
            }
            body.elements.push(part.file.clone());
        }
        count += 1;
    }
    Ok(count)
}

/// A run that is under way takes turns with two copies of a long list, and may come back to the one
/// that is being read.
fn entries(path: &Path) -> Result<Vec<Listed>> {
    let length = || path.metadata().map(|own| own.len()).ok();
    for _ in 0..20 {
        match (length(), read_collection(path)) {
            (before, Err(_)) if before != length() => {}
            (_, listed) => return listed.map_err(unreadable),
        }
    }
    Err(damaged(path, "it keeps changing while it is read"))
}

fn frames(listed: &[Listed]) -> impl Iterator<Item = &[Listed]> {
    listed.chunk_by(|_, next| next.part > 0)
}
