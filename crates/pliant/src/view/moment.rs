//! The picture of a world at one moment: the `Frame` of `viewer/types.js`.
//!
//! Points are given by how far they have moved since time 0, so that single precision keeps the
//! micrometres by which a steel part bends.

use glam::DVec3;
use pliant_physics::Pose;
use serde_json::{Value as Json, json};

use super::packet::Packet;
use super::stage::{first_shape, is_bare, pose_json, shows_insides};
use crate::model::Geometry;
use crate::wording::tidy;
use crate::world::stress::von_mises;
use crate::{Body, SkeletonBody, SolidBody, World};

/// The strongest contacts are drawn. More would only hide each other.
const MOST_ARROWS: usize = 1000;

pub(crate) fn encode_frame(world: &World) -> Vec<u8> {
    let (mut packet, insides) = (Packet::default(), shows_insides(world));
    let mut bodies = Vec::new();
    for (index, body) in world.bodies().enumerate() {
        let mut json = match (body.as_solid(), body.as_skeleton()) {
            (Some(solid), _) => of_solid(solid, world.time(), &mut packet),
            (_, Some(skeleton)) => of_skeleton(skeleton, &mut packet),
            _ => of_rigid(body, world.initial[index].0, &mut packet),
        };
        if insides && body.as_solid().is_some() {
            json["inside"] = inside(world, index, &mut packet);
        }
        let pressures = body.contact_pressure();
        if pressures.iter().any(|&pressure| pressure != 0.0) {
            json["surface"]["pressure"] = packet.scalars(pressures);
        }
        bodies.push(json);
    }
    let contacts = contacts(world, &mut packet);
    packet.finish(&json!({ "time": tidy(world.time()), "bodies": bodies, "contacts": contacts }))
}

fn motion<T: Into<[f64; 3]>>([moves, velocities]: [Vec<T>; 2], packet: &mut Packet) -> Json {
    json!({ "displacement": packet.points(moves), "velocity": packet.vectors(velocities) })
}

fn of_solid(solid: SolidBody, time: f64, packet: &mut Packet) -> Json {
    let moved = [solid.surface_displacements(), solid.surface_velocities()];
    let mut json = json!({ "surface": motion(moved, packet) });
    json["surface"]["stress"] = packet.scalars(solid.surface_stress().iter().map(von_mises));
    // Averaging at nodes lowers a peak. On quadratic elements it is their means that do.
    if !solid.geometry().is_quadratic() {
        json["peak"] = solid.von_mises().into_iter().fold(0.0, f64::max).into();
    }
    let model = solid.model();
    if (model.driven.as_ref()).is_some_and(|own| !own.triangles.is_empty()) {
        json["driven"] = motion(solid.driven_motion(), packet);
    }
    for pull in model.pulls.iter().filter(|pull| pull.is_animated) {
        let goals = pull.goal.at(time).zip(pull.goal.at(0.0));
        let moves = goals.map(|(now, then)| model.pose.rotation * (now - then));
        json[pull.key] = json!({ "displacement": packet.vectors(moves) });
    }
    json
}

fn inside(world: &World, body: usize, packet: &mut Packet) -> Json {
    let simulation = &world.simulation;
    let nodes = (simulation.positions(body).iter()).zip(&world.initial[body].1);
    let moves = nodes.map(|(now, then)| now - then).collect();
    let mut json = motion([moves, simulation.velocities(body).to_vec()], packet);
    let stresses = world.pool.install(|| simulation.nodal_stress(body));
    json["stress"] = packet.scalars(stresses.iter().map(von_mises));
    json
}

fn of_skeleton(skeleton: SkeletonBody, packet: &mut Packet) -> Json {
    let moved = [skeleton.displacements(), skeleton.velocities()];
    let mut json = json!({ "nodes": motion(moved, packet) });
    if matches!(&skeleton.model().geometry, Geometry::Skeleton(own) if !is_bare(own)) {
        json["surface"] = motion(skeleton.skin_motion(), packet);
    }
    json
}

fn of_rigid(body: Body, start: Pose, packet: &mut Packet) -> Json {
    let (model, pose) = (body.model(), body.pose());
    if let (Geometry::Rigid(rigid), Some(_)) = (&model.geometry, &model.frames) {
        let vertices = body.surface().vertices.into_iter();
        let pairs = vertices.zip(first_shape(model, rigid));
        let moves = pairs.map(|(now, then)| DVec3::from(now) - start.apply(then));
        let moved = [moves.collect(), body.rigid_surface_velocities()];
        return json!({ "surface": motion(moved, packet) });
    }
    let velocity = body.carried_velocities(&[DVec3::ZERO]).sum::<DVec3>();
    json!({
        "pose": pose_json(pose),
        "velocity": velocity.to_array(),
        "spin": body.angular_velocity(),
    })
}

fn contacts(world: &World, packet: &mut Packet) -> Json {
    let mut contacts = world.simulation.contacts();
    let count = contacts.len();
    contacts.sort_by(|a, b| (b.force.length_squared()).total_cmp(&a.force.length_squared()));
    contacts.truncate(MOST_ARROWS);
    // What a collider does to a body says more than the reverse.
    let forces = contacts.iter().map(|own| {
        let is_on_collider = world.model().bodies[own.bodies[0]].is_collider;
        if is_on_collider {
            -own.force
        } else {
            own.force
        }
    });
    json!({
        "count": count,
        "points": packet.points(contacts.iter().map(|own| own.point)),
        "forces": packet.vectors(forces),
    })
}
