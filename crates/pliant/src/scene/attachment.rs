//! The keys of `[pin.NAME]`, `[load.NAME]` and `[joint.NAME]`.

use super::shape::check_direction;
use crate::vocabulary::{Dimension, Form, Rule, Setting, choices, settings};
use crate::{Animated, Error, Result, Selection, Value};

settings! {
    /// Vertices held to the world: the table `[pin.NAME]`.
    pub struct Pin, checked by check_keys;
    required {
        /// The name of a solid or a moving rigid body.
        body: String = Rule::PLAIN,
        /// The vertices that are held.
        select: Selection = Rule::PLAIN,
    }
    optional {
        /// How far they are moved from where they start. Default: not at all.
        offset: Animated<[f64; 3]> = Rule::of(Dimension::LENGTH),
        /// The world axes along which they are held. Default: `"xyz"`.
        axes: Axes = Rule::PLAIN,
        /// Whether the pin holds. Default: true.
        enabled: Animated<bool> = Rule::PLAIN,
    }
    reserved ["to"]
}

settings! {
    /// An applied force or pressure: the table `[load.NAME]`.
    pub struct Load, checked by check_force;
    required {
        /// The name of a solid or a moving rigid body.
        body: String = Rule::PLAIN,
    }
    optional {
        /// Where on a solid it acts: on the selected faces of its surface, and those whose corners
        /// are all selected. If there is no such face, a force is shared evenly by the vertices.
        /// Default: the whole surface.
        select: Selection = Rule::PLAIN,
        /// The total force, in world axes, spread by area. On a rigid body it acts through the
        /// centre of mass. A load needs this or `pressure`.
        force: Animated<[f64; 3]> = Rule::of(Dimension::FORCE),
        /// A pressure on a solid. It pushes into the faces, and follows them as they turn and
        /// stretch; a negative one pulls.
        pressure: Animated<f64> = Rule::of(Dimension::PRESSURE),
    }
    reserved ["torque"]
}

choices! {
    /// The motion that a joint allows.
    pub enum JointType as "joint" {
        /// Travel along an axis, without turning.
        Slider = "slider",
    }
    reserved ["fixed", "hinge", "ball"]
}

settings! {
    /// A rigid body joined to the world: the table `[joint.NAME]`.
    pub struct Joint, checked by check_axis;
    required {
        /// The motion that it allows.
        r#type: JointType = Rule::PLAIN,
        /// The name of a moving rigid body.
        body: String = Rule::PLAIN,
    }
    optional {
        /// The direction of travel, in world axes; a slider needs it.
        axis: [f64; 3] = Rule::PLAIN,
        /// A point on the axis, in world coordinates. A slider moves alike wherever it is.
        /// Default: the body's centre of mass.
        anchor: [f64; 3] = Rule::of(Dimension::LENGTH),
    }
    reserved ["to", "limits", "collide", "motor"]
}

impl Load {
    fn check_force(&self) -> Result<()> {
        match (&self.force, &self.pressure) {
            (None, None) => Err(Error::scene("`force` is missing")
                .with_remedy("give a load its `force` or its `pressure`")),
            (Some(_), Some(_)) => Err(Error::scene("give `force` or `pressure`, not both")
                .with_remedy("add a second load")
                .under("pressure")),
            _ => Ok(()),
        }
    }
}

impl Joint {
    /// A joint that lets `body` travel along `axis`, and do nothing else.
    pub fn slider(body: impl Into<String>, axis: [f64; 3]) -> Self {
        Self::new(JointType::Slider, body).axis(axis)
    }

    fn check_axis(&self) -> Result<()> {
        if self.axis.is_none() {
            let remedy = "give the direction of travel, such as axis = [0, 0, 1]";
            return Err(Error::scene("`axis` is missing").with_remedy(remedy));
        }
        check_direction(self.axis, "axis")
    }
}

/// Some of the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axes(pub(crate) [bool; 3]);

impl Axes {
    /// The x axis.
    pub const X: Self = Self([true, false, false]);
    /// The y axis.
    pub const Y: Self = Self([false, true, false]);
    /// The z axis.
    pub const Z: Self = Self([false, false, true]);
    /// The x and y axes.
    pub const XY: Self = Self([true, true, false]);
    /// The x and z axes.
    pub const XZ: Self = Self([true, false, true]);
    /// The y and z axes.
    pub const YZ: Self = Self([false, true, true]);
    /// All three axes.
    pub const XYZ: Self = Self([true; 3]);
}

impl Setting for Axes {
    fn read(value: &Value, _rule: &Rule) -> Result<Self> {
        if let Value::Text(text) = value {
            let axes = ['x', 'y', 'z'].map(|axis| text.contains(axis));
            if !text.is_empty() && axes.iter().filter(|&&named| named).count() == text.len() {
                return Ok(Self(axes));
            }
        }
        Err(value.mismatch("some of the letters x, y and z, such as \"xz\""))
    }

    fn form() -> Form {
        Form::Choice(vec!["x", "y", "z", "xy", "xz", "yz", "xyz"])
    }
}
