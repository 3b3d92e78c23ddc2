//! Cutting surfaces into cells: volumes, copies, shared nodes, and finding points.

use glam::{DMat3, DVec3};
use pliant_mesh::lattice::{Lattice, LatticeError, Site, cell_size_for, cut};
use pliant_mesh::{TetMesh, TriMesh};
use proptest::prelude::*;

fn mapped(mesh: &TriMesh, map: impl Fn(DVec3) -> DVec3) -> TriMesh {
    let vertices = mesh.vertices().iter().map(|&vertex| map(vertex));
    TriMesh::new(vertices.collect(), mesh.triangles().to_vec()).unwrap()
}

fn block(low: [f64; 3], high: [f64; 3]) -> TriMesh {
    let [low, high] = [low, high].map(DVec3::from);
    let centered = TriMesh::cuboid((high - low) / 2.0, [1; 3]).unwrap();
    mapped(&centered, |point| point + low.midpoint(high))
}

fn ball(radius: f64) -> TriMesh {
    let mesh = TetMesh::sphere(radius, 0.3).unwrap();
    TriMesh::new(mesh.vertices().to_vec(), mesh.boundary()).unwrap()
}

fn together(parts: &[TriMesh]) -> TriMesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for part in parts {
        let first = vertices.len() as u32;
        triangles.extend(part.triangles().iter().map(|own| own.map(|at| at + first)));
        vertices.extend(part.vertices());
    }
    let mesh = TriMesh::new(vertices, triangles).unwrap();
    mesh.repaired(1e-9).unwrap().mesh
}

/// Two prongs along x from 2 to 8, on a base, of boxes whose walls match.
fn fork(width: f64, gap: f64, other: f64) -> TriMesh {
    let y = [0.0, width, width + gap, width + gap + other];
    let part = |x: [f64; 2], at: usize| block([x[0], y[at], 0.0], [x[1], y[at + 1], 2.0]);
    let [base, prong] = [[0.0, 2.0], [2.0, 8.0]];
    together(&[(base, 0), (base, 1), (base, 2), (prong, 0), (prong, 2)].map(|(x, at)| part(x, at)))
}

/// For each cell, a name for the set of `wanted` cells to which shared nodes join it.
fn parts(lattice: &Lattice, wanted: impl Fn(DVec3) -> bool) -> Vec<Option<u32>> {
    let middle = |cell: usize| {
        let (cell, local) = (cell as u32, DVec3::splat(0.5));
        lattice.position(Site { cell, local })
    };
    let cells = Vec::from_iter((0..lattice.cells.len()).map(|cell| wanted(middle(cell))));
    let (mut names, mut changed) = (Vec::from_iter(0..lattice.nodes.len() as u32), true);
    while std::mem::take(&mut changed) {
        for (cell, _) in lattice.cells.iter().zip(&cells).filter(|own| *own.1) {
            let least = cell.iter().map(|&at| names[at as usize]).min().unwrap();
            for &node in cell {
                changed |= std::mem::replace(&mut names[node as usize], least) != least;
            }
        }
    }
    let name = |(cell, wanted): (&[u32; 8], bool)| wanted.then(|| names[cell[0] as usize]);
    lattice.cells.iter().zip(cells).map(name).collect()
}

fn part_count(lattice: &Lattice, wanted: impl Fn(DVec3) -> bool) -> usize {
    std::collections::BTreeSet::from_iter(parts(lattice, wanted).into_iter().flatten()).len()
}

fn center(lattice: &Lattice) -> DVec3 {
    let cells = (0..).zip(&lattice.centroids).zip(&lattice.fills);
    let moments = cells.map(|((cell, &local), fill)| lattice.position(Site { cell, local }) * fill);
    moments.sum::<DVec3>() / lattice.fills.iter().sum::<f64>()
}

#[test]
fn a_box_of_whole_cells_has_only_full_ones_even_in_single_precision() {
    let exact = block([0.3, -0.7, 0.1], [0.4, -0.69, 0.11]);
    for surface in [mapped(&exact, |point| point.as_vec3().as_dvec3()), exact] {
        let (lattice, locator) = cut(&surface, 0.0025).unwrap();
        assert_eq!(lattice.fills, vec![1.0; 40 * 4 * 4]);
        assert_eq!(lattice.nodes.len(), 41 * 5 * 5);
        for (site, &vertex) in
            (locator.on_surface(surface.vertices()).into_iter()).zip(surface.vertices())
        {
            assert!(lattice.position(site).distance(vertex) < 1e-15);
            assert!((site.local - 0.5).abs().max_element() < 0.5001);
        }
    }
}

#[test]
fn cut_cells_of_a_box_have_exact_fills_and_centroids() {
    let (lattice, _) = cut(&block([0.0; 3], [2.5, 1.0, 0.2]), 1.0).unwrap();
    for (cell, (fill, x)) in [(0.15, 0.625), (0.2, 0.5), (0.15, 0.375)]
        .iter()
        .enumerate()
    {
        assert!((lattice.fills[cell] - fill).abs() < 1e-7);
        assert!(lattice.centroids[cell].distance(DVec3::new(*x, 0.5, 0.5)) < 1e-6);
    }
}

#[test]
fn prongs_share_no_node_wherever_the_gap_lies() {
    // Within a cell, across a wall, beside a wall, a hair wide, and a whole cell wide.
    for (width, gap, other, cells) in [
        (2.0, 1.0 / 3.0, 2.0, 6),
        (1.5, 1.0 / 3.0, 1.5, 4),
        (2.0, 1.0 / 3.0, 5.0 / 3.0, 4),
        (2.2, 0.001, 2.2, 6),
        (2.0, 1.0, 2.0, 4),
    ] {
        let surface = fork(width, gap, other);
        let (lattice, locator) = cut(&surface, 1.0).unwrap();
        assert_eq!(part_count(&lattice, |_| true), 1);
        let names = parts(&lattice, |point| point.x > 3.0);
        assert_eq!(names.iter().flatten().count(), 5 * 2 * cells);
        assert_eq!(part_count(&lattice, |point| point.x > 3.0), 2);
        let volume = 2.0 * (8.0 * (width + other) + 2.0 * gap);
        assert!((lattice.volume() / volume - 1.0).abs() < 1e-6);

        let across = [0.1, width - 0.01, width, width + gap, width + gap + 0.01];
        let found = locator.locate(&across.map(|y| DVec3::new(6.3, y, 0.4)));
        assert!(found.iter().all(|own| own.1 == 0.0));
        let name = |at: usize| names[found[at].0.cell as usize];
        assert!(name(0) == name(1) && name(1) == name(2));
        assert!(name(2) != name(3) && name(3) == name(4));
        let between = locator.locate(&[DVec3::new(6.3, width + 0.4 * gap, 1.0)])[0];
        assert!((between.1 - 0.4 * gap).abs() < 1e-6);
        assert_eq!(names[between.0.cell as usize], name(0));
    }
}

#[test]
fn a_cavity_or_a_tunnel_makes_no_copy_but_a_ball_in_a_cavity_does() {
    let outer = block([-1.5; 3], [1.5; 3]);
    let tunnel = block([-1.2, -0.1, -0.1], [1.2, 0.1, 0.1]);
    for (inner, copies) in [
        (vec![ball(0.3)], 0),
        (vec![tunnel], 0),
        (vec![ball(0.4), ball(0.3)], 1),
    ] {
        let surface = together(&[vec![outer.clone()], inner].concat());
        let (lattice, _) = cut(&surface, 1.0).unwrap();
        assert_eq!(lattice.cells.len(), 27 + copies);
        assert_eq!(lattice.nodes.len(), 64 + 8 * copies);
        let volume = surface.mass_properties().unwrap().volume;
        assert!((lattice.volume() - volume).abs() < 1e-5);
    }
    let (shell, _) = cut(&together(&[ball(0.4), ball(0.39)]), 1.0).unwrap();
    assert_eq!(shell.cells.len(), 1);
}

#[test]
fn parts_that_overlap_are_one_and_count_once() {
    let other = block([2.1, 0.0, 0.0], [7.3, 2.5, 2.5]);
    let (lattice, _) = cut(&together(&[block([0.0; 3], [5.2, 2.5, 2.5]), other]), 1.0).unwrap();
    assert_eq!((lattice.cells.len(), lattice.nodes.len()), (72, 144));
    assert!((lattice.volume() / (7.3 * 6.25) - 1.0).abs() < 0.01);
}

#[test]
fn holes_are_covered_whichever_way_the_surface_is_wound() {
    let whole = ball(1.0);
    let volume = whole.mass_properties().unwrap().volume;
    for order in [[0, 1, 2], [0, 2, 1]] {
        let kept = whole.triangles()[1..]
            .iter()
            .map(|own| order.map(|at| own[at]));
        let open = TriMesh::new(whole.vertices().to_vec(), kept.collect()).unwrap();
        let (lattice, _) = cut(&open, 0.2).unwrap();
        assert_eq!(lattice.holes, 1);
        assert!((lattice.volume() / volume - 1.0).abs() < 1e-5);
    }
}

#[test]
fn sizes_that_cannot_work_are_refused_and_a_count_is_met() {
    let surface = ball(1.0);
    let error = |size| cut(&surface, size).unwrap_err();
    for size in [1e-3, 1e-300] {
        assert!(matches!(error(size), LatticeError::TooFine { .. }));
    }
    assert!(matches!(error(1e3), LatticeError::TooCoarse { .. }));
    assert!(matches!(error(f64::NAN), LatticeError::BadCellSize(_)));
    let sheet = TriMesh::new(vec![DVec3::X, DVec3::Y, DVec3::Z], vec![[0, 1, 2]]).unwrap();
    assert_eq!(cut(&sheet, 0.1).unwrap_err(), LatticeError::NoVolume);
    let (lattice, _) = cut(&surface, cell_size_for(&surface, 5000).unwrap()).unwrap();
    assert!((4500..5500).contains(&lattice.cells.len()));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_turned_fork_keeps_its_volume_its_centre_and_its_gap(
        angles in prop::array::uniform3(-3.0..3.0),
        size in 0.3..1.0,
        gap in 0.01..0.5,
    ) {
        let turn = DMat3::from_euler(glam::EulerRot::XYZ, angles[0], angles[1], angles[2]);
        let surface = mapped(&fork(1.0, gap, 0.05), |point| turn * point);
        let (lattice, _) = cut(&surface, size).unwrap();
        let exact = surface.mass_properties().unwrap();
        prop_assert!((lattice.volume() / exact.volume - 1.0).abs() < 1e-4);
        prop_assert!(center(&lattice).distance(exact.center) < 0.03);
        prop_assert!(lattice.fills.iter().all(|fill| (0.01..=1.0).contains(fill)));
        prop_assert_eq!(part_count(&lattice, |_| true), 1);
        let is_on_prongs = |point: DVec3| (turn.transpose() * point).x > 2.0 + 2.7 * size;
        prop_assert_eq!(part_count(&lattice, is_on_prongs), 2);
    }
}
