//! The keys of `[solid.NAME]` and `[rigid.NAME]`.

use super::PullSettings;
use super::world_settings::MESH_UNIT;
use crate::vocabulary::{Dimension, Rule, choices, setters, settings, table};
use crate::{
    Animated, Bone, Driven, Error, Frames, Mapped, Material, MeshShape, Multigrid, Names, Preset,
    Result, Scale, Shape, Skeleton, Surface, Target,
};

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
        setters!(Skeleton.shared $keys);
    };
}

shared_settings! {
    optional {
        /// The length of one unit in its files of shapes and frames, such as `"mm"`. It scales
        /// nothing else.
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
        /// This body's own gravity. A rigid body's cannot be mapped. Default: the world's.
        gravity: Mapped<[f64; 3]> = Rule::of(Dimension::ACCELERATION),
        /// A total force, spread by mass. A map, which a rigid body cannot have, multiplies each
        /// vertex's share. Default: none.
        external_force: Mapped<[f64; 3]> = Rule::of(Dimension::FORCE),
        /// Coulomb's coefficient. A pair of bodies uses the geometric mean. Default: 0.5.
        friction: Mapped<f64> = Rule::PLAIN.at_least(0.0),
        /// The radius of the contact layer on each side of the surface. Two bodies rest apart by
        /// the sum of theirs. Default: the world's.
        thickness: Mapped<f64> = Rule::positive(Dimension::LENGTH),
        /// Sets the surface in by its `thickness`, so that it touches others at its drawn size, with
        /// only its edges rounded. An open surface is left as it is. The `thickness` cannot then
        /// change. Default: false.
        shrink: bool = Rule::PLAIN,
        /// The pressure on the contact layer for each metre that it is pressed in, which makes it
        /// a cushion. Surfaces still never cross. Default: `inf`, a hard layer.
        contact_stiffness: Mapped<f64> = Rule::positive(Dimension::CONTACT_STIFFNESS).or_infinite(),
        /// Whether it meets solids and moving rigid bodies. With a map, a face does if its three
        /// vertices do. Default: true.
        collide_with_bodies: Mapped<bool> = Rule::PLAIN,
        /// Whether it meets planes and kinematic bodies. Default: true.
        collide_with_colliders: Mapped<bool> = Rule::PLAIN,
        /// Whether a solid's surface meets itself. Default: true.
        self_contact: Animated<bool> = Rule::PLAIN,
        /// The bodies that it passes through. Default: none.
        ignore: Names = Rule::PLAIN,
    }
    reserved []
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
        /// An animated shape with the same vertices, toward which it is pulled. Default: none.
        target: Target = Rule::PLAIN,
        /// An animated mesh inside it, which pulls the material around it. Default: none.
        bone: Bone = Rule::PLAIN,
        /// A mesh that receives its motion in the results: a file, or a table with a `shape`. It
        /// is embedded, unless it has as many vertices as the body. Default: none.
        driven: Driven = Rule::PLAIN,
        /// How a grid's equations are solved. Default: the world's, key by key.
        multigrid: Multigrid = Rule::PLAIN,
    }
    reserved []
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
        /// Makes it a collider, which follows its `position`, `rotation` and `frames` whatever
        /// pushes on it. A plane always is one. Default: false.
        kinematic: bool = Rule::PLAIN,
        /// Vertices closer than this, after scaling, are welded. 0 welds only those in one place,
        /// and leaves cracks and holes open.
        /// Default: 1e-6, or a millionth of the diagonal if that is less.
        merge_distance: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
        /// The cell size of a signed distance field by which a closed mesh collides instead. That
        /// is approximate, and does not guarantee that nothing passes through. Default: none.
        distance_field: f64 = Rule::positive(Dimension::LENGTH),
        /// The animation of a kinematic body's vertices, in its own coordinates. Default: none.
        frames: Frames = Rule::PLAIN,
    }
    reserved []
}

impl BodySettings {
    /// Refuses what only a collider can do.
    pub(super) fn check_as_moving(&self, remedy: &str) -> Result<()> {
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

    pub(crate) fn fixed_by_shrink() -> Error {
        Error::scene("cannot change, as `shrink` has set the surface in by it")
            .with_remedy("give one value in the scene, or leave `shrink` out")
            .under("thickness")
    }

    pub(super) fn check_together(&self, reads_file: bool) -> Result<()> {
        if self.shrink == Some(true) && self.thickness.as_ref().is_some_and(Mapped::is_keyed) {
            return Err(Self::fixed_by_shrink());
        }
        if self.mesh_unit.is_some_and(|unit| unit != 1.0) && !reads_file {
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

    /// Its target, then its bone, if it has them.
    pub(crate) fn pulls(&self) -> impl Iterator<Item = &PullSettings> {
        let target = self.target.iter().map(|own| &own.shared);
        target.chain(self.bone.iter().map(|own| &own.shared))
    }

    pub(super) fn reads_other_files(&self) -> bool {
        self.pulls().any(PullSettings::reads_file)
            || self.driven.iter().any(|own| own.0.file().is_some())
    }

    fn check_together(&self) -> Result<()> {
        if self.shape.is_plane() {
            let error = Error::scene("a plane cannot be a solid");
            return Err(error.with_remedy("make it a rigid body").under("shape"));
        }
        if self.multigrid.is_some() && self.element != Some(Element::Grid) {
            return Err(Multigrid::without_grid().under("multigrid"));
        }
        (self.shared).check_together(self.shape.file().is_some() || self.reads_other_files())?;
        (self.shared).check_as_moving("to move part of a solid, pin it and animate the `offset`")
    }
}

impl Rigid {
    pub(crate) fn is_collider(&self) -> bool {
        self.kinematic == Some(true) || self.shape.is_plane()
    }

    pub(super) fn reads_other_files(&self) -> bool {
        self.frames.iter().any(|own| own.file.is_some())
    }

    fn check_frames(&self) -> Result<()> {
        let (message, remedy) = match self {
            Self { frames: None, .. } => return Ok(()),
            _ if self.shape.is_plane() => ("a plane has no vertices to move", "use a mesh"),
            _ if !self.is_collider() => (
                "only a kinematic body can follow frames",
                "add `kinematic = true`, or make it a solid with a `target`",
            ),
            _ if self.distance_field.is_some() => (
                "a distance field cannot deform",
                "leave `distance_field` out",
            ),
            _ if self.shared.shrink == Some(true) => (
                "a surface that follows frames cannot be shrunk",
                "leave `shrink` out",
            ),
            _ => return Ok(()),
        };
        Err(Error::scene(message).with_remedy(remedy))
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
        self.check_frames().map_err(|error| error.under("frames"))?;
        (self.shared).check_together(self.shape.file().is_some() || self.reads_other_files())?;
        if self.is_collider() {
            self.shared.check_as_collider()
        } else {
            self.shared.check_as_moving("add `kinematic = true`")
        }
    }
}

impl From<&Surface> for Shape {
    fn from(surface: &Surface) -> Self {
        let mesh = MeshShape::new(surface.vertices.clone());
        mesh.triangles(surface.triangles.clone()).into()
    }
}
