//! Changing a setting by its path. Each value is checked in full before anything is changed.

mod attachment;
mod body;
mod solid;

use glam::DVec3;
use pliant_physics::{self as physics, Parameters, Track};

use crate::model::{Model, find};
use crate::scene::{SECTIONS, unknown_section};
use crate::vocabulary::{Setting, Table};
use crate::{Animated, Error, Probe, Result, Value, WorldSettings};

pub(super) fn set(
    model: &Model,
    parameters: &mut Parameters,
    path: &str,
    value: &Value,
) -> Result<()> {
    let (section, rest) = path.split_once('.').ok_or_else(|| incomplete(path))?;
    let names: Vec<&str> = match section {
        "world" => return world(model, parameters, rest, value).map_err(|e| e.under(section)),
        "pin" => model.pins.iter().map(String::as_str).collect(),
        "load" => model.loads.iter().map(String::as_str).collect(),
        "joint" => model.joints.iter().map(String::as_str).collect(),
        "probe" => model.probes.iter().map(|probe| &*probe.name).collect(),
        "solid" | "rigid" | "skeleton" => model.bodies.iter().map(|body| &*body.name).collect(),
        _ => return Err(unknown_section(section)),
    };
    let (name, key) = split_name(rest, &names).ok_or_else(|| incomplete(path))?;
    let index = find(section, &name, names.into_iter())?;
    let changed = match section {
        "probe" => Err(fixed::<Probe>(&key)),
        "pin" | "load" | "joint" => {
            attachment::set(model, parameters, (section, index), &key, value)
        }
        _ => match (&model.bodies[index], &mut parameters.bodies[index]) {
            (body, _) if body.section != section => {
                let remedy = format!("start the path with `{}`", body.section);
                Err(Error::scene("is another kind of body").with_remedy(remedy))
            }
            (body, parameters) => body::body(body, parameters, &key, value),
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
                "material" if T::key("spheres").is_ok() => {
                    "change the scene, and build a new world"
                }
                "material" => "set its keys one by one, such as material.young",
                "target" | "bone" => "set its `frequency`, `stiffness` or `damping_ratio`",
                "multigrid" => "set its keys one by one, such as multigrid.smoother_damping",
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

fn world(model: &Model, parameters: &mut Parameters, key: &str, value: &Value) -> Result<()> {
    if let Some(key) = key.strip_prefix("multigrid.") {
        return solid::all_grids(model, parameters, key, value).map_err(|e| e.under("multigrid"));
    }
    match key {
        "gravity" => parameters.gravity = vector::<WorldSettings>(key, value)?,
        "time_step" => parameters.time_step = WorldSettings::read_key(key, value)?,
        "tolerance" => parameters.tolerance = WorldSettings::read_key(key, value)?,
        "envelope" => parameters.envelope = WorldSettings::read_key(key, value)?,
        _ => return Err(fixed::<WorldSettings>(key)),
    }
    Ok(())
}
