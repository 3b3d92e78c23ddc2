//! Finds the bodies whose paths come near each other, by sorting their boxes along one axis.

use glam::DVec3;
use pliant_collide::Bounds;

#[derive(Debug, Default)]
pub(crate) struct BroadPhase {
    boxes: Vec<(Bounds, usize)>,
    /// Those that have no box.
    planes: Vec<usize>,
}

impl BroadPhase {
    /// Meets, once and in no particular order, each two bodies whose boxes overlap. Each pair ascends.
    pub fn find(
        &mut self,
        bodies: impl Iterator<Item = (Option<Bounds>, usize)>,
        mut meet: impl FnMut([usize; 2]),
    ) {
        let mut meet = |a: usize, b: usize| meet([a.min(b), a.max(b)]);
        self.boxes.clear();
        self.planes.clear();
        for (bounds, body) in bodies {
            match bounds {
                // What is not finite is near everything, and is found out later.
                Some(own) if (own.low + own.high).is_finite() => self.boxes.push((own, body)),
                _ => self.planes.push(body),
            }
        }
        let centers = || self.boxes.iter().map(|own| own.0.center());
        let mean = centers().sum::<DVec3>() / self.boxes.len() as f64;
        let axis = (centers().map(|own| (own - mean).abs()).sum::<DVec3>()).max_position();
        (self.boxes).sort_unstable_by(|a, b| a.0.low[axis].total_cmp(&b.0.low[axis]));
        for (place, &(own, body)) in self.boxes.iter().enumerate() {
            let later = self.boxes[place + 1..].iter();
            for &(bounds, other) in later.take_while(|other| other.0.low[axis] <= own.high[axis]) {
                if (bounds.low.cmple(own.high) & own.low.cmple(bounds.high)).all() {
                    meet(body, other);
                }
            }
        }
        for (place, &plane) in self.planes.iter().enumerate() {
            let others = self
                .boxes
                .iter()
                .map(|own| &own.1)
                .chain(&self.planes[..place]);
            others.for_each(|&other| meet(plane, other));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_pairs_are_those_of_trying_all(
            drawn in prop::collection::vec(prop::option::weighted(0.95, prop::array::uniform6(0..6)), 0..40)
        ) {
            let boxed = |[x, y, z, a, b, c]: [i32; 6]| Bounds {
                low: glam::ivec3(2 * x, 3 * y, z).as_dvec3(),
                high: glam::ivec3(2 * x + a, 3 * y + b, z + c).as_dvec3(),
            };
            let boxes = Vec::from_iter(drawn.into_iter().map(|own| own.map(boxed)));
            let mut found = Vec::new();
            BroadPhase::default().find(boxes.iter().copied().zip(0..), |pair| found.push(pair));
            found.sort_unstable();
            let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| [a, b]));
            let overlap = |&[a, b]: &[usize; 2]| {
                (boxes[a].zip(boxes[b]))
                    .is_none_or(|(a, b)| (a.low - b.high).max(b.low - a.high).max_element() <= 0.0)
            };
            prop_assert_eq!(found, Vec::from_iter(all.filter(overlap)));
        }
    }
}
