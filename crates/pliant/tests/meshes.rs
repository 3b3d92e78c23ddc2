//! Meshes and their handles, from Rust.

use pliant::{ConeShape, ConvexShape, Direction, MeshShape, TetMesh, Vertex};

const CORNERS: [[f64; 3]; 4] = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]];
const EDGES: [[usize; 2]; 6] = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];

fn middle(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|axis| a[axis].midpoint(b[axis]))
}

#[test]
fn handles_lead_to_one_another_and_back() {
    let mesh = TetMesh::from_shape(
        ConeShape::new(0.0, 1.0, 2.0)
            .resolution(0.2)
            .axis(Direction::Z),
    )
    .unwrap();
    let topology = mesh.topology();
    for tet in topology.tets() {
        let corners = tet.vertices();
        assert_eq!(
            tet.edges().map(|edge| edge.vertices()),
            EDGES.map(|ends| ends.map(|end| corners[end]))
        );
        for (face, corner) in tet.faces().into_iter().zip(corners) {
            assert!(face.tet() == tet && !face.vertices().contains(&corner));
            match face.opposite() {
                Some(other) => assert!(other.edges().contains(&face.edges()[0].opposite())),
                None => assert_eq!(face.surface_face().unwrap().face(), face),
            }
        }
    }
    for vertex in topology.surface_vertices() {
        assert_eq!(vertex.vertex().surface_vertex(), Some(vertex));
    }
    let on_surface = topology.vertices().filter(|vertex| vertex.is_on_surface());
    assert_eq!(on_surface.count(), topology.surface_faces().len() / 2 + 2);
    assert_eq!(topology.tet(mesh.tets().len()), None);
}

#[test]
fn handles_measure_their_parts() {
    let mesh = TetMesh::tetrahedron(CORNERS).unwrap();
    let tet = mesh.topology().tet(0).unwrap();
    let (edge, base) = (tet.edges()[0], tet.faces()[3]);
    assert_eq!(tet.vertices().map(Vertex::position), CORNERS);
    assert_eq!(
        (tet.volume(), base.area(), edge.length()),
        (8.0 / 6.0, 2.0, 2.0)
    );
    assert_eq!(base.normal(), [0.0, 0.0, -1.0]);
    for point in [[1.0, 3.0, 4.0], [-3.0, 0.0, 4.0], [7.0, 0.0, 0.0]] {
        assert_eq!(
            [edge, edge.opposite()].map(|edge| edge.distance_to(point)),
            [5.0; 2]
        );
    }
}

#[test]
fn mid_nodes_follow_a_swap_and_must_pair_off_with_edges() {
    let tet = [0, 2, 1, 3];
    let middles = EDGES.map(|[a, b]| middle(CORNERS[tet[a] as usize], CORNERS[tet[b] as usize]));
    let shape = MeshShape::new([&CORNERS[..], &middles].concat()).tets([tet]);
    let mesh = TetMesh::from_shape(shape.clone().mid_nodes([[4, 5, 6, 7, 8, 9]])).unwrap();
    assert_eq!(
        mesh.mid_nodes()[0].map(|node| mesh.vertices()[node as usize]),
        EDGES.map(|[a, b]| middle(CORNERS[a], CORNERS[b]))
    );
    for nodes in [[4, 4, 6, 7, 8, 9], [0, 5, 6, 7, 8, 9]] {
        let error = TetMesh::from_shape(shape.clone().mid_nodes([nodes])).unwrap_err();
        assert_eq!(error.key().as_deref(), Some("mid_nodes[0]"));
    }
}

#[test]
fn a_mesh_is_a_convex_source_and_its_groups_are_numbered_anew() {
    let block = TetMesh::cuboid([1.0; 3], 2).unwrap();
    let corner = pliant::MeshGroup::new("corner", [26]);
    let source = MeshShape::new(block.vertices())
        .tets(block.tets())
        .groups([corner]);
    let mesh = TetMesh::from_shape(ConvexShape::new(source).simplify(0.5)).unwrap();
    assert_eq!((mesh.tets().len(), mesh.warnings().len()), (12, 0));
    assert_eq!(
        mesh.vertices()[mesh.groups()[0].vertices[0] as usize],
        [1.0; 3]
    );
}
