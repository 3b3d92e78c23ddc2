//! 10-node tetrahedra, read and written.

use pliant_formats::write_mesh;

use super::*;

/// Corners of negative volume, and then the middles of edges 01 12 02 03 13 23.
const NODES: &str = "1, 0,0,0\n2, 0,2,0\n3, 2,0,0\n4, 0,0,2\n\
    5, 0,1,0\n6, 1,1,0\n7, 1,0,0\n8, 0,0,1\n9, 0,1,1\n10, 1,0,1\n";

fn abaqus(elements: &str) -> String {
    format!("*NODE\n{NODES}*ELEMENT, TYPE=C3D10\n{elements}")
}

#[track_caller]
fn assert_at_middles(file: &MeshFile) {
    let Mesh::Tets(mesh) = &file.mesh else {
        panic!("not a volume")
    };
    assert_eq!(file.mid_nodes.len(), mesh.tets().len());
    let position = |node: u32| mesh.vertices()[node as usize];
    for (tet, nodes) in mesh.tets().iter().zip(&file.mid_nodes) {
        for ([a, b], &node) in [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]]
            .into_iter()
            .zip(nodes)
        {
            assert_eq!(position(node), position(tet[a]).midpoint(position(tet[b])));
        }
    }
}

#[test]
fn mid_nodes_follow_their_corners_through_every_format() {
    let given = file("a.inp", abaqus("1, 1,2,3,4, 5,6,7,8,9,10"));
    assert_at_middles(&given);
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.vtu", "a.msh", "a.node", "B.ELE"] {
        let path = folder.path().join(name);
        write_mesh(&path, &given.mesh, &given.mid_nodes).unwrap();
        assert_at_middles(&read_file(path).unwrap());
    }
}

#[test]
fn tetgen_has_had_two_orders() {
    let node = format!("10 3 0 0\n{}", NODES.replace(',', " "));
    for middles in ["5 6 7 8 9 10", "10 8 5 6 9 7"] {
        let ele = format!("1 10 0\n1 1 2 3 4 {middles}");
        assert_at_middles(&file_among(&[("a.node", &node), ("a.ele", &ele)], "a").unwrap());
    }
}

#[test]
fn misplaced_mid_nodes_and_mixed_orders_are_refused() {
    let second =
        "1, 1,2,3,4, 5,6,7,8,9,10\n*NODE\n11, 0,0,-2\n12, 0,0,-1\n13, 0,1,-1\n14, 1,0,-1\n";
    for (elements, place, words) in [
        (
            "1, 1,2,3,4, 5,6,7,8,10,9".to_owned(),
            "a.inp:13",
            "not in the order",
        ),
        (
            format!("{second}*ELEMENT,TYPE=C3D4\n2, 1,2,3,11"),
            "a.inp:20",
            "mixes",
        ),
        (
            format!("{second}*ELEMENT,TYPE=C3D10\n2, 1,2,3,11, 6,6,7,12,13,14"),
            "a.inp:20",
            "on line 13 differ",
        ),
        (
            format!("{second}*ELEMENT,TYPE=C3D10\n2, 1,2,3,11, 5,6,7,4,13,14"),
            "a.inp:20",
            "far from",
        ),
    ] {
        assert_refused(read("a.inp", abaqus(&elements)), place, words);
    }
}
