//! Dragging a body with the mouse.
//!
//! The held point is led toward the pointer no faster than the hand could stop it, by a force that
//! is bounded. So it neither overshoots nor pushes through, whatever the body is made of.

use glam::DVec3;
use pliant_collide::Bounds;
use pliant_physics::Grip;

use crate::model::Geometry;
use crate::world::{messages, run_on};
use crate::{Result, World};

const EARTH: f64 = 9.81;
/// The hand can lift this many times the weight of what it holds.
const WEIGHTS: f64 = 4.0;
/// On a body that is held in place it pulls like a spring too, up to this many times as hard.
pub(super) const STRAIN: f64 = 25.0;
/// The time in which the point follows the pointer, s.
const LAG: f64 = 0.05;
/// The radius of what is held of a soft body, as a share of its size, and the most nodes in it.
const PATCH: f64 = 0.1;
const MOST_NODES: usize = 32;

pub(super) struct Hand {
    grip: Grip,
    /// From the point that was picked to the one that is held.
    offset: DVec3,
    pub aim: DVec3,
    /// The acceleration by which it plans to stop, m/s^2.
    braking: f64,
    /// N, and N/m.
    lift: f64,
    spring: f64,
    /// On the body in the last step.
    pub force: DVec3,
}

/// The diagonal of a body's box; 1 m for a plane.
pub(super) fn size(world: &World, body: usize) -> f64 {
    let vertices = (world.bodies().nth(body)).map_or(Vec::new(), |own| own.surface().vertices);
    match vertices.is_empty() {
        true => 1.0,
        false => Bounds::around(vertices.into_iter().map(DVec3::from))
            .extents()
            .length(),
    }
}

/// A force that moves a body briskly, and one for each metre that deforms it plainly.
pub(super) fn forces(world: &World, body: usize) -> [f64; 2] {
    let (size, settings) = (size(world, body), &world.parameters().bodies[body]);
    let (mass, is_held) = assembly(world, body);
    let spring = match (&settings.material, world.simulation.skeleton(body)) {
        (Some(material), _) => 2.0 * material.elasticity.lame(world.time()).1 * PATCH * size,
        (_, Some(own)) => (own.links.iter())
            .map(|link| 0.2 * link.elongation / own.links.len() as f64)
            .sum(),
        _ => 0.0,
    };
    [
        WEIGHTS * mass * briskly(world, size),
        spring * f64::from(is_held),
    ]
}

fn briskly(world: &World, size: f64) -> f64 {
    let gravity = world.parameters().gravity.at(world.time()).length();
    gravity.max(EARTH).max(EARTH * size)
}

/// The mass of a body and of all that is joined to it, and whether it is held in place.
fn assembly(world: &World, body: usize) -> (f64, bool) {
    let index = |name: Option<&String>| {
        let found = name.and_then(|name| world.model.find_body(name).ok());
        found.filter(|&own| !world.model.bodies[own].is_collider)
    };
    let scene = world.scene();
    let pins = scene.pins.iter().map(|(_, own)| (&own.body, &own.to));
    let joints = scene.joints.iter().map(|(_, own)| (&own.body, &own.to));
    let ties = Vec::from_iter(
        pins.chain(joints)
            .map(|(a, b)| [index(Some(a)), index(b.as_ref())]),
    );
    let (mut members, mut next) = (vec![body], 0);
    let mut is_held = !world.model.bodies[body].pulls.is_empty()
        || (world.simulation.nodes(body)).is_some_and(|own| own.fixed.contains(&true));
    while let Some(&member) = members.get(next) {
        for &end in ties
            .iter()
            .filter(|tie| tie.contains(&Some(member)))
            .flatten()
        {
            is_held |= end.is_none();
            members.extend(end.filter(|end| !members.contains(end)));
        }
        next += 1;
    }
    (
        members.iter().map(|&own| world.simulation.mass(own)).sum(),
        is_held,
    )
}

/// The nodes around a point, weighted by mass and nearness. None for a rigid body.
fn patch(world: &World, body: usize, point: DVec3, radius: f64) -> Vec<(u32, f64)> {
    let (masses, least) = match &world.model.bodies[body].geometry {
        Geometry::Solid(_) => (world.simulation.node_masses(body), 4),
        Geometry::Skeleton(own) => (
            own.definition.nodes.iter().map(|node| node.mass).collect(),
            if own.is_filled { 2 } else { 0 },
        ),
        _ => return Vec::new(),
    };
    let distances = world
        .simulation
        .positions(body)
        .iter()
        .map(|own| own.distance(point));
    let mut near = Vec::from_iter(
        (0_u32..)
            .zip(distances)
            .filter(|own| masses[own.0 as usize] > 0.0),
    );
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    if least == 0 {
        return vec![(near[0].0, 1.0)];
    }
    let radius = (1.2 * near[least.min(near.len()) - 1].1).max(radius);
    near.retain(|own| own.1 < radius);
    let chosen = near.iter().step_by(near.len().div_ceil(MOST_NODES));
    let weigh = |&(node, distance): &(u32, f64)| {
        (
            node,
            masses[node as usize] * (1.0 - (distance / radius).powi(2)),
        )
    };
    let total: f64 = chosen.clone().map(|own| weigh(own).1).sum();
    chosen
        .map(weigh)
        .map(|(node, weight)| (node, weight / total))
        .collect()
}

impl Hand {
    pub fn new(world: &World, body: usize, point: DVec3, strength: f64) -> Self {
        let (size, pose) = (size(world, body), world.simulation.pose(body));
        let [lift, spring] = forces(world, body).map(|own| own * strength);
        let mut hand = Self {
            grip: Grip {
                body,
                nodes: patch(world, body, point, PATCH * size),
                point: pose.rotation.transpose() * (point - pose.position),
                target: point,
                max_force: lift,
            },
            offset: DVec3::ZERO,
            aim: point,
            braking: briskly(world, size) * strength.min(1.0),
            lift,
            spring,
            force: DVec3::ZERO,
        };
        hand.offset = hand.point(world) - point;
        hand
    }

    /// Where the picked point is now.
    pub fn point(&self, world: &World) -> DVec3 {
        let Grip { body, nodes, .. } = &self.grip;
        let term = |&(node, weight): &(u32, f64)| {
            world.simulation.positions(*body)[node as usize] * weight
        };
        match nodes.is_empty() {
            true => world.simulation.pose(*body).apply(self.grip.point),
            false => nodes.iter().map(term).sum::<DVec3>() - self.offset,
        }
    }

    /// Steps the world. If that fails, it is as it was.
    pub fn step(&mut self, world: &mut World) -> Result<()> {
        let (point, step) = (self.point(world), world.time_step());
        let way = self.aim - point;
        let stride = (way * (step / LAG).min(1.0))
            .clamp_length_max(step * (self.braking * way.length()).sqrt());
        if world.model.bodies[self.grip.body].is_collider {
            return self.carry(world, stride);
        }
        self.grip.target = point + self.offset + stride;
        self.grip.max_force = self.lift + (self.spring * way.length()).min(STRAIN * self.lift);
        world.forget_measures();
        world
            .model
            .check_pins(world.parameters(), world.time() + step)?;
        let (model, simulation, grip) = (&world.model, &mut world.simulation, &self.grip);
        self.force = run_on(&world.pool, || {
            (simulation.step_with(grip)).map_err(|error| messages::step(model, error))
        })?;
        Ok(())
    }

    /// Shifts a collider's whole course, so that its keys go on from where it is left.
    fn carry(&mut self, world: &mut World, stride: DVec3) -> Result<()> {
        let body = self.grip.body;
        let before = world.parameters().bodies[body].placing.clone();
        if let Some(placing) = &mut world.simulation.parameters_mut().bodies[body].placing {
            placing.position = placing.position.map(|own| own + stride);
        }
        (world.step(1))
            .inspect_err(|_| world.simulation.parameters_mut().bodies[body].placing = before)?;
        self.force = -world.simulation.contact_force(body, None);
        Ok(())
    }
}
