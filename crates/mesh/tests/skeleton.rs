//! Filling surfaces with spheres, binding skins, and segments against them.

use std::sync::LazyLock;

use glam::{DQuat, DVec3};
use pliant_mesh::TriMesh;
use pliant_mesh::skeleton::{FillError, Filling, Nodes, Skin, fill, first_hit};
use proptest::prelude::*;

fn blocks(parts: &[([f64; 3], [f64; 3], [u32; 3])]) -> TriMesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for &(center, half, cells) in parts {
        let (part, first) = (
            TriMesh::cuboid(half.into(), cells).unwrap(),
            vertices.len() as u32,
        );
        triangles.extend(part.triangles().iter().map(|own| own.map(|at| at + first)));
        vertices.extend(part.vertices().iter().map(|own| own + DVec3::from(center)));
    }
    TriMesh::new(vertices, triangles).unwrap()
}

fn bound(surface: &TriMesh, count: usize) -> (Filling, Skin) {
    let filling = fill(surface, count).unwrap();
    let links: Vec<_> = filling.links.iter().map(|own| own.nodes).collect();
    let skin = Skin::bind(surface, &filling.centers, &links);
    (filling, skin)
}

fn posed(skin: &Skin, positions: &[DVec3], rotations: &[DQuat]) -> Vec<DVec3> {
    let nodes = Nodes {
        positions,
        rotations,
    };
    (0..skin.rest().len())
        .map(|at| skin.vertex(nodes, at))
        .collect()
}

static BALL: LazyLock<(Filling, Skin)> =
    LazyLock::new(|| bound(&TriMesh::sphere(1.0, 0.8).unwrap(), 60));

#[test]
fn the_spheres_have_the_count_the_volume_and_the_centroid() {
    let surface = blocks(&[([3.0, 0.0, 1.0], [1.0, 0.5, 0.25], [1; 3])]);
    for count in [1, 2, 37] {
        let filling = fill(&surface, count).unwrap();
        assert_eq!(filling.centers.len(), count);
        assert!((filling.volumes.iter().sum::<f64>() - 1.0).abs() < 1e-6);
        let moments = filling.centers.iter().zip(&filling.volumes);
        let centroid: DVec3 = moments.map(|(center, volume)| center * volume).sum();
        assert!(centroid.distance(DVec3::new(3.0, 0.0, 1.0)) < 1e-3);
        for (center, radius) in filling.centers.iter().zip(&filling.radii) {
            assert!((center.z - 1.0).abs() + radius < 0.25 + 1e-9);
        }
    }
}

#[test]
fn a_slender_bar_becomes_a_chain_with_its_section() {
    let filling = fill(&blocks(&[([0.0; 3], [10.0, 0.5, 0.5], [1; 3])]), 10).unwrap();
    assert_eq!(filling.links.len(), 9);
    for link in &filling.links {
        assert!((link.area - 1.0).abs() < 0.02, "{link:?}");
        assert!((12.0 * link.second_moment - 1.0).abs() < 0.05, "{link:?}");
    }
}

#[test]
fn what_cannot_be_filled_is_refused() {
    let two = blocks(&[([0.0; 3], [1.0; 3], [1; 3]), ([5.0; 3], [1.0; 3], [1; 3])]);
    assert_eq!(fill(&two, 0), Err(FillError::BadCount(0)));
    assert_eq!(fill(&two, 1), Err(FillError::TooFew(2)));
    assert_eq!(fill(&two, 2).unwrap().links, []);
    let sheet = TriMesh::new(vec![DVec3::ZERO, DVec3::X, DVec3::Y], vec![[0, 1, 2]]).unwrap();
    assert_eq!(fill(&sheet, 5), Err(FillError::NoVolume));
}

#[test]
fn the_skin_is_exact_at_rest_and_under_rigid_motion() {
    let (filling, skin) = &*BALL;
    assert_eq!(
        posed(skin, &filling.centers, &[DQuat::IDENTITY; 60]),
        skin.rest()
    );
    let turn = DQuat::from_scaled_axis(DVec3::new(1.0, -2.0, 0.5));
    let moved: Vec<_> = filling
        .centers
        .iter()
        .map(|&own| turn * own + 3.0)
        .collect();
    for (now, &rest) in posed(skin, &moved, &[turn; 60]).iter().zip(skin.rest()) {
        assert!(now.distance(turn * rest + 3.0) < 1e-13);
    }
    for (triangle, across) in skin.triangles().iter().zip(skin.neighbours()) {
        for corner in 0..3 {
            let other = skin.triangles()[across[corner] as usize];
            assert!(
                other.contains(&triangle[corner]) && other.contains(&triangle[(corner + 1) % 3])
            );
        }
    }
}

#[test]
fn a_bent_chain_does_not_crease_its_skin() {
    let surface = blocks(&[([0.0; 3], [5.0, 0.5, 0.5], [200, 1, 1])]);
    let centers: Vec<_> = (0..10).map(|at| DVec3::X * (f64::from(at) - 4.5)).collect();
    let links: Vec<_> = (0..9).map(|at| [at, at + 1]).collect();
    let skin = Skin::bind(&surface, &centers, &links);
    let turns: Vec<_> = centers
        .iter()
        .map(|own| DQuat::from_rotation_z(own.x / 4.0))
        .collect();
    let arc: Vec<_> = turns.iter().map(|&turn| turn * DVec3::Y * -4.0).collect();
    let now = posed(&skin, &arc, &turns);
    let mut edge: Vec<_> = (skin.rest().iter().zip(now))
        .filter(|(rest, _)| rest.y < 0.0 && rest.z < 0.0)
        .collect();
    edge.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let kink = |own: &[(&DVec3, DVec3)]| (own[1].1 - own[0].1).angle_between(own[2].1 - own[1].1);
    // An arc turns by 0.05 / 4 at each vertex. Bound to the nearest node, it would be 20 times that.
    let worst = edge.windows(3).map(kink).fold(0.0, f64::max);
    assert!(worst < 2.0 * 0.05 / 4.0, "{worst}");
}

#[test]
fn a_finger_does_not_move_its_neighbour() {
    let fork = blocks(&[
        ([4.0, 0.51, 0.0], [4.0, 0.5, 0.5], [24, 3, 3]),
        ([4.0, -0.21, 0.0], [4.0, 0.2, 0.45], [24, 3, 3]),
        ([0.0; 3], [0.5, 1.1, 0.6], [3; 3]),
    ]);
    let (filling, skin) = bound(&fork, 40);
    let side = |node: u32| filling.centers[node as usize].y > 0.0;
    for link in &filling.links {
        let [a, b] = link.nodes;
        assert!(side(a) == side(b) || filling.centers[a as usize].x < 1.5);
    }
    for (vertex, rest) in skin.rest().iter().enumerate().filter(|own| own.1.x > 3.0) {
        assert!(
            (skin.weights(vertex).iter()).all(|own| side(own.node) == (rest.y > 0.0)),
            "{rest}"
        );
    }
}

#[test]
fn a_short_segment_visits_few_triangles() {
    let (filling, skin) = &*BALL;
    let (positions, rotations) = (&*filling.centers, &[DQuat::IDENTITY; 60][..]);
    let mut visited = 0;
    skin.near(
        Nodes {
            positions,
            rotations,
        },
        DVec3::Z * 1.1,
        DVec3::Z * 0.9,
        0.0,
        |_| visited += 1,
    );
    assert!(
        visited > 0 && 10 * visited < skin.triangles().len(),
        "{visited}"
    );
}

fn vector() -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-1.0..1.0).prop_map(DVec3::from)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn a_segment_finds_what_testing_every_triangle_does(
        moves in prop::collection::vec((vector(), vector()), 60),
        size in prop::sample::select(vec![0.0, 0.01, 0.2, 3.0]),
        aims in prop::collection::vec((any::<prop::sample::Index>(), vector(), vector()), 10),
    ) {
        let (filling, skin) = &*BALL;
        let positions: Vec<_> = (filling.centers.iter().zip(&moves)).map(|(rest, own)| rest + size * own.0).collect();
        let rotations: Vec<_> = moves.iter().map(|own| DQuat::from_scaled_axis(size * own.1)).collect();
        let nodes = Nodes { positions: &positions, rotations: &rotations };
        let now = posed(skin, &positions, &rotations);
        for (vertex, a, b) in aims {
            let aim = *vertex.get(&now);
            for [start, end] in [[2.0 * a, 2.0 * b], [aim + 0.01 * a, aim - 0.01 * a], [aim + a, aim], [aim, aim]] {
                let expected = first_hit(&now, skin.triangles(), start, end);
                prop_assert_eq!(skin.intersect(nodes, start, end), expected);
                if let Some(hit) = expected {
                    prop_assert!(hit.point.distance(start.lerp(end, hit.fraction)) < 1e-9);
                }
            }
            if size <= 0.01 {
                // From the inside, straight through a vertex.
                prop_assert!(skin.intersect(nodes, 0.3 * a, 2.0 * aim - 0.3 * a).is_some());
            }
        }
    }
}
