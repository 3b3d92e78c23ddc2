//! The keys of `[solid.NAME]` and `[rigid.NAME]`.

use super::world_settings::MESH_UNIT;
use crate::vocabulary::{Dimension, Form, Rule, Setting, choices, setters, settings, table};
use crate::{Animated, Error, Material, MeshShape, Preset, Result, Shape, Surface, Value};

/// Defines the keys that all bodies share, and gives each kind of body their builder methods.
macro_rules! shared_settings {
    (optional $keys:tt reserved $reserved:tt) => {
        table! {
            /// The keys of any body.
            #[derive(Default)]
            pub(crate) struct BodySettings;
            required {}
            optional $keys
            reserved $reserved
        }
        setters!(Solid.shared $keys);
        setters!(Rigid.shared $keys);
    };
}

shared_settings! {
    optional {
        /// The length of one unit in the shape's file, such as `"mm"`. It scales nothing else.
        /// 3MF and STEP files state their own. Default: the world's.
        mesh_unit: f64 = MESH_UNIT,
        /// A factor on the shape, or one for each of its own axes. Default: 1.
        scale: Scale = Rule::PLAIN.above(0.0),
        /// Angles about the fixed x, then y, then z axes, after scaling. Only a collider's can be
        /// animated. Default: none.
        rotation: Animated<[f64; 3]> = Rule::of(Dimension::ANGLE),
        /// Where the shape's origin is put. Only a collider's can be animated. Default: the origin.
        position: Animated<[f64; 3]> = Rule::of(Dimension::LENGTH),
        /// The starting velocity of the centre of mass. Default: at rest.
        velocity: [f64; 3] = Rule::of(Dimension::SPEED),
        /// The starting spin about the centre of mass, in world axes. Default: none.
        angular_velocity: [f64; 3] = Rule::of(Dimension::ANGULAR_SPEED),
        /// This body's own gravity. Default: the world's.
        gravity: Animated<[f64; 3]> = Rule::of(Dimension::ACCELERATION),
        /// A total force, spread by mass. Default: none.
        external_force: Animated<[f64; 3]> = Rule::of(Dimension::FORCE),
        /// Coulomb's coefficient. A pair of bodies uses the geometric mean. Default: 0.5.
        friction: Animated<f64> = Rule::PLAIN.at_least(0.0),
        /// The radius of the contact layer on each side of the surface. Two bodies rest apart by
        /// the sum of theirs. Default: the world's.
        thickness: Animated<f64> = Rule::positive(Dimension::LENGTH),
        /// Sets the surface in by its `thickness`, so that it touches others at its drawn size, with
        /// only its edges rounded. An open surface is left as it is. Default: false.
        shrink: bool = Rule::PLAIN,
        /// Whether it meets solids and moving rigid bodies. Default: true.
        collide_with_bodies: Animated<bool> = Rule::PLAIN,
        /// Whether it meets planes and kinematic bodies. Default: true.
        collide_with_colliders: Animated<bool> = Rule::PLAIN,
        /// Whether a solid's surface meets itself. Default: true.
        self_contact: Animated<bool> = Rule::PLAIN,
        /// The bodies that it passes through. Default: none.
        ignore: Names = Rule::PLAIN,
    }
    reserved ["contact_stiffness"]
}

choices! {
    /// The kind of finite element in a solid.
    pub enum Element as "element" {
        /// Four-node tetrahedra. They are too stiff in bending unless the mesh is fine.
        Linear = "linear",
        /// Ten-node tetrahedra, which bend truly even on a coarse mesh: the choice for stresses.
        Quadratic = "quadratic",
        /// Cubes of `cell_size` in a hidden lattice, which carries the surface: for flesh, and for
        /// shapes that are hard to mesh.
        Grid = "grid",
    }
    reserved []
}

settings! {
    /// A deformable body: the table `[solid.NAME]`.
    pub struct Solid: BodySettings, checked by check_together;
    required {
        /// Its shape at rest: tetrahedra, a surface that is then filled with them, or a generated
        /// shape.
        shape: Shape = Rule::PLAIN,
    }
    optional {
        /// What it is made of: a preset's name, or a table. Default: `"steel"`.
        material: Material = Rule::PLAIN,
        /// The kind of finite element. Default: `"quadratic"` in a static scene, or else
        /// `"linear"`.
        element: Element = Rule::PLAIN,
        /// The size of the tetrahedra that fill a surface, or of a grid's cells, after scaling.
        /// Default: the world's, or else what makes about 8,000.
        cell_size: f64 = Rule::positive(Dimension::LENGTH),
        /// Vertices closer than this, after scaling, are welded; 0 welds none. Default: 1e-6, or
        /// 1/100 of the shortest edge if that is less.
        merge_distance: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
    }
    reserved ["target", "bone", "driven", "multigrid"]
}

settings! {
    /// A body that keeps its shape: the table `[rigid.NAME]`.
    pub struct Rigid: BodySettings, checked by check_together;
    required {
        /// Its shape. Of tetrahedra, the boundary is used.
        shape: Shape = Rule::PLAIN,
    }
    optional {
        /// Its density, unless `mass` is given. Default: 1000.
        density: Animated<f64> = Rule::positive(Dimension::DENSITY),
        /// Its mass, in place of `density`. An open surface needs it, and moves as a thin shell.
        mass: Animated<f64> = Rule::positive(Dimension::MASS),
        /// Makes it a collider, which follows its `position` and `rotation` whatever pushes on it.
        /// A plane always is one. Default: false.
        kinematic: bool = Rule::PLAIN,
        /// Vertices closer than this, after scaling, are welded; 0 welds only those in one place.
        /// Default: 1e-6, or a millionth of the diagonal if that is less.
        merge_distance: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
        /// The cell size of a signed distance field by which a closed mesh collides instead. That
        /// is approximate, and does not guarantee that nothing passes through. Default: none.
        distance_field: f64 = Rule::positive(Dimension::LENGTH),
    }
    reserved ["frames"]
}

impl BodySettings {
    /// Refuses what only a collider can do.
    fn check_as_moving(&self, remedy: &str) -> Result<()> {
        for (key, value) in [("position", &self.position), ("rotation", &self.rotation)] {
            if value.as_ref().is_some_and(Animated::is_keyed) {
                let error = Error::scene("only a kinematic body can follow keys or a wave");
                return Err(error.with_remedy(remedy).under(key));
            }
        }
        Ok(())
    }

    /// Refuses what would have no effect on a collider.
    pub(crate) fn check_as_collider(&self) -> Result<()> {
        let moves = |vector: Option<[f64; 3]>| vector.is_some_and(|vector| vector != [0.0; 3]);
        let pushed = (self.external_force.as_ref()).is_some_and(|force| *force != [0.0; 3].into());
        let (key, followed) = if moves(self.velocity) {
            ("velocity", "position")
        } else if moves(self.angular_velocity) {
            ("angular_velocity", "rotation")
        } else if pushed {
            ("external_force", "position")
        } else if self
            .gravity
            .as_ref()
            .is_some_and(|own| *own != [0.0; 3].into())
        {
            ("gravity", "position")
        } else {
            return Ok(());
        };
        let error = Error::scene("has no effect on a plane or a kinematic body");
        let remedy = format!("move it with {followed} = {{ keys = [[time, [x, y, z]], ...] }}");
        Err(error.with_remedy(remedy).under(key))
    }

    fn check_mesh_unit(&self, shape: &Shape) -> Result<()> {
        if self.mesh_unit.is_some_and(|unit| unit != 1.0) && shape.file().is_none() {
            let error = Error::scene("only scales coordinates that are read from a file");
            return Err(error.with_remedy("use `scale`").under("mesh_unit"));
        }
        Ok(())
    }
}

impl Solid {
    pub(crate) fn made_of(&self) -> Material {
        self.material.clone().unwrap_or(Preset::Steel.into())
    }

    fn check_together(&self) -> Result<()> {
        if self.shape.is_plane() {
            let error = Error::scene("a plane cannot be a solid");
            return Err(error.with_remedy("make it a rigid body").under("shape"));
        }
        self.shared.check_mesh_unit(&self.shape)?;
        (self.shared).check_as_moving("to move part of a solid, pin it and animate the `offset`")
    }
}

impl Rigid {
    pub(crate) fn is_collider(&self) -> bool {
        self.kinematic == Some(true) || self.shape.is_plane()
    }

    fn check_together(&self) -> Result<()> {
        if self.mass.is_some() && self.density.is_some() {
            return Err(Error::scene("give `mass` or `density`, not both").under("mass"));
        }
        if self.shape.is_plane() && self.kinematic == Some(false) {
            let error = Error::scene("a plane is always kinematic");
            let remedy = "for a plate that forces move, use a box";
            return Err(error.with_remedy(remedy).under("kinematic"));
        }
        self.shared.check_mesh_unit(&self.shape)?;
        if self.is_collider() {
            self.shared.check_as_collider()
        } else {
            self.shared.check_as_moving("add `kinematic = true`")
        }
    }
}

/// A factor for each axis. One number, or three, convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub(crate) [f64; 3]);

impl From<f64> for Scale {
    fn from(factor: f64) -> Self {
        Self([factor; 3])
    }
}

impl From<[f64; 3]> for Scale {
    fn from(factors: [f64; 3]) -> Self {
        Self(factors)
    }
}

impl Setting for Scale {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::List(_) | Value::Array { .. } => Setting::read(value, rule).map(Self),
            _ => f64::read(value, rule).map(Self::from),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        self.0.iter().try_for_each(|&factor| rule.check(factor))
    }

    fn form() -> Form {
        Form::Either(vec![f64::form(), <[f64; 3]>::form()])
    }
}

/// Names of bodies. An array or a vector of strings converts into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Names(pub(crate) Vec<String>);

impl<T: Into<String>> From<Vec<T>> for Names {
    fn from(names: Vec<T>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<String>, const N: usize> From<[T; N]> for Names {
    fn from(names: [T; N]) -> Self {
        Vec::from(names).into()
    }
}

impl Setting for Names {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        Vec::read(value, rule).map(Self)
    }

    fn form() -> Form {
        Vec::<String>::form()
    }
}

impl From<&Surface> for Shape {
    fn from(surface: &Surface) -> Self {
        let mesh = MeshShape::new(surface.vertices.clone());
        mesh.triangles(surface.triangles.clone()).into()
    }
}
