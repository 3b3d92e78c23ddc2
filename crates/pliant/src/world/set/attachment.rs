//! Changing a setting of a pin, a load or a joint.

use pliant_physics::{self as physics, AttachmentParameters, Command, Parameters};

use super::{fixed, flag, number, vector};
use crate::model::{Model, joint};
use crate::vocabulary::Table;
use crate::{Error, Joint, JointType, Load, Motor, Pin, Result, Value};

pub(super) fn set(
    model: &Model,
    parameters: &mut Parameters,
    (section, index): (&str, usize),
    key: &str,
    value: &Value,
) -> Result<()> {
    match section {
        "pin" => pin(&mut parameters.attachments.pins[index], key, value),
        "load" => load(
            &mut parameters.attachments,
            index,
            model.load_keys[index],
            key,
            value,
        ),
        _ => joint(
            &mut parameters.attachments.motors[index],
            model.joint_types[index],
            key,
            value,
        ),
    }
}

fn pin(parameters: &mut physics::PinParameters, key: &str, value: &Value) -> Result<()> {
    match key {
        "offset" => parameters.offset = vector::<Pin>(key, value)?,
        "enabled" => parameters.enabled = flag::<Pin>(key, value)?,
        _ => return Err(fixed::<Pin>(key)),
    }
    Ok(())
}

/// `own` is the key by which the scene gave its size.
fn load(
    parameters: &mut AttachmentParameters,
    index: usize,
    own: &str,
    key: &str,
    value: &Value,
) -> Result<()> {
    match key {
        "force" | "torque" | "pressure" if key != own => {
            let remedy = format!("set its `{own}`, or give the scene another load");
            return Err(Error::scene(format!("the load is a {own}"))
                .with_remedy(remedy)
                .under(key));
        }
        "force" => parameters.loads[index] = vector::<Load>(key, value)?,
        "torque" => parameters.torques[index] = vector::<Load>(key, value)?,
        "pressure" => parameters.pressures[index] = number::<Load>(key, value)?,
        _ => return Err(fixed::<Load>(key)),
    }
    Ok(())
}

fn joint(
    own: &mut Option<physics::Motor>,
    kind: JointType,
    key: &str,
    value: &Value,
) -> Result<()> {
    let changed = match key.split_once('.').unwrap_or((key, "")) {
        ("motor", _) if !kind.has_axis() => Err(Joint::needs_axis()),
        ("motor", "") => joint::motor(&Joint::read_key(key, value)?, kind),
        ("motor", key) => motor(own.as_ref(), kind, key, value),
        _ => return Err(fixed::<Joint>(key)),
    };
    *own = Some(changed.map_err(|error| error.under("motor"))?);
    Ok(())
}

/// A new command takes the place of the old one, and keeps its greatest effort.
fn motor(
    old: Option<&physics::Motor>,
    kind: JointType,
    key: &str,
    value: &Value,
) -> Result<physics::Motor> {
    let command = match key {
        "speed" => Command::Speed,
        "position" => Command::Position,
        "effort" | "max_effort" => Command::Effort,
        _ => return Err(fixed::<Motor>(key)),
    };
    let value = joint::course(&Motor::read_key(key, value)?, command, kind)
        .map_err(|error| error.under(key))?;
    match (key, old) {
        ("max_effort", Some(old)) => Ok(physics::Motor {
            max_effort: Some(value),
            ..old.clone()
        }),
        ("max_effort", None) => Err(Error::scene("the joint has no motor")
            .with_remedy("first set its `speed`, `position` or `effort`")
            .under(key)),
        _ => Ok(physics::Motor {
            command,
            value,
            max_effort: old.and_then(|old| old.max_effort.clone()),
        }),
    }
}
