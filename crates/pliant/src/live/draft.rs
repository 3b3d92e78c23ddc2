//! The text of the scene that is being edited, with its earlier versions.

use std::collections::BTreeMap;
use std::path::Path;

use toml_edit::DocumentMut;

use super::folder::Folder;
use crate::{Error, Result, Scene};

const MOST_UNDONE: usize = 500;
const BLANK: &str = "format = 1\n";

#[derive(Clone)]
struct Version {
    file: String,
    text: String,
    /// What was last read from the file or written to it.
    stored: String,
}

pub(super) struct Draft {
    pub folder: Folder,
    pub scene: Scene,
    now: Version,
    past: Vec<Version>,
    future: Vec<Version>,
    /// What each file was last saved with. While it still holds that, it is replaced unasked.
    saved: BTreeMap<String, String>,
}

impl Draft {
    /// Without a file, an empty scene in the working folder.
    pub fn open(file: Option<&Path>) -> Result<Self> {
        let path = file.unwrap_or(Path::new("scene.toml"));
        let unreadable = |cause| Error::scene(format!("cannot read {}: {cause}", path.display()));
        let (scene, text) = match file {
            Some(_) => (
                Scene::load(path)?,
                std::fs::read_to_string(path).map_err(unreadable)?,
            ),
            None => (Scene::default(), BLANK.to_owned()),
        };
        let mut folder = std::path::absolute(path).map_err(unreadable)?;
        folder.pop();
        Ok(Self {
            folder: Folder(folder),
            scene,
            now: Version {
                file: path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
                stored: text.clone(),
                text,
            },
            past: Vec::new(),
            future: Vec::new(),
            saved: BTreeMap::new(),
        })
    }

    pub fn file(&self) -> &str {
        &self.now.file
    }

    pub fn is_unsaved(&self) -> bool {
        self.now.text != self.now.stored
    }

    /// Whether there is something to undo, and to redo.
    pub fn can_travel(&self) -> [bool; 2] {
        [!self.past.is_empty(), !self.future.is_empty()]
    }

    /// Changes the text, unless it would then be no scene.
    pub fn change(
        &mut self,
        change: impl FnOnce(&mut DocumentMut, &Self) -> Result<()>,
    ) -> Result<()> {
        let mut document = (self
            .now
            .text
            .trim_start_matches('\u{feff}')
            .parse::<DocumentMut>())
        .map_err(|cause| Error::scene(cause.to_string()))?;
        change(&mut document, self)?;
        let mut text = document.to_string();
        if self.now.text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        if text == self.now.text {
            return Ok(());
        }
        // Its lines are those of a text that nobody has seen.
        (self.advance(Version {
            text,
            ..self.now.clone()
        }))
        .map_err(|own| own.with_location(None))
    }

    /// It can be undone, so no edit is lost by it.
    pub fn load(&mut self, file: String) -> Result<()> {
        let text = self.folder.read(&file)?;
        let stored = text.clone();
        self.advance(Version { file, text, stored })
    }

    /// False if that would replace a file without leave.
    pub fn save(&mut self, file: String, overwrite: bool) -> Result<bool> {
        let may_replace =
            |old: &str| overwrite || self.saved.get(&file).is_some_and(|own| own == old);
        let text = self.now.text.clone();
        if !self.folder.write(&file, &text, may_replace)? {
            return Ok(false);
        }
        // Undoing an edit does not go back to the old name.
        let old = self.now.file.clone();
        let versions = (self.past.iter_mut().chain(&mut self.future)).chain([&mut self.now]);
        for version in versions.filter(|own| own.file == old || own.file == file) {
            (version.file, version.stored) = (file.clone(), text.clone());
        }
        self.saved.insert(file, text);
        Ok(true)
    }

    pub fn undo(&mut self) -> Result<()> {
        if let Some(version) = self.past.last().cloned() {
            let left = self.adopt(version)?;
            self.future.push(left);
            self.past.pop();
        }
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        if let Some(version) = self.future.last().cloned() {
            let left = self.adopt(version)?;
            self.past.push(left);
            self.future.pop();
        }
        Ok(())
    }

    fn advance(&mut self, version: Version) -> Result<()> {
        let left = self.adopt(version)?;
        self.past.push(left);
        self.past
            .drain(..self.past.len().saturating_sub(MOST_UNDONE));
        self.future.clear();
        Ok(())
    }

    fn adopt(&mut self, version: Version) -> Result<Version> {
        self.scene = Scene::load_text(&version.text, &self.folder.0.join(&version.file))?;
        Ok(std::mem::replace(&mut self.now, version))
    }
}
