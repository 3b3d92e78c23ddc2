use super::*;

pub const NODE: &str = "5 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 0 0 -1.5\n";
pub const ELE: &str = "2 4 0\n1 1 2 3 4\n2 1 3 2 5\n";

fn pair(node: &str, ele: &str) -> Result<Mesh, ReadError> {
    read_among(&[("a.node", node), ("a.ele", ele)], "a.node")
}

#[test]
fn either_file_or_the_base_name_finds_the_pair() {
    for (base, node, ele) in [
        ("a", "a.node", "a.ele"),
        ("a.1", "a.1.node", "a.1.ele"),
        ("A", "A.NODE", "A.ELE"),
    ] {
        for name in [base, node, ele] {
            assert_eq!(
                read_among(&[(node, NODE), (ele, ELE)], name),
                Ok(two_tets())
            );
        }
    }
    assert_refused(read("a.node", NODE), "a.ele", "one base name");
    assert_refused(
        read_among(&[("a.ele", ELE)], "a"),
        "a.node",
        "one base name",
    );
}

#[test]
fn zero_based_with_comments_attributes_and_markers() {
    let node = "# nodes\n\n5 3 2 1 # header\n0 0 0 0 .5 7 1\n1 +1. 0 0 .5 7 1#\n\
                2\t0 1e0 0 .5 7 -1\n# more\n3 0 0 1 .5 7 0\n4 0 0 -15E-1 .5 7 1\n# end";
    let ele = "2 4 1\n0 0 1 2 3 -10\n1 0 2 1 4 2.5";
    assert_eq!(pair(node, ele), Ok(two_tets()));
    assert_eq!(pair(&NODE.replace("5 3 0 0", "5"), ELE), Ok(two_tets()));
}

#[test]
fn faults_in_the_nodes() {
    for (from, to, line, words) in [
        (
            "5 3 0 0",
            "99999999999999 3 0 0",
            1,
            "promises 99999999999999 nodes",
        ),
        (
            "5 3 0 0",
            "5 3 18446744073709551615 1",
            2,
            "as the header says",
        ),
        ("5 3 0 0", "-5 3 0 0", 1, "whole numbers"),
        ("5 3 0 0", "0 3 0 0", 1, "no nodes"),
        ("5 3 0 0", "5 2 0 0", 1, "2 dimensions"),
        ("5 3 0 0", "6 3 0 0", 6, "ends before row 6"),
        ("5 3 0 0", "4 3 0 0", 6, "goes on after the 4 nodes"),
        ("5 3 0 0", "5 3 0 1", 2, "1 more"),
        ("-1.5", "-1,5", 6, "with a point"),
        ("-1.5", "nan", 6, "finite"),
        ("-1.5", "1e999", 6, "finite"),
        ("4 0 0 1", "3 0 0 1", 5, "node 3 is defined a second time"),
    ] {
        assert_refused(
            pair(&NODE.replace(from, to), ELE),
            &format!("a.node:{line}"),
            words,
        );
    }
}

#[test]
fn faults_in_the_elements() {
    for (from, to, line, words) in [
        ("2 4 0", "2 8 0", 1, "4 or 10"),
        ("2 4 0", "4000000000 4 0", 1, "promises"),
        ("1 3 2 5", "0 3 2 5", 3, "numbered from 1 to 5"),
        ("1 3 2 5", "1 3 2 4294967301", 3, "node 4294967301"),
        ("1 3 2 5", "1 3 2", 3, "4 nodes"),
        ("1 3 2 5", "1 4 2 5", 3, "flat"),
        ("1 3 2 5", "4 3 2 1", 3, "repeats the one on line 2"),
    ] {
        assert_refused(
            pair(NODE, &ELE.replace(from, to)),
            &format!("a.ele:{line}"),
            words,
        );
    }
}

#[test]
fn markers_and_regions_are_groups() {
    let node = "5 3 0 1\n1 0 0 0 0\n2 1 0 0 0\n3 0 1 0 0\n4 0 0 1 -2\n5 0 0 -1.5 -2\n";
    let ele = "2 4 1\n1 1 2 3 4 10\n2 1 3 2 5 0.25\n";
    let with = |face| file_among(&[("a.node", node), ("a.ele", ele), ("a.face", face)], "a");
    let expected = [
        "point -2 [3, 4]",
        "surface 3 [0, 1, 3] [[0, 1, 3]]",
        "volume 10 [0, 1, 2, 3]",
    ];
    for face in ["2 1\n1 1 2 4 3\n2 1 2 5 0\n", "1 1\n1 1 2 4 3 1 -1\n"] {
        assert_eq!(groups(&with(face).unwrap()), expected);
    }
    assert_eq!(with("1 0\n1 1 2 4\n").unwrap().groups.len(), 2);
    let stale = with("1 1\n1 1 4 5 3\n").map(|file| file.mesh);
    assert_refused(stale, "a.face:2", "left from another mesh");
}
