//! The keys of a body's `shape`.

mod forms;
mod given;
mod primitives;

use std::path::{Path, PathBuf};

pub use forms::{Cells, Direction};
pub use given::{ConvexShape, MeshShape, MeshSource};
pub use primitives::*;

use crate::vocabulary::{Form, Key, Paths, Rule, Setting, Table};
use crate::{Error, Result, TetMesh, Value};

/// Refuses a vector that points nowhere.
pub(super) fn check_direction(direction: Option<[f64; 3]>, key: &str) -> Result<()> {
    match direction.map(|direction| glam::DVec3::from(direction).try_normalize()) {
        Some(None) => Err(Error::scene("must be a direction, such as [0, 0, 1]").under(key)),
        _ => Ok(()),
    }
}

/// The shape of a body.
///
/// A file's path, a [`TetMesh`], and the settings of each `type`, such as a [`BoxShape`], convert
/// into it.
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

            fn write_type(&self, paths: Paths) -> Value {
                let (name, keys) = match &self.0 {
                    ShapeKind::File(path) => return path.write(paths),
                    $(ShapeKind::$variant(settings) => ($name, settings.write_keys(paths)),)*
                };
                Value::table([("type".into(), name.into())].into_iter().chain(keys))
            }

            fn check_type(&self) -> Result<()> {
                match &self.0 {
                    ShapeKind::File(path) => path.check(&Rule::PLAIN),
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
    "cylinder" => Cylinder(CylinderShape),
    "capsule" => Capsule(CapsuleShape),
    "cone" => Cone(ConeShape),
    "beam" => Beam(BeamShape),
    "heightfield" => Heightfield(HeightfieldShape),
    "convex" => Convex(ConvexShape),
    "tetrahedron" => Tetrahedron(TetrahedronShape),
}

impl Shape {
    /// The file that its coordinates come from.
    pub(crate) fn file(&self) -> Option<&Path> {
        match &self.0 {
            ShapeKind::File(path) => Some(path),
            ShapeKind::Convex(convex) => convex.source.0.file(),
            _ => None,
        }
    }

    pub(crate) fn is_plane(&self) -> bool {
        matches!(self.0, ShapeKind::Plane(_))
    }

    /// The file whose vertices are its own, in the same order.
    pub(crate) fn own_file(&self) -> Option<&Path> {
        self.file().filter(|_| matches!(self.0, ShapeKind::File(_)))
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
        Self::read_type(&name, &keys)
            .unwrap_or_else(|| Err(Error::unknown("shape", &name, &names).under("type")))
    }

    fn check(&self, _rule: &Rule) -> Result<()> {
        self.check_type()
    }

    fn resolve(&mut self, folder: &Path) {
        match &mut self.0 {
            ShapeKind::File(path) => path.resolve(folder),
            ShapeKind::Convex(convex) => convex.source.0.resolve(folder),
            _ => {}
        }
    }

    fn write(&self, paths: Paths) -> Value {
        self.write_type(paths)
    }

    fn form() -> Form {
        Form::Shape
    }
}

impl Shape {
    /// What [`Form::Shape`] stands for.
    pub(super) fn full_form() -> Form {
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
        let mut shape = MeshShape::new(mesh.vertices()).tets(mesh.tets());
        shape.mid_nodes = Some(mesh.mid_nodes().to_vec()).filter(|nodes| !nodes.is_empty());
        shape.groups(mesh.groups()).into()
    }
}

impl From<TetMesh> for Shape {
    fn from(mesh: TetMesh) -> Self {
        Self::from(&mesh)
    }
}

impl TryFrom<&Value> for Shape {
    type Error = Error;

    /// Reads a `shape` as a scene file would hold it.
    fn try_from(value: &Value) -> Result<Self> {
        Self::read_checked(value, &Rule::PLAIN)
    }
}
