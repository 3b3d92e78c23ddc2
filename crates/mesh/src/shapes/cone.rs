//! A cone, whole or cut off, and the cylinder as a cone with equal ends.
//!
//! The solid is a stack of sections. Each has the fewest rings that are no further apart than those
//! of the wider end, so elements keep their width up to the tip. Two sections with as many rings
//! are joined by prisms, and two that differ by one are joined like two levels of the sphere.

use glam::{DVec3, IVec3};

use super::rings::{CELL_WIDTH, bearing, fill_prisms, quadrants};
use super::sphere::{fill_cube, layer_count};
use super::{Lattice, check_length, check_length_or_zero, check_size, grid, layers_along, turn_to};
use crate::{MeshError, TetMesh, TriMesh};

/// An end narrower than this share of the other is a point: its elements would be needles.
const POINT: f64 = 1e-4;

/// A round shape with straight sides and flat ends.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    /// At the bottom and at the top.
    radii: [f64; 2],
    /// Where the bottom and the top lie along the axis.
    ends: [f64; 2],
    resolution: f64,
    turn: glam::DMat3,
}

impl Cone {
    /// A cone that stands on the origin and rises along `axis`.
    pub fn new(
        top_radius: f64,
        bottom_radius: f64,
        height: f64,
        resolution: f64,
        axis: DVec3,
    ) -> Result<Self, MeshError> {
        check_length_or_zero("top_radius", top_radius)?;
        check_length("bottom_radius", bottom_radius)?;
        check_length("height", height)?;
        let least = POINT * top_radius.max(bottom_radius);
        Ok(Self {
            radii: [bottom_radius, top_radius].map(|own| if own < least { 0.0 } else { own }),
            ends: [0.0, height],
            resolution,
            turn: turn_to(axis)?,
        })
    }

    /// A cylinder centred on the origin.
    pub fn cylinder(
        radius: f64,
        length: f64,
        resolution: f64,
        axis: DVec3,
    ) -> Result<Self, MeshError> {
        check_length("radius", radius)?;
        check_length("length", length)?;
        Ok(Self {
            ends: [-length / 2.0, length / 2.0],
            ..Self::new(radius, radius, length, resolution, axis)?
        })
    }

    /// Its tetrahedra. The wider end is a regular polygon of `4 round(1 + 10 resolution)` sides.
    pub fn solid(&self) -> Result<TetMesh, MeshError> {
        let rings = self.rings_by_level()?;
        let top = rings.len() as i32 - 1;
        let mut lattice = Lattice::new(|point: IVec3| {
            let outward = f64::from(point.x.abs() + point.z.abs())
                / f64::from(rings[point.y as usize].max(1));
            self.place(
                outward * bearing(point),
                f64::from(point.y) / f64::from(top),
            )
        });
        let mut tets = Vec::new();
        for level in 0..top {
            let [below, above] = [level, level + 1].map(|level| rings[level as usize]);
            if below == above {
                let from_middle = if 2 * level < top {
                    [level + 1, level]
                } else {
                    [level, level + 1]
                };
                fill_prisms(&mut lattice, below, from_middle, &mut tets);
                continue;
            }
            let (wide, most) = (level + i32::from(above > below), below.max(above));
            for quadrant in quadrants() {
                for cube in grid(IVec3::new(most, 1, most)) {
                    let (inner, octant) = (
                        (cube * quadrant).with_y(wide),
                        quadrant.with_y(below - above),
                    );
                    fill_cube(
                        &mut lattice,
                        inner,
                        octant,
                        most - cube.element_sum(),
                        &mut tets,
                    );
                }
            }
        }
        lattice.into_tet_mesh(tets)
    }

    /// A surface alone, with that polygon at both ends.
    pub fn surface(&self) -> Result<TriMesh, MeshError> {
        let rings = layer_count(self.resolution, |rings| 16.0 * rings)?;
        let mut lattice = Lattice::new(|point| self.place(bearing(point), f64::from(point.y)));
        let on_end = |point: IVec3, end: i32| match self.radii[end as usize] > 0.0 {
            true => point.with_y(end),
            false => end * IVec3::Y,
        };
        let mut triangles = Vec::new();
        for quadrant in quadrants() {
            for step in 0..rings {
                let [from, to] = [step, step + 1].map(|z| IVec3::new(rings - z, 0, z) * quadrant);
                let [[a, b], [c, d]] = [0, 1].map(|end| [on_end(from, end), on_end(to, end)]);
                for [p, q, r] in [[IVec3::ZERO, a, b], [a, d, b], [a, c, d], [IVec3::Y, d, c]] {
                    if p != q && q != r && r != p {
                        let mirrored = quadrant.element_product() < 0;
                        triangles.push(lattice.element(if mirrored {
                            [p, r, q]
                        } else {
                            [p, q, r]
                        }));
                    }
                }
            }
        }
        TriMesh::new(lattice.vertices, triangles)
    }

    fn rings_by_level(&self) -> Result<Vec<i32>, MeshError> {
        let most = f64::from(layer_count(self.resolution, |rings| 8.0 * rings * rings)?);
        let widest = self.radii[0].max(self.radii[1]);
        let [bottom, top] = self.radii.map(|radius| radius / widest * most);
        let cell = CELL_WIDTH * widest / most;
        let layers = layers_along(self.ends[1] - self.ends[0], cell, 8.0 * most);
        let layers = match bottom == top {
            true => 2.0 * (layers / 2.0).round().max(1.0),
            // Enough that no layer loses more than one ring.
            false => layers.round().max((bottom - top).abs().ceil()),
        };
        check_size(
            "resolution",
            4.0 * layers * (bottom * bottom + bottom * top + top * top),
        )?;
        let rings = |level: u32| blend([bottom, top], f64::from(level) / layers);
        // The margin keeps round-off from adding a ring where the count is whole.
        let whole = |level| (rings(level) - 1e-9).ceil() as i32;
        Ok((0..=layers as u32).map(whole).collect())
    }

    /// `outward` is a share of the radius, and `up` a share of the height.
    fn place(&self, outward: DVec3, up: f64) -> DVec3 {
        self.turn * (outward * blend(self.radii, up)).with_y(blend(self.ends, up))
    }
}

/// Exact at both ends.
fn blend([start, end]: [f64; 2], share: f64) -> f64 {
    start * (1.0 - share) + end * share
}
