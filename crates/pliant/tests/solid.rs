//! A solid that is held, loaded and explored through the typed interface.

use glam::{DMat3, DVec3};
use pliant::{
    BoxShape, Element, Integrator, Load, Material, Pin, Pose, Result, Rigid, Scene, Selection,
    Solid, World, WorldSettings,
};

/// A cube of side 1 under 1 kPa from above, whose sides are free to stay where they are.
fn pressed_cube(solid: Solid) -> Result<World> {
    let settings = WorldSettings::new().gravity([0.0; 3]).tolerance(1e-7);
    let material = Material::new().young(1e9).poisson(0.0).density(1000.0);
    let face = |z: f64| Selection::face([0.1, 0.2, z], None);
    let mut scene = Scene::new(settings.integrator(Integrator::Static))?;
    scene
        .add_solid("cube", solid.material(material))?
        .add_pin("base", Pin::new("cube", face(-0.5)))?
        .add_load("lid", Load::new("cube").select(face(0.5)).pressure(1e3))?;
    World::new(&scene)
}

fn cube() -> Solid {
    Solid::new(BoxShape::new([0.5; 3]).cells(2))
}

#[test]
fn handles_give_the_state_of_each_part_as_it_changes() -> Result<()> {
    for element in [Element::Linear, Element::Quadratic] {
        let mut world = pressed_cube(cube().element(element))?;
        for pressure in [1e3, 3e3] {
            world.set("load.lid.pressure", pressure)?;
            world.step(1)?;
            let parts = world.solid("cube")?.topology();
            for tet in parts.tets() {
                assert!((tet.stress()[2] / pressure + 1.0).abs() < 1e-4);
                assert!((tet.von_mises() / pressure - 1.0).abs() < 1e-4);
                assert!((tet.principal_stresses()[2] / pressure + 1.0).abs() < 1e-4);
            }
            for vertex in parts.vertices() {
                let start = vertex.initial_position()[2];
                let sunk = (start + 0.5) * pressure / 1e9;
                assert!((vertex.position()[2] - start + sunk).abs() < 1e-10);
                assert!((vertex.stress()[2] / pressure + 1.0).abs() < 1e-4);
            }
            let mass: f64 = parts.vertices().map(|vertex| vertex.mass()).sum();
            assert!((mass - 1000.0).abs() < 1e-9);
        }
    }
    Ok(())
}

#[test]
fn a_vertex_is_set_and_read_back_in_a_new_frame() -> Result<()> {
    let mut scene = Scene::default();
    scene.add_solid("cube", cube())?;
    let mut world = World::new(&scene)?;
    let start = world.snapshot();
    let rest = world.solid("cube")?.positions()[3];
    let pose = Pose::from_angles([1.0, 2.0, 3.0], [0.3, 0.0, 1.0]);
    let turn = DMat3::from_cols_array_2d(&pose.rotation).transpose();
    let local = DVec3::from(rest) * 1.01;
    let place = (turn * local + DVec3::from(pose.position)).into();
    assert!(
        world
            .solid("cube")?
            .von_mises()
            .iter()
            .all(|&own| own < 1.0)
    );

    let mut body = world.body_mut("cube")?;
    body.set_pose(pose)?;
    body.set_vertex_position(3, place)?;
    body.set_vertex_velocity(3, [0.0, 4.0, 0.0])?;
    body.set_vertex_force(3, [5.0, 0.0, 0.0])?;
    assert!(body.set_vertex_force(27, [0.0; 3]).is_err());

    let vertex = world.solid("cube")?.topology().vertex(3).unwrap();
    assert_eq!(vertex.position(), place);
    assert_eq!(vertex.initial_position(), rest);
    assert!(local.abs_diff_eq(vertex.local_position().into(), 1e-14));
    assert_eq!(vertex.velocity(), [0.0, 4.0, 0.0]);
    assert_eq!(vertex.force(), [5.0, 0.0, 0.0]);
    assert!(
        world
            .solid("cube")?
            .von_mises()
            .iter()
            .any(|&own| own > 1e6)
    );
    world.restore(&start)?;
    assert!(
        world
            .solid("cube")?
            .von_mises()
            .iter()
            .all(|&own| own < 1.0)
    );
    Ok(())
}

#[test]
fn a_surface_becomes_a_rigid_body_or_a_solid() -> Result<()> {
    let surface = pressed_cube(cube())?.body("cube")?.surface();
    let mut scene = Scene::default();
    scene.add_rigid("cast", Rigid::new(&surface))?;
    assert!((World::new(&scene)?.body("cast")?.mass() - 1000.0).abs() < 1e-9);

    let mut world = pressed_cube(Solid::new(&surface).cell_size(0.3))?;
    // The triangles are larger than the cells, so they are cut finer after the given vertices.
    let shown = world.body("cube")?.surface();
    assert!(shown.vertices.len() > surface.vertices.len());
    for (now, given) in shown.vertices.iter().zip(&surface.vertices) {
        assert!((0..3).all(|axis| (now[axis] - given[axis]).abs() < 1e-12));
    }
    world.step(1)?;
    let stresses = world.solid("cube")?.surface_stress();
    assert_eq!(stresses.len(), shown.vertices.len());
    assert!(stresses.iter().all(|stress| (stress[2] + 1e3).abs() < 10.0));
    Ok(())
}
