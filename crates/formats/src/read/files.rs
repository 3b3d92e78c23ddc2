//! Where readers find files: on the disk, or among bytes that were kept from it.
//!
//! Readers work on the thread that calls them, so the choice is that thread's, for one call.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::input::file;
use super::{extension, read_file, sequence_files, tetgen};

/// The bytes of files, by the paths that they were asked for by.
pub type Files = BTreeMap<PathBuf, Arc<[u8]>>;

struct Scope {
    only: Option<Arc<Files>>,
    read: Files,
}

thread_local! {
    static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) };
}

/// Puts the enclosing scope back, even after a panic.
struct Outer(Option<Scope>);

impl Drop for Outer {
    fn drop(&mut self) {
        SCOPE.set(self.0.take());
    }
}

/// Does `work`, and returns the files that it read. It sees each file as it first found it, and if
/// there are `only` some, no others and nothing of the disk.
pub fn with_files<T>(only: Option<&Arc<Files>>, work: impl FnOnce() -> T) -> (T, Files) {
    let (only, read) = (only.cloned(), Files::new());
    let _outer = Outer(SCOPE.replace(Some(Scope { only, read })));
    let outcome = work();
    (
        outcome,
        SCOPE.take().map_or_else(Files::new, |own| own.read),
    )
}

/// Reads every file that a scene may mean by `path`: itself, the others of a TetGen mesh, the frames
/// of a sequence, a glTF's buffers, and what an Abaqus file includes. What cannot be read is left
/// for a reader to report.
pub fn visit_files(path: &Path) {
    let base = (!is_file(path)).then(|| tetgen::file_of_base(path));
    let path = &base.flatten().unwrap_or_else(|| path.to_owned());
    let Ok(bytes) = file::read(path) else {
        let frames = sequence_files(path).unwrap_or_default();
        return frames.iter().for_each(|frame| drop(file::read(frame)));
    };
    let others = match extension(path).as_str() {
        "node" | "ele" => Vec::from(["node", "ele", "face"].map(|own| tetgen::partner(path, own))),
        "gltf" | "glb" => buffers(path, &file::without_mark(bytes)).unwrap_or_default(),
        "inp" => return drop(read_file(path)),
        _ => Vec::new(),
    };
    others.iter().for_each(|other| drop(file::read(other)));
}

/// The files beside a glTF that it names as buffers.
fn buffers(path: &Path, bytes: &[u8]) -> Option<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Document {
        buffers: Vec<Buffer>,
    }
    #[derive(Deserialize)]
    struct Buffer {
        uri: Option<String>,
    }
    // The JSON of a binary file follows two headers, and is followed by other bytes.
    let json = bytes.get(if bytes.starts_with(b"glTF") { 20 } else { 0 }..)?;
    let document = Document::deserialize(&mut serde_json::Deserializer::from_slice(json)).ok()?;
    let uris = document.buffers.into_iter().filter_map(|own| own.uri);
    let beside = |uri: String| {
        let name = percent_encoding::percent_decode_str(&uri).decode_utf8_lossy();
        (!uri.contains(':') && !name.starts_with(['/', '\\'])).then(|| path.with_file_name(&*name))
    };
    Some(uris.filter_map(beside).collect())
}

/// `None` if the disk is to be asked.
fn kept(path: &Path) -> Option<io::Result<Arc<[u8]>>> {
    SCOPE.with_borrow(|scope| match scope.as_ref()? {
        Scope {
            only: Some(only), ..
        } => Some(only.get(path).cloned().ok_or(ErrorKind::NotFound.into())),
        Scope { read, .. } => read.get(path).cloned().map(Ok),
    })
}

/// `None` for a folder, a pipe or a device.
pub(super) fn length(path: &Path) -> io::Result<Option<u64>> {
    match kept(path) {
        Some(bytes) => Ok(Some(bytes?.len() as u64)),
        None => (path.metadata()).map(|own| own.is_file().then_some(own.len())),
    }
}

pub(super) fn is_file(path: &Path) -> bool {
    matches!(length(path), Ok(Some(_)))
}

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let kept = kept(path).transpose()?;
    let bytes = (kept.as_ref()).map_or_else(|| std::fs::read(path), |own| Ok(own.to_vec()))?;
    SCOPE.with_borrow_mut(|scope| {
        if let Some(scope) = scope {
            let shared = kept.unwrap_or_else(|| bytes.as_slice().into());
            scope.read.insert(path.to_owned(), shared);
        }
    });
    Ok(bytes)
}

/// The names in the folder that `path` is in.
pub(super) fn names_beside(path: &Path) -> io::Result<Vec<OsString>> {
    if let Some(only) = SCOPE.with_borrow(|scope| scope.as_ref()?.only.clone()) {
        let beside = only.keys().filter(|own| own.parent() == path.parent());
        return Ok(Vec::from_iter(
            beside.filter_map(|own| Some(own.file_name()?.to_owned())),
        ));
    }
    let entries = path.with_file_name(".").read_dir()?;
    entries.map(|entry| Ok(entry?.file_name())).collect()
}
