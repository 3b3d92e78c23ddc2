//! What goes wrong, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in Pliant that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scene, a setting or an argument was refused. Nothing has changed.
    Scene,
    /// A mesh could not be read or used.
    Mesh,
    /// A step failed. The world is as it was after the last good step.
    Step,
    /// Results could not be written.
    Write,
    /// A fault in Pliant itself. Restore a snapshot, or build a new world, before going on.
    Internal,
}

/// A refusal or a failure. Its text names the cause, the place and, where there is one, the remedy.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    remedy: Option<String>,
    path: Vec<Segment>,
    location: Option<Location>,
    bodies: Vec<String>,
    vertices: Vec<usize>,
    time: Option<f64>,
}

/// One step from a table or a list to a value in it.
#[derive(Clone, Debug)]
pub(crate) enum Segment {
    Key(String),
    Index(usize),
}

/// A stretch of one line of a scene file.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub file: Option<PathBuf>,
    pub line: usize,
    pub column: usize,
    /// The line with its number, and the stretch underlined.
    pub excerpt: String,
}

impl Error {
    /// Which kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without the place or the remedy.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }

    /// The path of the setting at fault, such as `solid.ball.material.young`.
    pub fn key(&self) -> Option<String> {
        let mut text = String::new();
        for segment in &self.0.path {
            match segment {
                Segment::Index(index) => text += &format!("[{index}]"),
                Segment::Key(key) if text.is_empty() => text += &quoted_key(key),
                Segment::Key(key) => text += &format!(".{}", quoted_key(key)),
            }
        }
        (!text.is_empty()).then_some(text)
    }

    /// The scene file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.location.as_ref()?.file.as_deref()
    }

    /// The line of the scene's text at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.0.location.as_ref()?.line)
    }

    /// The bodies concerned in an overlap or a failed step, the worst first.
    pub fn bodies(&self) -> &[String] {
        &self.0.bodies
    }

    /// The vertices at fault, counted from 0 in the shape, target or bone that [`key`](Self::key)
    /// lies under.
    pub fn vertices(&self) -> &[usize] {
        &self.0.vertices
    }

    /// The time at which a step failed, s.
    pub fn time(&self) -> Option<f64> {
        self.0.time
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: printable(&message.into()),
            remedy: None,
            path: Vec::new(),
            location: None,
            bodies: Vec::new(),
            vertices: Vec::new(),
            time: None,
        }))
    }

    pub(crate) fn scene(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Scene, message)
    }

    pub(crate) fn mesh(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Mesh, message.to_string())
    }

    /// What a caught panic said.
    pub(crate) fn internal(panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied());
        let message = format!(
            "a fault in Pliant itself: {}",
            cause.unwrap_or("no cause given")
        );
        Self::new(ErrorKind::Internal, message).with_remedy("please report it, with the scene")
    }

    /// `name` is not among `known`; the nearest is suggested.
    pub(crate) fn unknown(what: &str, name: &str, known: &[&str]) -> Self {
        let remedy = match nearest(name, known) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => format!("the scene has no {what}"),
            None if known.len() > 30 => format!("choose from {}, ...", known[..30].join(", ")),
            None => format!("choose from {}", known.join(", ")),
        };
        Self::scene(format!("unknown {what} `{name}`")).with_remedy(remedy)
    }

    /// A name that is reserved for a feature which this version lacks.
    pub(crate) fn unsupported(name: &str) -> Self {
        let version = crate::VERSION;
        Self::scene(format!(
            "`{name}` is not supported in this version of Pliant ({version})"
        ))
    }

    pub(crate) fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = Some(printable(&remedy.into()));
        self
    }

    pub(crate) fn with_bodies(mut self, bodies: Vec<String>) -> Self {
        self.0.bodies = bodies;
        self
    }

    pub(crate) fn with_vertices(mut self, vertices: Vec<usize>) -> Self {
        self.0.vertices = vertices;
        self
    }

    pub(crate) fn with_time(mut self, time: f64) -> Self {
        self.0.time = Some(time);
        self
    }

    pub(crate) fn with_location(mut self, location: Option<Location>) -> Self {
        self.0.location = location;
        self
    }

    /// Says that the error arose under `key`. Paths grow from the inside out.
    pub(crate) fn under(mut self, key: &str) -> Self {
        self.0.path.insert(0, Segment::Key(key.to_owned()));
        self
    }

    /// Says that the error arose in the table `[section.name]`.
    pub(crate) fn in_table(self, section: &str, name: &str) -> Self {
        self.under(name).under(section)
    }

    /// Says that the error arose in an item of a list.
    pub(crate) fn in_item(mut self, index: usize) -> Self {
        self.0.path.insert(0, Segment::Index(index));
        self
    }

    pub(crate) fn path(&self) -> &[Segment] {
        &self.0.path
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(key) = self.key() {
            write!(formatter, "{key}: ")?;
        }
        formatter.write_str(&self.0.message)?;
        if let Some(location) = &self.0.location {
            let Location { line, column, .. } = location;
            match &location.file {
                Some(file) => write!(formatter, "\n  --> {}:{line}:{column}", file.display())?,
                None => write!(formatter, "\n  --> line {line}, column {column}")?,
            }
            write!(formatter, "\n{}", location.excerpt)?;
        }
        match &self.0.remedy {
            Some(remedy) => write!(formatter, "\n  help: {remedy}"),
            None => Ok(()),
        }
    }
}

/// As readable as `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} error: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

/// A message may repeat what it was given, which must neither steer nor flood a terminal.
fn printable(text: &str) -> String {
    const LONGEST: usize = 4000;
    let mut shown = String::new();
    for letter in text.chars().take(LONGEST) {
        match letter.is_control() && letter != '\n' {
            true => shown.extend(letter.escape_debug()),
            false => shown.push(letter),
        }
    }
    shown + text.chars().nth(LONGEST).map_or("", |_| "...")
}

/// A key as TOML spells it in a dotted path.
pub(crate) fn quoted_key(key: &str) -> String {
    let bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if !key.is_empty() && key.chars().all(bare) {
        key.to_owned()
    } else {
        format!("{key:?}")
    }
}

/// The known name that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let contained = name.len().min(candidate.len()) >= 4
            && (name.contains(&candidate) || candidate.contains(&name));
        let spelling = strsim::normalized_damerau_levenshtein(&name, &candidate);
        spelling + if contained { 0.5 } else { 0.0 }
    };
    let scored = known.iter().rev().map(|&known| (likeness(known), known));
    let (score, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.6).then_some(best)
}
