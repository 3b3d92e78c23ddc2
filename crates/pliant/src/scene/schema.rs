//! The JSON Schema of scene files.

use std::ops::Bound;

use serde_json::{Map, Value as Json, json};

use super::{FORMAT, Joint, Load, Pin, Probe, Rigid, Shape, Skeleton, Solid, WorldSettings};
use crate::vocabulary::{Form, Key, Rule, Setting};

pub(super) fn scene() -> Json {
    let named = |form: Form| json!({ "type": "object", "additionalProperties": schema(&form, &Rule::PLAIN) });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Pliant scene",
        "type": "object",
        "additionalProperties": false,
        "definitions": { "shape": schema(&Shape::full_form(), &Rule::PLAIN) },
        "properties": {
            "format": { "description": "The version of the scene format.", "const": FORMAT },
            "world": schema(&WorldSettings::form(), &Rule::PLAIN),
            "solid": named(Solid::form()),
            "rigid": named(Rigid::form()),
            "skeleton": named(Skeleton::form()),
            "pin": named(Pin::form()),
            "load": named(Load::form()),
            "joint": named(Joint::form()),
            "probe": named(Probe::form()),
        },
    })
}

fn schema(form: &Form, rule: &Rule) -> Json {
    match form {
        Form::Number => bounded(json!({ "type": ["number", "string"] }), rule),
        Form::Integer => bounded(json!({ "type": "integer", "minimum": 0 }), rule),
        Form::Bool => json!({ "type": "boolean" }),
        Form::Text => json!({ "type": "string" }),
        Form::Choice(names) => json!({ "enum": names }),
        Form::List(item, None) => json!({ "type": "array", "items": schema(item, rule) }),
        Form::List(item, Some(count)) => fixed_list(schema(item, rule), *count),
        Form::Animated(form) => {
            let mut course = object(courses(form, rule), &[]);
            (course["minProperties"], course["maxProperties"]) = (1.into(), 1.into());
            json!({ "anyOf": [schema(form, rule), course] })
        }
        Form::Mapped(form) => {
            let factor = match **form {
                Form::List(..) => Form::Either(vec![(**form).clone(), Form::Number]),
                _ => (**form).clone(),
            };
            let mut keys = courses(&factor, &Rule::PLAIN);
            keys["value"] = schema(&factor, &Rule::PLAIN);
            keys["map"] = json!({ "type": ["array", "string"] });
            let mut painted = object(keys, &["map"]);
            painted["maxProperties"] = 2.into();
            json!({ "anyOf": [schema(&Form::Animated(form.clone()), rule), painted] })
        }
        Form::Shape => json!({ "allOf": [{ "$ref": "#/definitions/shape" }] }),
        Form::Table(keys) => table(keys),
        Form::Either(forms) => {
            json!({ "anyOf": Vec::from_iter(forms.iter().map(|form| schema(form, rule))) })
        }
    }
}

/// The properties by which a value of this form is animated.
fn courses(form: &Form, rule: &Rule) -> Json {
    let number = |rule| schema(&Form::Number, &rule);
    let key = fixed_list(json!([number(Rule::PLAIN), schema(form, rule)]), 2);
    let mut courses = json!({ "keys": { "type": "array", "minItems": 1, "items": key } });
    if !matches!(form, Form::Bool | Form::Choice(_)) {
        let wave = json!({
            "mean": schema(form, rule),
            "amplitude": schema(form, &Rule::PLAIN),
            "frequency": number(Rule::PLAIN.above(0.0)),
            "phase": number(Rule::PLAIN),
        });
        courses["wave"] = object(wave, &["amplitude", "frequency"]);
    }
    courses
}

fn object(properties: Json, required: &[&str]) -> Json {
    json!({
        "type": "object",
        "additionalProperties": false,
        "required": required,
        "properties": properties,
    })
}

fn fixed_list(items: Json, count: usize) -> Json {
    json!({ "type": "array", "minItems": count, "maxItems": count, "items": items })
}

fn bounded(mut schema: Json, rule: &Rule) -> Json {
    for (bound, closed, open) in [
        (rule.low, "minimum", "exclusiveMinimum"),
        (rule.high, "maximum", "exclusiveMaximum"),
    ] {
        match bound {
            Bound::Included(limit) => schema[closed] = limit.into(),
            Bound::Excluded(limit) => schema[open] = limit.into(),
            Bound::Unbounded => {}
        }
    }
    schema
}

fn table(keys: &[Key]) -> Json {
    let property = |key: &Key| {
        let mut property = schema(&key.form, &key.rule);
        property["description"] = match key.rule.dimension.unit {
            "" => key.doc.into(),
            unit => format!("{} A bare number is in {unit}.", key.doc).into(),
        };
        (key.name.to_owned(), property)
    };
    let required = keys.iter().filter(|key| key.required).map(|key| key.name);
    let properties = Map::from_iter(keys.iter().map(property));
    object(properties.into(), &Vec::from_iter(required))
}
