//! 3MF: a ZIP archive of XML models. The items of the root model's build make one surface, in
//! metres. An object is a mesh or a list of components, which may lie in other models.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use roxmltree::Node;
use zip::ZipArchive;

use super::build::{Builder, GroupId, GroupKind, check_placed};
use super::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use super::input::{Xml, file};
use super::limits;
use crate::MeshFile;

const PRODUCTION: &str = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06";
const MATERIAL: &str = "http://schemas.microsoft.com/3dmanufacturing/material/2015/02";

/// A model's name in the archive, in lower case, and an object's number in it.
type Key = (String, usize);

#[derive(Default)]
struct Object {
    name: String,
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    components: Vec<(Key, DAffine3)>,
}

/// What an object comes to with all its components.
#[derive(Clone, Copy, Default)]
struct Size {
    placements: u64,
    /// Vertices or triangles, whichever a mesh has more of.
    items: u64,
}

struct Archive<'a> {
    path: &'a Path,
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// The place of each member, by its name in lower case.
    members: HashMap<String, usize>,
    /// The bytes of the archive, and those that have been unpacked.
    bytes: [u64; 2],
    objects: HashMap<Key, Object>,
    sizes: HashMap<Key, Size>,
    /// Of each model that has been read, in metres.
    units: HashMap<String, f64>,
}

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let whole_file = Spot(path, Place::File);
    let bytes = file::read(path)?;
    let length = bytes.len() as u64;
    let fault =
        |error| whole_file.error(format!("this is no whole ZIP archive: {error}"), CUT_SHORT);
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(fault)?;
    let members = (0..zip.len()).rev().filter_map(|at| {
        let member = zip.by_index_raw(at).ok()?;
        Some((normalised(&String::from_utf8_lossy(member.name_raw())), at))
    });
    let mut archive = Archive {
        path,
        members: members.collect(),
        zip,
        bytes: [length, 0],
        sizes: HashMap::new(),
        objects: HashMap::new(),
        units: HashMap::new(),
    };
    let root = archive.root_model()?;
    let items = archive.read_model(&root)?;
    archive.measure_all(&items, 0)?;
    let metres = DAffine3::from_scale(DVec3::splat(archive.units[&root]));
    let mut mesh = Builder::new(path);
    for (key, transform) in items {
        archive.place(key, metres * transform, &mut mesh)?;
    }
    if archive
        .units
        .values()
        .any(|&unit| unit != archive.units[&root])
    {
        return Err(whole_file.damaged("its models differ in their units"));
    }
    mesh.finish()
}

fn normalised(name: &str) -> String {
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    name.trim_start_matches('/').to_lowercase()
}

impl<'a> Archive<'a> {
    /// The text of a member, and a path to tell its faults by.
    fn member(&mut self, name: &str) -> Result<(PathBuf, String), ReadError> {
        let spot = Spot(self.path, Place::File);
        let Some(&index) = self.members.get(name) else {
            return Err(spot.damaged(format!("the archive has no {}", quoted(name))));
        };
        let fault = |error: &dyn std::error::Error| {
            spot.damaged(format!("cannot unpack {}: {error}", quoted(name)))
        };
        let member = self.zip.by_index(index).map_err(|error| fault(&error))?;
        let (spelt, size) = (
            String::from_utf8_lossy(member.name_raw()).into_owned(),
            member.size(),
        );
        self.bytes[1] = self.bytes[1].saturating_add(size);
        if let [packed, unpacked] = self.bytes
            && limits::is_bomb(packed, unpacked)
        {
            return Err(spot.damaged(format!(
                "its {packed} bytes would unpack to {unpacked}, which is beyond Pliant's limit"
            )));
        }
        // One byte more, so that the end is reached and the checksum tested.
        let mut bytes = Vec::new();
        (member.take(size + 1).read_to_end(&mut bytes)).map_err(|error| fault(&error))?;
        if bytes.len() as u64 != size {
            return Err(spot.damaged(format!("{} is not of its stated size", quoted(&spelt))));
        }
        let text = String::from_utf8_lossy(&file::without_mark(bytes)).into_owned();
        let shown = spelt.trim_start_matches('/').escape_debug().to_string();
        Ok((self.path.join(shown), text))
    }

    fn root_model(&mut self) -> Result<String, ReadError> {
        let (path, text) = self.member("_rels/.rels")?;
        let xml = Xml::parse(&path, &text)?;
        let is_model = |link: &Node| {
            link.attribute("Type")
                .is_some_and(|kind| kind.ends_with("/3dmodel"))
        };
        match Xml::children(xml.root(), "Relationship").find(is_model) {
            Some(link) => Ok(normalised(&xml.attribute::<String>(link, "Target")?)),
            None => Err(xml
                .spot(xml.root())
                .damaged("no relationship leads to a model")),
        }
    }

    /// Notes a model's objects, and returns the items of its build.
    fn read_model(&mut self, name: &str) -> Result<Vec<(Key, DAffine3)>, ReadError> {
        let (path, text) = self.member(name)?;
        let xml = Xml::parse(&path, &text)?;
        check_extensions(&xml)?;
        self.units.insert(name.to_owned(), unit(&xml)?);
        for node in Xml::children(xml.child(xml.root(), "resources")?, "object") {
            let key = (name.to_owned(), xml.attribute(node, "id")?);
            if self
                .objects
                .insert(key, object(&xml, node, name)?)
                .is_some()
            {
                return Err(xml
                    .spot(node)
                    .damaged("an earlier object has the same `id`"));
            }
        }
        let items = listed(xml.root(), "build", "item");
        items.map(|item| reference(&xml, item, name)).collect()
    }

    /// Reads the models that objects lie in, and refuses too much before anything is placed.
    fn measure_all(&mut self, parts: &[(Key, DAffine3)], depth: usize) -> Result<Size, ReadError> {
        let (file, mut total) = (Spot(self.path, Place::File), Size::default());
        for (key, _) in parts {
            let own = self.measure(key, depth)?;
            total.placements += own.placements;
            total.items += own.items;
            limits::check(
                file,
                total.placements,
                limits::PLACEMENTS,
                "uses of objects",
            )?;
            check_placed(file, total.items)?;
        }
        Ok(total)
    }

    fn measure(&mut self, key: &Key, depth: usize) -> Result<Size, ReadError> {
        let spot = Spot(self.path, Place::Item("object", key.1));
        if let Some(&size) = self.sizes.get(key) {
            return Ok(size);
        } else if depth > limits::DEPTH {
            return Err(spot.damaged("it is a component of itself, or is nested too deeply"));
        } else if !self.units.contains_key(&key.0) {
            self.read_model(&key.0)?;
        }
        let object = self.objects.get(key);
        let object = object.ok_or_else(|| spot.damaged("it is used, but not defined"))?;
        let items = object.vertices.len().max(object.triangles.len()) as u64;
        let mut size = self.measure_all(&object.components.clone(), depth + 1)?;
        size.placements += 1;
        size.items += items;
        self.sizes.insert(key.clone(), size);
        Ok(size)
    }

    /// Adds an object that has been measured, and its components.
    /// Each is in the groups of all the named objects above it.
    fn place(
        &self,
        key: Key,
        transform: DAffine3,
        mesh: &mut Builder<'a>,
    ) -> Result<(), ReadError> {
        let mut waiting = vec![(key, transform, Vec::<GroupId>::new())];
        while let Some((key, transform, mut groups)) = waiting.pop() {
            let (spot, object) = (
                Spot(self.path, Place::Item("object", key.1)),
                &self.objects[&key],
            );
            groups.extend(mesh.groups.named(&object.name, GroupKind::Surface));
            mesh.add_placed(
                spot,
                (&object.vertices, &object.triangles),
                transform,
                &groups,
            )?;
            for (key, inner) in object.components.iter().rev() {
                waiting.push((key.clone(), transform * *inner, groups.clone()));
            }
        }
        Ok(())
    }
}

fn listed<'n, 'a>(
    node: Node<'n, 'a>,
    list: &str,
    item: &str,
) -> impl Iterator<Item = Node<'n, 'a>> {
    Xml::children(node, list).flat_map(move |list| Xml::children(list, item))
}

/// Others, such as beam lattices, change the shape.
fn check_extensions(xml: &Xml) -> Result<(), ReadError> {
    let model = xml.root();
    for prefix in model
        .attribute("requiredextensions")
        .unwrap_or_default()
        .split_whitespace()
    {
        let extension = model.lookup_namespace_uri(Some(prefix)).unwrap_or(prefix);
        if ![PRODUCTION, MATERIAL].contains(&extension) {
            let cause = format!("the model needs the extension {extension:?}, which Pliant lacks");
            return Err(xml.spot(model).error(cause, "export it as a plain mesh"));
        }
    }
    Ok(())
}

fn unit(xml: &Xml) -> Result<f64, ReadError> {
    Ok(match xml.root().attribute("unit").unwrap_or("millimeter") {
        "micron" => 1e-6,
        "millimeter" => 1e-3,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "meter" => 1.0,
        other => return Err(xml.spot(xml.root()).expected("a unit of 3MF", other)),
    })
}

fn object(xml: &Xml, node: Node, model: &str) -> Result<Object, ReadError> {
    let mut object = Object {
        name: node.attribute("name").unwrap_or_default().to_owned(),
        ..Object::default()
    };
    for mesh in Xml::children(node, "mesh") {
        for vertex in listed(mesh, "vertices", "vertex") {
            let [x, y, z] = ["x", "y", "z"].map(|axis| xml.attribute(vertex, axis));
            object.vertices.push(DVec3::new(x?, y?, z?));
        }
        for triangle in listed(mesh, "triangles", "triangle") {
            let [a, b, c] = ["v1", "v2", "v3"].map(|corner| xml.attribute(triangle, corner));
            object.triangles.push([a?, b?, c?]);
        }
    }
    for component in listed(node, "components", "component") {
        object.components.push(reference(xml, component, model)?);
    }
    Ok(object)
}

/// The object that an item or a component stands for, and where it puts it.
fn reference(xml: &Xml, node: Node, model: &str) -> Result<(Key, DAffine3), ReadError> {
    let model = node
        .attribute((PRODUCTION, "path"))
        .map_or_else(|| model.to_owned(), normalised);
    let key = (model, xml.attribute(node, "objectid")?);
    let Some(text) = node.attribute("transform") else {
        return Ok((key, DAffine3::IDENTITY));
    };
    let numbers: Result<Vec<f64>, _> = text.split_whitespace().map(str::parse).collect();
    match numbers.as_deref().map(<&[f64; 12]>::try_from) {
        // 3MF multiplies row vectors, so its rows are these columns.
        Ok(Ok(numbers)) => Ok((key, DAffine3::from_cols_array(numbers))),
        _ => Err(xml.spot(node).expected("a transform of 12 numbers", text)),
    }
}
