//! The list of clearances that `pliant check` prints.

use pliant_physics::Definition;

use super::layout::Part;
use crate::model::{BodyModel, Model};
use crate::wording::{count, length, list};

/// Parts are neighbours within this share of the smaller one's diagonal.
const NEIGHBOURLY: f64 = 0.15;
/// The most clearances that are listed.
const LISTED: usize = 12;

/// The pairs of bodies, in order, that `ignore` or a joint keeps from colliding.
pub(in crate::model) fn unpaired(definition: &Definition) -> Vec<[usize; 2]> {
    let joints = definition.joints.iter().filter(|joint| !joint.collide);
    let joined =
        joints.filter_map(|joint| joint.to.map(|to| [to.min(joint.body), to.max(joint.body)]));
    let mut pairs = Vec::from_iter(joined.chain(definition.ignored.iter().copied()));
    pairs.sort_unstable();
    pairs
}

impl Model {
    /// The tightest clearances between neighbours as drawn and placed, a line for each.
    pub fn clearances(&self) -> Vec<String> {
        let parts = Vec::from_iter(self.bodies.iter().map(Part::new));
        let size = |body: &BodyModel| {
            body.geometry
                .size()
                .map_or(f64::INFINITY, |own| own.length())
        };
        let sizes = Vec::from_iter(self.bodies.iter().map(size));
        let (mut found, mut touching) = (Vec::new(), Vec::new());
        for (b, second) in self.bodies.iter().enumerate() {
            for (a, first) in self.bodies[..b].iter().enumerate() {
                if (first.is_collider && second.is_collider)
                    || self.unpaired.binary_search(&[a, b]).is_ok()
                {
                    continue;
                }
                let size = sizes[a].min(sizes[b]);
                let names = || format!("{} to {}", first.name, second.name);
                match parts[a].distance(&parts[b], NEIGHBOURLY * size) {
                    Some(distance) if distance < 1e-9 * size => touching.push(names()),
                    Some(distance) => found.push((distance, names())),
                    None => {}
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rest = found.split_off(LISTED.min(found.len()));
        let line =
            |(distance, names): &(f64, String)| format!("clearance {names}: {}", length(*distance));
        let mut lines = Vec::from_iter(found.iter().map(line));
        if let Some(next) = rest.first() {
            let pairs = count(rest.len(), "more pair", "more pairs");
            lines.push(format!("clearance of {pairs}: {} or more", length(next.0)));
        }
        if !touching.is_empty() {
            lines.push(format!(
                "touching or overlapping as drawn: {}",
                list(touching)
            ));
        }
        lines
    }
}
