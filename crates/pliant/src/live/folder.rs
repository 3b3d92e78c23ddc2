//! The one folder whose files the page may name.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::scene::SECTIONS;
use crate::{Error, ErrorKind, Result};

const SURFACES: [&str; 7] = ["obj", "stl", "ply", "off", "3mf", "glb", "gltf"];
/// The most entries of a folder that are looked at.
const MOST_ENTRIES: usize = 2000;

/// The scene's own, so that the paths in it hold for every file that is loaded or saved.
pub(super) struct Folder(pub PathBuf);

impl Folder {
    /// The names of its scenes, in order.
    pub fn scenes(&self) -> Vec<String> {
        let is_scene = |name: &String| self.read(name).is_ok_and(|text| is_scene(&text));
        entries(&self.0).into_iter().filter(is_scene).collect()
    }

    /// The surface files in it, and in the folders just below.
    pub fn surfaces(&self) -> Vec<String> {
        let mut names = entries(&self.0);
        for folder in names.clone() {
            let inner = entries(&self.0.join(&folder)).into_iter();
            names.extend(inner.map(|name| format!("{folder}/{name}")));
        }
        names.retain(|name| SURFACES.iter().any(|own| has_extension(name, own)));
        names
    }

    pub fn read(&self, name: &str) -> Result<String> {
        let path = self.scene_path(name)?;
        let text = fs::metadata(&path).and_then(|own| match own.is_file() {
            true => fs::read_to_string(&path),
            false => Err(io::Error::other("it is not a file")),
        });
        text.map_err(|cause| Error::scene(format!("cannot read {name}: {cause}")))
    }

    /// Writes whole or not at all. False if a scene is there that `may_replace` does not allow.
    pub fn write(
        &self,
        name: &str,
        text: &str,
        may_replace: impl Fn(&str) -> bool,
    ) -> Result<bool> {
        let path = self.scene_path(name)?;
        let old = fs::symlink_metadata(&path).ok();
        if let Some(old) = &old {
            let plain = old.is_file() && !old.permissions().readonly();
            let Some(text) = self.read(name).ok().filter(|own| plain && is_scene(own)) else {
                let error = Error::scene(format!(
                    "{name} is there already, and is no scene file that can be replaced"
                ));
                return Err(error.with_remedy("choose another name"));
            };
            if !may_replace(&text) {
                return Ok(false);
            }
        }
        let write = || {
            let mut builder = tempfile::Builder::new();
            let mut partial =
                (builder.prefix(".pliant-")).make_in(&self.0, |path| fs::File::create_new(path))?;
            partial.write_all(text.as_bytes())?;
            partial.as_file().sync_all()?;
            match &old {
                Some(old) => {
                    partial.as_file().set_permissions(old.permissions())?;
                    partial.persist(&path)?
                }
                None => partial.persist_noclobber(&path)?,
            };
            io::Result::Ok(true)
        };
        write()
            .map_err(|cause| Error::new(ErrorKind::Write, format!("cannot write {name}: {cause}")))
    }

    fn scene_path(&self, name: &str) -> Result<PathBuf> {
        let is_odd = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
        if name.starts_with('.') || name.contains(is_odd) || !has_extension(name, "toml") {
            let error = Error::scene(format!(
                "{name:?} is not the name of a scene in this folder"
            ));
            return Err(
                error.with_remedy(match name.chars().find(|&own| is_odd(own)) {
                    Some(odd) => format!("give a plain name without {odd:?}, such as arm.toml"),
                    None => "give a plain name without a folder, such as arm.toml".to_owned(),
                }),
            );
        }
        Ok(self.0.join(name))
    }
}

fn has_extension(name: &str, extension: &str) -> bool {
    (Path::new(name).extension()).is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn entries(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .take(MOST_ENTRIES);
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut names = Vec::from_iter(names.filter(|name| !name.starts_with('.')));
    names.sort();
    names
}

/// Whether it has only a scene's tables, unlike another program's settings.
fn is_scene(text: &str) -> bool {
    let is_known = |key| matches!(key, "format" | "world") || SECTIONS.contains(&key);
    let document = toml_edit::Document::parse(text.trim_start_matches('\u{feff}'));
    (document.as_ref()).is_ok_and(|own| own.iter().all(|(key, _)| is_known(key)))
}
