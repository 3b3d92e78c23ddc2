//! The keys of `frames`, and of a solid's `target`, `bone` and `driven`.

use std::path::{Path, PathBuf};

use crate::vocabulary::{
    Dimension, Form, Key, Paths, Rule, Setting, Table, setters, settings, table,
};
use crate::{Error, Mapped, Result, Shape, Value};

settings! {
    /// The positions of a shape's vertices over time: the key `frames`. They are linear between
    /// frames, and held at the ends. A file's name alone stands for `{ file = .. }`.
    #[derive(Default)]
    pub struct Frames;
    required {}
    optional {
        /// A PC2 or MDD point cache, a `.npy` array, an OBJ sequence such as `"walk_####.obj"`, or
        /// an animated glTF. Default: the shape's own file, if that is a glTF.
        file: PathBuf = Rule::PLAIN,
        /// The name of a glTF's clip, or its number from 0. Default: its only one.
        clip: Clip = Rule::PLAIN,
        /// For each frame, the position of each vertex, in place of `file`.
        positions: Vec<Vec<[f64; 3]>> = Rule::of(Dimension::LENGTH),
        /// Frames a second. An MDD file has its own. Of a glTF clip, how finely it is sampled,
        /// by default at 120.
        rate: f64 = Rule::positive(Dimension::FREQUENCY),
        /// The time of the first frame. Default: 0.
        start: f64 = Rule::of(Dimension::TIME),
        /// Whether the first frame follows the last. Default: false.
        r#loop: bool = Rule::PLAIN,
    }
    reserved []
}

/// One of a glTF's clips. A name and a number convert into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip(pub(crate) String);

impl From<String> for Clip {
    fn from(name: String) -> Self {
        Self(name)
    }
}

impl From<&str> for Clip {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl From<u32> for Clip {
    fn from(number: u32) -> Self {
        Self(number.to_string())
    }
}

impl Setting for Clip {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        (String::read(value, rule).map(Self))
            .or_else(|_| u32::read(value, rule).map(Self::from))
            .map_err(|_| value.mismatch("a clip's name, or its number from 0"))
    }

    fn write(&self, paths: Paths) -> Value {
        self.0.write(paths)
    }

    fn form() -> Form {
        Form::Either(vec![Form::Text, Form::Integer])
    }
}

/// Makes a table a [`Setting`] that hands a file's name to `$named`.
macro_rules! table_or_name {
    ($table:ident, $named:expr, $form:expr) => {
        impl Setting for $table {
            fn read(value: &Value, _: &Rule) -> Result<Self> {
                match value {
                    Value::Text(name) => $named(name.as_str()),
                    _ => Self::read_table(value),
                }
            }

            fn check(&self, _: &Rule) -> Result<()> {
                self.check_keys()?;
                self.check_together()
            }

            fn resolve(&mut self, folder: &Path) {
                self.resolve_keys(folder);
            }

            fn write(&self, paths: Paths) -> Value {
                Value::Table(self.write_keys(paths))
            }

            fn form() -> Form {
                $form
            }
        }
    };
}

table_or_name!(
    Frames,
    |name: &str| Ok(Frames::new().file(name)),
    Form::Either(vec![Form::Text, Form::Table(Frames::keys())])
);
table_or_name!(Target, without_strength, Form::Table(Target::keys()));
table_or_name!(Bone, without_strength, Form::Table(Bone::keys()));

fn without_strength<T>(name: &str) -> Result<T> {
    let remedy = format!("write {{ shape = {name:?}, frequency = \"5 Hz\" }}");
    Err(Error::scene("a file does not say how firmly it pulls").with_remedy(remedy))
}

impl Frames {
    fn check_together(&self) -> Result<()> {
        let Some(positions) = &self.positions else {
            return Ok(());
        };
        if self.file.is_some() || self.clip.is_some() {
            let other = if self.file.is_some() { "file" } else { "clip" };
            let error = Error::scene(format!("give `positions` or `{other}`, not both"));
            return Err(error.under(other));
        }
        if positions.is_empty() {
            return Err(Error::scene("needs at least one frame").under("positions"));
        }
        if self.rate.is_none() && positions.len() > 1 {
            let remedy = "give the frames a second, such as rate = 24";
            return Err(Error::scene("`rate` is missing").with_remedy(remedy));
        }
        Ok(())
    }
}

/// Defines the keys that a target and a bone share, and gives both their builder methods.
macro_rules! pull_settings {
    ($keys:tt) => {
        table! {
            /// The keys of a target or a bone.
            #[derive(Default)]
            pub(crate) struct PullSettings;
            required {}
            optional $keys
            reserved []
        }
        setters!(Target.shared $keys);
        setters!(Bone.shared $keys);
    };
}

pull_settings! {{
    /// Its vertices at rest. A bone needs this or `inset`. Default: the body's own.
    shape: Shape = Rule::PLAIN,
    /// The animation of those vertices. Default: they stay still.
    frames: Frames = Rule::PLAIN,
    /// The stiffness of the spring at each vertex. It needs this or `frequency`.
    stiffness: Mapped<f64> = Rule::of(Dimension::STIFFNESS).at_least(0.0),
    /// The frequency at which the body would swing on the springs, whatever the mesh.
    frequency: Mapped<f64> = Rule::of(Dimension::FREQUENCY).at_least(0.0),
    /// The damping of motion relative to the animation. Default: 1, which is critical.
    damping_ratio: Mapped<f64> = Rule::PLAIN.at_least(0.0),
}}

settings! {
    /// An animated shape toward which a solid is pulled, vertex for vertex: the key `target`.
    #[derive(Default)]
    pub struct Target: PullSettings;
    required {}
    optional {}
    reserved []
}

settings! {
    /// An animated mesh inside a solid, whose vertices pull the material around them: the key
    /// `bone`.
    #[derive(Default)]
    pub struct Bone: PullSettings;
    required {}
    optional {
        /// Makes the bone from the body's surface, set in by this depth, or by less where the body
        /// is thin. `frames` and maps are then those of the body's own vertices.
        inset: f64 = Rule::positive(Dimension::LENGTH),
    }
    reserved []
}

impl PullSettings {
    fn check_strength(&self) -> Result<()> {
        match (&self.stiffness, &self.frequency) {
            (None, None) => Err(Error::scene("`frequency` is missing")
                .with_remedy("give a `frequency`, such as \"5 Hz\", or a `stiffness` per vertex")),
            (Some(_), Some(_)) => {
                Err(Error::scene("give `stiffness` or `frequency`, not both").under("frequency"))
            }
            _ => Ok(()),
        }
    }

    pub fn reads_file(&self) -> bool {
        self.shape.as_ref().and_then(Shape::file).is_some()
            || self.frames.as_ref().is_some_and(|own| own.file.is_some())
    }
}

impl Target {
    fn check_together(&self) -> Result<()> {
        self.shared.check_strength()
    }
}

impl Bone {
    fn check_together(&self) -> Result<()> {
        match (&self.shared.shape, self.inset) {
            (None, None) => Err(Error::scene("`shape` is missing")
                .with_remedy("give the bone a `shape`, or make one from the skin with `inset`")),
            (Some(_), Some(_)) => Err(Error::scene("give `shape` or `inset`, not both")
                .with_remedy("an inset is made from the body's own shape")
                .under("inset")),
            _ => self.shared.check_strength(),
        }
    }
}

/// A mesh that receives a solid's motion: the key `driven`. Whatever converts into a [`Shape`]
/// converts into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Driven(pub(crate) Shape);

impl<T: Into<Shape>> From<T> for Driven {
    fn from(shape: T) -> Self {
        Self(shape.into())
    }
}

table! {
    /// `driven`, written like a target or a bone.
    struct DrivenTable;
    required {
        /// The mesh at rest.
        shape: Shape = Rule::PLAIN,
    }
    optional {}
    reserved []
}

impl Setting for Driven {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value.get("shape") {
            Some(_) => DrivenTable::read_table(value).map(|table| Self(table.shape)),
            None => Shape::read(value, rule).map(Self),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        Key::check(Some(&self.0), "shape", rule)
    }

    fn resolve(&mut self, folder: &Path) {
        self.0.resolve(folder);
    }

    fn write(&self, paths: Paths) -> Value {
        Value::table([("shape", self.0.write(paths))])
    }

    fn form() -> Form {
        Form::Either(vec![Form::Shape, Form::Table(DrivenTable::keys())])
    }
}
