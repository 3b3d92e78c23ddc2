//! Point caches, OBJ sequences and NumPy arrays.

use glam::DVec3;
use pliant_formats::{Animation, Playback, VertexData, read_animation, read_vertex_array};

use super::*;

const AT_24: Playback = Playback {
    clip: None,
    rate: Some(24.0),
    looped: false,
};

fn play(name: &str, content: impl AsRef<[u8]>, playback: Playback) -> Result<Animation, ReadError> {
    read_animation(folder_of(&[(name, content)]).path().join(name), playback)
}

/// Three frames of two points.
fn numbers() -> [f32; 18] {
    std::array::from_fn(|at| at as f32)
}

fn frames() -> Vec<Vec<DVec3>> {
    let point = |first: f64| DVec3::new(first, first + 1.0, first + 2.0);
    [0.0, 6.0, 12.0]
        .map(|first| vec![point(first), point(first + 3.0)])
        .to_vec()
}

fn pc2(points: i32, sampling: f32, samples: i32, numbers: &[f32]) -> Vec<u8> {
    let head = [
        1,
        points as u32,
        7_f32.to_bits(),
        sampling.to_bits(),
        samples as u32,
    ];
    let words = head
        .into_iter()
        .chain(numbers.iter().map(|own| own.to_bits()));
    b"POINTCACHE2\0"
        .iter()
        .copied()
        .chain(words.flat_map(u32::to_le_bytes))
        .collect()
}

fn mdd(times: [f32; 3]) -> Vec<u8> {
    let reals = times.into_iter().chain(numbers()).map(f32::to_bits);
    [3, 2]
        .into_iter()
        .chain(reals)
        .flat_map(u32::to_be_bytes)
        .collect()
}

fn npy(kind: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {kind}, 'fortran_order': {fortran}, 'shape': {shape}, }}");
    [
        b"\x93NUMPY\x01\0\x76\0",
        format!("{header:117}\n").as_bytes(),
        data,
    ]
    .concat()
}

fn array(content: Vec<u8>) -> Result<VertexData, ReadError> {
    read_vertex_array(folder_of(&[("a.npy", content)]).path().join("a.npy"))
}

#[test]
fn pc2_counts_frames_per_sample_and_mdd_seconds() {
    let at = |rate| {
        Ok(Animation {
            positions: frames(),
            rate,
        })
    };
    assert_eq!(play("a.PC2", pc2(2, 0.1, 3, &numbers()), AT_24), at(240.0));
    let even = mdd([0.0, 1.0 / 30.0, 2.0 / 30.0]);
    assert_eq!(play("a.mdd", even, Playback::default()), at(30.0));
    assert_eq!(play("a.mdd", mdd([0.0; 3]), AT_24), at(24.0));
}

#[test]
fn a_loop_drops_only_a_frame_that_repeats_the_first() {
    let looped = Playback {
        looped: true,
        ..AT_24
    };
    for (last, playback, count) in [(1e-6, looped, 2), (0.1, looped, 3), (0.0, AT_24, 3)] {
        let cache = pc2(1, 1.0, 3, &[0., 0., 0., 1., 0., 0., last, 0., 0.]);
        assert_eq!(
            play("a.pc2", cache, playback).unwrap().positions.len(),
            count
        );
    }
}

#[test]
fn faults_of_caches() {
    let (good, most) = (pc2(2, 1.0, 3, &numbers()), i32::MAX);
    for (name, content, place, words) in [
        (
            "a.pc2",
            pc2(most, 1.0, most, &numbers()),
            "",
            "but 72 follow",
        ),
        ("a.pc2", pc2(2, 1.0, 2, &numbers()), "", "take 48 bytes"),
        ("a.pc2", pc2(0, 1.0, most, &[]), "", "of 0 points"),
        ("a.pc2", pc2(-2, 1.0, 3, &numbers()), ": at byte 16", "`-2`"),
        (
            "a.pc2",
            pc2(2, 0.0, 3, &numbers()),
            ": at byte 24",
            "positive",
        ),
        (
            "a.pc2",
            pc2(1, 1.0, 1, &[0., f32::NAN, 0.]),
            ": at byte 36",
            "NaN",
        ),
        ("a.pc2", mdd([0., 1., 2.]), "", "POINTCACHE2"),
        ("a.mdd", good.clone(), "", "another format"),
        ("a.abc", good.clone(), "", "give a .pc2"),
        (
            "a.npy",
            npy("'<f2'", "False", "(1, 1, 3)", &[0x7c; 6]),
            ": in frame 0",
            "vertex 0",
        ),
    ] {
        assert_refused(play(name, content, AT_24), &format!("{name}{place}"), words);
    }
    for times in [[0., 1., 3.], [0.; 3], [2., 1., 0.], [0., f32::NAN, 2.]] {
        assert_refused(
            play("a.mdd", mdd(times), Playback::default()),
            "a.mdd",
            "even steps",
        );
    }
    for (clip, rate, words) in [
        (None, None, "give `rate`"),
        (None, Some(f64::NAN), "positive"),
        (Some("Walk"), Some(1.0), "only glTF"),
    ] {
        assert_refused(
            play(
                "a.pc2",
                &good,
                Playback {
                    clip,
                    rate,
                    ..AT_24
                },
            ),
            "a.pc2",
            words,
        );
    }
}

#[test]
fn a_cache_cut_anywhere_is_refused_and_no_changed_byte_panics() {
    let array = npy("'|u1'", "True", "(3, 2, 3)", &[1; 18]);
    for (name, whole) in [
        ("a.pc2", pc2(2, 1.0, 3, &numbers())),
        ("a.mdd", mdd([0., 1., 2.])),
        ("a.npy", array),
    ] {
        for at in 0..whole.len() {
            assert!(play(name, &whole[..at], AT_24).is_err(), "{name} {at}");
            for byte in [0, b'9', 0x7f, 0xff] {
                let mut changed = whole.clone();
                changed[at] = byte;
                if let Ok(animation) = play(name, changed, AT_24) {
                    assert!(animation.positions.concat().iter().all(|at| at.is_finite()));
                }
            }
        }
    }
}

#[test]
fn arrays_of_any_type_and_order() {
    for (kind, data, values) in [
        ("'|b1'", &[1, 0][..], [1.0, 0.0]),
        ("'|i1'", &[255, 2], [-1.0, 2.0]),
        ("'>u2'", &[1, 0, 0, 1], [256.0, 1.0]),
        ("'<f2'", &[0, 0xc1, 1, 0], [-2.5, 0.5_f64.powi(24)]),
        (
            "'>f8'",
            &[0.1, -3.0].map(f64::to_be_bytes).concat(),
            [0.1, -3.0],
        ),
    ] {
        let data = array(npy(kind, "False", "(2,)", data)).unwrap();
        assert_eq!(data.scalars().unwrap(), values, "{kind}");
    }
    let by_columns = array(npy("'|u1'", "True", "(2, 3)", &[0, 3, 1, 4, 2, 5])).unwrap();
    assert_eq!(
        (by_columns.scalars(), by_columns.vectors()),
        (None, Some(frames().remove(0)))
    );
    let fortran = [0, 6, 12, 3, 9, 15, 1, 7, 13, 4, 10, 16, 2, 8, 14, 5, 11, 17];
    for (order, data) in [("True", fortran), ("False", numbers().map(|own| own as u8))] {
        let animation = play("a.npy", npy("'|u1'", order, "(3, 2, 3)", &data), AT_24);
        assert_eq!(animation.unwrap().positions, frames());
    }
    for (kind, shape, words) in [
        ("'|O'", "(8,)", "pickled"),
        ("[('a', '<f8')]", "(1,)", "records"),
        ("'<c8'", "(1,)", "`<c8`"),
        ("'|u1'", "(4, 2)", "shape [4, 2]"),
        ("'|u1'", "()", "but 8 bytes"),
        ("'|u1'", "(0, 3)", "empty"),
        ("'<f8'", "(99999999999, 99999999999)", "but 8 bytes"),
        ("'<f8'", "(1,)", "no finite value for vertex 0"),
    ] {
        assert_refused(array(npy(kind, "False", shape, &[255; 8])), "a.npy", words);
    }
}

#[test]
fn sequences_go_by_number() {
    let square = |x: i32, faces: &str| {
        format!("v {x} 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 0 0 2\n{faces}")
    };
    let with = |name: &str, content: String, pattern: &str| {
        let files = [
            ("w_10.obj", square(10, "f 1 2 4\nf 2 3 4")),
            ("w_9.obj", square(9, "f 1 2 3\nf 1 3 4")),
            ("w_rest.obj", String::new()),
            (name, content),
        ];
        read_animation(folder_of(&files).path().join(pattern), AT_24)
    };
    for pattern in ["w_####.obj", "w_*.obj", "*.obj"] {
        let frames = with("w_011.obj", square(11, ""), pattern)
            .unwrap()
            .positions;
        assert_eq!(
            frames.iter().map(|own| own[0].x).collect::<Vec<_>>(),
            [9., 10., 11.]
        );
    }
    for (name, content, pattern, place, words) in [
        (
            "w_12.obj",
            square(0, ""),
            "w_#.obj",
            "w_#.obj",
            "`w_10.obj` and `w_12.obj` have no frame",
        ),
        (
            "w_09.obj",
            square(0, ""),
            "w_#.obj",
            "w_#.obj",
            "same number",
        ),
        (
            "w_b11.obj",
            square(0, ""),
            "w_*.obj",
            "w_*.obj",
            "different sequences",
        ),
        (
            "w_11.obj",
            square(0, "v 0 0 0"),
            "w_#.obj",
            "w_11.obj",
            "7 vertices, but the first has 6",
        ),
        (
            "w_11.obj",
            square(0, "f 1 5 6"),
            "w_#.obj",
            "w_11.obj",
            "vertex order",
        ),
        (
            "w_11.obj",
            square(0, "v nan 0 0"),
            "w_#.obj",
            "w_11.obj:7",
            "finite",
        ),
        (
            "w_11.obj",
            square(0, ""),
            "x_#.obj",
            "x_#.obj",
            "no file fits",
        ),
        (
            "w_11.obj",
            square(0, ""),
            "*_#.obj",
            "*_#.obj",
            "two places",
        ),
        (
            "w_11.obj",
            square(0, ""),
            "w_9.obj",
            "w_9.obj",
            "put `####`",
        ),
    ] {
        assert_refused(with(name, content, pattern), place, words);
    }
}
