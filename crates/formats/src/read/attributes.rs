//! Named values on a mesh file's vertices. A reader offers each by name, and decodes only the one
//! that is wanted, so a fault in another does no harm.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{ReadError, Spot, quoted};
use crate::{Group, VertexData};

/// By default none is wanted.
#[derive(Default)]
pub struct Attributes<'a> {
    wanted: Option<&'a str>,
    offered: BTreeSet<String>,
    /// With NaN for the vertices that have no value.
    kept: BTreeMap<String, VertexData>,
}

impl<'a> Attributes<'a> {
    pub fn wanting(name: &'a str) -> Self {
        Self {
            wanted: Some(name),
            ..Self::default()
        }
    }

    pub fn is_any_wanted(&self) -> bool {
        self.wanted.is_some()
    }

    /// Notes that the file has `name`, and tells whether to `put` its values.
    pub fn offer(&mut self, name: &str) -> bool {
        let Some(wanted) = self.wanted else {
            return false;
        };
        if !self.offered.contains(name) {
            self.offered.insert(name.to_owned());
        }
        wanted == name || column(wanted).is_some_and(|(whole, _)| whole == name)
    }

    /// Keeps `width` values for each vertex from `first` on.
    pub fn put(
        &mut self,
        spot: Spot,
        name: &str,
        (first, width): (usize, usize),
        values: &[f64],
    ) -> Result<(), ReadError> {
        const WIDEST: usize = 16;
        let data = self.kept.entry(name.to_owned()).or_insert(VertexData {
            width,
            values: Vec::new(),
        });
        if data.width != width || !(1..=WIDEST).contains(&width) {
            let cause = format!("{} has {width} components here", quoted(name));
            let remedy = format!("give it from 1 to {WIDEST}, and as many throughout");
            return Err(spot.error(cause, remedy));
        }
        let (start, end) = (first * width, first * width + values.len());
        data.values.resize(end.max(data.values.len()), f64::NAN);
        for (own, &value) in data.values[start..].iter_mut().zip(values) {
            if !own.is_nan() && *own != value {
                let cause = format!("{} gives a vertex a second value", quoted(name));
                return Err(spot.error(cause, "save one time step, and each name once"));
            }
            *own = value;
        }
        Ok(())
    }

    /// The wanted attribute, or group as 0 and 1, or one column of an attribute.
    pub fn finish(
        mut self,
        spot: Spot,
        count: usize,
        groups: &[Group],
    ) -> Result<VertexData, ReadError> {
        let name = self.wanted.unwrap_or_default();
        let group = groups.iter().find(|group| group.name == name);
        let part = column(name).and_then(|(whole, at)| Some((self.kept.remove(whole)?, at)));
        let (width, mut values) = match (self.kept.remove(name), group, part) {
            (Some(_), Some(_), _) => {
                let cause = format!("{} is both an attribute and a group", quoted(name));
                return Err(spot.error(cause, "rename one of them"));
            }
            (Some(data), ..) => (data.width, data.values),
            (_, Some(group), _) => {
                let is_in = |vertex| group.vertices.binary_search(&vertex).is_ok();
                (1, (0..count as u32).map(is_in).map(f64::from).collect())
            }
            (.., Some((data, at))) if at < data.width => {
                let rows = data.values.chunks_exact(data.width);
                (1, rows.map(|row| row[at]).collect())
            }
            _ => return Err(self.unknown(spot, groups)),
        };
        values.resize(count * width, f64::NAN);
        let data = VertexData { width, values };
        check_finite(spot, &quoted(name), &data)?;
        Ok(data)
    }

    fn unknown(&self, spot: Spot, groups: &[Group]) -> ReadError {
        let name = quoted(self.wanted.unwrap_or_default());
        let groups = groups.iter().map(|group| &group.name);
        let names: Vec<_> = self
            .offered
            .iter()
            .chain(groups)
            .map(|name| quoted(name))
            .collect();
        let remedy = match names.is_empty() {
            true => "it has none at all, so export them with it, or give a .npy file".to_owned(),
            false => format!("it has {}", super::error::listed(&names)),
        };
        let cause = format!("the file has no vertex attribute or group {name}");
        spot.error(cause, remedy)
    }
}

/// For a name such as `velocity.y`, the attribute and the index of its column.
fn column(name: &str) -> Option<(&str, usize)> {
    let (whole, suffix) = name.rsplit_once('.')?;
    let suffixes = ["x", "y", "z", "w", "r", "g", "b", "a"];
    Some((whole, suffixes.iter().position(|&own| own == suffix)? % 4))
}

pub fn check_finite(spot: Spot, what: &str, data: &VertexData) -> Result<(), ReadError> {
    match data.values.iter().position(|value| !value.is_finite()) {
        None => Ok(()),
        Some(at) => Err(spot.error(
            format!("{what} has no finite value for vertex {}", at / data.width),
            "give every vertex a finite value",
        )),
    }
}
