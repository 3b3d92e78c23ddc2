//! glTF 2, as JSON or in its binary container: the triangles of the default scene, placed by
//! their nodes but not skinned or morphed, and turned from y-up to z-up.

mod accessors;
mod document;

use std::path::Path;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::build::{Builder, GroupKind, strip};
use super::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use super::input::{coordinate, file, whole};
use crate::MeshFile;
use accessors::Accessors;
use document::{Document, Node, Primitive};

const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let whole_file = Spot(path, Place::File);
    let (json, chunk) = match bytes.starts_with(b"glTF") {
        true => chunks(path, &bytes)?,
        false => (&bytes[..], None),
    };
    let document: Document = serde_json::from_slice(json)
        .map_err(|error| whole_file.damaged(format!("this is not the JSON of glTF 2: {error}")))?;
    check_extensions(whole_file, &document)?;
    let mut accessors = Accessors::new(path, &document, chunk);
    let mut mesh = Builder::new(path);
    let roots = roots(whole_file, &document)?.into_iter().rev();
    let upright = DAffine3::from_mat3(Z_UP);
    let mut waiting: Vec<_> = roots.map(|root| (whole_file, root, upright)).collect();
    let mut is_seen = vec![false; document.nodes.len()];
    while let Some((parent, index, outer)) = waiting.pop() {
        let node = item(parent, &document.nodes, "node", index)?;
        let spot = Spot(path, Place::Item("node", index));
        if std::mem::replace(&mut is_seen[index], true) {
            return Err(spot.damaged("it has two parents, or is its own ancestor"));
        }
        let transform = outer * placement(node);
        waiting.extend(
            node.children
                .iter()
                .rev()
                .map(|&child| (spot, child, transform)),
        );
        let Some(own) = node.mesh else { continue };
        let group = mesh.groups.named(&node.name, GroupKind::Surface);
        for primitive in &item(spot, &document.meshes, "mesh", own)?.primitives {
            let spot = Spot(path, Place::Item("mesh", own));
            let (vertices, triangles) = surface(spot, primitive, &mut accessors)?;
            mesh.add_placed(spot, (&vertices, &triangles), transform, group.as_slice())?;
        }
    }
    mesh.finish()
}

/// A header of 12 bytes; then the JSON and the binary chunk, each after its length and its type.
fn chunks<'a>(path: &Path, bytes: &'a [u8]) -> Result<(&'a [u8], Option<&'a [u8]>), ReadError> {
    let chunk = |start: usize| {
        let content = bytes.get(start..).and_then(|rest| {
            let length = u32::from_le_bytes(*rest.first_chunk()?);
            rest.get(8..)?.get(..length as usize)
        });
        let spot = Spot(path, Place::Byte(start));
        content.ok_or_else(|| spot.error("the file ends before this chunk does", CUT_SHORT))
    };
    if !bytes.starts_with(b"glTF\x02\0\0\0") {
        let cause = "the version of glTF is not 2";
        return Err(Spot(path, Place::Byte(4)).error(cause, "export it as glTF 2"));
    }
    let json = chunk(12)?;
    let next = 20 + json.len();
    Ok((json, (next < bytes.len()).then(|| chunk(next)).transpose()?))
}

fn check_extensions(spot: Spot, document: &Document) -> Result<(), ReadError> {
    let required = document.extensions_required.iter();
    let packing = required.filter(|name| name.ends_with("_compression"));
    let copies = document
        .extensions_used
        .iter()
        .filter(|name| name.ends_with("_instancing"));
    match packing.chain(copies).next() {
        None => Ok(()),
        Some(name) => Err(spot.error(
            format!(
                "its meshes need the extension {}, which Pliant lacks",
                quoted(name)
            ),
            "export it without compression and without GPU instances",
        )),
    }
}

fn item<'a, T>(user: Spot, items: &'a [T], kind: &str, index: usize) -> Result<&'a T, ReadError> {
    let count = items.len();
    let fault = || {
        user.damaged(format!(
            "it uses {kind} {index}, but there are {count}, counted from 0"
        ))
    };
    items.get(index).ok_or_else(fault)
}

/// The nodes of the default scene or, without scenes, all that have no parent.
fn roots(spot: Spot, document: &Document) -> Result<Vec<usize>, ReadError> {
    if !document.scenes.is_empty() {
        return Ok(item(spot, &document.scenes, "scene", document.scene)?
            .nodes
            .clone());
    }
    let children = document.nodes.iter().flat_map(|node| &node.children);
    let children: std::collections::HashSet<_> = children.collect();
    Ok((0..document.nodes.len())
        .filter(|node| !children.contains(node))
        .collect())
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

/// Empty for points and lines.
fn surface(
    spot: Spot,
    primitive: &Primitive,
    accessors: &mut Accessors,
) -> Result<(Vec<DVec3>, Vec<[u32; 3]>), ReadError> {
    let mode = primitive.mode.unwrap_or(4);
    let (Some(&positions), 4..) = (primitive.attributes.get("POSITION"), mode) else {
        return Ok(Default::default());
    };
    let numbers = accessors.read(spot, positions, 3)?;
    numbers
        .iter()
        .try_for_each(|&number| coordinate(spot, number).map(drop))?;
    let vertices: Vec<_> = numbers.chunks(3).map(DVec3::from_slice).collect();
    let indices: Vec<_> = match primitive.indices {
        None => (0..vertices.len() as u32).collect(),
        Some(accessor) => {
            let index = |number| whole(spot, number, "a vertex").map(|index| index as u32);
            accessors
                .read(spot, accessor, 1)?
                .into_iter()
                .map(index)
                .collect::<Result<_, _>>()?
        }
    };
    let triangles = match (mode, indices.as_chunks()) {
        (4, (triangles, [])) => triangles.to_vec(),
        (4, _) => return Err(spot.damaged("the count of its corners is no multiple of 3")),
        (5, _) => strip(&indices).collect(),
        (6, _) => indices
            .array_windows()
            .skip(1)
            .map(|&[b, c]| [indices[0], b, c])
            .collect(),
        _ => return Err(spot.damaged(format!("{mode} is not a mode of primitives"))),
    };
    Ok((vertices, triangles))
}
