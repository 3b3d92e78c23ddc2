use std::io::{Cursor, Write};

use glam::DVec3;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

/// A tetrahedron, mirrored in x as a component, and then turned a quarter about z and raised.
pub const MODEL: &str = r#"<model unit="inch" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
<resources><object id="1"><mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/><vertex x="0" y="0" z="1"/>
</vertices><triangles>
<triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/><triangle v1="1" v2="2" v3="3"/><triangle v1="2" v2="0" v3="3"/>
</triangles></mesh></object>
<object id="2" name="clip"><components><component objectid="1" transform="-2 0 0 0 1 0 0 0 1 0 0 0"/></components></object>
</resources><build><item objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 10"/></build></model>"#;

pub fn archive(model: &str) -> Vec<u8> {
    let links = r#"<Relationships><Relationship Target="/3D/Part.model"
        Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("_rels/.rels", links), ("3D/part.model", model)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn components_and_items_are_placed_in_metres() {
    for (unit, metres) in [
        ("unit=\"inch\"", 0.0254),
        ("", 1e-3),
        ("unit=\"micron\"", 1e-6),
    ] {
        let mesh = surface(read(
            "a.3mf",
            archive(&MODEL.replace("unit=\"inch\"", unit)),
        ));
        assert!((mesh.vertices()[1] / metres).distance(DVec3::new(0.0, -2.0, 10.0)) < 1e-14);
        let volume = mesh.mass_properties().unwrap().volume / metres.powi(3);
        assert!((volume - 1.0 / 3.0).abs() < 1e-13, "{volume}");
    }
    assert!(groups(&file("a.3mf", archive(MODEL)))[0].starts_with("clip [0, 1, 2, 3] [["));
}

#[test]
fn faults() {
    for (from, to, place, words) in [
        ("inch", "cubit", "part.model:1", "`cubit`"),
        (
            "unit=",
            "requiredextensions=\"b\" unit=",
            "part.model:1",
            "plain mesh",
        ),
        ("x=\"1\"", "x=\"1,0\"", "part.model:3", "`x` of `vertex`"),
        ("v1=\"2\"", "v1=\"4\"", "a.3mf: in object 1", "vertex 4"),
        (
            "objectid=\"1\"",
            "objectid=\"2\"",
            "a.3mf: in object 2",
            "component of itself",
        ),
        (
            "objectid=\"1\"",
            "objectid=\"3\"",
            "a.3mf: in object 3",
            "not defined",
        ),
        (" 10\"", "\"", "part.model:8", "12 numbers"),
    ] {
        assert_refused(
            read("a.3mf", archive(&MODEL.replace(from, to))),
            place,
            words,
        );
    }
}
