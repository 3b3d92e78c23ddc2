//! Small files that ask for far more than they hold.

use std::fs::File;

use pliant_formats::read_text;

use super::three_mf::{MODEL, archive};
use super::*;

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, ReadError>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_vast_file_and_a_device_are_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    File::create(&path).unwrap().set_len(1001).unwrap();
    assert_says(read_text(&path, 1000), "more than 1000 bytes");
    #[cfg(unix)]
    {
        // The file is sparse, and takes no room.
        File::create(&path).unwrap().set_len(8_000_000_001).unwrap();
        assert_says(read_file(&path), "more than 8000000000 bytes");
        let link = folder.path().join("zero.stl");
        std::os::unix::fs::symlink("/dev/zero", &link).unwrap();
        assert_says(read_file(link), "not a file");
    }
}

#[test]
fn xml_is_measured_as_its_parser_reads_it() {
    for opening in [
        "<a>",
        "<a b='/>'>",
        "<a><!-- </ -->",
        "<a><![CDATA[/>]]>",
        "<a>/>",
        "<a><?b </?>",
    ] {
        assert_says(read("a.3mf", archive(&opening.repeat(50_000))), "nested");
    }
    let attributes = String::from_iter((0..300).map(|at| format!(" a{at}=''")));
    assert_says(
        read("a.3mf", archive(&format!("<a{attributes}/>"))),
        "attributes",
    );
    let comment = format!("<!-- {} --><build>", "<a>".repeat(100));
    let commented = archive(&MODEL.replace("<build>", &comment));
    assert_eq!(read("a.3mf", commented), read("a.3mf", archive(MODEL)));
}

#[test]
fn an_archive_is_unpacked_to_no_more_than_it_states() {
    let stating = |size: u32| {
        let mut bytes = archive(MODEL);
        let entry = bytes
            .windows(4)
            .rposition(|own| own == b"PK\x01\x02")
            .unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        read("a.3mf", bytes)
    };
    assert!(stating(MODEL.len() as u32).is_ok());
    assert_says(stating(1_000_000_000), "would unpack to");
    assert_says(stating(100), "part.model");
}

#[test]
fn components_are_counted_before_they_are_placed() {
    let doubled = |levels: usize, items: usize| {
        let objects = (3..3 + levels).map(|id| {
            let inner = format!("<component objectid='{}'/>", id - 1).repeat(2);
            format!("<object id='{id}'><components>{inner}</components></object>")
        });
        let items = format!("<item objectid='{}'/>", 2 + levels).repeat(items);
        let rest = format!("{}</resources><build>{items}", String::from_iter(objects));
        read(
            "a.3mf",
            archive(&MODEL.replace("</resources><build>", &rest)),
        )
    };
    assert_eq!(surface(doubled(5, 2)).triangles().len(), 4 * (1 + 2 * 32));
    assert_says(doubled(60, 1), "uses of objects");
    assert_says(doubled(17, 10_000), "uses of objects");
}

#[test]
fn gltf_instances_are_counted_before_they_are_read() {
    let text = format!(
        r#"{{"nodes": [{}{{}}], "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
        "accessors": [{{"count": 1000000, "type": "VEC3", "componentType": 5126}}]}}"#,
        r#"{"mesh": 0},"#.repeat(101)
    );
    assert_says(read("a.gltf", text), "more than 100000000 vertices");
    let pointer = format!(
        r#"{{"animations": [{{"channels": [{{"target": {{"extensions": {}"#,
        "[".repeat(100_000)
    );
    assert_says(read("a.gltf", pointer), "recursion limit");
    assert_says(
        read("a.gltf", format!(r#"{{"extras": {}"#, "[".repeat(100_000))),
        "JSON",
    );
}

#[test]
fn abaqus_includes_and_instances_are_counted() {
    let names = [
        "a.inp", "b.inp", "c.inp", "d.inp", "e.inp", "f.inp", "g.inp",
    ];
    let include =
        |&[own, next]: &[&'static str; 2]| (own, format!("*INCLUDE, INPUT={next}\n").repeat(100));
    let mut files = Vec::from_iter(names.array_windows().map(include));
    files.push(("g.inp", "** nothing".into()));
    assert_says(read_among(&files, "a.inp"), "10000 files included");

    let nodes = String::from_iter((1..=20_000).map(|node| format!("{node}, 0, 0, 0\n")));
    let instances = "*INSTANCE, NAME=i, PART=p\n*END INSTANCE\n".repeat(5001);
    let text = format!("*PART, NAME=p\n*NODE\n{nodes}*END PART\n{instances}");
    assert_says(read("a.inp", text), "more than 100000000 vertices");
}

#[test]
fn a_face_has_a_bounded_number_of_corners_and_groups() {
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    assert_says(
        read("a.obj", format!("{corners}f{}", " 1 2 3".repeat(7000))),
        "20000 corners",
    );
    assert_says(
        read("a.obj", format!("{corners}g{}\nf 1 2 3", " a".repeat(257))),
        "256 names",
    );
}

#[test]
fn ply_rows_without_properties_are_passed_over() {
    let empty = format!("{}element vertex", "element a 500000\n".repeat(30_000));
    let text = surfaces::PLY.replacen("element vertex", &empty, 1) + &" ".repeat(500_000);
    assert_eq!(read("a.ply", text), read("a.ply", surfaces::PLY));
}
