//! Exact mass properties of a triangle mesh.
//!
//! Over a simplex with `n` corners `p_i`, their sum `s`, and measure (area or volume) `m`,
//! integrating products of barycentric coordinates gives
//!
//! ```text
//! integral of x     = m s / n
//! integral of x x^T = m (s s^T + sum p_i p_i^T) / (n (n + 1))
//! ```
//!
//! A shell is the sum of its triangles. An enclosed volume is the signed sum of the tetrahedra that
//! join each triangle to a reference point. With `C` the mean of `x x^T` about the centre, the
//! inertia per unit mass is `trace(C) I - C`. The reference point is first the middle of the mesh
//! and then the centre found, so no digits are lost far from the origin.

use glam::{DMat3, DVec3};

use crate::topology::Sides;
use crate::vertices::{area_vector, signed_volume};
use crate::{MeshError, TriMesh};

/// A volume below this share of the area times the size is round-off.
const NEGLIGIBLE_VOLUME: f64 = 1e-13;

/// How a uniform mass is spread.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// The enclosed volume; 0 for a shell.
    pub volume: f64,
    /// The centre of mass.
    pub center: DVec3,
    /// The inertia tensor about `center`, per unit mass.
    pub inertia: DMat3,
}

impl TriMesh {
    /// The properties of the enclosed volume.
    ///
    /// The surface must be closed and wound outward, as [`TriMesh::oriented`] leaves it. Where
    /// closed parts overlap, the shared volume counts once for each.
    pub fn mass_properties(&self) -> Result<MassProperties, MeshError> {
        let sides = Sides::of_triangles(self.triangles());
        match (sides.open_count(), sides.unbalanced_count()) {
            (0, 0) => {}
            (0, edges) => return Err(MeshError::InconsistentWinding { edges }),
            (edges, _) => return Err(MeshError::Open { edges }),
        }
        let cone = |[a, b, c]: [DVec3; 3]| signed_volume([DVec3::ZERO, a, b, c]);
        let (volume, center, inertia) = self.integrate(4.0, cone);
        let [low, high] = self.bounds();
        let negligible = NEGLIGIBLE_VOLUME * self.area() * low.distance(high);
        if volume.abs() <= negligible {
            Err(MeshError::NoVolume)
        } else if volume < 0.0 {
            Err(MeshError::InsideOut)
        } else {
            Ok(MassProperties {
                volume,
                center,
                inertia,
            })
        }
    }

    /// The properties of a mass spread evenly over the area. The surface may be open.
    pub fn shell_properties(&self) -> Result<MassProperties, MeshError> {
        let (area, center, inertia) = self.integrate(3.0, |points| area_vector(points).length());
        if area > 0.0 {
            Ok(MassProperties {
                volume: 0.0,
                center,
                inertia,
            })
        } else {
            Err(MeshError::NoArea)
        }
    }

    /// The total measure, the centre, and the inertia per unit mass.
    fn integrate(
        &self,
        corner_count: f64,
        measure: impl Fn([DVec3; 3]) -> f64,
    ) -> (f64, DVec3, DMat3) {
        let moments_about = |reference: DVec3| {
            let (mut total, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
            for triangle in self.corners() {
                let [a, b, c] = triangle.map(|point| point - reference);
                let (weight, sum) = (measure([a, b, c]), a + b + c);
                total += weight;
                first += weight * sum;
                second += weight * (outer(sum) + outer(a) + outer(b) + outer(c));
            }
            let scale = total * corner_count;
            (
                total,
                first / scale,
                second / (scale * (corner_count + 1.0)),
            )
        };
        let [low, high] = self.bounds();
        let middle = low.midpoint(high);
        let (total, offset, _) = moments_about(middle);
        let center = middle + offset;
        let (_, remainder, second) = moments_about(center);
        let covariance = second - outer(remainder);
        let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
        (total, center, trace * DMat3::IDENTITY - covariance)
    }
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}
