//! Keeps `docs/scene.schema.json`, and the manual's tables of keys, true to the vocabulary.

use std::path::Path;

use super::{BodySettings, Region};
use crate::vocabulary::{Dimension, Form, Key, Rule, Setting, Table};
use crate::wording::{exact, pressure};
use crate::{
    Bone, Frames, Joint, Link, Load, Material, Motor, Multigrid, Node, Pin, Preset, Probe, Rigid,
    Scene, Shape, Skeleton, Solid, WorldSettings,
};

fn written_as(form: &Form, rule: &Rule) -> String {
    match form {
        Form::Number if rule.dimension.unit.is_empty() => "number".to_owned(),
        Form::Number => rule.dimension.unit.to_owned(),
        Form::Integer => "integer".to_owned(),
        Form::Bool => "boolean".to_owned(),
        Form::Text => "name".to_owned(),
        Form::Choice(names) => {
            Vec::from_iter(names.iter().map(|name| format!("`\"{name}\"`"))).join(", ")
        }
        Form::List(item, Some(count)) => format!("{count} × {}", written_as(item, rule)),
        Form::List(item, None) => format!("list of {}", written_as(item, rule)),
        Form::Animated(form) | Form::Mapped(form) => written_as(form, rule),
        Form::Shape => "name or table".to_owned(),
        Form::Table(_) => "table".to_owned(),
        Form::Either(forms) => {
            let mut forms = Vec::from_iter(forms.iter().map(|form| written_as(form, rule)));
            forms.dedup();
            forms.join(" or ")
        }
    }
}

fn keys(keys: impl IntoIterator<Item = Key>) -> String {
    let row = |key: Key| {
        let mut value = vec![written_as(&key.form, &key.rule), key.rule.range()];
        value.extend(key.is_animated().then(|| "animated".to_owned()));
        value.extend(matches!(key.form, Form::Mapped(_)).then(|| "mapped".to_owned()));
        value.retain(|part| !part.is_empty());
        let required = if key.required { " Required." } else { "" };
        format!(
            "| `{}` | {} | {}{required} |\n",
            key.name,
            value.join("; "),
            key.doc
        )
    };
    "| Key | Value | Meaning |\n|---|---|---|\n".to_owned()
        + &String::from_iter(keys.into_iter().map(row))
}

fn own_keys<T: Table>() -> String {
    keys(
        T::keys()
            .into_iter()
            .filter(|key| BodySettings::key(key.name).is_err()),
    )
}

fn units() -> String {
    let row = |(dimension, spellings): (Dimension, Vec<&str>)| {
        let name = dimension.name.split_once(' ').unwrap().1;
        format!("| {name} | `{}` |\n", spellings.join("`, `"))
    };
    "| Quantity | Units |\n|---|---|\n".to_owned()
        + &String::from_iter(Dimension::catalogue().into_iter().map(row))
}

fn presets() -> String {
    let Form::Choice(names) = Preset::form() else {
        unreachable!("a preset is a choice");
    };
    let row = |name: &str| {
        let values = Preset::read(&name.into(), &Rule::PLAIN).unwrap().handbook();
        let (young, strength) = (pressure(values.young), pressure(values.yield_strength));
        let (poisson, density) = (exact(values.poisson), exact(values.density));
        format!("| `\"{name}\"` | {young} | {poisson} | {density} kg/m^3 | {strength} |\n")
    };
    "| Preset | `young` | `poisson` | `density` | `yield_strength` |\n|---|---|---|---|---|\n"
        .to_owned()
        + &String::from_iter(names.into_iter().map(row))
}

fn tables() -> Vec<(&'static str, String)> {
    let mut tables = vec![
        ("units", units()),
        ("world", keys(WorldSettings::keys())),
        ("body", keys(BodySettings::keys())),
        ("solid", own_keys::<Solid>()),
        ("rigid", own_keys::<Rigid>()),
        ("skeleton", own_keys::<Skeleton>()),
        ("node", keys(Node::keys())),
        ("link", keys(Link::keys())),
        ("probe", keys(Probe::keys())),
        ("material", keys(Material::keys())),
        ("presets", presets()),
        ("pin", keys(Pin::keys())),
        ("load", keys(Load::keys())),
        ("joint", keys(Joint::keys())),
        ("motor", keys(Motor::keys())),
        ("select", keys(Region::keys())),
    ];
    tables.extend(
        Shape::types()
            .into_iter()
            .map(|(name, own)| (name, keys(own))),
    );
    tables
}

fn animation_tables() -> Vec<(&'static str, String)> {
    vec![
        ("frames", keys(Frames::keys())),
        ("bone", keys(Bone::keys())),
        ("multigrid", keys(Multigrid::keys())),
    ]
}

fn with_tables(page: &str, tables: Vec<(&str, String)>) -> String {
    tables
        .into_iter()
        .fold(page.to_owned(), |page, (name, table)| {
            let (start, end) = (format!("<!-- generated: {name} -->\n"), "<!-- end -->");
            let (before, rest) = page.split_once(&start).expect(&start);
            let (_, after) = rest.split_once(end).expect(end);
            format!("{before}{start}{table}{end}{after}")
        })
}

fn assert_current(name: &str, renew: impl Fn(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../docs")
        .join(name);
    let old = std::fs::read_to_string(&path)
        .unwrap()
        .replace("\r\n", "\n");
    let new = renew(&old);
    if std::env::var_os("PLIANT_UPDATE_DOCS").is_some() {
        std::fs::write(&path, new).unwrap();
    } else {
        let remedy = "PLIANT_UPDATE_DOCS=1 cargo test -p pliant --lib reference";
        assert!(old == new, "docs/{name} is out of date; run {remedy}");
    }
}

#[test]
fn the_page_is_current() {
    assert_current("scene.md", |page| with_tables(page, tables()));
    assert_current("animation.md", |page| with_tables(page, animation_tables()));
}

#[test]
fn the_schema_is_current() {
    assert_current("scene.schema.json", |_| Scene::json_schema());
}
