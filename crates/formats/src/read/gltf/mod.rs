//! glTF 2, as JSON or in its binary container: the triangles of the default scene, turned from y-up
//! to z-up. The mesh is posed by the nodes as they are stored, just as a clip's frames are posed by
//! the nodes as it moves them, so both lie in one space.

mod accessors;
mod clip;
mod document;
mod rig;
mod tree;

use std::path::Path;

use glam::DAffine3;

use super::attributes::Attributes;
use super::build::{Builder, GroupKind, index, strip};
use super::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use super::input::{file, whole};
use crate::{Animation, MeshFile, Playback};
use accessors::Accessors;
use document::Document;
use rig::{Part, Rig};

pub(super) fn read(path: &Path, attributes: &mut Attributes) -> Result<MeshFile, ReadError> {
    open(path, |file, document, accessors| {
        let rig = Rig::new(file, document, accessors, false)?;
        let (pose, mut mesh) = (rig.pose(&rig.nodes), Builder::new(path));
        for part in &rig.parts {
            read_attributes(part, mesh.vertices.len(), accessors, attributes)?;
            let (vertices, mirrored): (Vec<_>, Vec<_>) = part.posed(&pose).unzip();
            let mut triangles = triangles(part, accessors)?;
            if 2 * mirrored.iter().filter(|&&is| is).count() > vertices.len() {
                triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
            }
            let group = mesh
                .groups
                .named(&rig.nodes[part.node].name, GroupKind::Surface);
            mesh.add_placed(
                part.spot,
                (&vertices, &triangles),
                DAffine3::IDENTITY,
                group.as_slice(),
            )?;
        }
        mesh.finish()
    })
}

pub(super) fn read_clip(path: &Path, playback: Playback) -> Result<Animation, ReadError> {
    open(path, |file, document, accessors| {
        clip::sample(file, document, accessors, playback)
    })
}

fn open<T>(
    path: &Path,
    read: impl FnOnce(Spot, &Document, &mut Accessors) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let whole_file = Spot(path, Place::File);
    let (json, chunk) = match bytes.starts_with(b"glTF") {
        true => chunks(path, &bytes)?,
        false => (&bytes[..], None),
    };
    let document = Document::parse(json)
        .map_err(|error| whole_file.damaged(format!("this is not the JSON of glTF 2: {error}")))?;
    check_extensions(whole_file, &document)?;
    read(
        whole_file,
        &document,
        &mut Accessors::new(path, &document, chunk),
    )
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

fn triangles(part: &Part, accessors: &mut Accessors) -> Result<Vec<[u32; 3]>, ReadError> {
    let (spot, mode) = (part.spot, part.primitive.mode.unwrap_or(4));
    let indices: Vec<_> = match part.primitive.indices {
        None => (0..part.vertices.len() as u32).collect(),
        Some(accessor) => {
            let count = part.vertices.len();
            let index = |number| index(spot, whole(spot, number, "a vertex")?, 0, count);
            accessors
                .read(spot, accessor, 1, None)?
                .into_iter()
                .map(index)
                .collect::<Result<_, _>>()?
        }
    };
    Ok(match (mode, indices.as_chunks()) {
        (4, (triangles, [])) => triangles.to_vec(),
        (4, _) => return Err(spot.damaged("the count of its corners is no multiple of 3")),
        (5, _) => strip(&indices).collect(),
        (6, _) => indices
            .array_windows()
            .skip(1)
            .map(|&[b, c]| [indices[0], b, c])
            .collect(),
        _ => return Err(spot.damaged(format!("{mode} is not a mode of primitives"))),
    })
}

/// Colours and the application's own attributes, for a part whose vertices begin at `first`.
fn read_attributes(
    part: &Part,
    first: usize,
    accessors: &mut Accessors,
    attributes: &mut Attributes,
) -> Result<(), ReadError> {
    for (name, &accessor) in &part.primitive.attributes {
        let is_color = name.starts_with("COLOR_");
        if !attributes.is_any_wanted() || !(is_color || name.starts_with('_')) {
            continue;
        }
        let width = accessors.width(part.spot, accessor)?;
        // Opacity stands apart, so that a grey has equal components.
        let offers = match (is_color, width) {
            (true, 4) => vec![(name.clone(), 0..3), (format!("{name}.a"), 3..4)],
            _ => vec![(name.clone(), 0..width)],
        };
        for (name, columns) in offers {
            if attributes.offer(&name) {
                let all = accessors.read(part.spot, accessor, width, Some(part.vertices.len()))?;
                let values = all.chunks(width).flat_map(|row| &row[columns.clone()]);
                let values: Vec<_> = values.copied().collect();
                attributes.put(part.spot, &name, (first, columns.len()), &values)?;
            }
        }
    }
    Ok(())
}
