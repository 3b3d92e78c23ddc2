//! Changing a setting of a pin, a load or a joint.

use pliant_physics::{self as physics, Parameters};

use super::{fixed, flag, number, vector};
use crate::model::Model;
use crate::{Error, Joint, Load, Pin, Result, Value};

pub(super) fn set(
    model: &Model,
    parameters: &mut Parameters,
    (section, index): (&str, usize),
    key: &str,
    value: &Value,
) -> Result<()> {
    match section {
        "pin" => pin(&mut parameters.attachments.pins[index], key, value),
        "load" => load(parameters, index, model.is_pressure[index], key, value),
        _ => Err(fixed::<Joint>(key)),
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

fn load(
    parameters: &mut Parameters,
    index: usize,
    is_pressure: bool,
    key: &str,
    value: &Value,
) -> Result<()> {
    match (key, is_pressure) {
        ("force", false) => parameters.attachments.loads[index] = vector::<Load>(key, value)?,
        ("pressure", true) => parameters.attachments.pressures[index] = number::<Load>(key, value)?,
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
