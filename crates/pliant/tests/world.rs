//! What a world makes of its scene, and what can be read and changed between steps.

use std::f64::consts::{FRAC_PI_2, PI};

use pliant::{BodyKind, ErrorKind, Pose, Scene, TetMesh, Value, World};

const CUBE: &str = "shape = { type = 'box', half_extents = [0.05, 0.05, 0.05], cells = 2 }";

fn build(text: &str) -> World {
    World::with_threads(&Scene::loads(text).unwrap(), 1).unwrap()
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], right: [f64; N], margin: f64) {
    let near = (0..N).all(|index| (found[index] - right[index]).abs() <= margin);
    assert!(near, "found {found:?}, should be {right:?}");
}

#[test]
fn a_shape_is_scaled_then_turned_about_x_y_z_then_moved() {
    let corner =
        "type = 'mesh', vertices = [[0,0,0], [1,0,0], [0,1,0], [0,0,1]], tets = [[0,1,2,3]]";
    for section in ["solid", "rigid"] {
        let world = build(&format!(
            "[{section}.a]\nshape = {{ {corner} }}\nscale = [1, 2, 3]\n\
             rotation = ['90 deg', 0, '90 deg']\nposition = [10, 0, 0]"
        ));
        let body = world.body("a").unwrap();
        let right = [[10., 0., 0.], [10., 1., 0.], [10., 0., 2.], [13., 0., 0.]];
        for (found, right) in body.positions().into_iter().zip(right) {
            assert_near(found, right, 1e-12);
        }
        assert_near(body.frame().rotation[0], [0.0, 0.0, 1.0], 1e-12);
        assert_near(body.center_of_mass(), [10.75, 0.25, 0.5], 1e-12);
        assert_near(
            [body.mass()],
            [if section == "solid" { 7850.0 } else { 1000.0 }],
            1e-9,
        );
    }
}

#[test]
fn a_rigid_sphere_is_round_and_sets_the_default_thickness() {
    let world = build(
        "[rigid.post]\nshape = { type = 'sphere', radius = 0.001 }\nkinematic = true\nposition = [9, 0, 0]\n\
         [rigid.ball]\nshape = { type = 'sphere', radius = 0.1, resolution = 0.1 }\nscale = 2\n\
         angular_velocity = [0, 0, '60 rpm']",
    );
    let ball = world.rigid("ball").unwrap();
    let mass = 1000.0 * 4.0 / 3.0 * PI * 0.008;
    assert_near([ball.mass()], [mass], 1e-9);
    assert_near(
        ball.angular_momentum(),
        [0.0, 0.0, 0.4 * mass * 0.04 * 2.0 * PI],
        1e-9,
    );
    assert_near([ball.thickness()], [0.4 * 3.0_f64.sqrt() / 1000.0], 1e-15);
    let kinds = Vec::from_iter(world.bodies().map(|body| body.kind()));
    assert_eq!(kinds, [BodyKind::Collider, BodyKind::Rigid]);
}

#[test]
fn files_lie_beside_the_scene_and_alone_take_the_mesh_unit() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        "part.node",
        "4 3 0 0\n1 0 0 0\n2 60 0 0\n3 0 10 0\n4 0 0 10\n",
    );
    write("part.ele", "1 4 0\n1 1 2 3 4\n");
    let bodies =
        format!("[solid.part]\nshape = 'part'\n[rigid.cube]\n{CUBE}\nposition = [1, 0, 0]");
    write("scene.toml", &format!("world.mesh_unit = 'mm'\n{bodies}"));
    let world = World::new(&Scene::load(folder.path().join("scene.toml")).unwrap()).unwrap();
    assert_near(
        [world.solid("part").unwrap().mesh().volume()],
        [1e-6],
        1e-18,
    );
    assert_near([world.body("cube").unwrap().mass()], [1.0], 1e-12);
    assert_near(
        [TetMesh::read(folder.path().join("part.ele"))
            .unwrap()
            .volume()],
        [1e3],
        1e-9,
    );
}

#[test]
fn rows_follow_the_given_vertices_through_welding() {
    // Vertex 0 is unused, and 5, 6 and 7 repeat 1, 2 and 3.
    let mut world = build(
        "world.gravity = [0, 0, 0]\n[solid.a.shape]\ntype = 'mesh'\n\
         vertices = [[9,9,9], [0,0,0], [1,0,0], [0,1,0], [0,0,1], [0,0,0], [1,0,0], [0,1,0], [0,0,-1]]\n\
         tets = [[1,2,3,4], [5,6,7,8]]",
    );
    assert!(world.warnings()[0].contains("1 vertex in no tetrahedron"));
    let surface = world.body("a").unwrap().surface();
    assert_eq!((surface.vertices.len(), surface.triangles.len()), (5, 6));

    let mass = world.body("a").unwrap().mass();
    let mut forces = [[mass, 0.0, 0.0]; 9];
    let refusal = world
        .body_mut("a")
        .unwrap()
        .set_forces(&forces)
        .unwrap_err();
    assert_eq!(refusal.key().unwrap(), "forces[0]");
    forces[0] = [0.0; 3];
    world.body_mut("a").unwrap().set_forces(&forces).unwrap();
    world.step(1).unwrap();

    let solid = world.solid("a").unwrap();
    assert_near(solid.linear_velocity(), [0.08, 0.0, 0.0], 1e-4);
    let positions = solid.positions();
    assert_eq!((positions[0], positions.len()), ([9.0; 3], 9));
    assert_eq!(positions[1..4], positions[5..8]);
    assert_near(solid.displacements()[1], [8e-4, 0.0, 0.0], 5e-5);
}

#[test]
fn degrees_given_as_radians_are_warned_of() {
    let world = build(&format!("[rigid.a]\n{CUBE}\nrotation = [90, 0, 0]"));
    assert!(world.warnings()[0].contains("\"90 deg\""));
    let world = build(&format!("[rigid.a]\n{CUBE}\nrotation = ['720 deg', 3, 0]"));
    assert!(world.warnings().is_empty());
}

/// A cube on three sliding faces under 1 kPa, whose strain is uniform.
fn pulled() -> World {
    let pin = |axis: &str, high: &str| {
        format!("[pin.{axis}]\nbody = 'a.b c'\naxes = '{axis}'\nselect.box = [[0, 0, 0], {high}]\n")
    };
    build(&format!(
        "world.gravity = [0, 0, 0]\n[solid.'a.b c']\n{CUBE}\nposition = [0.05, 0.05, 0.05]\n\
         material = {{ young = '10 MPa', poisson = 0.25, density = 1000 }}\n{}{}{}\
         [load.pull]\nbody = 'a.b c'\nselect.box = [[0.1, 0, 0], [1, 1, 1]]\nforce = [10, 0, 0]",
        pin("x", "[0, 1, 1]"),
        pin("y", "[1, 0, 1]"),
        pin("z", "[1, 1, 0]"),
    ))
}

/// Young's modulus in MPa and Poisson's ratio, as measured once the cube has settled.
fn measured(world: &mut World) -> [f64; 2] {
    world.step(10).unwrap();
    let [along, across, _] = *world
        .solid("a.b c")
        .unwrap()
        .displacements()
        .iter()
        .max_by(|a, b| (a[0] - a[1]).total_cmp(&(b[0] - b[1])))
        .unwrap();
    [1e-4 / along, -across / along]
}

#[test]
fn a_load_is_spread_by_area() {
    let mut world = pulled();
    assert_near(measured(&mut world), [10.0, 0.25], 0.02);
    let solid = world.solid("a.b c").unwrap();
    for stress in solid.stress().into_iter().chain(solid.vertex_stress()) {
        assert_near(stress, [1e3, 0.0, 0.0, 0.0, 0.0, 0.0], 3.0);
    }
    assert_near(solid.principal_stresses()[0], [1e3, 0.0, 0.0], 3.0);
    assert_near([solid.factor_of_safety(Some(5e3)).unwrap()[0]], [5.0], 0.02);
    assert!(solid.factor_of_safety(None).is_err());
    assert!(solid.factor_of_safety(Some(-1.0)).is_err());
    assert_near(world.pin("x").unwrap().force, [-10.0, 0.0, 0.0], 0.03);
}

#[test]
fn setting_an_elastic_constant_keeps_its_partner() {
    let mut world = pulled();
    world.set("solid.a.b c.material.young", "20 MPa").unwrap();
    assert_near(measured(&mut world), [20.0, 0.25], 0.04);
    world.set("solid.\"a.b c\".material.lambda", 0).unwrap();
    assert_near(measured(&mut world), [16.0, 0.0], 0.04);
    world.set("solid.a.b c.material.poisson", 0.4).unwrap();
    assert_near(measured(&mut world), [16.0, 0.4], 0.04);
}

#[test]
fn a_refused_setting_changes_nothing() {
    let (mut world, mut untouched) = (pulled(), pulled());
    let one = || Value::from(1);
    for (path, value, expected) in [
        ("gravity", one(), "world.KEY"),
        ("solid.a", one(), "TABLE.NAME.KEY"),
        ("world.time_step", 0.into(), "above 0"),
        ("world.duration", one(), "cannot change"),
        ("world.gravity.z", one(), "as a whole"),
        ("load.pul.force", one(), "did you mean `pull`?"),
        ("load.pull.force", ["1 kg", "0", "0"].into(), "not a force"),
        ("pin.x.enabled", one(), "true or false"),
        ("rigid.a.b c.friction", one(), "start the path with `solid`"),
        ("solid.a.b c.position", [0, 0, 1].into(), "set_pose"),
        ("solid.a.b c.material", "steel".into(), "one by one"),
        ("solid.a.b c.material.yong", one(), "did you mean `young`?"),
        ("solid.a.b c.material.young", f64::NAN.into(), "finite"),
        ("solid.a.b c.material.lambda", (-1e9).into(), "-2/3"),
        (
            "solid.a.b c.friction",
            Value::keys([(1.0, 1), (0.0, 1)]),
            "must rise",
        ),
    ] {
        let error = world.set(path, value).unwrap_err();
        assert!(error.to_string().contains(expected), "{path}: {error}");
    }
    assert_eq!(measured(&mut world), measured(&mut untouched));
}

#[test]
fn rigid_bodies_are_set_and_posed() {
    let mut world = build(&format!(
        "[rigid.floor]\nshape.type = 'plane'\n[rigid.a]\n{CUBE}\nposition = [0, 0, 1]"
    ));
    world.set("rigid.a.density", "2 g/cm^3").unwrap();
    world.set("world.time_step", "1 ms").unwrap();
    assert!(world.set("rigid.floor.mass", 1).is_err());
    assert_eq!(world.step(3).unwrap().substeps, 3);
    assert_near(
        [world.body("a").unwrap().mass(), world.time()],
        [2.0, 0.003],
        1e-12,
    );

    let mut body = world.body_mut("a").unwrap();
    body.set_pose(Pose::from_angles([1.0, 2.0, 3.0], [0.0, 0.0, FRAC_PI_2]))
        .unwrap();
    body.set_rigid_velocity([0.0; 3], [0.0, 0.0, 2.0]).unwrap();
    let sunk = body
        .set_pose(Pose::from_angles([0.0; 3], [0.0; 3]))
        .unwrap_err();
    assert!(sunk.bodies().contains(&"floor".to_owned()), "{sunk}");
    assert!(body.set_pose(Pose::new([9.0; 3], [[1.0; 3]; 3])).is_err());
    assert!(body.set_rigid_velocity([f64::NAN; 3], [0.0; 3]).is_err());
    assert!(body.set_positions(&[]).is_err());

    let body = world.rigid("a").unwrap();
    assert_near(body.position(), [1.0, 2.0, 3.0], 1e-12);
    assert_near(body.rotation()[0], [0.0, -1.0, 0.0], 1e-12);
    for ([x, y, _], velocity) in body.positions().into_iter().zip(body.velocities()) {
        assert_near(velocity, [-2.0 * (y - 2.0), 2.0 * (x - 1.0), 0.0], 1e-12);
    }
}

#[test]
fn pins_that_come_to_disagree_stop_the_step() {
    let pin = "body = 'a'\nselect.vertices = [0]";
    let mut world = build(&format!(
        "[solid.a]\n{CUBE}\n[pin.p]\n{pin}\n[pin.q]\n{pin}"
    ));
    world.set("pin.p.offset", [1e-4, 0.0, 0.0]).unwrap();
    assert!(
        world
            .step(1)
            .unwrap_err()
            .message()
            .contains("offsets differ")
    );
    assert_eq!(world.time(), 0.0);
    world.set("pin.q.offset", [1e-4, 0.0, 0.0]).unwrap();
    world.step(1).unwrap();
    assert_near(
        world.solid("a").unwrap().displacements()[0],
        [1e-4, 0.0, 0.0],
        1e-9,
    );
}

#[test]
fn a_snapshot_holds_the_settings_and_serves_only_its_world() {
    let mut world = pulled();
    let start = world.snapshot();
    let first = measured(&mut world);
    world.set("load.pull.force", [5, 0, 0]).unwrap();
    world.restore(&start).unwrap();
    assert_eq!(world.time(), start.time());
    assert_eq!(measured(&mut world), first);
    assert_eq!(
        pulled().restore(&start).unwrap_err().kind(),
        ErrorKind::Scene
    );
}

#[test]
fn worlds_and_snapshots_cross_threads() {
    fn shareable<T: Send + Sync>(_: &T) {}
    let mut world = pulled();
    shareable(&world.snapshot());
    shareable(&world);
    let elsewhere = std::thread::spawn(move || measured(&mut world));
    assert_eq!(elsewhere.join().unwrap(), measured(&mut pulled()));
}
