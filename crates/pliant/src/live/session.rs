//! The one thread that owns the scene and its world. It answers the page between steps.
//!
//! An answer is three parts, each after its length in four little-endian bytes: JSON, and for a
//! watch the viewer's model and frame. Either of those may be empty.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use glam::DVec3;
use pliant_mesh::MAX_COORDINATE;
use serde_json::{Value, json};

use super::command::{Call, Command};
use super::draft::Draft;
use super::edit;
use super::hand::Hand;
use super::play::{Play, Tool};
use super::touch::Touch;
use crate::model::Geometry;
use crate::view::{encode_frame, encode_model};
use crate::{Error, Result};

/// A watch is answered after this long, even if nothing has changed.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The world waits once no page has watched it for this long.
const UNWATCHED: Duration = Duration::from_secs(3);

/// A page that waits for news.
struct Watcher {
    scene: u64,
    frame: u64,
    since: Instant,
    reply: Sender<Vec<u8>>,
}

pub(super) struct Session {
    draft: Draft,
    threads: Option<usize>,
    /// None if the scene has no bodies, or is at `fault`.
    play: Option<Play>,
    fault: Option<String>,
    /// These count the changes of the scene, and of anything at all.
    scene: u64,
    frame: u64,
    watchers: Vec<Watcher>,
    /// When a page last did; none while the world waits for one.
    watched: Option<Instant>,
}

impl Session {
    pub fn new(draft: Draft, threads: Option<usize>) -> Result<Self> {
        let mut session = Self {
            draft,
            threads,
            play: None,
            fault: None,
            scene: 1,
            frame: 1,
            watchers: Vec::new(),
            watched: None,
        };
        session.play = session.build()?;
        session.play.iter_mut().for_each(|play| play.run(true));
        Ok(session)
    }

    pub fn warnings(&self) -> &[String] {
        self.play.as_ref().map_or(&[], |play| play.world.warnings())
    }

    pub fn serve(mut self, calls: &Receiver<Call>) {
        loop {
            let due = self.moving().map(|play| play.due);
            let wait = due.map_or(HEARTBEAT, |due| {
                due.saturating_duration_since(Instant::now())
            });
            let first = match calls.recv_timeout(wait.min(HEARTBEAT)) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            (self.watched).take_if(|last| first.is_none() && last.elapsed() > UNWATCHED);
            for call in Vec::from_iter(first.into_iter().chain(calls.try_iter())) {
                match call {
                    Call::Ask(command, reply) => self.guarded(|own| own.answer(command, reply)),
                    Call::End => return,
                }
            }
            self.guarded(Self::publish);
            self.guarded(Self::advance);
            self.guarded(Self::publish);
        }
    }

    /// A fault in Pliant costs the world, and never the edits.
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            (self.play, self.fault) = (None, Some(Error::internal(&*panic).to_string()));
            self.scene += 1;
        }
    }

    fn moving(&mut self) -> Option<&mut Play> {
        let is_watched = self.watched.is_some();
        self.play
            .as_mut()
            .filter(|play| play.is_running && is_watched)
    }

    fn advance(&mut self) {
        if let Some(play) = self.moving().filter(|play| play.due <= Instant::now()) {
            play.step();
            self.frame += 1;
        }
    }

    fn answer(&mut self, command: Command, reply: Sender<Vec<u8>>) {
        if let Command::Watch { scene, frame } = command {
            if self.watched.is_none() {
                self.play
                    .iter_mut()
                    .for_each(|play| play.run(play.is_running));
            }
            let since = Instant::now();
            self.watched = Some(since);
            return self.watchers.push(Watcher {
                scene,
                frame,
                since,
                reply,
            });
        }
        let is_silent = matches!(command, Command::Aim(_)) && self.moving().is_some();
        let answer =
            (self.obey(command)).unwrap_or_else(|error| json!({ "error": error.to_string() }));
        self.frame += u64::from(!is_silent);
        // The page may have been closed.
        let _ = reply.send(pack([answer.to_string().as_bytes(), &[], &[]]));
    }

    fn publish(&mut self) {
        let now = (self.scene, self.frame);
        let is_due =
            |own: &mut Watcher| (own.scene, own.frame) != now || own.since.elapsed() >= HEARTBEAT;
        for watcher in Vec::from_iter(self.watchers.extract_if(.., is_due)) {
            let is_new = watcher.scene != self.scene;
            let state = json!({
                "scene": self.scene,
                "frame": self.frame,
                "file": self.draft.file(),
                "unsaved": self.draft.is_unsaved(),
                "history": self.draft.can_travel(),
                "fault": self.fault,
                "play": self.play.as_mut().map(Play::describe),
                "outline": is_new.then(|| self.outline()),
            });
            let world = self.play.as_ref().map(|play| &play.world);
            let model = world
                .filter(|_| is_new)
                .map(encode_model)
                .unwrap_or_default();
            let frame = (world
                .filter(|_| (watcher.scene, watcher.frame) != now)
                .map(encode_frame))
            .unwrap_or_default();
            let _ = (watcher.reply).send(pack([state.to_string().as_bytes(), &model, &frame]));
            self.watched = Some(Instant::now());
        }
    }

    fn outline(&self) -> Value {
        let bodies = self.play.iter().flat_map(|play| play.world.bodies());
        let planes = bodies.filter_map(|body| match body.model().geometry {
            Geometry::Plane { .. } => Some(body.name()),
            _ => None,
        });
        json!({
            "names": Vec::from_iter(self.draft.scene.bodies.iter().map(|own| &own.0)),
            "planes": Vec::from_iter(planes),
            "skeletons": edit::describe(&self.draft.scene),
            "warnings": self.warnings(),
        })
    }

    fn obey(&mut self, command: Command) -> Result<Value> {
        match command {
            Command::Files => {
                let folder = &self.draft.folder;
                return Ok(json!({
                    "folder": folder.0.to_string_lossy(),
                    "file": self.draft.file(),
                    "scenes": folder.scenes(),
                    "surfaces": folder.surfaces(),
                }));
            }
            Command::Save { file, overwrite } => {
                return Ok(json!({ "saved": self.draft.save(file, overwrite)? }));
            }
            Command::Edit(scene, ..) if scene != self.scene => {
                return Err(
                    Error::scene("the scene has changed meanwhile").with_remedy("try again")
                );
            }
            Command::Edit(_, name, change) => {
                let body = self
                    .play
                    .as_ref()
                    .and_then(|play| play.world.body(&name).ok());
                let built = body.and_then(|own| match &own.model().geometry {
                    Geometry::Skeleton(own) => Some(&own.definition),
                    _ => None,
                });
                (self.draft)
                    .change(|text, draft| edit::apply(text, draft, (&name, built), change))?;
            }
            Command::Undo => self.draft.undo()?,
            Command::Redo => self.draft.redo()?,
            Command::Load(file) => self.draft.load(file)?,
            Command::Reset if self.play.is_none() => {}
            command => return self.steer(command).map(|()| json!({})),
        }
        self.scene += 1;
        // The lines of an edited scene are not those of its file.
        let built = self.build().map_err(|error| match self.draft.is_unsaved() {
            true => error.with_location(None),
            false => error,
        });
        self.fault = built.as_ref().err().map(Error::to_string);
        self.play = built.ok().flatten();
        Ok(json!({ "scene": self.scene }))
    }

    fn build(&self) -> Result<Option<Play>> {
        let scene = Some(&self.draft.scene).filter(|own| !own.bodies.is_empty());
        scene.map(|own| Play::new(own, self.threads)).transpose()
    }

    fn steer(&mut self, command: Command) -> Result<()> {
        let Some(play) = &mut self.play else {
            return Err(Error::scene("there is nothing to simulate"));
        };
        let chosen = |play: &Play, name: Option<String>| match name {
            Some(name) => play.world.model.find_body(&name).map(|own| own..own + 1),
            None => Ok(0..play.world.model.bodies.len()),
        };
        match command {
            Command::Run(is_running) => play.run(is_running),
            Command::Step => play.step(),
            Command::Reset => play.reset()?,
            Command::Gravity(is_on) => play.tune(|own| own.gravity = is_on),
            Command::Stiffness(name, factor) => {
                let (bodies, factor) = (
                    chosen(play, name)?,
                    within("stiffness", factor, 1e-6..=1e6)?,
                );
                play.tune(|own| own.stiffness[bodies].fill(factor));
            }
            Command::Friction(name, value) => {
                let (bodies, value) = (chosen(play, name)?, within("friction", value, 0.0..=10.0)?);
                play.tune(|own| own.friction[bodies].fill(Some(value)));
            }
            Command::Grab {
                body,
                point,
                strength,
            } => {
                let (body, point) = (play.world.model.find_body(&body)?, place(point)?);
                let strength = within("strength", strength, 1e-3..=1e3)?;
                play.take_up(|world| Ok(Tool::Hand(Hand::new(world, body, point, strength))))?;
            }
            Command::Touch { body, point, along } => {
                let (body, point) = (play.world.model.find_body(&body)?, place(point)?);
                play.take_up(|world| {
                    Ok(Tool::Probe(Touch::new(world, body, point, along)?.into()))
                })?;
            }
            Command::Aim(point) => play.aim(place(point)?),
            _ => play.release(),
        }
        Ok(())
    }
}

fn within(what: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64> {
    let (low, high) = (range.start(), range.end());
    let error = || Error::scene(format!("{what} must be from {low} to {high}"));
    range.contains(&value).then_some(value).ok_or_else(error)
}

fn place(point: DVec3) -> Result<DVec3> {
    within(
        "a coordinate",
        point.abs().max_element(),
        0.0..=MAX_COORDINATE,
    )
    .map(|_| point)
}

fn pack(parts: [&[u8]; 3]) -> Vec<u8> {
    let parts = parts.map(|part| [&(part.len() as u32).to_le_bytes(), part].concat());
    parts.concat()
}
