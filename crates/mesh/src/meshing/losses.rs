//! Warnings of what a mesh lacks.

use glam::DVec3;

use super::embedding::Locator;
use super::error::rounded;
use super::simplex::center;
use super::surface::Surface;
use super::volume::Enclosed;
use crate::TetMesh;

const REMEDY: &str = "use a smaller cell size or more tetrahedra";
/// In cells: surface that is farther than this from every tetrahedron was lost.
const LOST: f64 = 0.5;

pub(super) fn holes(surface: &Surface) -> Option<String> {
    let text = "the surface is not closed, so its holes were spanned; check that the solid is what you meant";
    (!surface.is_closed).then(|| text.into())
}

pub(super) fn volume(mesh: &TetMesh, enclosed: Enclosed) -> Option<String> {
    let excess = mesh.volume() / enclosed.volume - 1.0;
    let (tolerance, about) = if enclosed.is_exact {
        (0.02, "")
    } else {
        (0.05, "about ")
    };
    (excess.abs() > tolerance).then(|| {
        let (percent, way) = (100.0 * excess.abs(), if excess < 0.0 { "less" } else { "more" });
        format!("the tetrahedra have {about}{percent:.1}% {way} volume than the surface encloses; {REMEDY}")
    })
}

pub(super) fn thin_parts(surface: &Surface, locator: &Locator, cell_size: f64) -> Option<String> {
    let mut farthest: Option<(f64, DVec3)> = None;
    for &corners in &surface.triangles {
        let middle = center(corners);
        // The ends of a long triangle can be near the mesh while its middle is not.
        let samples = [0.1, 0.6].map(|share| corners.map(|corner| corner.lerp(middle, share)));
        for &point in samples.as_flattened().iter().chain([&middle]) {
            let reach = farthest.map_or(LOST * cell_size, |(distance, _)| distance);
            if locator.nearest(point, reach).is_none()
                && let Some(tet) = locator.nearest(point, f64::INFINITY)
            {
                farthest = Some((locator.squared_distance(tet, point).sqrt(), point));
            }
        }
    }
    let (distance, point) = farthest?;
    let ([x, y, z], distance) = (point.to_array().map(rounded), rounded(distance));
    Some(format!(
        "parts that are too thin or too small have no tetrahedra: the surface at [{x}, {y}, {z}] is {distance} from the nearest; {REMEDY}"
    ))
}

pub(super) fn breaks(count: usize) -> Option<String> {
    let pieces = count + 1;
    (count > 0).then(|| {
        format!(
            "the solid falls into {pieces} pieces where the surface is thin or pinched; {REMEDY}"
        )
    })
}

pub(super) fn slivers(mesh: &TetMesh) -> Option<String> {
    let quality = mesh.quality();
    let [least, most] =
        [quality.min_dihedral_angle, quality.max_dihedral_angle].map(f64::to_degrees);
    (least < 8.0 || most > 168.0).then(|| {
        format!("some tetrahedra are slivers, with dihedral angles from {least:.1} to {most:.1} degrees; {REMEDY}")
    })
}

pub(super) fn budget(mesh: &TetMesh, wanted: usize) -> Option<String> {
    let count = mesh.tets().len();
    (count.abs_diff(wanted) > wanted / 20)
        .then(|| format!("the nearest that this shape came to {wanted} tetrahedra is {count}"))
}
