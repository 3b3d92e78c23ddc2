//! Filling surfaces whose volumes and features are known.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DQuat, DVec3, dvec3};
use pliant_mesh::meshing::{FillError, Filled, Size, fill, nearest_triangles};
use pliant_mesh::{TetMesh, TriMesh};

type Soup = Vec<[DVec3; 3]>;

fn quad([a, b, c, d]: [DVec3; 4]) -> [[DVec3; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// The last two triangles are the top.
fn cuboid(low: DVec3, high: DVec3) -> Soup {
    let corner = |bits: usize| DVec3::from([0, 1, 2].map(|at| [low, high][bits >> at & 1][at]));
    let faces = [
        [0, 4, 6, 2],
        [1, 3, 7, 5],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 2, 3, 1],
        [4, 5, 7, 6],
    ];
    faces
        .into_iter()
        .flat_map(|face| quad(face.map(corner)))
        .collect()
}

fn cube() -> Soup {
    cuboid(DVec3::ZERO, DVec3::ONE)
}

/// A closed outline of radii and heights, turned about z in 64 steps.
fn revolved(outline: &[(f64, f64)]) -> Soup {
    let point = |step: usize, at: usize| {
        let ((radius, z), angle) = (outline[at % outline.len()], TAU * step as f64 / 64.0);
        dvec3(radius * angle.cos(), radius * angle.sin(), z)
    };
    let ring = |i| {
        (0..64).flat_map(move |s| {
            quad([
                point(s, i),
                point(s + 1, i),
                point(s + 1, i + 1),
                point(s, i + 1),
            ])
        })
    };
    (0..outline.len()).flat_map(ring).collect()
}

/// Unwelded, as an STL file is.
fn surface(soup: &[[DVec3; 3]]) -> TriMesh {
    let triangles = (0..soup.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    TriMesh::new(soup.as_flattened().to_vec(), triangles.collect()).unwrap()
}

fn points(mesh: &TetMesh, tet: u32) -> [DVec3; 4] {
    mesh.tets()[tet as usize].map(|vertex| mesh.vertices()[vertex as usize])
}

/// Checks what every result promises.
#[track_caller]
fn sound(soup: &[[DVec3; 3]], size: Size) -> Filled {
    let filled = fill(&surface(soup), size).unwrap();
    let (mesh, quality) = (&filled.mesh, filled.mesh.quality());
    assert!(quality.min_dihedral_angle.to_degrees() > 8.0, "{quality:?}");
    assert!(
        quality.max_dihedral_angle.to_degrees() < 168.0,
        "{quality:?}"
    );
    assert_eq!(
        [
            quality.unused_vertices,
            quality.folded_faces,
            mesh.flipped_count()
        ],
        [0; 3]
    );
    // Nothing hangs by a vertex or an edge if the faces around each vertex form one loop.
    let mut fans: HashMap<u32, HashMap<u32, u32>> = HashMap::new();
    for [a, b, c] in mesh.boundary() {
        for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert_eq!(fans.entry(hub).or_default().insert(from, to), None);
        }
    }
    for fan in fans.values() {
        let start = *fan.keys().next().unwrap();
        let walk = std::iter::successors(Some(start), |at| Some(fan[at]).filter(|&to| to != start));
        assert_eq!(walk.count(), fan.len());
    }
    assert_eq!(filled.embedding.len(), 3 * soup.len());
    for (&(tet, weights), &given) in filled.embedding.iter().zip(soup.as_flattened()) {
        let found: DVec3 = points(mesh, tet)
            .iter()
            .zip(weights)
            .map(|(&at, weight)| weight * at)
            .sum();
        assert!(found.distance(given) < 1e-9 * (filled.cell_size + given.length()));
    }
    filled
}

#[track_caller]
fn assert_near(found: f64, right: f64, tolerance: f64) {
    assert!(
        (found / right - 1.0).abs() < tolerance,
        "{found} is not {right}"
    );
}

fn warns(filled: &Filled, words: &str) -> bool {
    filled
        .warnings
        .iter()
        .any(|warning| warning.contains(words))
}

#[test]
fn a_box_is_exact_however_it_is_turned() {
    for turn in 0..12 {
        let rotation = DQuat::from_scaled_axis(f64::from(turn) * dvec3(0.13, 0.31, 0.07));
        let soup = cuboid(DVec3::ZERO, dvec3(1.0, 0.6, 0.37));
        let soup: Soup = soup
            .iter()
            .map(|points| points.map(|at| rotation * at))
            .collect();
        let filled = sound(&soup, Size::Cell(0.15 + 0.02 * f64::from(turn)));
        assert_near(filled.mesh.volume(), 0.6 * 0.37, 1e-12);
        assert_near(
            filled.mesh.surface_area(),
            2.0 * (0.6 + 0.37 + 0.6 * 0.37),
            1e-12,
        );
        assert!(
            soup.as_flattened()
                .iter()
                .all(|at| filled.mesh.vertices().contains(at))
        );
        assert_eq!(filled.warnings, [""; 0]);
    }
}

#[test]
fn the_unit_does_not_matter() {
    for side in [1e-9, 1e9] {
        let filled = sound(&cuboid(DVec3::ZERO, DVec3::splat(side)), Size::Tets(500));
        assert_near(filled.mesh.volume(), side.powi(3), 1e-12);
    }
}

#[test]
fn a_budget_is_met_and_the_result_never_varies() {
    let cone = revolved(&[(0.0, 0.0), (1.0, 0.0), (0.0, 2.0)]);
    for (soup, budget) in [(cube(), 300), (cube(), 1100), (cone, 2000)] {
        let filled = sound(&soup, Size::Tets(budget));
        assert_near(filled.mesh.tets().len() as f64, budget as f64, 0.03);
        assert_eq!(fill(&surface(&soup), Size::Tets(budget)).unwrap(), filled);
    }
    assert!(warns(
        &sound(&cube(), Size::Tets(1)),
        "came to 1 tetrahedra"
    ));
}

#[test]
fn a_hole_as_narrow_as_a_cell_is_followed() {
    let washer = revolved(&[(0.15, 0.0), (1.0, 0.0), (1.0, 0.5), (0.15, 0.5)]);
    let mesh = sound(&washer, Size::Cell(0.3)).mesh;
    let mut area = 0.0;
    for face in mesh.boundary() {
        let [a, b, c] = face.map(|vertex| mesh.vertices()[vertex as usize]);
        if [a, b, c]
            .iter()
            .all(|at| (at.truncate().length() / 0.15 - 1.0).abs() < 0.05)
        {
            area += (b - a).cross(c - a).length() / 2.0;
        }
    }
    assert_near(area, TAU * 0.15 * 0.5, 0.03);
    assert_near(mesh.volume(), TAU / 2.0 * (1.0 - 0.15 * 0.15) * 0.5, 0.01);
}

#[test]
fn winding_does_not_matter() {
    for stride in [1, 2, 5] {
        let mut soup = cube();
        soup.iter_mut()
            .step_by(stride)
            .for_each(|triangle| triangle.swap(0, 1));
        assert_near(sound(&soup, Size::Cell(0.3)).mesh.volume(), 1.0, 1e-12);
        let open = sound(&soup[..10], Size::Cell(0.3));
        assert_near(open.mesh.volume(), 1.0, 0.01);
        assert!(warns(&open, "not closed"));
    }
}

#[test]
fn overlaps_count_once_and_cavities_stay_empty() {
    let overlapping = [cube(), cuboid(DVec3::splat(0.5), DVec3::splat(1.5))].concat();
    let filled = sound(&overlapping, Size::Cell(0.2));
    assert_near(filled.mesh.volume(), 1.875, 0.01);
    assert_near(filled.enclosed.volume, 1.875, 0.005);
    let hollow = [cube(), cuboid(DVec3::splat(0.25), DVec3::splat(0.75))].concat();
    assert_near(sound(&hollow, Size::Cell(0.2)).mesh.volume(), 0.875, 1e-12);
}

#[test]
fn parts_that_touch_at_an_edge_or_a_corner_come_apart() {
    for low in [dvec3(1.0, 1.0, 0.0), DVec3::ONE] {
        let filled = sound(&[cube(), cuboid(low, low + 1.0)].concat(), Size::Cell(0.25));
        assert_near(filled.mesh.volume(), 2.0, 0.01);
    }
}

#[test]
fn a_lost_needle_is_reported_and_follows_its_own_body() {
    let spike = revolved(&[
        (0.0, -1.0),
        (0.5, -1.0),
        (0.5, 0.0),
        (1e-4, 0.0),
        (0.0, 2.0),
    ]);
    let beside = cuboid(dvec3(0.05, -0.5, 1.5), dvec3(1.0, 0.5, 2.5));
    let filled = sound(&[spike.clone(), beside].concat(), Size::Cell(0.3));
    assert!(warns(&filled, "too thin"), "{:?}", filled.warnings);
    for &(tet, _) in &filled.embedding[..3 * spike.len()] {
        assert!(points(&filled.mesh, tet).iter().all(|at| at.z < 1.4));
    }
}

#[test]
fn what_cannot_be_filled_is_refused() {
    let refusal = |soup: &[[DVec3; 3]], size| fill(&surface(soup), size).unwrap_err();
    assert_eq!(refusal(&cube()[..2], Size::Tets(100)), FillError::NoVolume);
    for size in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            refusal(&cube(), Size::Cell(size)),
            FillError::BadCellSize(_)
        ));
    }
    for size in [1e-3, 1e-300] {
        assert!(matches!(
            refusal(&cube(), Size::Cell(size)),
            FillError::TooFine { .. }
        ));
    }
    assert!(matches!(
        refusal(&cube(), Size::Cell(50.0)),
        FillError::TooCoarse { .. }
    ));
    for count in [0, usize::MAX] {
        assert_eq!(
            refusal(&cube(), Size::Tets(count)),
            FillError::BadBudget(count)
        );
    }
}

#[test]
fn nearest_triangles_are_found_from_faces_edges_and_corners() {
    let points = [
        dvec3(0.7, 0.2, 0.9),
        dvec3(2.0, 0.3, -1.0),
        dvec3(-1.0, 4.0, 3.0),
    ];
    let right = [
        dvec3(0.7, 0.2, 1.0),
        dvec3(1.0, 0.3, 0.0),
        dvec3(0.0, 1.0, 1.0),
    ];
    let found = nearest_triangles(&surface(&cube()), &points);
    assert_eq!(found[0].0, 10);
    assert!(
        found
            .iter()
            .zip(right)
            .all(|(found, right)| found.1.distance(right) < 1e-15)
    );
}
