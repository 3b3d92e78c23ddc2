//! A signed distance on a sparse grid, interpolated trilinearly.
//!
//! A cube holds 4 x 4 x 4 smaller ones with the distance at the centre of each, down to bricks of
//! 4 x 4 x 4 cells with the distance at each corner. A cube is filled when it is first looked into,
//! so time and memory go only where something has come near. What it holds depends on nothing but
//! the surface, so the order of the looks changes no result.
//!
//! Directions are stored and interpolated too. The slope of the interpolated distance would not do:
//! it jumps from cell to cell, and a contact that comes to rest on such a jump never settles.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};
use std::sync::OnceLock;

use glam::{DVec3, UVec3, uvec3};

use crate::Surface;

/// Further than this many cells from the surface, no brick is filled and distances are exact.
const BAND: f64 = 4.0;

#[derive(Clone, Debug)]
enum Cube {
    Split(Box<[(f64, OnceLock<Cube>); 64]>),
    Brick(Box<Brick>),
}

#[derive(Clone, Debug)]
struct Brick {
    distances: [f32; 125],
    /// The directions in which they grow, scaled to the range of the type.
    directions: [[i16; 3]; 125],
}

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub cell: f64,
    origin: DVec3,
    /// The whole has 2 to this power of cells a side. It is even.
    shift: u32,
    root: OnceLock<Cube>,
}

/// What a look at a point found.
enum Look<'a> {
    /// The brick that it is in, and where in it, in cells.
    Brick(&'a Brick, DVec3),
    /// The least that its distance can be.
    AtLeast(f64),
    /// It is off the grid or outside the band.
    Off,
}

/// The place of an item among `side` cubed.
fn place(index: usize, side: u32) -> UVec3 {
    let index = index as u32;
    uvec3(index % side, index / side % side, index / (side * side))
}

impl Grid {
    pub fn new(surface: &Surface, cell: f64) -> Self {
        let bounds = surface.rest_boxes[0];
        let cells = bounds.extents().max_element() / cell + 2.0 * BAND;
        let shift = 2 * (cells.log(4.0).ceil() as u32).clamp(2, 15);
        Self {
            cell,
            origin: bounds.center() - 0.5 * cell * f64::from(1 << shift),
            shift,
            root: OnceLock::new(),
        }
    }

    /// The distance, and the direction in which it grows.
    pub fn sample(&self, surface: &Surface, point: DVec3) -> (f64, DVec3) {
        let exact = || surface.signed(surface.nearest(point, &[0], 0));
        let Look::Brick(brick, at) = self.look(surface, point, f64::INFINITY, 0.0) else {
            return exact();
        };
        let direction = interpolate(at, |i| DVec3::from(brick.directions[i].map(f64::from)));
        let direction = direction.try_normalize().unwrap_or_else(|| exact().1);
        (brick.distance(at), direction)
    }

    /// The distance if it is under `reach`, and else anything from there up to it. With a `slack`,
    /// it may be less than that by about so much.
    #[inline]
    pub fn at_least(&self, surface: &Surface, point: DVec3, reach: f64, slack: f64) -> f64 {
        match self.look(surface, point, reach, slack) {
            Look::Brick(brick, at) => brick.distance(at),
            Look::AtLeast(least) => least,
            Look::Off => {
                let bounds = surface.rest_boxes[0];
                let outside = point.distance(point.clamp(bounds.low, bounds.high));
                if outside > reach.max(0.0) {
                    return outside;
                }
                surface.signed(surface.nearest(point, &[0], 0)).0
            }
        }
    }

    /// The bytes that are filled so far.
    pub fn bytes(&self) -> usize {
        fn of(cube: &OnceLock<Cube>) -> usize {
            match cube.get() {
                Some(Cube::Split(parts)) => {
                    size_of_val(&**parts) + parts.iter().map(|part| of(&part.1)).sum::<usize>()
                }
                Some(Cube::Brick(values)) => size_of_val(&**values),
                None => 0,
            }
        }
        of(&self.root)
    }

    #[inline]
    fn look(&self, surface: &Surface, point: DVec3, reach: f64, slack: f64) -> Look<'_> {
        let at = (point - self.origin) * self.cell.recip();
        if !(at.cmpge(DVec3::ZERO) & at.cmplt(DVec3::splat(f64::from(1 << self.shift)))).all() {
            return Look::Off;
        }
        let (index, mut shift, mut slot) = (at.as_uvec3(), self.shift, &self.root);
        loop {
            let corner = index >> shift << shift;
            let parts = match slot.get_or_init(|| self.fill(surface, corner, shift)) {
                Cube::Brick(brick) => return Look::Brick(brick, at - corner.as_dvec3()),
                Cube::Split(parts) => parts,
            };
            shift -= 2;
            let (distance, part) = &parts[(index >> shift & 3).dot(uvec3(1, 4, 16)) as usize];
            let side = f64::from(1 << shift);
            if distance.abs() > reach.min(BAND * self.cell) || side * self.cell < slack {
                let offset = at - (index >> shift << shift).as_dvec3() - 0.5 * side;
                // An interpolated distance is within a cell of the true one.
                let doubt = (offset.length() + 1.0) * self.cell;
                if distance - doubt > reach || side * self.cell < slack {
                    return Look::AtLeast(distance - doubt);
                }
                if distance.abs() - doubt > BAND * self.cell {
                    return Look::Off;
                }
            }
            slot = part;
        }
    }

    #[cold]
    fn fill(&self, surface: &Surface, corner: UVec3, shift: u32) -> Cube {
        let (low, side) = (
            self.origin + corner.as_dvec3() * self.cell,
            self.cell * f64::from(1 << shift),
        );
        let (center, mut roots) = (low + 0.5 * side, Vec::new());
        let mut last = surface.nearest(center, &[0], 0);
        let reach = last.closest.distance + 3_f64.sqrt() * side;
        surface.gather(center, [reach, side], 0, &mut roots);
        let mut signed = |at: DVec3| {
            last = surface.nearest(low + at * (0.25 * side), &roots, last.face);
            surface.signed(last)
        };
        if shift == 2 {
            let corners: [_; 125] = from_fn(|i| signed(place(i, 5).as_dvec3()));
            let packed = |unit: DVec3| (unit * f64::from(i16::MAX)).round().as_i16vec3().into();
            return Cube::Brick(Box::new(Brick {
                distances: corners.map(|own| own.0 as f32),
                directions: corners.map(|own| packed(own.1)),
            }));
        }
        let part = |i| (signed(place(i, 4).as_dvec3() + 0.5).0, OnceLock::new());
        Cube::Split(Box::new(from_fn(part)))
    }
}

impl Brick {
    #[inline(always)]
    fn distance(&self, at: DVec3) -> f64 {
        interpolate(at, |i| f64::from(self.distances[i]))
    }
}

/// The value at a place in a brick, from those at the corners of its cells.
#[inline(always)]
fn interpolate<T>(at: DVec3, corner: impl Fn(usize) -> T) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    let cell = at.as_uvec3().min(UVec3::splat(3));
    let (first, t) = (cell.dot(uvec3(1, 5, 25)) as usize, at - cell.as_dvec3());
    let mix = |a: T, b: T, t: f64| a + (b - a) * t;
    let along_x = |i: usize| mix(corner(i), corner(i + 1), t.x);
    let along_y = |i: usize| mix(along_x(i), along_x(i + 5), t.y);
    mix(along_y(first), along_y(first + 25), t.z)
}
