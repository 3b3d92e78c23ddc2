//! Scenes that were built with types are written and packed, and batches step some of their worlds.

use pliant::{
    Animated, Batch, BoxShape, Map, Mapped, PlaneShape, Preset, Result, Rigid, Scene, Solid, Value,
    World,
};

fn scene() -> Result<Scene> {
    let fading = Animated::keys([(0.0, 0.6), (1.0, 0.1)]);
    let solid = Solid::new(BoxShape::new([0.05; 3]).cells(1))
        .material(Preset::Rubber)
        .friction(Map::from(vec![0.5; 8]).times(fading))
        .self_contact(false)
        .collide_with_colliders(Mapped::from_map(vec![true; 8]))
        .position([0.0, 0.0, 0.051])
        .velocity([1.0, 0.0, 0.0]);
    let mut scene = Scene::default();
    scene.add_rigid("floor", Rigid::new(PlaneShape::new()))?;
    scene.add_solid("box", solid)?;
    Ok(scene)
}

fn after(mut world: World, steps: usize) -> Result<Vec<[f64; 3]>> {
    world.step(steps)?;
    Ok(world.body("box")?.positions())
}

#[test]
fn every_copy_gives_the_same_bits() -> Result<()> {
    let (scene, folder) = (scene()?, tempfile::tempdir().unwrap());
    let unbroken = after(World::new(&scene)?, 10)?;
    for copy in [
        Scene::loads(&scene.dumps())?,
        Scene::unpack(&scene.pack()?)?,
    ] {
        assert_eq!(after(World::new(&copy)?, 10)?, unbroken);
    }
    let (mut world, path) = (World::new(&scene)?, folder.path().join("box.pliant"));
    world.step(4)?;
    world.save(&path)?;
    assert_eq!(after(World::resume_with_threads(&path, 3)?, 6)?, unbroken);
    Ok(())
}

#[test]
fn keys_are_set_and_removed() -> Result<()> {
    let mut scene = scene()?;
    scene
        .set("solid.box.position.2", "1 m")?
        .remove("solid.box.velocity")?;
    assert_eq!(
        scene.get("solid.box.position")?,
        Some(Value::from([0.0, 0.0, 1.0]))
    );
    assert_eq!(scene.get("solid.box.velocity")?, None);
    assert!(scene.get("solid.box.speed").is_err());
    Ok(())
}

#[test]
fn a_map_that_would_be_read_back_as_an_attribute_is_not_packed() -> Result<()> {
    let solid = Solid::new(BoxShape::new([0.05; 3]));
    let mut scene = Scene::default();
    scene.add_solid(
        "box",
        solid.friction(Mapped::from_map(Map::file("Cargo.toml"))),
    )?;
    assert!(scene.pack().unwrap_err().remedy().unwrap().contains(".npy"));
    Ok(())
}

#[test]
fn a_batch_steps_the_worlds_that_are_chosen() -> Result<()> {
    let scene = scene()?;
    let mut batch = Batch::with_threads([&scene; 3], 2)?;
    let reports: Result<Vec<_>> = batch.step_if(4, |index| index != 1).into_iter().collect();
    assert_eq!(reports?[1].substeps, 0);
    assert_eq!(batch[1].time(), 0.0);
    assert_eq!(
        batch[2].body("box")?.positions(),
        after(World::new(&scene)?, 4)?
    );
    assert!(batch.reset(3).is_err());
    Ok(())
}
