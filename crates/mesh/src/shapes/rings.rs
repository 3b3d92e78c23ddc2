//! The cross-section of a round shape, and the prisms between two of them.
//!
//! Ring `k` is the `4 k` lattice points with `|x| + |z| = k`, as on the equator of the sphere.
//! Levels are counted along y.

use glam::{DVec3, IVec3};

use super::{Lattice, grid};

/// The width of a section's triangles over the distance between its rings.
pub(super) const CELL_WIDTH: f64 = 1.25;

/// The signs of x and z in each quarter of a section, with y at 1.
pub(super) fn quadrants() -> impl Iterator<Item = IVec3> {
    grid(IVec3::new(2, 1, 2)).map(|corner| 1 - 2 * corner)
}

/// Fills the space between two levels that have as many rings, with three tetrahedra to a prism.
///
/// Corners are ranked by their ring and then by their distance from the x and z axes, so neighbours
/// agree and the mirror symmetries hold. The middle rank then falls on a triangle's widest angle,
/// which gives the best dihedral angles.
pub(super) fn fill_prisms(
    lattice: &mut Lattice<impl Fn(IVec3) -> DVec3>,
    rings: i32,
    levels: [i32; 2],
    tets: &mut Vec<[u32; 4]>,
) {
    for quadrant in quadrants() {
        for corner in grid(IVec3::new(rings, 1, rings)) {
            let [along_x, along_z] = [corner + IVec3::X, corner + IVec3::Z];
            let halves = [
                [corner, along_z, along_x],
                [along_z, along_x, along_x + IVec3::Z],
            ];
            let room = (rings - corner.element_sum()).max(0);
            for mut triangle in halves.into_iter().take(room as usize) {
                triangle.sort_by_key(|point| (point.x + point.z, point.x.min(point.z), point.x));
                let [[a, b, c], [d, e, f]] = levels.map(|level| {
                    lattice.element(triangle.map(|point| (point * quadrant).with_y(level)))
                });
                tets.extend([[a, b, c, f], [a, b, e, f], [a, d, e, f]]);
            }
        }
    }
}

/// The direction of a lattice point from the axis, with each ring's points evenly spread.
pub(super) fn bearing(point: IVec3) -> DVec3 {
    let ring = (point.x.abs() + point.z.abs()).max(1);
    // Two sines, not a sine and a cosine, so that mirrored points match to the last bit.
    let part =
        |steps: i32| (std::f64::consts::FRAC_PI_2 * (f64::from(steps) / f64::from(ring))).sin();
    DVec3::new(part(point.x), 0.0, part(point.z))
}
