use super::*;

pub const TEXT: &str = "# made by hand\nMeshVersionFormatted 2\nDimension\n3\nVertices\n5\n\
    0 0 0 0\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 -1.5 4\nCorners 1\n5\nTriangles 1\n1 2 4 4\n\
    Tetrahedra\n2\n1 2 3 4 1\n1 3 2 5 0\nEnd\n";

/// Version 1, in single precision, with a section of corners to be passed over.
pub fn binary() -> Vec<u8> {
    let integers = |all: &[i32]| {
        all.iter()
            .flat_map(|one| one.to_le_bytes())
            .collect::<Vec<_>>()
    };
    let mut bytes = integers(&[1, 1, 3, 20, 3, 4, 112, 5]);
    for [x, y, z] in POINTS {
        bytes.extend(
            [x, y, z, 0.0]
                .map(|number| (number as f32).to_le_bytes())
                .as_flattened(),
        );
    }
    bytes.extend(integers(&[
        13, 128, 1, 5, 8, 180, 2, 1, 2, 3, 4, 0, 1, 3, 2, 5, 0, 54, 0,
    ]));
    bytes
}

#[test]
fn labels_are_groups() {
    let file = file("a.mesh", TEXT);
    assert_eq!(file.mesh, two_tets());
    let expected = [
        "point 4 [4]",
        "surface 4 [0, 1, 3] [[0, 1, 3]]",
        "volume 1 [0, 1, 2, 3]",
    ];
    assert_eq!(groups(&file), expected);
    assert_eq!(read("a.meshb", binary()), Ok(two_tets()));
}

#[test]
fn faults() {
    assert_faults(
        "a.mesh",
        TEXT,
        &[
            ("Dimension\n3", "Dimension\n2", ":4", "dimension 3"),
            ("0 1 0 0\n", "0 1 0\n", ":9", "ends before a label"),
            ("Tetrahedra", "Tetrahedr", ":16", "`Tetrahedr`"),
            ("Tetrahedra", "Hexahedra", ":17", "hexahedra"),
            (
                "Tetrahedra\n2",
                "Tetrahedra\n1",
                ":19",
                "after the rows counted",
            ),
            ("1 3 2 5", "0 3 2 5", ":19", "counted from 1"),
        ],
    );
}
