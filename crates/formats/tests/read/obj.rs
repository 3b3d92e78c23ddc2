use std::f64::consts::TAU;

use glam::{DMat3, DVec3, EulerRot};
use proptest::prelude::*;

use super::*;

pub const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1.5 0\nv 0 1.5 0\nf 1 2 3 4\n";

#[test]
fn every_spelling_of_a_vertex_and_a_face() {
    let spelt = "# c:\\\nmtllib c:\\a b\\\no one\nv 0 0 0 1\nv 1 0 0 .5 .5 .5\nvt 0 0\nvn 0 0 1\n\
                 v\t1 \\\n 1.5 0 # third\ns off\nf -3/1 -2//1 -1/1/1\ng two\nl 1 2\nf 1// 3 4\n\
                 v 0 1.5 0";
    let mesh = surface(read("a.obj", OBJ));
    assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(mesh.area(), 1.5);
    assert_eq!(surface(read("a.OBJ", spelt)), mesh);
}

#[test]
fn objects_and_groups_name_the_faces_after_them() {
    let faces = "f 1 2 3\no left leg\ng top skin\nf 1 3 4\ng empty\ng\nf 2 3 4\no\nf 1 2 4";
    let expected = [
        "left leg [0, 1, 2, 3] [[0, 2, 3], [1, 2, 3]]",
        "skin [0, 2, 3] [[0, 2, 3]]",
        "top [0, 2, 3] [[0, 2, 3]]",
    ];
    assert_eq!(
        groups(&file("a.obj", OBJ.replace("f 1 2 3 4", faces))),
        expected
    );
}

#[test]
fn faults() {
    for (from, to, line, words) in [
        ("3 4", "3 5", 5, "vertex 5, but the file has 4"),
        ("3 4", "3 0", 5, "from 1"),
        ("3 4", "3 -5", 5, "vertex -5"),
        ("3 4", "3 4294967297", 5, "vertex 4294967297"),
        ("3 4", "3 4.0", 5, "`4.0`"),
        ("3 4", "3/1,4/1", 5, "by spaces"),
        (" 3 4", "", 5, "at least three"),
        ("v 1 0 0", "v 1 0", 2, "three coordinates"),
        ("v 1 0 0", "v 1 0 inf", 2, "finite"),
        ("v 1 0 0", "v1 0 0", 2, "`v1`"),
        ("1 1.5", "1 1,5", 3, "with a point"),
        ("f ", "surf 0 1 0 1 ", 5, "free-form"),
    ] {
        assert_refused(
            read("a.obj", OBJ.replace(from, to)),
            &format!("a.obj:{line}"),
            words,
        );
    }
    assert_refused(read("a.obj", "v 0 0 0"), "a.obj", "no faces");
}

/// Triangles that spilt over the outline, or folded back, would add area.
fn assert_covers(outline: &[[f64; 2]], turn: DMat3) {
    let count = outline.len();
    let mut text = String::new();
    let mut area = 0.0;
    for (at, &[x, y]) in outline.iter().enumerate() {
        let [next_x, next_y] = outline[(at + 1) % count];
        area += (x * next_y - y * next_x) / 2.0;
        let point = turn * DVec3::new(x, y, 1.0);
        text += &format!("v {} {} {}\n", point.x, point.y, point.z);
    }
    text += &(1..=count).fold("f".to_owned(), |face, number| format!("{face} {number}"));
    let mesh = surface(read("a.obj", text));
    assert_eq!(mesh.triangles().len(), count - 2);
    assert_eq!(mesh.boundary_edge_count(), count);
    assert!((mesh.area() / area - 1.0).abs() < 1e-12, "{outline:?}");
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|vertex| mesh.vertices()[vertex as usize]);
        assert!((b - a).cross(c - a).dot(turn.z_axis) > 1e-12, "{outline:?}");
    }
}

#[test]
fn straight_corners_notches_and_holes_from_any_first_corner() {
    let outlines: [&[i32]; 4] = [
        &[0, 0, 1, 0, 2, 0, 2, 1, 2, 2, 1, 2, 0, 2, 0, 1],
        &[0, 0, 1, 0, 2, 0, 3, 0, 0, 1],
        &[0, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2],
        &[0, 0, 3, 0, 3, 3, 0, 3, 0, 0, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1],
    ];
    for numbers in outlines {
        let points = numbers.as_chunks::<2>().0.iter();
        let mut outline: Vec<_> = points.map(|point| point.map(f64::from)).collect();
        for _ in 0..outline.len() {
            assert_covers(&outline, DMat3::IDENTITY);
            assert_covers(&outline, DMat3::from_euler(EulerRot::XYZ, 1.0, 2.0, 3.0));
            outline.rotate_left(1);
        }
    }
}

#[test]
fn a_polygon_without_area_keeps_its_outline() {
    let mesh = surface(read("a.obj", OBJ.replace("1.5", "0")));
    assert_eq!((mesh.triangles().len(), mesh.boundary_edge_count()), (2, 4));
}

proptest! {
    #[test]
    fn any_star_is_covered(
        radii in prop::collection::vec(0.1..1.0, 4..40),
        [a, b, c] in [-3.0..3.0, -3.0..3.0, -3.0..3.0],
    ) {
        let point = |(at, radius): (usize, &f64)| {
            let (sin, cos) = (TAU * at as f64 / radii.len() as f64).sin_cos();
            [radius * cos, radius * sin]
        };
        let outline: Vec<_> = radii.iter().enumerate().map(point).collect();
        assert_covers(&outline, DMat3::from_euler(EulerRot::XYZ, a, b, c));
    }
}
