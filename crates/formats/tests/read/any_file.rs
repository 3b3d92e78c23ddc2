//! What holds for every format.

use proptest::prelude::*;

use super::*;

const SAMPLES: [(&str, &str); 4] = [
    ("a.node", tetgen::NODE),
    ("a.ele", tetgen::ELE),
    ("a.msh", gmsh::MSH),
    ("a.obj", obj::OBJ),
];

/// Reads `name` with `content` in place of its sample.
fn read_changed(name: &str, content: &[u8]) -> Result<Mesh, ReadError> {
    let mut files = SAMPLES.map(|(name, text)| (name, text.as_bytes())).to_vec();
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
            text.replace('\n', " \n\n")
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
    assert_refused(read("a.STL", "solid"), "a.STL", "does not read `.stl`");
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
    for (name, text) in &SAMPLES[..3] {
        let lines: Vec<_> = text.lines().collect();
        let is_skipped = |at| *name == "a.msh" && (4..6).contains(&at);
        for at in 0..lines.len() {
            assert!(read_changed(name, lines[..at].join("\n").as_bytes()).is_err());
            let holed = [&lines[..at], &lines[at + 1..]].concat().join("\n");
            assert_eq!(read_changed(name, holed.as_bytes()).is_ok(), is_skipped(at));
        }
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
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn damage_gives_a_mesh_or_an_error_within_the_file(
        (name, text) in prop::sample::select(SAMPLES.to_vec()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, damage()), 1..4),
    ) {
        let mut bytes = Vec::from(text);
        for (place, length, new) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..(start + length).min(bytes.len()), new);
        }
        if let Err(error) = read_changed(name, &bytes) {
            let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
            prop_assert!(error.line.is_none_or(|line| (1..=lines).contains(&line)), "{error}");
            prop_assert!(!error.to_string().contains(char::is_control), "{error}");
        }
    }
}
