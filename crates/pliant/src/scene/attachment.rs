//! The keys of `[pin.NAME]`, `[load.NAME]` and `[joint.NAME]`.

use super::shape::check_direction;
use crate::vocabulary::{Dimension, Form, Paths, Rule, Setting, choices, settings};
use crate::{Animated, Error, Limits, Quantity, Result, Selection, Value};

settings! {
    /// Vertices held to the world or to a rigid body: the table `[pin.NAME]`.
    pub struct Pin, checked by check_keys;
    required {
        /// The name of a solid or a moving rigid body.
        body: String = Rule::PLAIN,
        /// The vertices that are held.
        select: Selection = Rule::PLAIN,
    }
    optional {
        /// The rigid body that carries them, and bears their force. Faces with a held vertex never
        /// collide with it. Default: the world.
        to: String = Rule::PLAIN,
        /// How far they are moved from where they start, along axes that turn with `to`.
        /// Default: not at all.
        offset: Animated<[f64; 3]> = Rule::of(Dimension::LENGTH),
        /// The axes along which they are held: the world's, which then turn with `to`.
/// Default: `"xyz"`.
        axes: Axes = Rule::PLAIN,
        /// Whether the pin holds. Default: true.
        enabled: Animated<bool> = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// An applied force, torque or pressure: the table `[load.NAME]`.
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
        /// centre of mass. A load needs one of `force`, `torque` and `pressure`.
        force: Animated<[f64; 3]> = Rule::of(Dimension::FORCE),
        /// A torque, in world axes. On a solid it is spread over the selection as the shear is in
        /// a twisted shaft.
        torque: Animated<[f64; 3]> = Rule::of(Dimension::TORQUE),
        /// A pressure on a solid. It pushes into the faces, and follows them as they turn and
        /// stretch; a negative one pulls.
        pressure: Animated<f64> = Rule::of(Dimension::PRESSURE),
    }
    reserved []
}

choices! {
    /// The motion that a joint allows.
    pub enum JointType as "joint" {
        /// Travel along an axis, without turning.
        Slider = "slider",
        /// None: the two move as one.
        Fixed = "fixed",
        /// Turning about an axis.
        Hinge = "hinge",
        /// Any turning about a point.
        Ball = "ball",
    }
    reserved []
}

settings! {
    /// A rigid body joined to another, or to the world: the table `[joint.NAME]`.
    pub struct Joint, checked by check_axis;
    required {
        /// The motion that it allows.
        r#type: JointType = Rule::PLAIN,
        /// The name of a moving rigid body.
        body: String = Rule::PLAIN,
    }
    optional {
        /// The name of another rigid body, which may be kinematic. Default: the world.
        to: String = Rule::PLAIN,
        /// The direction of a slider's travel, or about which a hinge turns by the right-hand
        /// rule, in world axes at the start. Both need it.
        axis: [f64; 3] = Rule::PLAIN,
        /// A ball's centre, or a point on a hinge's axis, in world coordinates at the start.
        /// Default: the body's centre of mass.
        anchor: [f64; 3] = Rule::of(Dimension::LENGTH),
        /// The least and the greatest position: angles of a hinge, lengths of a slider. It starts
        /// at 0, and stops dead at each. Default: none.
        limits: Limits = Rule::PLAIN,
        /// Whether the two bodies collide with each other. Default: false.
        collide: bool = Rule::PLAIN,
        /// What drives a hinge or a slider. Default: nothing.
        motor: Motor = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// A joint's `motor`. It takes one of `speed`, `position` and `effort`: in radians and newton
    /// metres for a hinge, and in metres and newtons for a slider.
    #[derive(Default)]
pub struct Motor, checked by check_command;
    required {}
    optional {
        /// The speed that it keeps. With a `max_effort`, a speed of 0 is a brake.
        speed: Animated<Quantity> = Rule::PLAIN,
        /// The position that it goes to, within a step unless `max_effort` slows it.
        position: Animated<Quantity> = Rule::PLAIN,
        /// The torque or the force that it applies.
        effort: Animated<Quantity> = Rule::PLAIN,
        /// The greatest torque or force. Default: whatever it takes.
        max_effort: Animated<Quantity> = Rule::PLAIN.at_least(0.0),
    }
    reserved []
}

/// Refuses a table that has none of three keys, or several.
fn check_one_of(given: [(&str, bool); 3], owner: &str, remedy: &str) -> Result<()> {
    let [a, b, c] = given.map(|key| key.0);
    match *Vec::from_iter(given.iter().filter(|key| key.1).map(|key| key.0)) {
        [] => Err(Error::scene(format!("`{a}` is missing"))
            .with_remedy(format!("give a {owner} its `{a}`, its `{b}` or its `{c}`"))),
        [first, second, ..] => Err(
            Error::scene(format!("give `{first}` or `{second}`, not both"))
                .with_remedy(remedy)
                .under(second),
        ),
        _ => Ok(()),
    }
}

impl Load {
    fn check_force(&self) -> Result<()> {
        let given = [
            ("force", self.force.is_some()),
            ("torque", self.torque.is_some()),
            ("pressure", self.pressure.is_some()),
        ];
        check_one_of(given, "load", "add a second load")
    }
}

impl Motor {
    fn check_command(&self) -> Result<()> {
        let given = [
            ("speed", self.speed.is_some()),
            ("position", self.position.is_some()),
            ("effort", self.effort.is_some()),
        ];
        check_one_of(
            given,
            "motor",
            "to bound its force, use `max_effort`; to bound its travel, the joint's `limits`",
        )
    }
}

impl JointType {
    /// Whether it has one freedom, along or about an axis.
    pub(crate) fn has_axis(self) -> bool {
        matches!(self, Self::Hinge | Self::Slider)
    }
}

impl Joint {
    /// A joint that lets `body` travel along `axis`, and do nothing else.
    pub fn slider(body: impl Into<String>, axis: [f64; 3]) -> Self {
        Self::new(JointType::Slider, body).axis(axis)
    }

    /// A joint that lets `body` turn about `axis`, and do nothing else.
    pub fn hinge(body: impl Into<String>, axis: [f64; 3]) -> Self {
        Self::new(JointType::Hinge, body).axis(axis)
    }

    fn check_axis(&self) -> Result<()> {
        if self.r#type.has_axis() {
            if self.axis.is_none() {
                let remedy = "give the direction of its motion, such as axis = [0, 0, 1]";
                return Err(Error::scene("`axis` is missing").with_remedy(remedy));
            }
            return check_direction(self.axis, "axis");
        }
        let given = [
            ("axis", self.axis.is_some()),
            ("limits", self.limits.is_some()),
            ("motor", self.motor.is_some()),
        ];
        given
            .iter()
            .find(|key| key.1)
            .map_or(Ok(()), |(key, _)| Err(Self::needs_axis().under(key)))
    }

    pub(crate) fn needs_axis() -> Error {
        Error::scene("is only for a hinge or a slider")
            .with_remedy("leave it out, or change the joint's `type`")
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

    fn write(&self, _: Paths) -> Value {
        let named = "xyz".chars().zip(self.0).filter(|own| own.1);
        Value::Text(named.map(|own| own.0).collect())
    }

    fn form() -> Form {
        Form::Choice(vec!["x", "y", "z", "xy", "xz", "yz", "xyz"])
    }
}
