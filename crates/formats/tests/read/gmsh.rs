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
    assert_refused(
        with("2 1 9 1\n3 900 3 8 7 9 7"),
        "a.msh:29",
        "6-node triangles",
    );
    assert_refused(
        with("1 1 1 1\n3 900 3"),
        "a.msh",
        "no tetrahedra and no triangles",
    );
}

#[test]
fn faults() {
    for (from, to, line, words) in [
        ("4.1 0 8", "2.2 0 8", 2, "version 2.2"),
        ("4.1 0 8", "4 0 8", 2, "version 4 "),
        ("4.1 0 8", "4.1 1 8", 2, "binary"),
        ("$MeshFormat", "$NOD", 1, "version 1"),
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
        ("3 1 4 2", "3 1 11 2", 31, "10-node"),
        ("2 1 2 1", "3 1 6 1", 29, "prisms"),
        ("0 0 -1.5", "0 -1.5", 21, "3 coordinates"),
        ("7 3 9", "7 3 10", 33, "node 10"),
        ("7 3 9", "7 3 9 8", 33, "4 nodes"),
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
