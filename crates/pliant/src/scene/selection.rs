//! The keys of `select`.

use crate::vocabulary::{Dimension, Form, Paths, Rule, Setting, table};
use crate::{Error, Result, Value};

const POINT: Rule = Rule::of(Dimension::LENGTH);
const RADIUS: Rule = Rule::positive(Dimension::LENGTH);
const CREASE: Rule = Rule::of(Dimension::ANGLE)
    .at_least(0.0)
    .below(std::f64::consts::PI)
    .otherwise("a bare number is in radians; for degrees, write \"30 deg\"");

table! {
    pub(crate) struct Ball, checked by check_keys;
    required {
        /// Its centre.
        center: [f64; 3] = POINT,
        /// Its radius.
        radius: f64 = RADIUS,
    }
    optional {}
    reserved []
}

table! {
    pub(crate) struct Cylinder, checked by check_length;
    required {
        /// The centre of one end.
        start: [f64; 3] = POINT,
        /// The centre of the other.
        end: [f64; 3] = POINT,
        /// Its radius.
        radius: f64 = RADIUS,
    }
    optional {}
    reserved []
}

table! {
    pub(crate) struct SmoothFace, checked by check_keys;
    required {
        /// A point on the face, or nearer to it than to any other.
        near: [f64; 3] = POINT,
    }
    optional {
        /// The face ends at edges where the surface turns by more than this. Default: 35 degrees.
        angle: f64 = CREASE,
    }
    reserved []
}

table! {
    /// One part of a selection. Exactly one key is given.
    #[derive(Default)]
    pub(crate) struct Region, checked by check_single;
    required {}
    optional {
        /// These vertices, counted from 0 in the order of the shape or its file.
        vertices: Vec<u32> = Rule::PLAIN,
        /// The vertices in a box, given as `[low corner, high corner]`.
        r#box: [[f64; 3]; 2] = POINT,
        /// The vertices in a ball: `{ center, radius }`.
        sphere: Ball = Rule::PLAIN,
        /// The vertices in a cylinder: `{ start, end, radius }`.
        cylinder: Cylinder = Rule::PLAIN,
        /// The smooth patch of the surface that is nearest to a point, such as the wall of a bolt
        /// hole: `{ near, angle }`. It ends at edges where the surface turns by more than `angle`,
        /// by default `"35 deg"`.
        face: SmoothFace = Rule::PLAIN,
        /// The vertices or faces that have this name in the mesh file.
        group: String = Rule::PLAIN,
    }
    reserved []
}

impl SmoothFace {
    /// The turn that ends the face: more than in a hole of twelve sides, less than at a chamfer.
    pub fn crease(&self) -> f64 {
        self.angle.unwrap_or(35_f64.to_radians())
    }
}

impl Cylinder {
    fn check_length(&self) -> Result<()> {
        if self.start == self.end {
            return Err(Error::scene("must differ from `start`").under("end"));
        }
        Ok(())
    }
}

impl Region {
    fn check_single(&self) -> Result<()> {
        let given = [
            self.vertices.is_some(),
            self.r#box.is_some(),
            self.sphere.is_some(),
            self.cylinder.is_some(),
            self.face.is_some(),
            self.group.is_some(),
        ];
        if given.into_iter().filter(|&given| given).count() != 1 {
            let error = Error::scene(
                "needs one of `vertices`, `box`, `sphere`, `cylinder`, `face` and `group`",
            );
            return Err(error.with_remedy("to join several, list them: [{ ... }, { ... }]"));
        }
        match self.r#box {
            Some([low, high]) if (0..3).any(|axis| low[axis] > high[axis]) => {
                let error = Error::scene("the first corner is above the second on some axis");
                Err(error.with_remedy("write [low, high]").under("box"))
            }
            _ => Ok(()),
        }
    }
}

/// Some of a body's vertices and faces. Regions are in world coordinates, where the scene puts the body, and
/// include their borders.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection(pub(crate) Vec<Region>);

impl Selection {
    /// These vertices, counted from 0 in the order of the shape or its file.
    pub fn vertices(indices: impl IntoIterator<Item = u32>) -> Self {
        Self(vec![Region {
            vertices: Some(indices.into_iter().collect()),
            ..Region::default()
        }])
    }

    /// The vertices in the box between two corners.
    pub fn in_box(low: [f64; 3], high: [f64; 3]) -> Self {
        Self(vec![Region {
            r#box: Some([low, high]),
            ..Region::default()
        }])
    }

    /// The vertices in a ball.
    pub fn in_sphere(center: [f64; 3], radius: f64) -> Self {
        Self(vec![Region {
            sphere: Some(Ball { center, radius }),
            ..Region::default()
        }])
    }

    /// The vertices in the cylinder between the centres of two ends.
    pub fn in_cylinder(start: [f64; 3], end: [f64; 3], radius: f64) -> Self {
        Self(vec![Region {
            cylinder: Some(Cylinder { start, end, radius }),
            ..Region::default()
        }])
    }

    /// The smooth patch of the surface that is nearest to a point. It ends at edges where the
    /// surface turns by more than `angle`, rad; by default 35 degrees.
    pub fn face(near: [f64; 3], angle: Option<f64>) -> Self {
        Self(vec![Region {
            face: Some(SmoothFace { near, angle }),
            ..Region::default()
        }])
    }

    /// The vertices or faces that have this name in the mesh file.
    pub fn group(name: impl Into<String>) -> Self {
        Self(vec![Region {
            group: Some(name.into()),
            ..Region::default()
        }])
    }

    /// The vertices in this selection or in `other`.
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Applies `visit` to each region, and says in an error which one failed.
    pub(crate) fn try_for_each(&self, mut visit: impl FnMut(&Region) -> Result<()>) -> Result<()> {
        (self.0.iter().enumerate()).try_for_each(|(index, region)| {
            visit(region).map_err(|error| match self.0.len() {
                1 => error,
                _ => error.in_item(index),
            })
        })
    }
}

impl Setting for Selection {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::List(_) => Vec::read(value, rule).map(Self),
            Value::Table(_) => Ok(Self(vec![Region::read(value, rule)?])),
            _ => Err(value.mismatch("a table such as { vertices = [0, 1] }, or a list of them")),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        if self.0.is_empty() {
            return Err(Error::scene("the selection is empty"));
        }
        self.try_for_each(|region| region.check(rule))
    }

    fn write(&self, paths: Paths) -> Value {
        match &self.0[..] {
            [region] => region.write(paths),
            _ => self.0.write(paths),
        }
    }

    fn form() -> Form {
        Form::Either(vec![Region::form(), Vec::<Region>::form()])
    }
}
