//! Numbers that can be simulated, but were most likely typed in another unit.

use std::f64::consts::TAU;
use std::path::Path;

use glam::DVec3;
use pliant_formats::states_unit;
use pliant_physics::{Command, Definition, Elasticity, Integrator, Mapped, Track};

use super::{BodyModel, Geometry, Remarks};
use crate::scene::Body;
use crate::wording::{exact, length, number, pressure};
use crate::{JointType, Material, Scene, Shape, Skeleton};

/// A moving part longer than this, m, was most likely drawn in millimetres. A collider may be a landscape.
const HUGE: f64 = 20.0;
/// A part shorter than this, m, was most likely scaled to metres twice.
const TINY: f64 = 2e-4;
/// The moduli of solids in GPa, and of flesh and rubber in MPa. Less stands for no stiffness.
const IN_LARGER_UNITS: std::ops::Range<f64> = 1e-3..500.0;
/// Twice the greatest modulus that the engine is meant for, Pa.
const STIFFEST: f64 = 2e13;
/// A metal's modulus in MPa over its density in kg/m^3. A solid so dense is never so soft.
const METAL_IN_MEGAPASCALS: std::ops::Range<f64> = 10.0..30.0;
/// No metal is denser, in g/cm^3.
const OSMIUM: f64 = 23.0;

pub(super) fn warn(
    scene: &Scene,
    bodies: &[BodyModel],
    definition: &Definition,
    remarks: &mut Remarks,
) {
    let parameters = &definition.parameters;
    let step = parameters.time_step;
    if step >= 1.0 && parameters.integrator != Integrator::Static {
        let step = number(step);
        remarks.warn(format!(
            "the `time_step` of {step} is in seconds; for milliseconds, write \"{step} ms\""
        ));
    }
    remarks.warnings.extend(gravity(&parameters.gravity));
    for (((name, body), model), own) in scene.bodies.iter().zip(bodies).zip(&parameters.bodies) {
        let mut said = Vec::from_iter(size_of_body(scene, body, model));
        said.extend(thickness(model, largest(&own.thickness)));
        let even = own.gravity.iter().filter(|own| own.map.is_none());
        said.extend(even.filter_map(|own| gravity(&own.course)));
        match body {
            Body::Solid(_) => said.extend(own.material.as_ref().and_then(|own| {
                let young = match &own.elasticity {
                    Elasticity::Engineering { young, .. } => ("young", largest(young)),
                    Elasticity::Lame { mu, .. } => ("mu", largest(mu)),
                };
                material(young, largest(&own.density), model.yield_strength)
            })),
            Body::Skeleton(own) => {
                said.extend(own.material.as_ref().and_then(of_skeleton));
                said.extend(stiff_link(own, model));
            }
            Body::Rigid(own) => {
                let given = own.density.as_ref().filter(|_| !model.is_collider);
                said.extend(given.and_then(|own| density(peak(&own.track()), 0.0)));
            }
        }
        (remarks.warnings).extend(said.iter().map(|text| format!("`{name}`: {text}")));
    }
    for ((name, joint), motor) in scene.joints.iter().zip(&parameters.attachments.motors) {
        let motor = (motor.as_ref())
            .filter(|own| own.command == Command::Position && joint.r#type == JointType::Hinge);
        let angles = motor
            .iter()
            .flat_map(|own| own.value.keys())
            .map(|key| key.1);
        let said = degrees("motor's position", angles);
        (remarks.warnings).extend(said.map(|text| format!("`{name}`: {text}")));
    }
}

/// A whole number of radians beyond a full turn was almost surely meant as degrees.
pub(super) fn degrees(what: &str, angles: impl IntoIterator<Item = f64>) -> Option<String> {
    let is_degrees = |angle: &f64| angle.abs() > TAU && (2.0 * angle).fract() == 0.0;
    let angle = exact(angles.into_iter().find(is_degrees)?);
    Some(format!(
        "its {what} of {angle} is in radians; for degrees, write \"{angle} deg\""
    ))
}

/// For a mesh file on its own, `longest` m long when it is read with `--mesh-unit` or without.
pub(crate) fn size_of_file(path: &Path, longest: f64, has_unit: bool) -> Option<String> {
    let size = length(longest);
    match has_unit {
        _ if states_unit(path) => None,
        false => (longest > HUGE).then(|| {
            format!(
                "it is {size} long, as the file is read in metres; if it was drawn in \
                 millimetres, give the mesh unit mm, and if not, m"
            )
        }),
        true => (longest < TINY).then(|| format!("it is only {size} long; check the mesh unit")),
    }
}

/// A `mesh_unit` or a `scale` shows that a large size is meant.
fn size_of_body(scene: &Scene, body: &Body, model: &BodyModel) -> Option<String> {
    let (settings, file) = (body.shared(), body.shape().and_then(Shape::file));
    let longest = model.geometry.size()?.max_element();
    let size = length(longest);
    let has_unit = settings.mesh_unit.or(scene.world.mesh_unit).is_some();
    let is_huge = longest > HUGE && !model.is_collider;
    match file {
        _ if longest < TINY => Some(format!(
            "it is only {size} long; check its `mesh_unit`, its `scale` and its lengths"
        )),
        _ if !is_huge || settings.scale.is_some() => None,
        Some(path) if has_unit || states_unit(path) => None,
        Some(_) => Some(format!(
            "it is {size} long, as its file is read in metres; if it was drawn in millimetres, \
             write mesh_unit = \"mm\", and if not, mesh_unit = \"m\""
        )),

        None => Some(format!(
            "it is {size} long, as a bare number is in metres whatever the `mesh_unit`; write \
             lengths with their unit, as in \"40 mm\", or scale = 1 if the size is meant"
        )),
    }
}

fn thickness(model: &BodyModel, thickness: f64) -> Option<String> {
    let longest = model.geometry.size()?.max_element();
    let (typed, size) = (number(thickness), length(longest));
    (thickness > longest && !model.is_collider).then(|| {
        format!("its `thickness` of {typed} is in metres, and it is only {size} long; for millimetres, write \"{typed} mm\"")
    })
}

/// A vast number for "rigid" makes the rounding in a link's force larger than the weight of its
/// nodes, which then stay where they are. The bounds are a hundredth of where that was seen.
fn stiff_link(settings: &Skeleton, model: &BodyModel) -> Option<String> {
    let Geometry::Skeleton(geometry) = &model.geometry else {
        return None;
    };
    settings.links.iter().flatten().enumerate().find_map(|(item, link)| {
        let [a, b] = link.nodes.map(|node| &geometry.definition.nodes[node as usize]);
        let (mass, span) = (a.mass.max(b.mass), a.position.distance(b.position));
        let bounds = [
            ("elongation", link.elongation, 1e15 * mass / span),
            ("flexion", link.flexion, 1e13 * mass * span),
            ("torsion", link.torsion, 1e13 * mass * span),
        ];
        let (key, _, most) = bounds.into_iter().find(|own| own.1 > Some(own.2))?;
        Some(format!(
            "the `{key}` of link {item} is so high that rounding may hold its nodes still; {} is as good as rigid",
            number(most / 100.0)
        ))
    })
}

fn peak(course: &Track<f64>) -> f64 {
    course.keys().iter().map(|key| key.1).fold(0.0, f64::max)
}

/// A map is at most 1, so the course bounds the setting.
fn largest(setting: &Mapped<f64>) -> f64 {
    peak(&setting.course)
}

fn gravity(course: &Track<DVec3>) -> Option<String> {
    let size = course.at(0.0).length();
    let units = [(1e3, "mm"), (1e2, "cm")];
    let (_, unit) = (units.iter()).find(|own| (9.79..9.83).contains(&(size / own.0)))?;
    let size = number(size);
    Some(format!(
        "the `gravity` of {size} is in m/s^2; for {unit}/s^2, write \"{size} {unit}/s^2\""
    ))
}

fn of_skeleton(own: &Material) -> Option<String> {
    let stuff = super::skeleton::Stuff::of(own).ok()?;
    material(("young", stuff.young), stuff.density, None)
}

fn material(
    (key, modulus): (&str, f64),
    own_density: f64,
    strength: Option<f64>,
) -> Option<String> {
    let (typed, is_metal) = (number(modulus), own_density > 2500.0);
    if IN_LARGER_UNITS.contains(&modulus) {
        Some(format!(
            "its `{key}` of {typed} is in pascals, which is softer than jelly; write the unit, as \
             in \"{typed} MPa\" or \"{typed} GPa\""
        ))
    } else if modulus > STIFFEST {
        let modulus = pressure(modulus);
        Some(format!(
            "its `{key}` of {modulus} is far stiffer than diamond; check the unit, or make it a rigid body"
        ))
    } else if is_metal && key == "young" && METAL_IN_MEGAPASCALS.contains(&(modulus / own_density))
    {
        Some(format!(
            "its `young` of {typed} is in pascals, which is very soft for so dense a material; \
             for megapascals, write \"{typed} MPa\""
        ))
    } else if let Some(strength) = strength.filter(|&own| own < 2500.0 && own < 1e-5 * modulus) {
        let typed = number(strength);
        Some(format!(
            "its `yield_strength` of {typed} is in pascals; for megapascals, write \"{typed} MPa\""
        ))
    } else {
        density(own_density, modulus)
    }
}

/// Foams weigh from 10 kg/m^3, but are not stiff.
fn density(density: f64, modulus: f64) -> Option<String> {
    let least = if modulus > 1e9 { OSMIUM } else { 10.0 };
    let (typed, unit) = (
        number(density),
        if density < 1e-7 {
            "t/mm^3"
        } else if density < 1e-4 {
            "kg/mm^3"
        } else {
            "g/cm^3"
        },
    );
    (density < least).then(|| {
        format!("its `density` of {typed} is in kg/m^3; for {unit}, write \"{typed} {unit}\"")
    })
}
