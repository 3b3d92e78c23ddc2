//! The editor's changes to a skeleton, made in the text of its scene.

use glam::DVec3;
use pliant_physics::{Placing, Pose, SkeletonDefinition};
use serde_json::json;
use toml_edit::{Array, DocumentMut, InlineTable, TableLike, Value};

use super::command::{Edit, Joining};
use super::draft::Draft;
use super::slab::slab;
use super::tables::{self, indices, list, number, push, put, remove, revise, table, vector};
use crate::scene::Body;
use crate::{Animated, Error, Link, Node, Result, Scene, Skeleton};

/// What a new skeleton is made of, and what links are given if nothing else says.
const MATERIAL: &str = "rubber";
const DAMPING_TIME: &str = "20 ms";

/// A skeleton as the scene has it, before the edit.
struct Subject<'a> {
    keys: Option<&'a Skeleton>,
    nodes: &'a [Node],
    links: &'a [Link],
    pose: Pose,
    scale: f64,
    /// Whether the scale differs between axes, as that of a filled shape may.
    is_stretched: bool,
}

impl<'a> Subject<'a> {
    fn new(keys: Option<&'a Skeleton>) -> Self {
        let shared = keys.map(|own| own.shared.clone()).unwrap_or_default();
        let placing = Placing {
            position: Animated::track_or(&shared.position, DVec3::ZERO),
            rotation: Animated::track_or(&shared.rotation, DVec3::ZERO),
        };
        Self {
            keys,
            nodes: keys
                .and_then(|own| own.nodes.as_deref())
                .unwrap_or_default(),
            links: keys
                .and_then(|own| own.links.as_deref())
                .unwrap_or_default(),
            pose: placing.at(0.0),
            scale: shared.scale.map_or(1.0, |own| own.0[0]),
            is_stretched: shared.scale.is_some_and(|own| own.0 != [own.0[0]; 3]),
        }
    }

    fn local(&self, point: DVec3) -> DVec3 {
        self.pose.rotation.transpose() * (point - self.pose.position) / self.scale
    }

    fn node(&self, index: usize) -> Result<usize> {
        let missing = || Error::scene(format!("there is no node {index}"));
        self.nodes.get(index).map(|_| index).ok_or_else(missing)
    }

    fn add_node(&self, own: &mut dyn TableLike, position: DVec3, radius: f64) -> Result<()> {
        let mut node = InlineTable::new();
        node.insert("position", self.vacant(position, None)?);
        node.insert("radius", number(radius / self.scale));
        push(list(own, "nodes")?, node);
        Ok(())
    }

    /// The place in its own coordinates, unless a node other than `mover` is there.
    fn vacant(&self, position: DVec3, mover: Option<usize>) -> Result<Value> {
        let place = self.local(position);
        let is_there = |node: &Node| place.distance(node.position.into()) < 1e-6 * node.radius;
        match self.nodes.iter().position(is_there) {
            Some(node) if Some(node) != mover => {
                Err(Error::scene(format!("node {node} is there already")))
            }
            _ => Ok(vector(place)),
        }
    }

    fn link(&self, own: &mut dyn TableLike, ends: [usize; 2], joining: Joining) -> Result<()> {
        if ends[0] == ends[1] {
            return Err(Error::scene("a link needs two different nodes"));
        }
        let joins = |link: &Link| ends.iter().all(|&end| link.nodes.contains(&(end as u32)));
        let old = self.links.iter().position(joins);
        if old.is_some_and(|old| joining_of(&self.links[old]) == joining) {
            return Ok(());
        }
        // Without a material, a link is made like a stiff one that is there.
        let is_stiff = |link: &&Link| joining_of(link) == Joining::Stiff;
        let model = (self.links.iter().find(is_stiff)).filter(|_| !own.contains_key("material"));
        if model.is_none() && !own.contains_key("material") {
            let material = [("preset", Value::from(MATERIAL)), ("density", 1000.into())];
            put(own, "material", Some(Value::from_iter(material)));
        }
        let links = list(own, "links")?;
        if old.is_none() {
            let mut link = InlineTable::from_iter([("nodes", indices(ends))]);
            put(
                &mut link,
                "elongation",
                model.and_then(|own| own.elongation).map(number),
            );
            push(links, link);
        }
        let constants = match joining {
            Joining::Stiff => model.map_or([None; 2], |own| [own.flexion, own.torsion]),
            Joining::Articulated => [Some(0.0); 2],
        };
        revise(links, old.unwrap_or(self.links.len()), |link| {
            put(link, "flexion", constants[0].map(number));
            put(link, "torsion", constants[1].map(number));
        });
        Ok(())
    }

    fn delete_node(&self, own: &mut dyn TableLike, node: usize) -> Result<()> {
        remove(list(own, "nodes")?, node);
        for (index, link) in self.links.iter().enumerate().rev() {
            let (links, ends) = (list(own, "links")?, link.nodes.map(|end| end as usize));
            if ends.contains(&node) {
                remove(links, index);
            } else if ends.iter().any(|&end| end > node) {
                let ends = indices(ends.map(|end| end - usize::from(end > node)));
                revise(links, index, |link| put(link, "nodes", Some(ends)));
            }
        }
        Ok(())
    }

    fn draw_skin(&self, outline: &[DVec3], normal: DVec3) -> Result<Value> {
        let outline = Vec::from_iter(outline.iter().map(|&point| self.local(point)));
        let normal = (self.pose.rotation.transpose() * normal).normalize_or(DVec3::Y);
        let place = |node: u32| {
            self.nodes
                .get(node as usize)
                .map(|own| DVec3::from(own.position))
        };
        let lengths = (self.links.iter())
            .filter_map(|link| Some(place(link.nodes[0])?.distance(place(link.nodes[1])?)));
        let lengths = Vec::from_iter(lengths);
        let spacing = lengths.iter().sum::<f64>() / lengths.len() as f64;
        let heights = self.nodes.iter().flat_map(|node| {
            [-1.2, 1.2].map(|side| normal.dot(node.position.into()) + side * node.radius)
        });
        let span = [f64::min, f64::max].map(|pick| heights.clone().reduce(pick).unwrap_or(0.0));
        let (vertices, triangles) = slab(&outline, normal, span, 0.5 * spacing)?;
        let grain = 10_f64.powf((1e-4 * (span[1] - span[0])).log10().floor());
        let vertices = vertices
            .into_iter()
            .map(|own| vector((own / grain).round() * grain));
        Ok(Value::from_iter([
            ("type", Value::from("mesh")),
            ("vertices", vertices.collect()),
            ("triangles", triangles.into_iter().map(indices).collect()),
        ]))
    }

    /// `built` is the skeleton that the scene makes, already scaled.
    fn unfill(&self, own: &mut dyn TableLike, built: &SkeletonDefinition) {
        let (mut nodes, mut links) = (Array::new(), Array::new());
        for node in &built.nodes {
            let keys = [
                ("position", vector(node.position / self.scale)),
                ("radius", number(node.radius / self.scale)),
                ("mass", number(node.mass)),
            ];
            push(&mut nodes, Value::from_iter(keys));
        }
        for link in &built.links {
            let keys = [
                ("nodes", indices(link.nodes.map(|end| end as usize))),
                ("elongation", number(link.elongation)),
                ("flexion", number(link.flexion)),
                ("torsion", number(link.torsion)),
            ];
            push(&mut links, Value::from_iter(keys));
        }
        let skin = own
            .remove("shape")
            .and_then(|shape| shape.into_value().ok());
        put(own, "spheres", None);
        put(own, "skin", skin);
        put(own, "nodes", Some(nodes.into()));
        put(own, "links", Some(links.into()));
    }
}

fn joining_of(link: &Link) -> Joining {
    match link.flexion {
        Some(0.0) => Joining::Articulated,
        _ => Joining::Stiff,
    }
}

fn skeletons(scene: &Scene) -> impl Iterator<Item = (&str, &Skeleton)> {
    scene.bodies.iter().filter_map(|(name, body)| match body {
        Body::Skeleton(own) => Some((&**name, &**own)),
        _ => None,
    })
}

/// The skeletons as the editor draws them, in world coordinates.
pub(super) fn describe(scene: &Scene) -> serde_json::Value {
    let describe = |(name, keys): (&str, &Skeleton)| {
        let own = Subject::new(Some(keys));
        let nodes = own.nodes.iter().map(|node| {
            json!({
                "position": own.pose.apply(DVec3::from(node.position) * own.scale),
                "radius": node.radius * own.scale,
                "fixed": node.fixed == Some(true),
            })
        });
        let links = own.links.iter().map(|link| {
            json!({ "nodes": link.nodes, "articulated": joining_of(link) == Joining::Articulated })
        });
        let preset = keys.material.as_ref().and_then(|own| own.preset);
        json!({
            "name": name,
            "nodes": Vec::from_iter(nodes),
            "links": Vec::from_iter(links),
            "plane": keys.plane,
            "filled": keys.shape.is_some(),
            "skinned": keys.skin.is_some(),
            "material": preset.map(|own| format!("{own:?}").to_lowercase()),
        })
    };
    skeletons(scene).map(describe).collect()
}

/// `built` is the skeleton of this name, if the scene's world has one.
pub(super) fn apply(
    document: &mut DocumentMut,
    draft: &Draft,
    (name, built): (&str, Option<&SkeletonDefinition>),
    edit: Edit,
) -> Result<()> {
    let keys = skeletons(&draft.scene)
        .find(|own| own.0 == name)
        .map(|own| own.1);
    let subject = Subject::new(keys);
    let is_filled = subject.keys.is_some_and(|own| own.shape.is_some());
    match edit {
        Edit::AddNode { plane, .. } if keys.is_none() => {
            create(document, &draft.scene, name, plane)?
        }
        _ if keys.is_none() => return Err(Error::scene("the skeleton has no nodes yet")),
        Edit::DeleteNode(0) if subject.nodes.len() == 1 => return clear(document, name),
        Edit::Clear => return clear(document, name),
        Edit::Unfill | Edit::Plane(_) | Edit::Material(_) => {}
        _ if is_filled => {
            return Err(
                Error::scene("its spheres fill a shape").with_remedy("convert it to nodes first")
            );
        }
        Edit::DeleteNode(node) => {
            tables::sift_attachments(document, name, |own| tables::reselect(own, node));
        }
        _ => {}
    }
    let own = table(table(document.as_table_mut(), "skeleton")?, name)?;
    if matches!(edit, Edit::AddNode { .. } | Edit::DeleteNode(_))
        && let Some((key, _)) = own.iter().find(|own| own.1.get("map").is_some())
    {
        let error = Error::scene("has a map, with an entry for each node").under(key);
        return Err(
            error.with_remedy("take the map out of the file before you add or delete nodes")
        );
    }
    let mut set = |node: usize, key: &str, value: Option<Value>| {
        revise(list(own, "nodes")?, subject.node(node)?, |own| {
            put(own, key, value)
        });
        Result::<()>::Ok(())
    };
    match edit {
        Edit::MoveNode(node, to) => set(node, "position", Some(subject.vacant(to, Some(node))?))?,
        Edit::Radius(node, radius) => set(node, "radius", Some(number(radius / subject.scale)))?,
        Edit::Fix(node, fixed) => set(node, "fixed", fixed.then(|| true.into()))?,
        Edit::AddNode {
            position,
            radius,
            link,
            ..
        } => {
            subject.add_node(own, position, radius)?;
            if let Some((from, joining)) = link {
                subject.link(own, [subject.node(from)?, subject.nodes.len()], joining)?;
            }
        }
        Edit::DeleteNode(node) => subject.delete_node(own, subject.node(node)?)?,
        Edit::Link(a, b, joining) => {
            subject.link(own, [subject.node(a)?, subject.node(b)?], joining)?
        }
        Edit::DeleteLink(link) if link < subject.links.len() => remove(list(own, "links")?, link),
        Edit::DeleteLink(link) => return Err(Error::scene(format!("there is no link {link}"))),
        Edit::Plane(normal) => put(own, "plane", normal.map(vector)),
        Edit::Material(preset) => put(own, "material", Some(preset.into())),
        Edit::DrawSkin { outline, normal } => {
            set_skin(own, Some(subject.draw_skin(&outline, normal)?), None)
        }
        Edit::AttachSkin { file, unit } if draft.folder.surfaces().contains(&file) => {
            set_skin(own, Some(file.into()), Some(unit.into()));
        }
        Edit::AttachSkin { file, .. } => {
            return Err(Error::scene(format!(
                "{file:?} is no surface in the scene's folder"
            )));
        }
        Edit::RemoveSkin => set_skin(own, None, None),
        Edit::Unfill if subject.is_stretched => {
            let error = Error::scene("nodes cannot be scaled by another factor along each axis");
            return Err(error.with_remedy("give the shape its true size, and one `scale` or none"));
        }
        Edit::Unfill => match built.filter(|_| is_filled) {
            Some(built) => subject.unfill(own, built),
            None => return Err(Error::scene("there are no filled spheres to convert")),
        },
        Edit::Clear => {}
    }
    Ok(())
}

fn set_skin(own: &mut dyn TableLike, skin: Option<Value>, unit: Option<Value>) {
    put(own, "skin", skin);
    put(own, "mesh_unit", unit);
}

/// A scene that had no bodies gets what `pliant run` needs.
fn create(
    document: &mut DocumentMut,
    scene: &Scene,
    name: &str,
    plane: Option<DVec3>,
) -> Result<()> {
    if scene.bodies.is_empty() && scene.world.duration.is_none() {
        put(
            table(document.as_table_mut(), "world")?,
            "duration",
            Some("2 s".into()),
        );
    }
    let own = table(table(document.as_table_mut(), "skeleton")?, name)?;
    put(own, "material", Some(MATERIAL.into()));
    put(own, "damping_time", Some(DAMPING_TIME.into()));
    put(own, "plane", plane.map(vector));
    Ok(())
}

/// Removes the skeleton, with all that names it.
fn clear(document: &mut DocumentMut, name: &str) -> Result<()> {
    table(document.as_table_mut(), "skeleton")?.remove(name);
    tables::sift_attachments(document, name, |_| false);
    tables::forget(document, name);
    Ok(())
}
