use glam::DVec3;

use super::*;

pub const ASSEMBLY: &str = "*Heading\n** a comment\n*Part, name=Wedge\n*Node\n\
    1, 0., 0., 0.\n2, 1.d0, 0., 0.\n3, 0., 1., 0.\n4, , , 1.\n9, 0., 0., -1.5\n\
    *Element, type=C3D4H,\n elset=All\n1, 1, 2,\n3, 4\n2, 1, 3, 2, 9,\n\
    *Nset, nset=Tips, generate\n4, 9, 5\n*End Part\n*Assembly, name=Assembly\n\
    *Instance, name=W-1, part=WEDGE\n*End Instance\n\
    *Nset, nset=\"Held, hard\", instance=W-1\n1, tips,\n*Elset, elset=\"Held, hard\"\nW-1.1\n\
    *Surface, type=ELEMENT, name=Side\nW-1.1, S2\n*End Assembly\n*Node Output\nU\n";

#[test]
fn sets_and_surfaces_are_groups() {
    let file = file("a.inp", ASSEMBLY);
    assert_eq!(file.mesh, two_tets());
    let expected = [
        "Held, hard [0, 3, 4]",
        "Held, hard (volume) [0, 1, 2, 3]",
        "Side [0, 1, 3] [[0, 1, 3]]",
        "W-1.All [0, 1, 2, 3, 4]",
        "W-1.Tips [3, 4]",
    ];
    assert_eq!(groups(&file), expected);
}

#[test]
fn a_surface_without_sides_is_the_free_faces_wound_outward() {
    let file = file("a.inp", ASSEMBLY.replace("W-1.1, S2", "W-1.All,"));
    let Mesh::Tets(mesh) = file.mesh else {
        panic!("not a volume")
    };
    let side = TriMesh::new(mesh.vertices().to_vec(), file.groups[2].faces.clone()).unwrap();
    assert_eq!(side.triangles().len(), 6);
    assert!((side.mass_properties().unwrap().volume - 2.5 / 6.0).abs() < 1e-15);
}

#[test]
fn an_instance_is_moved_and_then_turned() {
    let second = "*Instance, name=W-2, part=Wedge\n5, 0, 0\n1, 0, 0, 1, 0, 1, 90\n*End Instance\n";
    let file = file("a.inp", ASSEMBLY.replace("*End Assembly\n", second));
    assert_eq!(groups(&file)[6], "W-2.Tips [8, 9]");
    let Mesh::Tets(mesh) = file.mesh else {
        panic!("not a volume")
    };
    assert_eq!(mesh.tets().len(), 4);
    assert!(mesh.vertices()[6].distance(DVec3::new(1.0, 5.0, 0.0)) < 1e-14);
}

#[test]
fn included_files_are_read_and_named_in_errors() {
    let with = |main| {
        read_among(
            &[("a.inp", main), ("b.inp", ASSEMBLY), ("c", "1, 0, x, 0")],
            "a.inp",
        )
    };
    assert_eq!(with("*INCLUDE, INPUT=b.inp"), Ok(two_tets()));
    assert_refused(with("*NODE, INPUT=c"), "c:1", "`x`");
    assert_refused(
        with("*INCLUDE, INPUT=a.inp"),
        "a.inp:1",
        "include each other",
    );
    assert_refused(with("*INCLUDE, INPUT=d.inp"), "d.inp", "no such file");
}

#[test]
fn faults() {
    assert_faults(
        "a.inp",
        ASSEMBLY,
        &[
            ("*Node\n", "*Node, system=C\n", ":4", "Cartesian"),
            ("*Node\n", "*Ngen\n", ":4", "`*Ngen`"),
            ("-1.5", "-1,5", ":9", "three coordinates"),
            ("C3D4H", "C3D8R", ":10", "`C3D8R`"),
            ("C3D4H", "C3D10", ":12", "its type has 10"),
            ("2, 9,", "2, 8,", ":14", "node 8"),
            ("*End Part\n", "", ":3", "`*END PART`"),
            ("part=WEDGE", "part=Block", ":19", "no part `Block`"),
            ("1, tips", "1, tops", ":22", "`tops`"),
            ("S2", "S5", ":26", "S1 to S4"),
        ],
    );
}
