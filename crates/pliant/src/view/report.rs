//! `report.html`.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value as Json, json};

use super::packet::{Packet, deflate};
use super::page::modules;
use super::plots::encode_plots;
use super::reel::Contents;
use super::{Page, REEL};
use crate::{Error, ErrorKind, Result};

pub(crate) const REPORT: &str = "report.html";
/// What the page takes from `summary.json`: nothing that differs between two runs of one scene.
const SHOWN: [&str; 8] = [
    "pliant",
    "status",
    "error",
    "warnings",
    "notes",
    "time",
    "time_step",
    "steps",
];

/// Writes `report.html` into the folder of a run, and returns its path.
///
/// A [`Run`](crate::Run) does this when it ends. Call it for one that was killed, or is under way.
pub fn write_report(folder: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = folder.as_ref();
    let [summary, history, reel] =
        ["summary.json", "history.csv", REEL].map(|own| folder.join(own));
    let text = fs::read(regular(&summary)?).map_err(|cause| unreadable(&summary, cause))?;
    let run: Json = serde_json::from_slice(&text).map_err(|cause| unreadable(&summary, cause))?;
    let mut contents = Contents::read(&reel).map_err(|cause| unreadable(&reel, cause))?;
    let Some(count) = contents
        .frames
        .last()
        .map(|own| own.label.frame.saturating_add(1))
    else {
        return Err(unreadable(&reel, "it holds no frame"));
    };
    let losses = contents.losses();
    contents.thin();

    let times = Vec::from_iter(contents.frames.iter().map(|own| own.label.time));
    let mut packet = Packet::default();
    let plots = encode_plots(regular(&history)?, &times, &mut packet);
    let plots = plots.map_err(|cause| unreadable(&history, cause))?;
    let scene = run["scene"]
        .as_str()
        .map(Path::new)
        .and_then(Path::file_stem);
    let title = scene.map_or("Simulation".into(), |own| own.to_string_lossy());
    let run = Map::from_iter(SHOWN.map(|key| (key.to_owned(), run[key].clone())));
    let about = json!({
        "title": title,
        "summary": run,
        "frameCount": count,
        "losses": losses,
        "plots": plots,
    });
    let failed = |cause: &dyn Display| Error::new(ErrorKind::Write, cause.to_string());
    let about = deflate(&packet.finish(&about)).map_err(|cause| failed(&cause))?;

    let mut data = BASE64_STANDARD.encode(about);
    for record in std::iter::once(contents.model).chain(contents.frames) {
        data.push('\n');
        BASE64_STANDARD.encode_string(record.packet, &mut data);
    }
    let page = Page {
        title: &title,
        modules: &modules!["report/main.js", "report/player.js", "report/plots.js"],
        entry: "report/main.js",
        style: include_str!("../../../../viewer/report/style.css"),
        connect: false,
        data: &data,
    };
    let path = folder.join(REPORT);
    pliant_formats::write_atomically(&path, |out| out.write_all(page.html().as_bytes()))
        .map_err(|cause| failed(&cause))?;
    Ok(path)
}

/// Opening a pipe would wait for ever.
fn regular(path: &Path) -> Result<&Path> {
    match fs::metadata(path).map_err(|cause| unreadable(path, cause))? {
        found if found.is_file() => Ok(path),
        _ => Err(unreadable(path, "it is not a file")),
    }
}

fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::scene(format!("cannot read {}: {cause}", path.display()))
        .with_remedy("name the folder that `pliant run` wrote, or run the scene again")
}
