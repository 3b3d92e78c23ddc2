//! Maps, waves, targets and bones through the typed settings.

use pliant::{
    Animated, Bone, BoxShape, Frames, Map, Mapped, Material, Preset, Rigid, Scene, Solid, Target,
    Value, World, WorldSettings,
};

fn cube(half: f64) -> BoxShape {
    BoxShape::new([half; 3])
}

fn world(solid: Solid) -> pliant::Result<World> {
    let mut scene = Scene::new(WorldSettings::new().gravity([0.0; 3]))?;
    scene.add_solid("cube", solid)?;
    World::with_threads(&scene, 1)
}

fn assert_near(measured: f64, right: f64) {
    assert!((measured / right - 1.0).abs() < 1e-3, "{measured}, {right}");
}

#[test]
fn maps_multiply_values_keys_and_waves() -> pliant::Result<()> {
    let density = Mapped::from_map(vec![500.0; 8]);
    let wave = Animated::wave([0.0; 3], [0.0, 0.0, 4.0], 25.0, 0.0);
    let solid = Solid::new(cube(0.5))
        .material(Material::from(Preset::Rubber).density(density))
        .gravity(Map::from(vec![0.5; 8]).times(wave))
        .friction(Animated::keys([(0.0, 0.1), (1.0, 0.2)]))
        .collide_with_bodies(Mapped::from_map(vec![true; 8]))
        .thickness(Map::from(vec![2.0; 8]).times(1e-3));
    let mut world = world(solid)?;
    assert_near(world.body("cube")?.mass(), 500.0);
    assert_near(world.body("cube")?.thickness(), 2e-3);
    world.step(1)?;
    assert!(world.body("cube")?.linear_velocity()[2] > 0.0);

    let map = Value::table([("map", vec![3.0; 8].into()), ("value", "1 g/cm^3".into())]);
    world.set("solid.cube.material.density", map)?;
    world.step(1)?;
    assert_near(world.body("cube")?.mass(), 3000.0);
    Ok(())
}

#[test]
fn a_target_and_a_bone_pull_together() -> pliant::Result<()> {
    let rest = world(Solid::new(cube(0.5)))?.body("cube")?.positions();
    let moved = Vec::from_iter(rest.iter().map(|&[x, y, z]| [x + 1.0, y, z]));
    let frames = Frames::new().positions(vec![rest, moved]).rate(10.0);
    let solid = Solid::new(cube(0.5))
        .target(Target::new().frames(frames).frequency(10.0))
        .bone(Bone::new().shape(cube(0.2)).frequency(20.0))
        .driven(pliant::SphereShape::new(0.1));
    let mut world = world(solid)?;
    world.step(50)?;
    // The still bone is four times as stiff as the target, which has moved by 1 m.
    let driven = world.solid("cube")?.driven_positions();
    let mean = driven.iter().map(|point| point[0]).sum::<f64>() / driven.len() as f64;
    assert_near(mean, 0.2);
    Ok(())
}

#[test]
fn typed_settings_are_checked_like_a_file() {
    let flag = Animated::wave(true, false, 1.0, 0.0);
    let error = world(Solid::new(cube(0.5)).self_contact(flag)).unwrap_err();
    assert_eq!(error.key().unwrap(), "solid.cube.self_contact.wave");

    let vectors = Mapped::from_map(vec![[1.0; 3]; 8]);
    let error = world(Solid::new(cube(0.5)).friction(vectors)).unwrap_err();
    assert_eq!(error.key().unwrap(), "solid.cube.friction.map");

    let moving = Rigid::new(cube(0.5)).frames(Frames::new().file("walk.pc2"));
    let error = Scene::default().add_rigid("cube", moving).unwrap_err();
    assert_eq!(error.key().unwrap(), "rigid.cube.frames");
}
