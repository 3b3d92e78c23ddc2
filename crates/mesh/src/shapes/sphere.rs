//! A ball with all the symmetries of an octahedron.
//!
//! The integer points with `|x| + |y| + |z| = k` are an octahedron whose faces are cut into `k^2`
//! triangles. Layer `k` of `n` is projected to the sphere of radius `k / n`. The layers cut each
//! unit cube of the lattice into two tetrahedra and an octahedron. That is split around its
//! shortest diagonal, or around its centre where a tie would break the symmetry.

use glam::{DVec3, IVec3};

use super::{Lattice, check_size, grid, is_length};
use crate::{MeshError, TetMesh, TriMesh};

impl TetMesh {
    /// A ball centred on the origin, whose boundary is [`TriMesh::sphere`].
    pub fn sphere(radius: f64, resolution: f64) -> Result<Self, MeshError> {
        let layers = layer_count(radius, resolution, |layers| 8.0 * layers.powi(3))?;
        let mut lattice = Lattice::new(|point| place(point, radius, layers));
        let mut tets = Vec::new();
        for octant in octants() {
            let steps = IVec3::AXES.map(|axis| axis * octant);
            for cube in grid(IVec3::splat(layers)) {
                let room = layers - cube.element_sum();
                let (inner, outer) = (cube * octant, (cube + 1) * octant);
                let (near, far) = (
                    steps.map(|step| inner + step),
                    steps.map(|step| outer - step),
                );
                if room >= 1 {
                    tets.push(lattice.element([inner, near[0], near[1], near[2]]));
                }
                if room >= 2 {
                    let diagonals = [0, 1, 2].map(|axis| lattice.element([near[axis], far[axis]]));
                    split_octahedron(diagonals, &mut lattice.vertices, &mut tets);
                }
                if room >= 3 {
                    tets.push(lattice.element([outer, far[0], far[1], far[2]]));
                }
            }
        }
        lattice.into_tet_mesh(tets)
    }
}

impl TriMesh {
    /// An octahedron with each face cut into `n^2` triangles and projected to the sphere, where
    /// `n = round(1 + 10 resolution)`. A resolution of 0.2 is coarse and 1 is fine.
    pub fn sphere(radius: f64, resolution: f64) -> Result<Self, MeshError> {
        let layers = layer_count(radius, resolution, |layers| 8.0 * layers.powi(2))?;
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

fn layer_count(radius: f64, resolution: f64, elements: fn(f64) -> f64) -> Result<i32, MeshError> {
    if !is_length(radius) {
        return Err(MeshError::parameter(
            "radius",
            radius,
            "above 0 (from 1e-30 to 1e30)",
        ));
    }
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

fn place(point: IVec3, radius: f64, layers: i32) -> DVec3 {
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
