//! STL, PLY and OFF.

use super::*;

const CORNERS: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [1., 1.5, 0.], [0., 1.5, 0.]];

pub const STL: &str = "solid left side\nfacet normal 0 0 1\nouter loop\n\
    vertex 0 0 0\nvertex 1 0 0\nvertex 1 1.5 0\nendloop\nendfacet\nendsolid left side\n\
    SOLID\nFACET NORMAL -1.#IND -1.#IND -1.#IND\nOUTER LOOP\n\
    VERTEX 0 0 0\nVERTEX 1 1.5 0\nVERTEX 0 1.5E+000 0\nENDLOOP\nENDFACET\nENDSOLID\n";

pub const PLY: &str = "ply\nformat ascii 1.0\ncomment end_header\nelement vertex 4\n\
    property float y\nproperty float x\nproperty float z\nelement face 1\nproperty uchar red\n\
    property list uchar short vertex_indices\nend_header\n\
    0 0 0\n0 1 0\n1.5 1 0\n1.5 0 0\n10 4 0 1 2 3\n";

pub const OFF: &str = "OFF\n4 1 0\n0 0 0\n1 0 0\n1 1.5 0\n0 1.5 0\n4 0 1 2 3 255 0 0\n";

pub fn binary_stl() -> Vec<u8> {
    let mut bytes = format!("{:80}\x02\0\0\0", "solid, but binary").into_bytes();
    for triangle in [[0, 1, 2], [0, 2, 3]] {
        bytes.extend([0; 12]);
        let corners = triangle.map(|corner| CORNERS[corner].map(f32::to_le_bytes));
        bytes.extend(corners.as_flattened().as_flattened());
        bytes.extend([0; 2]);
    }
    bytes
}

pub fn binary_ply() -> Vec<u8> {
    let header = &PLY[..PLY.find("0 0 0").unwrap()];
    let mut bytes = header.replace("ascii", "binary_big_endian").into_bytes();
    bytes.extend(
        CORNERS
            .iter()
            .flat_map(|&[x, y, z]| [y, x, z])
            .flat_map(f32::to_be_bytes),
    );
    bytes.extend([10, 4, 0, 0, 0, 1, 0, 2, 0, 3]);
    bytes
}

#[test]
fn each_holds_the_same_rectangle() {
    let expected = read("a.obj", obj::OBJ);
    assert_eq!(read("a.PLY", PLY), expected);
    assert_eq!(read("a.ply", binary_ply()), expected);
    for header in ["OFF\n", "COFF ", "OFF", ""] {
        assert_eq!(read("a.off", OFF.replace("OFF\n", header)), expected);
    }
    let padded = [binary_stl(), vec![0; 200]].concat();
    for content in [STL.into(), binary_stl(), padded] {
        let mesh = surface(read("a.STL", content));
        assert_eq!(mesh.vertices().len(), 6);
        assert_eq!(
            Ok(Mesh::Triangles(mesh.welded(0.0).unwrap().mesh)),
            expected
        );
    }
    assert_eq!(
        groups(&file("a.stl", STL)),
        ["left side [0, 1, 2] [[0, 1, 2]]"]
    );
}

#[test]
fn faults() {
    assert_faults(
        "a.stl",
        STL,
        &[
            ("1 1.5", "1 1,5", ":6", "with a point"),
            ("vertex 1 0 0\n", "", ":2", "only 2 vertices"),
            ("ENDSOLID\n", "", ":17", "ends before `endsolid`"),
        ],
    );
    for count in [1, 3] {
        let mut bytes = binary_stl();
        bytes[80] = count;
        assert_refused(
            read("a.stl", bytes),
            "a.stl: at byte 80",
            "but the file holds 2",
        );
    }
    assert_faults(
        "a.ply",
        PLY,
        &[
            ("float z", "float w", ":11", "`z`"),
            ("float z", "real z", ":7", "`real`"),
            ("1.5 1 0", "1.5 1", ":14", "the line ends"),
            ("2 3\n", "2 4\n", ":16", "vertex 4"),
            ("face 1", "face 0", ":16", "goes on"),
        ],
    );
    assert_faults(
        "a.off",
        OFF,
        &[
            ("OFF", "4OFF", ":1", "three dimensions"),
            ("4 1 0", "5 1 0", ":7", "vertex 5 of 5"),
            ("4 1 0", "4 2 0", ":7", "ends before face 2"),
            ("2 3", "2 4", ":7", "vertex 4"),
        ],
    );
}
