//! A ball with all the symmetries of an octahedron.
//!
//! The integer points with `|x| + |y| + |z| = k` are an octahedron whose faces are cut into `k^2`
//! triangles. Layer `k` of `n` is projected to the sphere of radius `k / n`. The layers cut each
//! unit cube of the lattice into two tetrahedra and an octahedron. That is split around its
//! shortest diagonal, or around its centre where a tie would break the symmetry.

use glam::{DVec3, IVec3};

use super::{Lattice, check_length, check_size, grid};
use crate::{MeshError, TetMesh, TriMesh};

impl TetMesh {
    /// A ball centred on the origin, whose boundary is [`TriMesh::sphere`].
    pub fn sphere(radius: f64, resolution: f64) -> Result<Self, MeshError> {
        check_length("radius", radius)?;
        let layers = layer_count(resolution, |layers| 8.0 * layers.powi(3))?;
        let mut lattice = Lattice::new(|point| place(point, radius, layers));
        let mut tets = Vec::new();
        fill_caps(&mut lattice, layers, 0, &mut tets);
        lattice.into_tet_mesh(tets)
    }
}

impl TriMesh {
    /// An octahedron with each face cut into `n^2` triangles and projected to the sphere, where
    /// `n = round(1 + 10 resolution)`. A resolution of 0.2 is coarse and 1 is fine.
    pub fn sphere(radius: f64, resolution: f64) -> Result<Self, MeshError> {
        check_length("radius", radius)?;
        let layers = layer_count(resolution, |layers| 8.0 * layers.powi(2))?;
        let mut lattice = Lattice::new(|point| place(point, radius, layers));
        let mut triangles = Vec::new();
        for octant in octants() {
            let mut add = |[a, b, c]: [IVec3; 3]| {
                let outward = if octant.element_product() > 0 {
                    [a, b, c]
                } else {
                    [a, c, b]
                };
                triangles.push(lattice.element(outward.map(|point| point * octant)));
            };
            for x in 0..layers {
                for y in 0..layers - x {
                    let below = IVec3::new(x, y, layers - 1 - x - y);
                    add(IVec3::AXES.map(|axis| below + axis));
                    if below.z > 0 {
                        add(IVec3::AXES.map(|axis| below + IVec3::new(1, 1, 0) - axis));
                    }
                }
            }
        }
        Self::new(lattice.vertices, triangles)
    }
}

/// Fills the two halves of a ball, moved apart to the lattice levels `y = ±apart`.
pub(super) fn fill_caps(
    lattice: &mut Lattice<impl Fn(IVec3) -> DVec3>,
    layers: i32,
    apart: i32,
    tets: &mut Vec<[u32; 4]>,
) {
    for octant in octants() {
        for cube in grid(IVec3::splat(layers)) {
            let inner = (cube + apart * IVec3::Y) * octant;
            fill_cube(lattice, inner, octant, layers - cube.element_sum(), tets);
        }
    }
}

/// Fills the cube from `inner` to `inner + octant`, as far as `room` layers from `inner`.
pub(super) fn fill_cube(
    lattice: &mut Lattice<impl Fn(IVec3) -> DVec3>,
    inner: IVec3,
    octant: IVec3,
    room: i32,
    tets: &mut Vec<[u32; 4]>,
) {
    let (steps, outer) = (IVec3::AXES.map(|axis| axis * octant), inner + octant);
    let near = steps.map(|step| inner + step);
    let far = steps.map(|step| outer - step);
    if room >= 1 {
        tets.push(lattice.element([inner, near[0], near[1], near[2]]));
    }
    if room >= 2 {
        let diagonals = [0, 1, 2].map(|axis| lattice.element([near[axis], far[axis]]));
        split_octahedron(diagonals, &mut lattice.vertices, tets);
    }
    if room >= 3 {
        tets.push(lattice.element([outer, far[0], far[1], far[2]]));
    }
}

/// The layers from the middle of a round shape to its surface.
pub(super) fn layer_count(resolution: f64, elements: fn(f64) -> f64) -> Result<i32, MeshError> {
    if !resolution.is_finite() || resolution <= 0.0 {
        let requirement = "a finite number above 0, where 0.2 is coarse and 1 is fine";
        return Err(MeshError::parameter("resolution", resolution, requirement));
    }
    let layers = (1.0 + 10.0 * resolution).round();
    check_size("resolution", elements(layers))?;
    Ok(layers as i32)
}

fn octants() -> impl Iterator<Item = IVec3> {
    grid(IVec3::splat(2)).map(|corner| 2 * corner - 1)
}

pub(super) fn place(point: IVec3, radius: f64, layers: i32) -> DVec3 {
    let share = f64::from(point.abs().element_sum()) / f64::from(layers);
    point.as_dvec3().normalize_or_zero() * (share * radius)
}

fn split_octahedron(
    mut diagonals: [[u32; 2]; 3],
    vertices: &mut Vec<DVec3>,
    tets: &mut Vec<[u32; 4]>,
) {
    let length = |[a, b]: [u32; 2]| vertices[a as usize].distance(vertices[b as usize]);
    diagonals.sort_by(|&a, &b| length(a).total_cmp(&length(b)));
    let [[top, bottom], [a, c], [b, d]] = diagonals;
    let ring = [[a, b], [b, c], [c, d], [d, a]];
    if length(diagonals[0]) < (1.0 - 1e-9) * length(diagonals[1]) {
        tets.extend(ring.map(|[from, to]| [top, bottom, from, to]));
    } else {
        let sum: DVec3 = diagonals
            .as_flattened()
            .iter()
            .map(|&v| vertices[v as usize])
            .sum();
        let center = vertices.len() as u32;
        vertices.push(sum / 6.0);
        for pole in [top, bottom] {
            tets.extend(ring.map(|[from, to]| [center, pole, from, to]));
        }
    }
}
