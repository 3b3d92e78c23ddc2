//! The description of a world, the same in TOML, Python and Rust.

mod animation;
pub(crate) mod attachment;
mod body;
mod bundle;
pub(crate) mod envelope;
mod forms;
mod material;
mod multigrid;
#[cfg(test)]
mod reference;
mod schema;
mod selection;
pub(crate) mod shape;
mod skeleton;
mod source;
mod tables;
mod text;
mod world_settings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use animation::PullSettings;
pub use animation::{Bone, Clip, Driven, Frames, Target};
use attachment::{Joint, Load, Pin};
pub(crate) use body::BodySettings;
pub use body::{Element, Rigid, Solid};
pub use forms::{Names, Scale};
pub use material::{Material, MaterialModel, Preset};
pub use multigrid::Multigrid;
pub(crate) use selection::Region;
pub use selection::Selection;
pub(crate) use shape::ShapeKind;
pub use skeleton::{Link, Node, Probe, Skeleton};
use source::Source;
pub use world_settings::{Integrator, WorldSettings};

use crate::Shape;
use crate::vocabulary::{Rule, Setting};
use crate::{Error, Result, Value};

/// The newest version of the scene format.
const FORMAT: u32 = 1;
/// The greatest size of a scene file.
const MOST_BYTES: u64 = 1_000_000_000;

/// The top-level tables that hold named tables.
pub(crate) const SECTIONS: [&str; 7] = [
    "solid", "rigid", "skeleton", "pin", "load", "joint", "probe",
];

/// The settings of any kind of body.
#[derive(Clone, Debug)]
pub(crate) enum Body {
    Solid(Box<Solid>),
    Rigid(Box<Rigid>),
    Skeleton(Box<Skeleton>),
}

impl Body {
    pub fn section(&self) -> &'static str {
        match self {
            Self::Solid(_) => "solid",
            Self::Rigid(_) => "rigid",
            Self::Skeleton(_) => "skeleton",
        }
    }

    pub fn shared(&self) -> &BodySettings {
        match self {
            Self::Solid(solid) => &solid.shared,
            Self::Rigid(rigid) => &rigid.shared,
            Self::Skeleton(skeleton) => &skeleton.shared,
        }
    }

    pub fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Solid(solid) => Some(&solid.shape),
            Self::Rigid(rigid) => Some(&rigid.shape),
            Self::Skeleton(skeleton) => skeleton.surface(),
        }
    }

    /// Whether coordinates other than its shape's come from files.
    pub fn reads_other_files(&self) -> bool {
        match self {
            Self::Solid(solid) => solid.reads_other_files(),
            Self::Rigid(rigid) => rigid.reads_other_files(),
            Self::Skeleton(_) => false,
        }
    }

    fn resolve(&mut self, folder: &Path) {
        match self {
            Self::Solid(solid) => solid.resolve(folder),
            Self::Rigid(rigid) => rigid.resolve(folder),
            Self::Skeleton(skeleton) => skeleton.resolve(folder),
        }
    }
}

/// Bodies, and what holds and pushes them: plain data from which a [`World`](crate::World) is built.
///
/// Each table is checked as it is added. Mesh files are read, and names are looked up, when the
/// world is built, so tables can come in any order. Numbers are in SI units, angles in radians.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) world: WorldSettings,
    pub(crate) bodies: Vec<(String, Body)>,
    pub(crate) pins: Vec<(String, Pin)>,
    pub(crate) loads: Vec<(String, Load)>,
    pub(crate) joints: Vec<(String, Joint)>,
    pub(crate) probes: Vec<(String, Probe)>,
    source: Option<Arc<Source>>,
    /// The name of the file that it was loaded from.
    file_name: Option<String>,
    held: Option<bundle::Held>,
}

impl Scene {
    /// An empty scene with these settings.
    pub fn new(settings: WorldSettings) -> Result<Self> {
        (settings.check(&Rule::PLAIN)).map_err(|error| error.under("world"))?;
        Ok(Self {
            world: settings,
            ..Self::default()
        })
    }

    /// Reads a scene file. Paths in it start from its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = pliant_formats::read_text(path, MOST_BYTES);
        Self::load_text(
            &text.map_err(|cause| Error::scene(cause.to_string()))?,
            path,
        )
    }

    /// The scene that a file at `path` would be, if it held this text.
    pub(crate) fn load_text(text: &str, path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::scene(format!("cannot read {}: {cause}", path.display()));
        let mut scene = Self::parse(text, Some(path.to_owned()))?;
        scene.file_name = path.file_name().map(|name| name.display().to_string());
        // The working folder may change before the meshes are read.
        let path = std::path::absolute(path).map_err(unreadable)?;
        for (_, body) in &mut scene.bodies {
            body.resolve(path.parent().unwrap_or(&path));
        }
        Ok(scene)
    }

    /// Reads a scene from TOML text. Paths in it start from the working folder.
    pub fn loads(text: &str) -> Result<Self> {
        Self::parse(text, None)
    }

    /// Reads a scene from a table that is laid out like a scene file.
    pub fn from_table(table: &Value) -> Result<Self> {
        if let Some(format) = table.get("format") {
            check_format(format).map_err(|error| error.under("format"))?;
        }
        let mut scene = Self::default();
        for (section, value) in table.entries()? {
            match section.as_str() {
                "format" => {}
                "world" => {
                    scene.world = WorldSettings::read_checked(value, &Rule::PLAIN)
                        .map_err(|error| error.under(section))?;
                }
                _ => scene.add_section(section, value)?,
            }
        }
        Ok(scene)
    }

    /// Adds a deformable body.
    pub fn add_solid(&mut self, name: &str, solid: Solid) -> Result<&mut Self> {
        check_entry("solid", name, &solid, &self.bodies)?;
        self.bodies.push((name.into(), Body::Solid(solid.into())));
        Ok(self)
    }

    /// Adds a rigid body or a collider.
    pub fn add_rigid(&mut self, name: &str, rigid: Rigid) -> Result<&mut Self> {
        check_entry("rigid", name, &rigid, &self.bodies)?;
        self.bodies.push((name.into(), Body::Rigid(rigid.into())));
        Ok(self)
    }

    /// Adds spheres that are joined by elastic links.
    pub fn add_skeleton(&mut self, name: &str, skeleton: Skeleton) -> Result<&mut Self> {
        check_entry("skeleton", name, &skeleton, &self.bodies)?;
        self.bodies
            .push((name.into(), Body::Skeleton(skeleton.into())));
        Ok(self)
    }

    /// Adds a probe, by which a haptic loop can touch a body.
    pub fn add_probe(&mut self, name: &str, probe: Probe) -> Result<&mut Self> {
        check_entry("probe", name, &probe, &self.probes)?;
        self.probes.push((name.into(), probe));
        Ok(self)
    }

    /// Holds vertices of a body to the world.
    pub fn add_pin(&mut self, name: &str, pin: Pin) -> Result<&mut Self> {
        check_entry("pin", name, &pin, &self.pins)?;
        self.pins.push((name.into(), pin));
        Ok(self)
    }

    /// Applies a force or a pressure to a body.
    pub fn add_load(&mut self, name: &str, load: Load) -> Result<&mut Self> {
        check_entry("load", name, &load, &self.loads)?;
        self.loads.push((name.into(), load));
        Ok(self)
    }

    /// Joins a rigid body to the world.
    pub fn add_joint(&mut self, name: &str, joint: Joint) -> Result<&mut Self> {
        check_entry("joint", name, &joint, &self.joints)?;
        self.joints.push((name.into(), joint));
        Ok(self)
    }

    /// Adds what a scene file would hold under `[section.name]`, with the same checks and messages.
    pub fn add_table(&mut self, section: &str, name: &str, table: &Value) -> Result<&mut Self> {
        fn read<T: Setting>(section: &str, name: &str, table: &Value) -> Result<T> {
            T::read(table, &Rule::PLAIN).map_err(|error| error.in_table(section, name))
        }
        match section {
            "solid" => self.add_solid(name, read(section, name, table)?),
            "rigid" => self.add_rigid(name, read(section, name, table)?),
            "skeleton" => self.add_skeleton(name, read(section, name, table)?),
            "probe" => self.add_probe(name, read(section, name, table)?),
            "pin" => self.add_pin(name, read(section, name, table)?),
            "load" => self.add_load(name, read(section, name, table)?),
            "joint" => self.add_joint(name, read(section, name, table)?),
            _ => Err(unknown_section(section)),
        }
    }

    /// The JSON Schema of scene files, for editors.
    pub fn json_schema() -> String {
        format!("{:#}\n", schema::scene())
    }

    fn parse(text: &str, file: Option<PathBuf>) -> Result<Self> {
        let source = Source::parse(text, file)?;
        let mut scene = Self::from_table(&source.value()).map_err(|error| source.locate(error))?;
        // TOML gathers all solids in one table, and all rigid bodies in another.
        (scene.bodies).sort_by_key(|(name, body)| source.offset(body.section(), name));
        scene.source = Some(Arc::new(source));
        Ok(scene)
    }

    fn add_section(&mut self, section: &str, tables: &Value) -> Result<()> {
        if !SECTIONS.contains(&section) {
            return Err(unknown_section(section));
        }
        let unnamed = || {
            Error::scene(format!("each {section} needs a name of its own"))
                .with_remedy(format!("start it with [{section}.NAME]"))
                .under(section)
        };
        let tables = tables.entries().map_err(|_| unnamed())?;
        if tables.iter().any(|(_, table)| table.entries().is_err()) {
            return Err(unnamed());
        }
        for (name, table) in tables {
            self.add_table(section, name, table)?;
        }
        Ok(())
    }

    pub(crate) fn file_name(&self) -> Option<String> {
        self.file_name.clone()
    }

    /// Points an error at its line, if its table came from text.
    pub(crate) fn locate(&self, error: Error) -> Error {
        match &self.source {
            Some(source) => source.locate(error),
            None => error,
        }
    }
}

fn check_format(value: &Value) -> Result<()> {
    match u32::read_checked(value, &Rule::PLAIN.at_least(1.0))? {
        ..=FORMAT => Ok(()),
        newer => Err(Error::scene(format!(
            "the scene is in format {newer}, and this version of Pliant reads format {FORMAT}"
        ))
        .with_remedy("upgrade Pliant")),
    }
}

pub(crate) fn unknown_section(section: &str) -> Error {
    use crate::vocabulary::Table;
    let error = if WorldSettings::key(section).is_ok() {
        Error::scene("is a key of the world").with_remedy("put it under [world]")
    } else {
        let known = [&["format", "world"], &SECTIONS[..]].concat();
        Error::unknown("table", section, &known)
    };
    error.under(section)
}

fn check_entry<T>(
    section: &str,
    name: &str,
    settings: &impl Setting,
    taken: &[(String, T)],
) -> Result<()> {
    let checked = if name.is_empty() || name.chars().any(char::is_control) {
        Err(Error::scene(
            "a name cannot be empty or hold control characters",
        ))
    } else if taken.iter().any(|entry| entry.0 == name) {
        Err(Error::scene(format!("the name `{name}` is already taken"))
            .with_remedy("choose another; all kinds of body share their names"))
    } else {
        settings.check(&Rule::PLAIN)
    };
    checked.map_err(|error| error.in_table(section, name))
}
