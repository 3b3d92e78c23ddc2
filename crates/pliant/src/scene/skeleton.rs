//! The keys of `[skeleton.NAME]` and `[probe.NAME]`.

use pliant_mesh::skeleton::MAX_SPHERES;

use super::BodySettings;
use crate::vocabulary::{Dimension, Rule, settings};
use crate::{Error, Material, Result, Shape};

settings! {
    /// Spheres joined by elastic links, under a skin: the table `[skeleton.NAME]`.
    ///
    /// It needs either `shape` and `spheres`, or `nodes`.
    #[derive(Default)]
    pub struct Skeleton: BodySettings, checked by check_together;
    required {}
    optional {
        /// A closed surface to fill with `spheres`. It is also the skin.
        shape: Shape = Rule::PLAIN,
        /// How many spheres fill the `shape`, up to 20,000.
        spheres: u32 = Rule::PLAIN.at_least(1.0),
        /// What it is made of, without keys or maps. By hand, it supplies what nodes and links
        /// leave out. Default: `"steel"` for a `shape`, or else none.
        material: Material = Rule::PLAIN,
        /// The spheres, by hand, in place of `shape`.
        nodes: Vec<Node> = Rule::PLAIN,
        /// The links between the `nodes`. Default: none.
        links: Vec<Link> = Rule::PLAIN,
        /// A surface that follows the `nodes`. It may be open. Default: the spheres themselves.
        skin: Shape = Rule::PLAIN,
        /// Viscosity over stiffness, in every link. Default: the material's, or else 0.
        damping_time: f64 = Rule::of(Dimension::TIME).at_least(0.0),
        /// The normal of a plane, in world axes. Each node then moves only parallel to the plane,
        /// and turns only about the normal. Default: none.
        plane: [f64; 3] = Rule::PLAIN,
        /// The spring between its spheres and another skeleton's, in a haptic loop only. A pair
        /// uses the geometric mean. Default: 1000.
        sphere_stiffness: f64 = Rule::positive(Dimension::STIFFNESS),
    }
    reserved []
}

settings! {
    /// One sphere of a [`Skeleton`].
    pub struct Node, checked by check_together;
    required {
        /// Its centre, in the body's own coordinates.
        position: [f64; 3] = Rule::of(Dimension::LENGTH),
        /// Its radius.
        radius: f64 = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// Its density, unless `mass` is given. Default: the material's, or else 1000.
        density: f64 = Rule::positive(Dimension::DENSITY),
        /// Its mass, in place of `density`.
        mass: f64 = Rule::positive(Dimension::MASS),
        /// Whether it is held from moving and from turning. Default: false.
        fixed: bool = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// An elastic beam between two nodes of a [`Skeleton`].
    pub struct Link, checked by check_keys;
    required {
        /// The places of its ends among the skeleton's `nodes`, counted from 0.
        nodes: [u32; 2] = Rule::PLAIN,
    }
    optional {
        /// The force for each metre of stretch. Default: `EA/L`, for a round bar of the
        /// `material` with the mean radius of its ends.
        elongation: f64 = Rule::of(Dimension::STIFFNESS).at_least(0.0),
        /// The torque for each radian between the link and a node, at each end. Default: `2EI/L`.
        flexion: f64 = Rule::of(Dimension::ANGULAR_STIFFNESS).at_least(0.0),
        /// The torque for each radian of twist. Default: `GJ/L`.
        torsion: f64 = Rule::of(Dimension::ANGULAR_STIFFNESS).at_least(0.0),
    }
    reserved []
}

settings! {
    /// A ball by which a haptic loop touches a body: the table `[probe.NAME]`.
    pub struct Probe, checked by check_keys;
    required {
        /// The skeleton or the solid that it touches.
        body: String = Rule::PLAIN,
    }
    optional {
        /// Its radius. Default: 1/50 of the diagonal of the body's box.
        radius: f64 = Rule::positive(Dimension::LENGTH),
        /// Of the spring between the device and the proxy. Default: 1000.
        stiffness: f64 = Rule::positive(Dimension::STIFFNESS),
        /// Of that spring, with a handle of 0.1 kg. Default: 0.05.
        damping_ratio: f64 = Rule::PLAIN.at_least(0.0),
        /// Coulomb's coefficient between the proxy and the skin. Default: 0.
        friction: f64 = Rule::PLAIN.at_least(0.0),
        /// The greatest force that is sent to the device. Default: 10.
        max_force: f64 = Rule::positive(Dimension::FORCE),
    }
    reserved []
}

impl Node {
    fn check_together(&self) -> Result<()> {
        match self.mass.and(self.density) {
            Some(_) => Err(Error::scene("give `mass` or `density`, not both").under("mass")),
            None => Ok(()),
        }
    }
}

impl Skeleton {
    /// The shape of its skin, if it is given one.
    pub(crate) fn surface(&self) -> Option<&Shape> {
        self.shape.as_ref().or(self.skin.as_ref())
    }

    fn check_together(&self) -> Result<()> {
        let either = "give `shape` and `spheres`, or `nodes` and `links`";
        let (is_filled, skin) = match (&self.shape, &self.nodes) {
            (None, None) => return Err(Error::scene("it has no spheres").with_remedy(either)),
            (Some(_), _) => (true, "shape"),
            _ => (false, "skin"),
        };
        let (shared, mixed) = (&self.shared, "cannot stand beside `shape`");
        let damps_twice = self.damping_time.is_some()
            && self.material.iter().any(|own| own.damping_time.is_some());
        let is_uneven = shared.scale.is_some_and(|own| own.0 != [own.0[0]; 3]);
        let normal = self.plane.map(glam::DVec3::from);
        #[rustfmt::skip]
        let faults = [
            (is_filled && self.nodes.is_some(), "nodes", mixed, either),
            (is_filled && self.links.is_some(), "links", mixed, either),
            (is_filled && self.skin.is_some(), "skin", mixed, "leave it out: the shape is the skin"),
            (is_filled && self.spheres.is_none(), "shape", "needs a number of `spheres`", "add spheres = 200, say"),
            (!is_filled && self.spheres.is_some(), "spheres", "needs a `shape` to fill", either),
            (self.spheres > Some(MAX_SPHERES as u32), "spheres", "must be at most 20000", "for finer detail, use a solid"),
            (self.nodes.iter().any(Vec::is_empty), "nodes", "is empty", "give at least one node"),
            (self.surface().is_some_and(Shape::is_plane), skin, "cannot be a plane", "use a mesh or a box"),
            (normal.is_some_and(|own| own.try_normalize().is_none()), "plane", "has no direction", "give its normal, such as [0, 0, 1]"),
            (damps_twice, "damping_time", "is given in `material` too", "leave one out"),
            (!is_filled && is_uneven, "scale", "would make the spheres oval", "give one factor"),
            (shared.shrink == Some(true), "shrink", "does not apply to a skeleton, which collides by its spheres", "leave it out"),
        ];
        if let Some(&(_, key, message, remedy)) = faults.iter().find(|fault| fault.0) {
            return Err(Error::scene(message).with_remedy(remedy).under(key));
        }
        shared.check_together(self.surface().is_some_and(|own| own.file().is_some()))?;
        shared.check_as_moving("to move part of a skeleton, pin it and animate the `offset`")
    }
}
