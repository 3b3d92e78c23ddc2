//! A scene compiled: meshes read, names looked up, defaults filled in.

mod animation;
mod attachment;
mod body;
mod canvas;
mod collision;
mod driven;
mod filling;
mod geometry;
mod inner_skin;
pub(crate) mod joint;
mod load;
mod material;
mod outline;
mod parameters;
mod probe;
mod pull;
mod quadratic;
mod select;
mod skeleton;
mod skin;
pub(crate) mod slips;
mod solid;

use pliant_physics::{Definition, Parameters};

pub(crate) use body::BodyModel;
pub(crate) use canvas::{Canvas, normalized, welded_means};
pub(crate) use filling::Filling;
pub(crate) use geometry::{Exterior, Geometry, RigidGeometry, compact};
pub(crate) use material::{lame, node_count};
pub(crate) use outline::{Outline, Source};
pub(crate) use parameters::{contact_stiffness, mass_by_density};
pub(crate) use probe::ProbeModel;
pub(crate) use skeleton::SkeletonGeometry;
pub(crate) use solid::{Carrier, SolidGeometry};

use crate::wording::number;
use crate::{Error, Result, Scene};

/// What never changes in a world, beyond what the simulation itself holds.
#[derive(Debug)]
pub(crate) struct Model {
    /// What it was made from, holding the bytes that were read.
    pub scene: Scene,
    /// What a mesher filled each body with.
    pub fillings: Vec<Filling>,
    pub bodies: Vec<BodyModel>,
    pub pins: Vec<String>,
    pub loads: Vec<String>,
    /// For each load, the key that gives its size.
    pub load_keys: Vec<&'static str>,
    pub joints: Vec<String>,
    pub joint_types: Vec<crate::JointType>,
    pub probes: Vec<ProbeModel>,
    /// What each pin, load and joint takes hold of, in words.
    pub attachments: Vec<String>,
    shared_holds: Vec<attachment::SharedHold>,
    /// The pairs of bodies that never collide, in order.
    unpaired: Vec<[usize; 2]>,
}

/// What the user should know of how a scene was taken.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    /// Likely mistakes.
    pub warnings: Vec<String>,
    /// Harmless repairs.
    pub notes: Vec<String>,
    /// What the body in hand is filled with.
    pub filling: Filling,
}

impl Remarks {
    pub fn warn(&mut self, text: String) {
        self.warnings.push(text);
    }

    pub fn note(&mut self, text: String) {
        self.notes.push(text);
    }

    fn add_about(&mut self, name: &str, own: Self) {
        let named = |text: String| format!("`{name}`: {text}");
        self.warnings.extend(own.warnings.into_iter().map(named));
        self.notes.extend(own.notes.into_iter().map(named));
    }
}

/// The place of `name` among `names`.
pub(crate) fn find<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    (names.clone().position(|known| known == name))
        .ok_or_else(|| Error::unknown(what, name, &Vec::from_iter(names)))
}

impl Model {
    pub fn compile(scene: &Scene, remarks: &mut Remarks) -> Result<(Self, Definition)> {
        Self::refill(scene, Vec::new(), remarks)
    }

    /// Like [`compile`](Self::compile), with the fillings of an earlier model of the scene.
    pub fn refill(
        scene: &Scene,
        fillings: Vec<Filling>,
        remarks: &mut Remarks,
    ) -> Result<(Self, Definition)> {
        let ((model, definition), scene) =
            scene.reading(|| Self::read(scene, fillings, remarks))?;
        Ok((Self { scene, ..model }, definition))
    }

    fn read(
        scene: &Scene,
        mut fillings: Vec<Filling>,
        remarks: &mut Remarks,
    ) -> Result<(Self, Definition)> {
        if scene.bodies.is_empty() {
            let error = Error::scene("the scene has no bodies");
            return Err(error.with_remedy("add a [solid.NAME] or a [rigid.NAME]"));
        }
        let (mut bodies, mut definitions) = (Vec::new(), Vec::new());
        fillings.resize(scene.bodies.len(), Filling::None);
        for ((name, body), filling) in scene.bodies.iter().zip(&mut fillings) {
            let place = |error: Error| error.in_table(body.section(), name);
            let mut own = Remarks {
                filling: std::mem::take(filling),
                ..Remarks::default()
            };
            let (model, definition) = BodyModel::new(name, body, scene, &mut own).map_err(place)?;
            *filling = std::mem::take(&mut own.filling);
            remarks.add_about(name, own);
            definitions.push(definition);
            bodies.push(model);
        }
        let mut attachments = Attachments {
            lines: Vec::new(),
            remarks,
        };
        let pins = attachments.each("pin", &scene.pins, |pin, remarks| {
            attachment::pin(pin, &bodies, remarks)
        })?;
        let mut definition = Definition {
            bodies: definitions,
            loads: attachments.each("load", &scene.loads, |load, remarks| {
                load::load(load, &bodies, remarks)
            })?,
            joints: attachments.each("joint", &scene.joints, |joint, remarks| {
                joint::joint(joint, &bodies, remarks)
            })?,
            pins,
            ignored: ignored(scene)?,
            parameters: parameters::parameters(scene, &bodies)?,
        };
        let mut attachments = attachments.lines;
        let mut probes = Vec::new();
        for (name, probe) in &scene.probes {
            probes.push(ProbeModel::new(name, probe, &bodies)?);
            attachments.push(format!("probe {name}: touches {}", probe.body));
        }
        joint::align(&mut definition.joints, &scene.joints, &bodies, remarks);
        slips::warn(scene, &bodies, &definition, remarks);
        collision::fit(scene, &bodies, &mut definition, remarks)?;
        for (body, own) in bodies.iter_mut().zip(&definition.bodies) {
            body.note_collision(own);
        }
        let model = Self {
            scene: Scene::default(),
            fillings,
            attachments,
            probes,
            bodies,
            pins: names(&scene.pins),
            loads: names(&scene.loads),
            load_keys: scene.loads.iter().map(|own| load::key(&own.1)).collect(),
            joint_types: scene.joints.iter().map(|own| own.1.r#type).collect(),
            joints: names(&scene.joints),
            unpaired: collision::unpaired(&definition),
            shared_holds: attachment::shared_holds(&definition.pins),
        };
        model.check_pins(&definition.parameters, 0.0)?;
        Ok((model, definition))
    }

    pub fn find_body(&self, name: &str) -> Result<usize> {
        find("body", name, self.bodies.iter().map(|body| &*body.name))
    }

    pub fn find_probe(&self, name: &str) -> Result<&ProbeModel> {
        let names = self.probes.iter().map(|probe| &*probe.name);
        Ok(&self.probes[find("probe", name, names)?])
    }

    /// Whether any body follows frames.
    pub fn has_frames(&self) -> bool {
        let deforms = |body: &BodyModel| body.frames.iter().any(|own| own.positions.len() > 1);
        (self.bodies.iter())
            .any(|body| deforms(body) || body.pulls.iter().any(|own| own.is_animated))
    }

    /// Refuses pins that would hold one vertex in two places at `time`.
    pub fn check_pins(&self, parameters: &Parameters, time: f64) -> Result<()> {
        for hold in &self.shared_holds {
            let [a, b] = hold.pins.map(|pin| &parameters.attachments.pins[pin]);
            let (here, there) = (a.offset.at(time), b.offset.at(time));
            let differ = |axis: usize| {
                hold.axes[axis] && (here[axis] - there[axis]).abs() > 1e-9 * here[axis].abs()
            };
            if a.enabled.at(time) && b.enabled.at(time) && (0..3).any(differ) {
                let [first, second] = hold.pins.map(|pin| &self.pins[pin]);
                let error = Error::scene(format!(
                    "it shares vertices with the pin `{first}`, and their offsets differ at {} s",
                    number(time)
                ));
                let remedy = "select different vertices, or hold them along different `axes`";
                return Err(error.with_remedy(remedy).in_table("pin", second));
            }
        }
        Ok(())
    }
}

fn names<T>(tables: &[(String, T)]) -> Vec<String> {
    tables.iter().map(|table| table.0.clone()).collect()
}

/// What there is to say of the pins, loads and joints so far.
struct Attachments<'a> {
    lines: Vec<String>,
    remarks: &'a mut Remarks,
}

impl Attachments<'_> {
    /// Compiles the tables of a section.
    fn each<T, U>(
        &mut self,
        section: &str,
        tables: &[(String, T)],
        compile: impl Fn(&T, &mut Remarks) -> Result<attachment::Described<U>>,
    ) -> Result<Vec<U>> {
        let mut compiled = Vec::new();
        for (name, table) in tables {
            let mut own = Remarks::default();
            let (definition, words) =
                compile(table, &mut own).map_err(|error| error.in_table(section, name))?;
            self.remarks.add_about(name, own);
            self.lines.push(format!("{section} {name}: {words}"));
            compiled.push(definition);
        }
        Ok(compiled)
    }
}

fn ignored(scene: &Scene) -> Result<Vec<[usize; 2]>> {
    let mut pairs = Vec::new();
    for (own, (name, body)) in scene.bodies.iter().enumerate() {
        let others = body.shared().ignore.iter().flat_map(|names| &names.0);
        for (item, other) in others.enumerate() {
            let place = |e: Error| {
                e.in_item(item)
                    .under("ignore")
                    .in_table(body.section(), name)
            };
            let other = find("body", other, scene.bodies.iter().map(|b| &*b.0)).map_err(place)?;
            if other == own {
                let error = Error::scene("a body cannot ignore itself");
                return Err(place(error.with_remedy("write self_contact = false")));
            }
            pairs.push([own.min(other), own.max(other)]);
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}
