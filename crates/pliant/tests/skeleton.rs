//! Skeletons through the typed interface.

use pliant::{Integrator, Link, Node, Result, Scene, Skeleton, World, WorldSettings};

#[test]
fn a_pulled_node_moves_its_skin() -> Result<()> {
    let nodes = [
        Node::new([0.0; 3], 0.1).fixed(true),
        Node::new([1.0, 0.0, 0.0], 0.1),
    ];
    let link = Link::new([0, 1])
        .elongation(100.0)
        .flexion(1.0)
        .torsion(1.0);
    let settings = WorldSettings::new().integrator(Integrator::Static);
    let mut scene = Scene::new(settings.gravity([0.0; 3]))?;
    scene.add_skeleton("pair", Skeleton::new().nodes(nodes).links([link]))?;
    let mut world = World::with_threads(&scene, 1)?;
    (world.body_mut("pair")?).set_vertex_force(1, [2.0, 0.0, 0.0])?;
    world.step(1)?;

    let pair = world.skeleton("pair")?;
    assert!((pair.displacements()[1][0] - 0.02).abs() < 1e-4);
    let hit = pair.intersect_segment([2.0, 0.0, 0.0], [0.0; 3])?;
    assert!(hit.is_some_and(|hit| (hit.point[0] - 1.12).abs() < 1e-4));
    Ok(())
}
