//! The keys of a body's `shape`.

use std::path::{Path, PathBuf};

use crate::vocabulary::{Dimension, Form, Key, Rule, Setting, Table, settings};
use crate::{Error, Result, TetMesh, Value};

settings! {
    /// A mesh given in place: `type = "mesh"`. It needs `tets` or `triangles`.
    pub struct MeshShape, checked by check_indices;
    required {
        /// The positions of the vertices.
        vertices: Vec<[f64; 3]> = Rule::of(Dimension::LENGTH),
    }
    optional {
        /// Four vertices for each tetrahedron, counted from 0.
        tets: Vec<[u32; 4]> = Rule::PLAIN,
        /// Three vertices for each triangle, counted from 0, in place of `tets`.
        triangles: Vec<[u32; 3]> = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// All that lies behind an endless plane through the body's origin: `type = "plane"`.
    #[derive(Default)]
    pub struct PlaneShape, checked by check_normal;
    required {}
    optional {
        /// The direction in which it faces. Default: `[0, 0, 1]`.
        normal: [f64; 3] = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// A box about the body's origin: `type = "box"`.
    pub struct BoxShape, checked by check_keys;
    required {
        /// Half its size along each axis.
        half_extents: [f64; 3] = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// The number of cells along each axis. Default: one for a rigid body; for a solid, near
        /// cubes, four across the thinnest side, or fewer if that would make over 4,096.
        cells: Cells = Rule::PLAIN.at_least(1.0),
    }
    reserved []
}

settings! {
    /// A ball about the body's origin: `type = "sphere"`. A rigid one is truly round, unless it is
    /// scaled unevenly.
    pub struct SphereShape, checked by check_keys;
    required {
        /// Its radius.
        radius: f64 = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// How finely it is divided: 0.2 is coarse and 1 is fine. Default: 0.5.
        resolution: f64 = Rule::PLAIN.above(0.0),
    }
    reserved []
}

/// A number of cells for each axis. One count, or three, convert into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells(pub(crate) [u32; 3]);

impl From<u32> for Cells {
    fn from(count: u32) -> Self {
        Self([count; 3])
    }
}

impl From<[u32; 3]> for Cells {
    fn from(counts: [u32; 3]) -> Self {
        Self(counts)
    }
}

impl Setting for Cells {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::Number(_) => u32::read(value, rule).map(Self::from),
            _ => Setting::read(value, rule).map(Self),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        self.0.iter().try_for_each(|count| count.check(rule))
    }

    fn form() -> Form {
        Form::Either(vec![u32::form(), <[u32; 3]>::form()])
    }
}

/// Refuses a vector that points nowhere.
pub(super) fn check_direction(direction: Option<[f64; 3]>, key: &str) -> Result<()> {
    match direction.map(|direction| glam::DVec3::from(direction).try_normalize()) {
        Some(None) => Err(Error::scene("must be a direction, such as [0, 0, 1]").under(key)),
        _ => Ok(()),
    }
}

impl PlaneShape {
    fn check_normal(&self) -> Result<()> {
        check_direction(self.normal, "normal")
    }
}

impl MeshShape {
    fn check_indices(&self) -> Result<()> {
        let (key, width, indices) = match (&self.tets, &self.triangles) {
            (Some(tets), None) => ("tets", 4, tets.as_flattened()),
            (None, Some(triangles)) => ("triangles", 3, triangles.as_flattened()),
            _ => return Err(Error::scene("a mesh needs either `tets` or `triangles`")),
        };
        if indices.is_empty() {
            return Err(Error::mesh("is empty").under(key));
        }
        let count = self.vertices.len();
        match indices.iter().position(|&index| index as usize >= count) {
            None => Ok(()),
            Some(place) => Err(Error::mesh(format!(
                "names vertex {}, but there are only {count}",
                indices[place]
            ))
            .with_remedy("vertices are counted from 0")
            .in_item(place / width)
            .under(key)),
        }
    }
}

/// The shape of a body.
///
/// A file's path, a [`TetMesh`], a [`MeshShape`], a [`PlaneShape`], a [`BoxShape`] and a
/// [`SphereShape`] convert into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(pub(crate) ShapeKind);

/// Defines the generated shapes, each under the name that its `type` has.
macro_rules! shape_types {
    ($($name:literal => $variant:ident($settings:ident),)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum ShapeKind {
            File(PathBuf),
            $($variant($settings),)*
        }

        $(impl From<$settings> for Shape {
            fn from(settings: $settings) -> Self {
                Self(ShapeKind::$variant(settings))
            }
        })*

        impl Shape {
            /// Each `type`, with its other keys.
            pub(crate) fn types() -> Vec<(&'static str, Vec<Key>)> {
                vec![$(($name, $settings::keys())),*]
            }

            fn read_type(name: &str, keys: &Value) -> Option<Result<Self>> {
                match name {
                    $($name => Some($settings::read_table(keys).map(Self::from)),)*
                    _ => None,
                }
            }

            fn check_type(&self) -> Result<()> {
                match &self.0 {
                    ShapeKind::File(_) => Ok(()),
                    $(ShapeKind::$variant(settings) => settings.check(&Rule::PLAIN),)*
                }
            }
        }
    };
}

shape_types! {
    "mesh" => Mesh(MeshShape),
    "plane" => Plane(PlaneShape),
    "box" => Box(BoxShape),
    "sphere" => Sphere(SphereShape),
}

const RESERVED_TYPES: [&str; 7] = [
    "cylinder",
    "capsule",
    "cone",
    "beam",
    "heightfield",
    "convex",
    "tetrahedron",
];

impl Shape {
    pub(crate) fn file(&self) -> Option<&Path> {
        match &self.0 {
            ShapeKind::File(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn is_plane(&self) -> bool {
        matches!(self.0, ShapeKind::Plane(_))
    }

    /// Makes a relative path start from `folder`.
    pub(super) fn resolve(&mut self, folder: &Path) {
        if let ShapeKind::File(path) = &mut self.0 {
            *path = folder.join(&path);
        }
    }
}

impl Setting for Shape {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        let entries = match value {
            Value::Text(path) => return Ok(path.as_str().into()),
            Value::Table(entries) => entries,
            _ => return Err(value.mismatch("a file's name, or a table with a `type`")),
        };
        let names: Vec<&str> = Self::types().iter().map(|each| each.0).collect();
        let choose = || format!("choose a `type` from {}", names.join(", "));
        let name: String =
            Key::read_required(value, "type", rule).map_err(|error| error.with_remedy(choose()))?;
        let keys = Value::table(entries.iter().filter(|entry| entry.0 != "type").cloned());
        Self::read_type(&name, &keys).unwrap_or_else(|| {
            Err(match RESERVED_TYPES.contains(&name.as_str()) {
                true => Error::unsupported(&name).with_remedy(choose()),
                false => Error::unknown("shape", &name, &names),
            }
            .under("type"))
        })
    }

    fn check(&self, _rule: &Rule) -> Result<()> {
        self.check_type()
    }

    fn form() -> Form {
        let tables = Self::types().into_iter().map(|(name, mut keys)| {
            let mut key = Key::new::<String>("type", "The kind of shape.", Rule::PLAIN);
            key.form = Form::Choice(vec![name]);
            keys.insert(0, key.required());
            Form::Table(keys)
        });
        Form::Either([Form::Text].into_iter().chain(tables).collect())
    }
}

impl From<PathBuf> for Shape {
    fn from(path: PathBuf) -> Self {
        Self(ShapeKind::File(path))
    }
}

impl From<&Path> for Shape {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<&str> for Shape {
    fn from(path: &str) -> Self {
        PathBuf::from(path).into()
    }
}

impl From<&TetMesh> for Shape {
    fn from(mesh: &TetMesh) -> Self {
        MeshShape::new(mesh.vertices()).tets(mesh.tets()).into()
    }
}
