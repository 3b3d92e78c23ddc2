//! Reads a job of `in_rapier.py` from its input, and writes the times and the frames to its output.

use std::time::Instant;

use cpu_time::ProcessTime;
use rapier3d::prelude::*;
use serde_json::{Result, Value, from_value, json};

fn real(value: &Value) -> Real {
    value.as_f64().unwrap_or_default() as Real
}

fn points(body: &Value) -> Result<Vec<Vector>> {
    let points: Vec<[Real; 3]> = from_value(body["points"].clone())?;
    Ok(points.into_iter().map(Vector::from).collect())
}

/// Returns the link, with its vertices about its centre.
fn add_link(
    world: &mut PhysicsWorld,
    job: &Value,
    body: &Value,
    link: RigidBodyBuilder,
) -> Result<(RigidBodyHandle, Vec<Vector>)> {
    let points = points(body)?;
    let centre = points.iter().copied().sum::<Vector>() / points.len() as Real;
    let own: Vec<Vector> = points.iter().map(|&point| point - centre).collect();
    let shape = ColliderBuilder::trimesh(own.clone(), from_value(body["cells"].clone())?)
        .expect("a link is a valid mesh")
        .contact_skin(real(&job["skin"]))
        .density(real(&job["density"]))
        .friction(real(&job["friction"]));
    let link = link.translation(centre).can_sleep(false);
    Ok((world.insert(link, shape).0, own))
}

fn solid(job: &Value, body: &Value) -> Result<SoftBodyBuilder> {
    let model = match job["neo_hookean"] == true {
        true => SoftBodyCellModel::NeoHookean,
        false => SoftBodyCellModel::Corotational,
    };
    Ok(SoftBodyBuilder::new(points(body)?)
        .cells(from_value(body["cells"].clone())?)
        .masses(from_value(body["masses"].clone())?)
        .cell_model(model)
        .solver(SoftBodySolver::Constraints)
        .material(SoftBodyMaterial {
            young_modulus: real(&job["young"]),
            poisson_ratio: real(&job["poisson"]),
            elastic_damping_ratio: 0.1,
            ..Default::default()
        })
        .linear_damping(0.0)
        .additional_pgs_iterations(3)
        .particle_radius(real(&job["skin"]))
        .can_sleep(false)
        .surface_collider(ColliderBuilder::ball(1.0).friction(real(&job["friction"]))))
}

fn add_slab(world: &mut PhysicsWorld, job: &Value) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic()
        .translation(Vector::new(0.0, 0.0, real(&job["slab_height"])))
        .lock_rotations()
        .enabled_translations(false, false, true)
        .can_sleep(false);
    let shape = ColliderBuilder::cuboid(1.0, 1.0, 0.1)
        .mass(real(&job["slab_mass"]))
        .friction(real(&job["friction"]));
    world.insert(body, shape).0
}

fn main() -> Result<()> {
    let job: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::new(0.0, 0.0, -9.81);
    world.integration_parameters.dt = real(&job["time_step"]);
    world.integration_parameters.length_unit = real(&job["length_unit"]);
    world.integration_parameters.num_solver_iterations = 4;

    let is_chain = job["name"] == "chain";
    if !is_chain {
        let floor = RigidBodyBuilder::fixed().translation(Vector::new(0.0, 0.0, -1.0));
        let shape = ColliderBuilder::cuboid(10.0, 10.0, 1.0).friction(real(&job["friction"]));
        world.insert(floor, shape);
    }
    let slab = (job["name"] == "slab").then(|| add_slab(&mut world, &job));
    let (mut solids, mut links) = (Vec::new(), Vec::new());
    for body in job["bodies"].as_array().into_iter().flatten() {
        if !is_chain {
            solids.push(world.insert_soft_body(solid(&job, body)?));
        } else if links.is_empty() {
            links.push(add_link(&mut world, &job, body, RigidBodyBuilder::fixed())?);
        } else {
            let link = RigidBodyBuilder::dynamic();
            links.push(add_link(&mut world, &job, body, link)?);
        }
    }

    let (mut frames, mut wall, mut cpu) = (Vec::new(), 0.0, 0.0);
    for _ in 0..real(&job["frames"]) as usize {
        let (wall_clock, cpu_clock) = (Instant::now(), ProcessTime::now());
        (0..real(&job["every"]) as usize).for_each(|_| world.step());
        wall += wall_clock.elapsed().as_secs_f64();
        cpu += cpu_clock.elapsed().as_secs_f64();
        let mut bodies: Vec<Vec<[Real; 3]>> = Vec::new();
        for &solid in &solids {
            let points = world.soft_bodies[solid].particle_positions();
            bodies.push(points.map(|point| point.to_array()).collect());
        }
        for (link, own) in &links {
            let pose = *world.bodies[*link].position();
            bodies.push(own.iter().map(|&point| (pose * point).to_array()).collect());
        }
        frames.push((bodies, slab.map(|slab| world.bodies[slab].translation().z)));
    }
    println!("{}", json!({"wall": wall, "cpu": cpu, "frames": frames}));
    Ok(())
}
