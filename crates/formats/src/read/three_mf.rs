//! 3MF: a ZIP archive of XML models. The items of the root model's build make one surface, in
//! metres. An object is a mesh or a list of components, which may lie in other models.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use roxmltree::Node;
use zip::ZipArchive;

use super::build::{Builder, GroupId, GroupKind};
use super::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use super::input::{Xml, file};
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

struct Archive<'a> {
    path: &'a Path,
    zip: ZipArchive<Cursor<Vec<u8>>>,
    objects: HashMap<Key, Object>,
    /// Of each model that has been read, in metres.
    units: HashMap<String, f64>,
}

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let whole_file = Spot(path, Place::File);
    let zip = ZipArchive::new(Cursor::new(file::read(path)?));
    let fault =
        |error| whole_file.error(format!("this is no whole ZIP archive: {error}"), CUT_SHORT);
    let mut archive = Archive {
        path,
        zip: zip.map_err(fault)?,
        objects: HashMap::new(),
        units: HashMap::new(),
    };
    let root = archive.root_model()?;
    let items = archive.read_model(&root)?;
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
        let mut names = (0..self.zip.len()).filter_map(|at| {
            let member = self.zip.by_index_raw(at).ok()?;
            Some((at, String::from_utf8_lossy(member.name_raw()).into_owned()))
        });
        let Some((index, spelt)) = names.find(|(_, own)| normalised(own) == name) else {
            return Err(spot.damaged(format!("the archive has no {}", quoted(name))));
        };
        let mut bytes = Vec::new();
        let member = self.zip.by_index(index).map_err(std::io::Error::from);
        if let Err(error) = member.and_then(|mut member| member.read_to_end(&mut bytes)) {
            return Err(spot.damaged(format!("cannot unpack {}: {error}", quoted(&spelt))));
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

    /// Adds an object and its components. Each is in the groups of all the named objects above it.
    fn place(
        &mut self,
        key: Key,
        transform: DAffine3,
        mesh: &mut Builder<'a>,
    ) -> Result<(), ReadError> {
        const DEEPEST: usize = 64;
        const MOST: usize = 1_000_000;
        let mut waiting = vec![(key, transform, Vec::<GroupId>::new(), 0)];
        let mut placed = 0;
        while let Some((key, transform, mut groups, depth)) = waiting.pop() {
            let spot = Spot(self.path, Place::Item("object", key.1));
            placed += 1;
            if depth > DEEPEST || placed > MOST {
                return Err(spot.damaged("it is a component of itself, or is used too many times"));
            }
            if !self.units.contains_key(&key.0) {
                self.read_model(&key.0)?;
            }
            let object = self.objects.get(&key);
            let object = object.ok_or_else(|| spot.damaged("it is used, but not defined"))?;
            groups.extend(mesh.groups.named(&object.name, GroupKind::Surface));
            mesh.add_placed(
                spot,
                (&object.vertices, &object.triangles),
                transform,
                &groups,
            )?;
            for (key, inner) in object.components.iter().rev() {
                waiting.push((key.clone(), transform * *inner, groups.clone(), depth + 1));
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
