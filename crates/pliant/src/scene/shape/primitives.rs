//! The keys of the shapes that are generated from a few numbers.

use super::{Cells, Direction, check_direction};
use crate::vocabulary::{Dimension, Rule, settings};
use crate::{Error, Result};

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
        /// The number of cells along each axis. Default: 1, which is six tetrahedra: as linear
        /// elements, far too stiff to bend.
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

settings! {
    /// A cylinder centred on the body's origin: `type = "cylinder"`.
    pub struct CylinderShape, checked by check_keys;
    required {
        /// Its radius.
        radius: f64 = Rule::positive(Dimension::LENGTH),
        /// The distance between its ends.
        length: f64 = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// How finely it is divided: 0.2 is coarse and 1 is fine. Default: 0.5.
        resolution: f64 = Rule::PLAIN.above(0.0),
        /// The direction of its length. Default: `"y"`.
        axis: Direction = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// A cylinder with round caps, centred on the body's origin: `type = "capsule"`.
    pub struct CapsuleShape, checked by check_keys;
    required {
        /// Its radius.
        radius: f64 = Rule::positive(Dimension::LENGTH),
        /// Its length without the caps.
        length: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
    }
    optional {
        /// How finely it is divided: 0.2 is coarse and 1 is fine. Default: 0.5.
        resolution: f64 = Rule::PLAIN.above(0.0),
        /// The direction of its length. Default: `"y"`.
        axis: Direction = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// A cone with the centre of its base on the body's origin: `type = "cone"`.
    pub struct ConeShape, checked by check_keys;
    required {
        /// The radius of its top: 0 for a point.
        top_radius: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
        /// The radius of its base.
        bottom_radius: f64 = Rule::positive(Dimension::LENGTH),
        /// The distance from its base to its top.
        height: f64 = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// How finely it is divided: 0.2 is coarse and 1 is fine. Default: 0.5.
        resolution: f64 = Rule::PLAIN.above(0.0),
        /// The direction of its top. Default: `"y"`.
        axis: Direction = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// A straight beam of rectangular section: `type = "beam"`.
    pub struct BeamShape, checked by check_ends;
    required {
        /// The middle of one end.
        start: [f64; 3] = Rule::of(Dimension::LENGTH),
        /// The middle of the other end.
        end: [f64; 3] = Rule::of(Dimension::LENGTH),
        /// The size of its section across `up`.
        width: f64 = Rule::positive(Dimension::LENGTH),
        /// The size of its section along `up`.
        height: f64 = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// The number of cells along it. Default: for a solid, each about as long as the section is
        /// wide, up to 64; for a rigid body, one.
        segments: u32 = Rule::PLAIN.at_least(1.0),
        /// The direction to which its height is turned. Default: `"z"`, or `"y"` if it runs along z.
        up: Direction = Rule::PLAIN,
    }
    reserved []
}

settings! {
    /// Ground under a grid of heights, centred on the body's origin in x and y:
    /// `type = "heightfield"`.
    pub struct HeightfieldShape, checked by check_grid;
    required {
        /// The z of each point, as `heights[x][y]`: at least 2 by 2.
        heights: Vec<Vec<f64>> = Rule::of(Dimension::LENGTH),
        /// Its whole extent along x and y.
        size: [f64; 2] = Rule::positive(Dimension::LENGTH),
    }
    optional {
        /// How far its flat base lies under the least height. Default: the spacing of the grid.
        base_thickness: f64 = Rule::of(Dimension::LENGTH).at_least(0.0),
    }
    reserved []
}

settings! {
    /// A single tetrahedron: `type = "tetrahedron"`.
    pub struct TetrahedronShape, checked by check_keys;
    required {
        /// Its four corners, in any order.
        vertices: [[f64; 3]; 4] = Rule::of(Dimension::LENGTH),
    }
    optional {}
    reserved []
}

impl PlaneShape {
    fn check_normal(&self) -> Result<()> {
        check_direction(self.normal, "normal")
    }
}

impl BeamShape {
    fn check_ends(&self) -> Result<()> {
        let Some(along) =
            (glam::DVec3::from(self.end) - glam::DVec3::from(self.start)).try_normalize()
        else {
            return Err(Error::scene("must differ from `start`").under("end"));
        };
        let is_along =
            |up: Direction| glam::DVec3::from(up.0).normalize().cross(along).length() <= 1e-6;
        if self.up.is_some_and(is_along) {
            let error = Error::scene("lies along the beam, so it cannot turn the section");
            return Err(error.with_remedy("give a direction across it").under("up"));
        }
        Ok(())
    }
}

impl HeightfieldShape {
    fn check_grid(&self) -> Result<()> {
        let width = self.heights.first().map_or(0, Vec::len);
        let error = match self.heights.iter().position(|row| row.len() != width) {
            Some(row) => {
                let found = self.heights[row].len();
                Error::scene(format!(
                    "is {found} long, but the first row is {width} long"
                ))
                .with_remedy("give a height for every point of the grid")
                .in_item(row)
            }
            None if self.heights.len().min(width) < 2 => {
                Error::scene("needs at least 2 rows of 2 heights")
            }
            None => return Ok(()),
        };
        Err(error.under("heights"))
    }
}
