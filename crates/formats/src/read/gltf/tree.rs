//! The tree of nodes, and where a pose puts each of them.

use std::collections::HashSet;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::document::{Document, Node, item};
use crate::read::error::{Place, ReadError, Spot};

const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);

pub struct Tree {
    /// Each node with its parent, which comes before it.
    order: Vec<(usize, Option<usize>)>,
    /// How many of them, from the first, are in the default scene.
    shown: usize,
    is_placed: Vec<bool>,
}

impl Tree {
    /// The default scene or, without scenes, all nodes.
    pub fn new(file: Spot, document: &Document) -> Result<Self, ReadError> {
        let mut tree = Self {
            order: Vec::new(),
            shown: 0,
            is_placed: vec![false; document.nodes.len()],
        };
        let roots = match document.scenes.is_empty() {
            true => orphans(document),
            false => item(file, &document.scenes, "scene", document.scene)?
                .nodes
                .clone(),
        };
        tree.grow(file, document, &roots)?;
        tree.shown = tree.order.len();
        Ok(tree)
    }

    pub fn shown(&self) -> Vec<usize> {
        self.order[..self.shown].iter().map(|own| own.0).collect()
    }

    /// Makes sure of the place of a joint, which may lie outside the scene.
    pub fn reach(&mut self, user: Spot, document: &Document, node: usize) -> Result<(), ReadError> {
        if !*item(user, &self.is_placed, "node", node)? {
            let mut roots = orphans(document);
            roots.retain(|&root| !self.is_placed[root]);
            self.grow(user, document, &roots)?;
        }
        match self.is_placed[node] {
            true => Ok(()),
            false => Err(user.damaged(format!("above node {node}, a node is its own ancestor"))),
        }
    }

    /// From each node's axes to the world's, in which z is up.
    pub fn transforms(&self, nodes: &[Node]) -> Vec<DAffine3> {
        let upright = DAffine3::from_mat3(Z_UP);
        let mut transforms = vec![upright; nodes.len()];
        for &(node, parent) in &self.order {
            let outer = parent.map_or(upright, |parent| transforms[parent]);
            transforms[node] = outer * placement(&nodes[node]);
        }
        transforms
    }

    fn grow(&mut self, user: Spot, document: &Document, roots: &[usize]) -> Result<(), ReadError> {
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
        let spot = |node| Spot(user.0, Place::Item("node", node));
        while let Some((index, parent)) = waiting.pop() {
            let node = item(parent.map_or(user, spot), &document.nodes, "node", index)?;
            if std::mem::replace(&mut self.is_placed[index], true) {
                return Err(spot(index).damaged("it has two parents, or is its own ancestor"));
            }
            self.order.push((index, parent));
            waiting.extend(node.children.iter().rev().map(|&own| (own, Some(index))));
        }
        Ok(())
    }
}

/// The nodes that have no parent.
fn orphans(document: &Document) -> Vec<usize> {
    let children = document.nodes.iter().flat_map(|node| &node.children);
    let children: HashSet<_> = children.collect();
    (0..document.nodes.len())
        .filter(|node| !children.contains(node))
        .collect()
}

fn placement(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => DAffine3::from_scale_rotation_translation(
            node.scale.map_or(DVec3::ONE, DVec3::from),
            node.rotation
                .map_or(DQuat::IDENTITY, DQuat::from_array)
                .normalize(),
            node.translation.into(),
        ),
    }
}
