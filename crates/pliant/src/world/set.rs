//! Changing a setting by its path. Each value is checked in full before anything is changed.

use glam::DVec3;
use pliant_physics::{self as physics, BodyParameters, Elasticity, Parameters, Track};

use crate::model::{BodyModel, Geometry, Model, find, lame, mass_by_density};
use crate::scene::{BodySettings, SECTIONS, unknown_section};
use crate::vocabulary::{Setting, Table};
use crate::{
    Animated, Error, Joint, Load, Material, MaterialModel, Pin, Result, Rigid, Solid, Value,
    WorldSettings,
};

pub(super) fn set(
    model: &Model,
    parameters: &mut Parameters,
    path: &str,
    value: &Value,
) -> Result<()> {
    let (section, rest) = path.split_once('.').ok_or_else(|| incomplete(path))?;
    let names: Vec<&str> = match section {
        "world" => return world(parameters, rest, value).map_err(|error| error.under(section)),
        "pin" => model.pins.iter().map(String::as_str).collect(),
        "load" => model.loads.iter().map(String::as_str).collect(),
        "joint" => model.joints.iter().map(String::as_str).collect(),
        "solid" | "rigid" => model.bodies.iter().map(|body| &*body.name).collect(),
        _ => return Err(unknown_section(section)),
    };
    let (name, key) = split_name(rest, &names).ok_or_else(|| incomplete(path))?;
    let index = find(section, &name, names.into_iter())?;
    let changed = match section {
        "pin" => pin(&mut parameters.pins[index], &key, value),
        "load" => load(parameters, index, model.is_pressure[index], &key, value),
        "joint" => Err(fixed::<Joint>(&key)),
        _ => match (&model.bodies[index], &mut parameters.bodies[index]) {
            (body, _) if body.section != section => {
                let remedy = format!("start the path with `{}`", body.section);
                Err(Error::scene("is another kind of body").with_remedy(remedy))
            }
            (body, parameters) => self::body(body, parameters, &key, value),
        },
    };
    changed.map_err(|error| error.in_table(section, &name))
}

fn incomplete(path: &str) -> Error {
    Error::scene(format!("`{path}` is not the path of a setting")).with_remedy(format!(
        "write world.KEY or TABLE.NAME.KEY, where TABLE is one of {}",
        SECTIONS.join(", ")
    ))
}

/// Splits `NAME.KEY`. The name may hold dots and spaces, with or without TOML's quotes.
fn split_name(rest: &str, names: &[&str]) -> Option<(String, String)> {
    let split = |name: &&str| Some(rest.strip_prefix(name)?.strip_prefix('.')?.len());
    if let Some(key_length) = names.iter().filter_map(split).min() {
        let (name, key) = rest.split_at(rest.len() - key_length - 1);
        return Some((name.to_owned(), key[1..].to_owned()));
    }
    let parts: Vec<String> = match toml_edit::Key::parse(rest) {
        Ok(keys) => keys.iter().map(|key| key.get().to_owned()).collect(),
        Err(_) => rest.split('.').map(str::to_owned).collect(),
    };
    let (name, key) = parts.split_first()?;
    (!key.is_empty()).then(|| (name.clone(), key.join(".")))
}

/// The error for a key of `T` that cannot be set, or that `T` does not have.
fn fixed<T: Table>(key: &str) -> Error {
    let (head, _) = key.split_once('.').unwrap_or((key, ""));
    let (message, remedy) = match T::key(head) {
        Err(error) => return error,
        Ok(known) if head != key && known.is_animated() => ("has no parts", "set it as a whole"),
        Ok(_) => (
            "cannot change once the world is built",
            match head {
                "material" => "set its keys one by one, such as material.young",
                "velocity" | "angular_velocity" => "use the body's `set_rigid_velocity`",
                "position" | "rotation" => "use the body's `set_pose`",
                "thickness" => "set each body's own `thickness`",
                _ => "change the scene, and build a new world",
            },
        ),
    };
    Error::scene(message).with_remedy(remedy).under(head)
}

fn track<T: Table, Given, Kept>(key: &str, value: &Value) -> Result<Track<Kept>>
where
    Given: Setting + Copy,
    Kept: physics::Interpolate + From<Given>,
{
    Ok(T::read_key::<Animated<Given>>(key, value)?.track())
}

fn number<T: Table>(key: &str, value: &Value) -> Result<Track<f64>> {
    track::<T, f64, _>(key, value)
}

fn vector<T: Table>(key: &str, value: &Value) -> Result<Track<DVec3>> {
    track::<T, [f64; 3], _>(key, value)
}

fn flag<T: Table>(key: &str, value: &Value) -> Result<Track<bool>> {
    track::<T, bool, _>(key, value)
}

fn world(parameters: &mut Parameters, key: &str, value: &Value) -> Result<()> {
    match key {
        "gravity" => parameters.gravity = vector::<WorldSettings>(key, value)?,
        "time_step" => parameters.time_step = WorldSettings::read_key(key, value)?,
        "tolerance" => parameters.tolerance = WorldSettings::read_key(key, value)?,
        "envelope" => parameters.envelope = WorldSettings::read_key(key, value)?,
        _ => return Err(fixed::<WorldSettings>(key)),
    }
    Ok(())
}

fn pin(parameters: &mut physics::PinParameters, key: &str, value: &Value) -> Result<()> {
    match key {
        "offset" => parameters.offset = vector::<Pin>(key, value)?,
        "enabled" => parameters.enabled = flag::<Pin>(key, value)?,
        _ => return Err(fixed::<Pin>(key)),
    }
    Ok(())
}

fn load(
    parameters: &mut Parameters,
    index: usize,
    is_pressure: bool,
    key: &str,
    value: &Value,
) -> Result<()> {
    match (key, is_pressure) {
        ("force", false) => parameters.loads[index] = vector::<Load>(key, value)?,
        ("pressure", true) => parameters.pressures[index] = number::<Load>(key, value)?,
        ("force" | "pressure", _) => {
            let own = if is_pressure { "pressure" } else { "force" };
            let remedy = format!("set its `{own}`, or give the scene another load");
            return Err(Error::scene(format!("the load is a {own}"))
                .with_remedy(remedy)
                .under(key));
        }
        _ => return Err(fixed::<Load>(key)),
    }
    Ok(())
}

fn body(model: &BodyModel, own: &mut BodyParameters, key: &str, value: &Value) -> Result<()> {
    match key {
        "gravity" | "external_force" | "mass" | "density" if model.is_collider => {
            let error = Error::scene("has no effect on a plane or a kinematic body");
            return Err(error.under(key));
        }
        "gravity" => own.gravity = Some(vector::<BodySettings>(key, value)?),
        "external_force" => own.external_force = vector::<BodySettings>(key, value)?,
        "friction" => own.friction = number::<BodySettings>(key, value)?,
        "thickness" => own.thickness = number::<BodySettings>(key, value)?,
        "collide_with_bodies" => own.collide_with_bodies = flag::<BodySettings>(key, value)?,
        "collide_with_colliders" => own.collide_with_colliders = flag::<BodySettings>(key, value)?,
        "self_contact" => own.self_contact = flag::<BodySettings>(key, value)?,
        _ => match (&mut own.material, key.strip_prefix("material.")) {
            (Some(own), Some(key)) => material(own, key, value).map_err(|e| e.under("material"))?,
            (Some(_), None) => return Err(fixed::<Solid>(key)),
            (None, _) => rigid(model, own, key, value)?,
        },
    }
    Ok(())
}

fn rigid(model: &BodyModel, own: &mut BodyParameters, key: &str, value: &Value) -> Result<()> {
    match (key, &mut own.placing, &model.geometry) {
        ("position", Some(placing), _) => placing.position = vector::<Rigid>(key, value)?,
        ("rotation", Some(placing), _) => placing.rotation = vector::<Rigid>(key, value)?,
        ("mass", ..) => own.mass = Some(number::<Rigid>(key, value)?),
        ("density", _, Geometry::Rigid(geometry)) => {
            own.mass = Some(mass_by_density(&Rigid::read_key(key, value)?, geometry)?);
        }
        _ => return Err(fixed::<Rigid>(key)),
    }
    Ok(())
}

fn material(own: &mut physics::Material, key: &str, value: &Value) -> Result<()> {
    match key {
        "model" => own.model = track::<Material, MaterialModel, _>(key, value)?,
        "density" => own.density = number::<Material>(key, value)?,
        "damping_time" => own.damping_time = number::<Material>(key, value)?,
        "young" | "poisson" | "lambda" | "mu" => {
            let new = number::<Material>(key, value)?;
            own.elasticity = elasticity(&own.elasticity, key, new).map_err(|e| e.under(key))?;
        }
        _ => return Err(fixed::<Material>(key)),
    }
    Ok(())
}

/// Replaces one elastic constant, and keeps its partner: `young` with `poisson`, `lambda` with `mu`.
fn elasticity(old: &Elasticity, key: &str, new: Track<f64>) -> Result<Elasticity> {
    let by_lame = matches!(key, "lambda" | "mu");
    let (was_by_lame, mut pair) = match old.clone() {
        Elasticity::Engineering { young, poisson } => (false, [young, poisson]),
        Elasticity::Lame { lambda, mu } => (true, [lambda, mu]),
    };
    if by_lame != was_by_lame {
        if pair.iter().any(|track| track.keys().len() > 1) {
            let error = Error::scene("the stiffness follows keys in the other pair of constants");
            return Err(error.with_remedy("set the constants that the scene gives"));
        }
        let (lambda, mu) = old.lame(0.0);
        let poisson = lambda / (2.0 * (lambda + mu));
        let engineering = [2.0 * mu * (1.0 + poisson), poisson];
        pair = if by_lame { [lambda, mu] } else { engineering }.map(Track::constant);
    }
    pair[usize::from(matches!(key, "poisson" | "mu"))] = new;
    match (by_lame, pair) {
        (true, [lambda, mu]) => lame(lambda, mu),
        (false, [young, poisson]) => Ok(Elasticity::Engineering { young, poisson }),
    }
}
