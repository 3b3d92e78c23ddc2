//! What holds for every format.

use pliant_formats::Place;
use proptest::prelude::*;

use super::*;

const SAMPLES: [(&str, &str); 15] = [
    ("a.node", tetgen::NODE),
    ("a.ele", tetgen::ELE),
    ("a.msh", gmsh::MSH),
    ("a.obj", obj::OBJ),
    ("one.msh", gmsh::VERSION_1),
    ("two.msh", gmsh::VERSION_2),
    ("a.mesh", medit::TEXT),
    ("a.vtk", vtk::LEGACY),
    ("five.vtk", vtk::LEGACY_5),
    ("a.vtu", vtk::VTU),
    ("a.inp", abaqus::ASSEMBLY),
    ("a.stl", surfaces::STL),
    ("a.ply", surfaces::PLY),
    ("a.off", surfaces::OFF),
    ("a.gltf", gltf::GLTF),
];

fn binary_samples() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("b.msh", gmsh::binary()),
        ("b.meshb", medit::binary()),
        ("b.vtu", vtk::raw_vtu(false)),
        ("zlib.vtu", vtk::raw_vtu(true)),
        ("b.stl", surfaces::binary_stl()),
        ("b.ply", surfaces::binary_ply()),
        ("b.glb", gltf::glb()),
        ("b.3mf", three_mf::archive(three_mf::MODEL)),
    ]
}

fn all_samples() -> Vec<(&'static str, Vec<u8>)> {
    let texts = SAMPLES.map(|(name, text)| (name, text.into()));
    [texts.to_vec(), binary_samples()].concat()
}

/// Reads `name` with `content` in place of its sample.
fn read_changed(name: &str, content: &[u8]) -> Result<Mesh, ReadError> {
    let pair = SAMPLES[..2].iter();
    let mut files: Vec<_> = pair.map(|(name, text)| (*name, text.as_bytes())).collect();
    files.push((name, content));
    read_among(&files, name)
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    for (name, text) in SAMPLES {
        let expected = read_among(&SAMPLES, name).unwrap();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for content in [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            // The title of a VTK file is its second line.
            text.replace(
                '\n',
                if name.ends_with("vtk") {
                    " \n"
                } else {
                    " \n\n"
                },
            )
            .replace("0 ", "0\t ")
            .into_bytes(),
            text.trim_end().into(),
        ] {
            assert_eq!(read_changed(name, &content).unwrap(), expected, "{name}");
        }
    }
    let latin = [b"# Gr\xf6\xdfe\n", obj::OBJ.as_bytes()].concat();
    assert_eq!(read("a.obj", latin), read("a.obj", obj::OBJ));
    assert_refused(
        read("a.obj", "# a\r\n\r\nv 1\r\n"),
        "a.obj:3",
        "coordinates",
    );
}

#[test]
fn what_is_no_readable_mesh_is_refused() {
    assert_refused(read("a.FBX", "solid"), "a.FBX", "does not read `.fbx`");
    assert_refused(read("a", "solid"), "a", "no extension");
    for name in ["b.obj", "b.node", "b.stl", "b"] {
        assert_refused(read_among(&SAMPLES, name), name, "no such file");
    }
    assert_refused(read_among(&SAMPLES, "."), ".", "not a file");
    let message = read("a.obj", [0x1b; 10_000]).unwrap_err().to_string();
    assert!(
        message.len() < 600 && !message.contains('\x1b'),
        "{message}"
    );
}

#[test]
fn a_counted_file_that_lacks_any_line_or_its_end_is_refused() {
    for (name, text) in [&SAMPLES[..3], &SAMPLES[4..6]].concat() {
        let lines: Vec<_> = text.lines().collect();
        for at in 0..lines.len() {
            assert!(read_changed(name, lines[..at].join("\n").as_bytes()).is_err());
            let holed = [&lines[..at], &lines[at + 1..]].concat().join("\n");
            assert!(read_changed(name, holed.as_bytes()).is_err(), "{holed}");
        }
    }
}

#[test]
fn a_binary_file_that_is_cut_anywhere_is_refused_or_complete() {
    for (name, bytes) in binary_samples() {
        let whole = read(name, &bytes).unwrap();
        for length in 0..bytes.len() {
            if let Ok(mesh) = read(name, &bytes[..length]) {
                assert_eq!(mesh, whole, "{name} cut at {length}");
            }
        }
    }
}

#[test]
fn a_file_in_another_format_than_its_name_says_is_refused() {
    let samples = all_samples();
    let format = |name: &'static str| &name.split_once('.').unwrap().1[..2];
    for (name, _) in samples.iter().chain(&[("a.step", Vec::new())]) {
        for (other, bytes) in samples
            .iter()
            .filter(|(other, _)| format(other) != format(name))
        {
            assert!(read_changed(name, bytes).is_err(), "{other} as {name}");
        }
        assert_refused(read_changed(name, b""), name, "empty");
    }
}

fn damage() -> impl Strategy<Value = Vec<u8>> {
    let words = [
        "",
        " ",
        "\n",
        "-",
        "0",
        "3",
        "nan",
        "1e400",
        "1e-320",
        "\\\n",
        "/",
        "#",
        "$",
        "4294967296",
        "18446744073709551615",
        "-9223372036854775808",
    ];
    prop_oneof![
        prop::sample::select(words.to_vec()).prop_map(Vec::from),
        prop::collection::vec(any::<u8>(), 0..4),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(5000))]

    #[test]
    fn damage_gives_a_mesh_or_an_error_within_the_file(
        (name, mut bytes) in prop::sample::select(all_samples()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, damage()), 1..4),
    ) {
        for (place, length, new) in edits {
            let start = place.index(bytes.len());
            // Binary formats are mostly refused at once unless their bytes keep their places.
            let length = if length == 3 { new.len() } else { length };
            bytes.splice(start..(start + length).min(bytes.len()), new);
        }
        if let Err(error) = read_changed(name, &bytes) {
            let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
            match error.place {
                Place::Line(line) => prop_assert!((1..=lines).contains(&line), "{error}"),
                Place::Byte(byte) => prop_assert!(byte <= bytes.len(), "{error}"),
                _ => {}
            }
            prop_assert!(!error.to_string().contains(char::is_control), "{error}");
        }
    }
}
