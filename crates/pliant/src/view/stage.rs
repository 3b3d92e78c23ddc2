//! What never changes in the picture of a world: the `Model` of `viewer/types.js`.

use glam::DVec3;
use pliant_mesh::skeleton::Skin;
use pliant_physics::{Pose, SolidMesh};
use serde_json::{Value as Json, json};

use super::packet::Packet;
use crate::model::{BodyModel, Geometry, RigidGeometry, SkeletonGeometry, welded_means};
use crate::{Body, JointType, SolidBody, World};

/// With more nodes than this in all, a page could hold only a frame or two with the insides.
const MOST_NODES: usize = 300_000;

/// A quadratic element as eight linear ones, over its corners and then its mid-edge nodes.
const EIGHTHS: [[usize; 4]; 8] = [
    [0, 4, 6, 7],
    [4, 1, 5, 8],
    [6, 5, 2, 9],
    [7, 8, 9, 3],
    [4, 9, 6, 7],
    [4, 9, 7, 8],
    [4, 9, 8, 5],
    [4, 9, 5, 6],
];

/// The bodies as they were at time 0, whatever the world's time.
pub(crate) fn encode_model(world: &World) -> Vec<u8> {
    let (mut packet, insides) = (Packet::default(), shows_insides(world));
    let bodies = (world.bodies().zip(&world.initial))
        .map(|(body, (pose, nodes))| describe(body, *pose, nodes, insides, &mut packet));
    let bodies = Vec::from_iter(bodies);
    let joint = |(name, kind): (&str, &JointType)| {
        let kind = match kind {
            JointType::Slider => "slider",
            JointType::Fixed => "fixed",
            JointType::Hinge => "hinge",
            JointType::Ball => "ball",
        };
        json!({ "name": name, "type": kind })
    };
    let joints = world.joint_names().zip(&world.model().joint_types);
    packet.finish(&json!({ "bodies": bodies, "joints": Vec::from_iter(joints.map(joint)) }))
}

pub(super) fn shows_insides(world: &World) -> bool {
    let solids = world.bodies().filter_map(|body| body.as_solid());
    let nodes = solids.map(|solid| solid.geometry().node_count());
    nodes.sum::<usize>() <= MOST_NODES
}

/// Whether its skin is only a picture of its spheres, which the viewer draws better.
pub(super) fn is_bare(skeleton: &SkeletonGeometry) -> bool {
    let radii = || Vec::from_iter(skeleton.definition.nodes.iter().map(|node| node.radius));
    !skeleton.is_filled
        && Skin::of_spheres(&skeleton.centers, &radii())
            .is_ok_and(|spheres| spheres.rest() == skeleton.skin.rest())
}

/// The rotation, column by column, and then the position.
pub(super) fn pose_json(pose: Pose) -> Json {
    json!(
        [
            &pose.rotation.to_cols_array()[..],
            &pose.position.to_array()
        ]
        .concat()
    )
}

/// The vertices of a rigid body's surface at time 0, in its own coordinates.
pub(super) fn first_shape(model: &BodyModel, rigid: &RigidGeometry) -> Vec<DVec3> {
    match &model.frames {
        Some(frames) => welded_means(&rigid.index, &Vec::from_iter(frames.at(0.0))),
        None => rigid.surface.vertices().to_vec(),
    }
}

fn describe(body: Body, pose: Pose, nodes: &[DVec3], insides: bool, packet: &mut Packet) -> Json {
    let model = body.model();
    let mut json = json!({
        "name": body.name(),
        "kind": body.kind().name(),
        "pose": pose_json(pose),
    });
    match &model.geometry {
        Geometry::Plane { normal } => json["normal"] = json!(normal.to_array()),
        Geometry::Rigid(rigid) => {
            let points = first_shape(model, rigid).into_iter();
            json["surface"] = json!({
                "positions": packet.points(points.map(|point| pose.apply(point))),
                "triangles": packet.indices(rigid.surface.triangles()),
                "closed": rigid.surface.is_closed(),
            });
        }
        Geometry::Skeleton(geometry) => {
            if !is_bare(geometry) {
                let points = geometry.skin.rest().iter();
                // Bodies may have been moved clear of each other before time 0.
                let shift = nodes[0] - pose.apply(geometry.centers[0]);
                json["surface"] = json!({
                    "positions": packet.points(points.map(|&point| pose.apply(point) + shift)),
                    "triangles": packet.indices(geometry.skin.triangles()),
                    "closed": geometry.skin.mesh().is_closed(),
                });
            }
            let network = &geometry.definition;
            let links = Vec::from_iter(network.links.iter().map(|link| link.nodes));
            json["nodes"] = json!({
                "positions": packet.points(nodes.iter().copied()),
                "radii": packet.scalars(network.nodes.iter().map(|node| node.radius)),
                "links": packet.indices(&links),
            });
        }
        Geometry::Solid(geometry) => {
            if insides {
                json["inside"] = inside(&geometry.nodes, nodes, packet);
            }
            if let Some(solid) = body.as_solid() {
                describe_solid(solid, &mut json, packet);
            }
        }
    }
    json
}

fn describe_solid(solid: SolidBody, json: &mut Json, packet: &mut Packet) {
    let (model, surface) = (solid.model(), solid.surface());
    let moves = solid.surface_displacements().into_iter().map(DVec3::from);
    json["surface"] = json!({
        "positions": packet.points(before(&surface.vertices, moves)),
        "triangles": packet.indices(&surface.triangles),
        "closed": !solid.geometry().is_filled() || solid.geometry().nodes.closed,
    });
    if let Some(driven) = solid.driven().filter(|own| !own.triangles.is_empty()) {
        let [moves, _] = solid.driven_motion();
        json["driven"] = json!({
            "positions": packet.points(before(&driven.vertices, moves)),
            "triangles": packet.indices(&driven.triangles),
            "closed": false,
        });
    }
    if let Some(strength) = solid.yield_strength() {
        json["strength"] = strength.into();
    }
    for pull in &model.pulls {
        json[pull.key] = json!({
            "positions": packet.points(pull.goal.at(0.0).map(|point| model.pose.apply(point))),
            "triangles": packet.indices(&pull.triangles),
            "closed": false,
        });
    }
}

fn before(now: &[[f64; 3]], moves: impl IntoIterator<Item = DVec3>) -> impl Iterator<Item = DVec3> {
    (now.iter().zip(moves)).map(|(&now, shift)| DVec3::from(now) - shift)
}

fn inside(mesh: &SolidMesh, nodes: &[DVec3], packet: &mut Packet) -> Json {
    let mut json = json!({ "positions": packet.points(nodes.iter().copied()) });
    match &mesh.grid {
        Some(grid) => json["cells"] = packet.indices(&grid.cells),
        None if mesh.mid_nodes.is_empty() => json["tets"] = packet.indices(&mesh.tets),
        None => {
            let split = |(corners, mids): (&[u32; 4], &[u32; 6])| {
                let node = |at: usize| if at < 4 { corners[at] } else { mids[at - 4] };
                EIGHTHS.map(|eighth| eighth.map(node))
            };
            let tets = mesh.tets.iter().zip(&mesh.mid_nodes).flat_map(split);
            json["tets"] = packet.indices(&Vec::from_iter(tets));
        }
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eighths_fill_an_element_evenly() {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
        let mids = SolidMesh::EDGES.map(|[a, b]| corners[a].midpoint(corners[b]));
        let nodes = [&corners[..], &mids].concat();
        let mut center = DVec3::ZERO;
        for eighth in EIGHTHS {
            let [a, b, c, d] = eighth.map(|node| nodes[node]);
            assert_eq!((b - a).cross(c - a).dot(d - a).abs(), 0.125);
            center += (a + b + c + d) / 32.0;
        }
        assert_eq!(center, DVec3::splat(0.25));
    }
}
