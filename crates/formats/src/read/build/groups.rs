//! Named parts of a mesh.

use std::collections::{BTreeMap, HashSet};

use crate::Group;
use crate::read::error::{ReadError, Spot};
use crate::read::limits;

/// What a group is made of. A format may use one name or number for a group of each kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GroupKind {
    Points,
    Curve,
    Surface,
    Volume,
}

impl GroupKind {
    pub const BY_DIMENSION: [Self; 4] = [Self::Points, Self::Curve, Self::Surface, Self::Volume];

    fn word(self) -> &'static str {
        ["point", "curve", "surface", "volume"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct GroupId(usize);

#[derive(Default)]
pub struct Groups {
    ids: BTreeMap<(GroupKind, String), GroupId>,
    groups: Vec<Group>,
    /// Of all groups together, with any that were dropped for being too many.
    members: u64,
}

impl Groups {
    /// An empty name is no group.
    pub fn named(&mut self, name: &str, kind: GroupKind) -> Option<GroupId> {
        if name.is_empty() {
            return None;
        }
        Some(*self.ids.entry((kind, name.to_owned())).or_insert_with(|| {
            self.groups.push(Group {
                name: name.to_owned(),
                vertices: Vec::new(),
                faces: Vec::new(),
            });
            GroupId(self.groups.len() - 1)
        }))
    }

    /// Such as `surface 3`. The label 0 is no group, and nor is one with a fraction.
    pub fn numbered(&mut self, label: f64, kind: GroupKind) -> Option<GroupId> {
        let is_label = label != 0.0 && label.fract() == 0.0;
        is_label.then(|| self.named(&format!("{} {label}", kind.word()), kind))?
    }

    pub fn extend(&mut self, GroupId(id): GroupId, vertices: &[u32], faces: &[[u32; 3]]) {
        self.members += (vertices.len() + 3 * faces.len()) as u64;
        if self.members <= limits::MEMBERS {
            self.groups[id].vertices.extend(vertices);
            self.groups[id].faces.extend(faces);
        }
    }

    pub fn check(&self, spot: Spot) -> Result<(), ReadError> {
        limits::check(spot, self.members, limits::MEMBERS, "members in all groups")
    }

    /// Groups of one name become one if they have the same vertices. Otherwise the lowest kind
    /// keeps the name: a union would quietly pin the elements behind a face along with its nodes.
    pub fn finish(self) -> Vec<Group> {
        let mut finished = BTreeMap::<String, Group>::new();
        for ((kind, _), GroupId(id)) in self.ids {
            let mut group = self.groups[id].clone();
            group.vertices.sort_unstable();
            group.vertices.dedup();
            let mut seen = HashSet::new();
            group.faces.retain(|&face| seen.insert(face));
            if group.vertices.is_empty() {
                continue;
            }
            while let Some(other) = finished.get(&group.name) {
                if other.vertices == group.vertices {
                    if group.faces.is_empty() {
                        group.faces = other.faces.clone();
                    }
                    break;
                }
                group.name += &format!(" ({})", kind.word());
            }
            finished.insert(group.name.clone(), group);
        }
        finished.into_values().collect()
    }
}
