//! The scene's surfaces, and where a pose of the nodes puts their vertices. By glTF 2.0,
//!
//! ```text
//! x = Σⱼ wⱼ Gⱼ Bⱼ (p + Σₖ mₖ dₖ)
//! ```
//!
//! with p the stored position, dₖ and mₖ a morph target and its weight, wⱼ the weight of joint j,
//! Gⱼ the joint's transform to the world and Bⱼ its inverse bind matrix. The transform of the
//! mesh's own node replaces the first sum where no joint has weight, and plays no part elsewhere.
//! The weights wⱼ are scaled to add up to 1, as they are stored rounded.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DMat4, DVec3};

use super::accessors::Accessors;
use super::document::{Document, Node, Primitive, item};
use super::tree::Tree;
use crate::read::build::check_placed;
use crate::read::error::{Place, ReadError, Spot};
use crate::read::input::coordinate;

pub struct Rig<'a> {
    /// The nodes as the file poses them, with a weight for each morph target.
    pub nodes: Vec<Node>,
    /// In the order of their vertices.
    pub parts: Vec<Part<'a>>,
    tree: Tree,
    /// The joints of each skin in use, with their inverse bind matrices.
    skins: BTreeMap<usize, Vec<(usize, DAffine3)>>,
}

/// A primitive of triangles, as one node shows it.
pub struct Part<'a> {
    pub spot: Spot<'a>,
    pub node: usize,
    pub primitive: &'a Primitive,
    pub vertices: Vec<DVec3>,
    /// The displacements of morph targets, by the index of their weight.
    targets: Vec<(usize, Vec<f64>)>,
    /// Sets of four joints and four weights for each vertex.
    influences: Vec<(Vec<f64>, Vec<f64>)>,
}

/// Where nodes and joints are at one time.
pub struct Pose<'a> {
    nodes: &'a [Node],
    transforms: Vec<DAffine3>,
    skins: BTreeMap<usize, Vec<DAffine3>>,
}

impl<'a> Rig<'a> {
    /// Morph targets of no weight are read only if the rig `is_animated`.
    pub fn new(
        file: Spot<'a>,
        document: &'a Document,
        accessors: &mut Accessors,
        is_animated: bool,
    ) -> Result<Self, ReadError> {
        let mut rig = Self {
            nodes: document.nodes.clone(),
            parts: Vec::new(),
            tree: Tree::new(file, document)?,
            skins: BTreeMap::new(),
        };
        check_size(file, document, &rig.tree.shown())?;
        for index in rig.tree.shown() {
            let (node, user) = (
                &document.nodes[index],
                Spot(file.0, Place::Item("node", index)),
            );
            let Some(own) = node.mesh else { continue };
            let mesh = item(user, &document.meshes, "mesh", own)?;
            let spot = Spot(file.0, Place::Item("mesh", own));
            let targets = mesh.primitives.iter().map(|own| own.targets.len()).max();
            let each = size_of::<Part>() / size_of::<f64>() + targets.unwrap_or(0);
            accessors.reserve(spot, mesh.primitives.len().saturating_mul(each))?;
            let weights = &mut rig.nodes[index].weights;
            if weights.is_empty() {
                weights.extend(mesh.weights.iter().take(targets.unwrap_or(0)));
            }
            weights.resize(targets.unwrap_or(0), 0.0);
            if let Some(skin) = node.skin {
                rig.read_skin(user, document, skin, accessors)?;
            }
            for primitive in &mesh.primitives {
                let Some(mut part) = Part::read(spot, index, primitive, accessors)? else {
                    continue;
                };
                let weights = &rig.nodes[index].weights;
                part.read_targets(|at| is_animated || weights[at] != 0.0, accessors)?;
                if let Some(skin) = node.skin {
                    part.read_influences(rig.skins[&skin].len(), accessors)?;
                }
                rig.parts.push(part);
            }
        }
        Ok(rig)
    }

    /// `nodes` are the rig's own, or a copy that a clip has moved.
    pub fn pose<'n>(&self, nodes: &'n [Node]) -> Pose<'n> {
        let transforms = self.tree.transforms(nodes);
        let joint = |&(node, unbind): &(usize, DAffine3)| transforms[node] * unbind;
        let skins = self.skins.iter();
        let skins = skins.map(|(&skin, joints)| (skin, joints.iter().map(joint).collect()));
        Pose {
            nodes,
            skins: skins.collect(),
            transforms,
        }
    }

    fn read_skin(
        &mut self,
        user: Spot,
        document: &Document,
        index: usize,
        accessors: &mut Accessors,
    ) -> Result<(), ReadError> {
        if self.skins.contains_key(&index) {
            return Ok(());
        }
        let skin = item(user, &document.skins, "skin", index)?;
        let spot = Spot(user.0, Place::Item("skin", index));
        let mut joints = Vec::new();
        for &node in &skin.joints {
            self.tree.reach(spot, document, node)?;
            joints.push((node, DAffine3::IDENTITY));
        }
        if let Some(accessor) = skin.inverse_bind_matrices {
            let numbers = accessors.read_finite(spot, accessor, 16, None)?;
            if numbers.len() < 16 * joints.len() {
                return Err(spot.damaged("it has fewer inverse bind matrices than joints"));
            }
            for (joint, matrix) in joints.iter_mut().zip(numbers.chunks(16)) {
                joint.1 = DAffine3::from_mat4(DMat4::from_cols_slice(matrix));
            }
        }
        self.skins.insert(index, joints);
        Ok(())
    }
}

/// Refuses, from their counts alone, meshes that so many nodes show that they are too large.
fn check_size(file: Spot, document: &Document, shown: &[usize]) -> Result<(), ReadError> {
    let count = |index: Option<&usize>| Some(document.accessors.get(*index?)?.count as u64);
    let size = |own: &Primitive| {
        let triangles = count(own.indices.as_ref()).map(|corners| corners / 3);
        count(own.attributes.get("POSITION")).max(triangles)
    };
    let sizes = document.meshes.iter().map(|mesh| {
        let parts = mesh.primitives.iter().filter_map(size);
        parts.fold(0, u64::saturating_add)
    });
    let sizes = Vec::from_iter(sizes);
    let placed = shown
        .iter()
        .filter_map(|&node| sizes.get(document.nodes[node].mesh?));
    check_placed(file, placed.copied().fold(0, u64::saturating_add))
}

impl<'a> Part<'a> {
    /// None for points and lines.
    fn read(
        spot: Spot<'a>,
        node: usize,
        primitive: &'a Primitive,
        accessors: &mut Accessors,
    ) -> Result<Option<Self>, ReadError> {
        let mode = primitive.mode.unwrap_or(4);
        let (Some(&positions), 4..) = (primitive.attributes.get("POSITION"), mode) else {
            return Ok(None);
        };
        let numbers = accessors.read(spot, positions, 3, None)?;
        for &number in &numbers {
            coordinate(spot, number)?;
        }
        Ok(Some(Self {
            spot,
            node,
            primitive,
            vertices: numbers.chunks(3).map(DVec3::from_slice).collect(),
            targets: Vec::new(),
            influences: Vec::new(),
        }))
    }

    fn read_targets(
        &mut self,
        is_needed: impl Fn(usize) -> bool,
        accessors: &mut Accessors,
    ) -> Result<(), ReadError> {
        for (at, target) in self.primitive.targets.iter().enumerate() {
            if let (Some(&accessor), true) = (target.get("POSITION"), is_needed(at)) {
                let count = Some(self.vertices.len());
                let moves = accessors.read_finite(self.spot, accessor, 3, count)?;
                self.targets.push((at, moves));
            }
        }
        Ok(())
    }

    fn read_influences(
        &mut self,
        count: usize,
        accessors: &mut Accessors,
    ) -> Result<(), ReadError> {
        let (spot, rows) = (self.spot, Some(self.vertices.len()));
        loop {
            let set = self.influences.len();
            let find = |name| self.primitive.attributes.get(&format!("{name}_{set}"));
            let mut read = |&accessor| accessors.read_finite(spot, accessor, 4, rows);
            let (joints, weights) = match (find("JOINTS"), find("WEIGHTS")) {
                (None, None) => return Ok(()),
                (Some(joints), Some(weights)) => (read(joints)?, read(weights)?),
                _ => {
                    let cause = format!("it has only one of `JOINTS_{set}` and `WEIGHTS_{set}`");
                    return Err(spot.damaged(cause));
                }
            };
            for (at, (&joint, &weight)) in joints.iter().zip(&weights).enumerate() {
                let is_joint = (0.0..count as f64).contains(&joint) && joint.fract() == 0.0;
                if weight < 0.0 || (weight > 0.0 && !is_joint) {
                    return Err(spot.damaged(format!(
                        "vertex {} gives the weight {weight} to joint {joint}, \
                         and the skin has {count} joints, counted from 0",
                        at / 4
                    )));
                }
            }
            self.influences.push((joints, weights));
        }
    }

    /// Each vertex in the world, and whether its surroundings are mirrored.
    pub fn posed(&self, pose: &Pose) -> impl Iterator<Item = (DVec3, bool)> {
        let node = &pose.nodes[self.node];
        let joints = node.skin.map_or(&[][..], |skin| &pose.skins[&skin]);
        let mut targets: Vec<_> = self.targets.iter().collect();
        targets.retain(|(at, _)| node.weights[*at] != 0.0);
        (0..self.vertices.len()).map(move |vertex| {
            let mut point = self.vertices[vertex];
            for (at, moves) in &targets {
                point += node.weights[*at] * DVec3::from_slice(&moves[3 * vertex..]);
            }
            let transform = self.blend(vertex, joints);
            let transform = transform.unwrap_or(pose.transforms[self.node]);
            let is_mirrored = transform.matrix3.determinant() < 0.0;
            (transform.transform_point3(point), is_mirrored)
        })
    }

    /// None if no joint has weight.
    fn blend(&self, vertex: usize, transforms: &[DAffine3]) -> Option<DAffine3> {
        let (mut matrix, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for (joints, weights) in &self.influences {
            for at in (4 * vertex..4 * vertex + 4).filter(|&at| weights[at] > 0.0) {
                let joint = &transforms[joints[at] as usize];
                matrix += joint.matrix3 * weights[at];
                translation += joint.translation * weights[at];
                total += weights[at];
            }
        }
        (total > 0.0).then(|| DAffine3::from_mat3_translation(matrix / total, translation / total))
    }
}
