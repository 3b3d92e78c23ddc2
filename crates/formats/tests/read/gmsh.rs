use super::*;

/// Sparse node numbers, a parametric block, and elements of every dimension.
pub const MSH: &str = r#"$MeshFormat
4.1 0 8
$EndMeshFormat
$PhysicalNames
1
3 1 "$Nodes #1"
$EndPhysicalNames
$Nodes
2 5 3 900
2 1 1 2
900
3
0 0 0 0.5 0.5
1 0 0 0.5 0.5
3 1 0 3
7
8
9
0 1 0
0 0 1
0 0 -1.5
$EndNodes
$Elements
4 5 1 5
0 1 15 1
1 900
1 1 1 1
2 900 3
2 1 2 1
3 900 3 8
3 1 4 2
4 900 3 7 8
5 900 7 3 9
$EndElements
"#;

fn without_tets() -> String {
    MSH.replace("4 5 1 5", "3 3 1 3")
        .replace("3 1 4 2\n4 900 3 7 8\n5 900 7 3 9\n", "")
}

#[test]
fn tetrahedra_are_taken_and_the_rest_is_skipped() {
    assert_eq!(read("a.msh", MSH), Ok(two_tets()));
    assert_eq!(
        read("a.msh", MSH.replace("7\n8\n9", "7 8 9")),
        Ok(two_tets())
    );
}

#[test]
fn a_file_without_tetrahedra_is_a_surface() {
    let with = |block| read("a.msh", without_tets().replace("2 1 2 1\n3 900 3 8", block));
    assert_eq!(
        surface(read("a.msh", without_tets())).triangles(),
        [[0, 1, 3]]
    );
    assert_eq!(surface(with("2 1 3 1\n3 900 9 3 8")).area(), 1.25);
    assert_refused(with("2 1 9 1\n3 900 3 8 7 9 7"), "a.msh:30", "higher order");
    assert_refused(
        with("1 1 1 1\n3 900 3"),
        "a.msh",
        "no tetrahedra and no faces",
    );
}

#[test]
fn faults() {
    for (from, to, line, words) in [
        ("4.1 0 8", "3 0 8", 2, "not `3`"),
        ("4.1 0 8", "4.1 1 8", 2, "binary number 1"),
        ("$MeshFormat", "(0 fluent)", 1, "a Gmsh section"),
        (
            "2 5 3 900",
            "2 99999999999 3 900",
            9,
            "promises 99999999999 nodes",
        ),
        ("2 5 3 900", "2 6 3 900", 9, "blocks hold 5"),
        ("3 1 4 2", "3 1 4 99999999999", 31, "promises"),
        ("3 1 4 2", "3 1 5 2", 31, "hexahedra"),
        ("3 1 4 2", "3 1 11 2", 32, "the line ends before"),
        ("3 1 4 2", "3 1 29 2", 31, "order 3"),
        ("2 1 2 1", "3 1 6 1", 29, "prisms"),
        ("0 0 -1.5", "0 -1.5", 21, "3 coordinates"),
        ("7 3 9", "7 3 10", 33, "node 10"),
        ("7 3 9", "7 3 9 8", 33, "the end of the line"),
        ("7 3 9", "8 3 9", 33, "flat"),
        ("$EndElements\n", "", 33, "ends before `$EndElements`"),
    ] {
        assert_refused(
            read("a.msh", MSH.replace(from, to)),
            &format!("a.msh:{line}"),
            words,
        );
    }
}

pub const VERSION_1: &str = "$NOD\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n9 0 0 -1.5\n$ENDNOD\n\
    $ELM\n2\n1 4 7 1 4 1 2 3 4\n2 4 0 1 4 1 3 2 9\n$ENDELM\n";

/// The first tetrahedron and the face are each in two physical groups, and so are listed twice.
pub const VERSION_2: &str = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n\
    $PhysicalNames\n2\n2 1 \"bolt hole\"\n3 2 \"all\"\n$EndPhysicalNames\n\
    $Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n9 0 0 -1.5\n$EndNodes\n\
    $Elements\n5\n1 2 2 1 1 1 2 4\n2 2 2 2 1 1 2 4\n\
    3 4 2 1 1 1 2 3 4\n4 4 2 2 1 1 2 3 4\n5 4 3 2 1 -4 1 3 2 9\n$EndElements\n";

/// Version 2.2, with big-endian numbers.
pub fn binary() -> Vec<u8> {
    let mut bytes = b"$MeshFormat\n2.2 1 8\n\0\0\0\x01\n$EndMeshFormat\n$Nodes\n5\n".to_vec();
    for (number, point) in (1_i32..).zip(POINTS) {
        bytes.extend(number.to_be_bytes());
        bytes.extend(point.map(f64::to_be_bytes).as_flattened());
    }
    bytes.extend(b"\n$EndNodes\n$Elements\n2\n");
    let numbers = [4, 2, 1, 1, 7, 1, 2, 3, 4, 2, 0, 1, 3, 2, 5];
    bytes.extend(numbers.map(i32::to_be_bytes).as_flattened());
    bytes.extend(b"\n$EndElements\n");
    bytes
}

#[test]
fn older_versions_and_their_physical_groups() {
    for content in [VERSION_1.into(), binary()] {
        let file = file("a.msh", content);
        assert_eq!(file.mesh, two_tets());
        assert_eq!(groups(&file), ["volume 7 [0, 1, 2, 3]"]);
    }
    let file = file("a.msh", VERSION_2);
    assert_eq!(file.mesh, two_tets());
    let expected = [
        "all [0, 1, 2, 3, 4]",
        "bolt hole [0, 1, 3] [[0, 1, 3]]",
        "surface 2 [0, 1, 3] [[0, 1, 3]]",
        "volume 1 [0, 1, 2, 3]",
    ];
    assert_eq!(groups(&file), expected);
    assert_faults(
        "a.msh",
        VERSION_2,
        &[("4 4 2 2", "4 4 2 1", ":22", "repeats the one on line 21")],
    );
    assert_refused(
        read("a.msh", &binary()[..100]),
        "a.msh: at byte 97",
        "ends before",
    );
}
