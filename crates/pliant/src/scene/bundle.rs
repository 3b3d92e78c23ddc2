//! A scene with the bytes of the files that it reads.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pliant_formats::{Files, visit_files, with_files};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Scene;
use super::envelope::{self, Envelope};
use super::tables::spelt;
use crate::{Error, Result, Value};

/// Files that a scene reads from memory.
#[derive(Clone)]
pub(super) struct Held {
    /// The paths in the scene that these files are for. One path may stand for many files.
    named: BTreeSet<PathBuf>,
    files: Arc<Files>,
}

impl std::fmt::Debug for Held {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_set().entries(self.files.keys()).finish()
    }
}

/// The stored form.
#[derive(Serialize, Deserialize)]
struct Bundle {
    file_name: Option<String>,
    tables: Stored,
    files: BTreeMap<String, ByteBuf>,
}

/// A [`Value`], which is not itself bound to a format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Stored>),
    Table(Vec<(String, Stored)>),
    Array { shape: Vec<usize>, data: Vec<f64> },
}

/// Converts between the two, in either direction.
macro_rules! convert {
    ($from:ident, $to:ident, $name:ident) => {
        fn $name(value: $from) -> $to {
            match value {
                $from::Bool(flag) => $to::Bool(flag),
                $from::Number(number) => $to::Number(number),
                $from::Text(text) => $to::Text(text),
                $from::List(items) => $to::List(items.into_iter().map($name).collect()),
                $from::Table(entries) => $to::Table(
                    entries
                        .into_iter()
                        .map(|own| (own.0, $name(own.1)))
                        .collect(),
                ),
                $from::Array { shape, data } => $to::Array { shape, data },
            }
        }
    };
}
convert!(Value, Stored, stored);
convert!(Stored, Value, restored);

impl Scene {
    /// The scene and every file that it reads, for [`unpack`](Self::unpack) on any machine, with this
    /// or a later version of Pliant.
    pub fn pack(&self) -> Result<Vec<u8>> {
        let (mut packed, bundle) = (Vec::new(), self.bundle()?);
        envelope::write(&mut packed, &[("scene", &bundle)]).map_err(unwritten)?;
        Ok(packed)
    }

    /// A scene that reads its files from what was packed, whatever is now at their paths. Only a
    /// path that it is given later is read from the disk.
    pub fn unpack(packed: &[u8]) -> Result<Self> {
        Self::from_bundle(&Envelope::open(packed.to_vec(), "the packed scene")?)
    }

    /// A digest of its settings and of the contents of its files, as 32 hexadecimal digits.
    ///
    /// Comments, layout, and the names and places of the files do not count. Compare only digests
    /// from one version of Pliant.
    pub fn fingerprint(&self) -> Result<String> {
        let mut digests = BTreeMap::new();
        for (path, files) in self.files_by_path()? {
            let mut digest = Digest::new();
            for bytes in files.values() {
                digest.add(&(bytes.len() as u64).to_le_bytes());
                digest.add(bytes);
            }
            digests.insert(path, digest.0);
        }
        let table = self.to_table(&mut |path| {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            format!("{:x}.{}", digests[path], extension.display())
        });
        let mut digest = Digest::new();
        rmp_serde::encode::write(&mut digest, &stored(table)).map_err(unwritten)?;
        Ok(format!("{:032x}", digest.0))
    }

    /// Does work that reads its files. Also returns the scene, holding the very bytes that were read.
    pub(crate) fn reading<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Self)> {
        let named = self.paths();
        let (outcome, files) = with_files(self.sources(&named).as_ref(), || {
            work().inspect(|_| named.iter().for_each(|path| visit_files(path)))
        });
        let (outcome, files) = (outcome?, Arc::new(files));
        let held = Some(Held { named, files });
        Ok((
            outcome,
            Self {
                held,
                ..self.clone()
            },
        ))
    }

    /// Does work that can read only the files which it holds.
    pub(crate) fn rereading<T>(&self, work: impl FnOnce() -> T) -> T {
        with_files(self.held.as_ref().map(|held| &held.files), work).0
    }

    /// The part `scene` of an envelope.
    pub(crate) fn bundle(&self) -> Result<Vec<u8>> {
        let by_path = self.files_by_path()?;
        let table = self.to_table(&mut spelt);
        if Self::from_table(&table)?.paths().len() != by_path.len() {
            let error =
                Error::scene("a map's file would be taken for an attribute, or the reverse");
            return Err(error.with_remedy("end the names of files, and of those alone, in `.npy`"));
        }
        let files = by_path.values().flatten();
        let files = files.map(|(path, bytes)| (spelt(path), ByteBuf::from(bytes.to_vec())));
        let (tables, files) = (stored(table), files.collect());
        rmp_serde::to_vec_named(&Bundle {
            file_name: self.file_name(),
            tables,
            files,
        })
        .map_err(unwritten)
    }

    pub(crate) fn from_bundle(envelope: &Envelope) -> Result<Self> {
        let Bundle {
            file_name,
            tables,
            files,
        } = envelope.decode("scene")?;
        let mut scene = Self::from_table(&restored(tables))?;
        let files = (files.into_iter()).map(|(path, own)| (path.into(), own.into_vec().into()));
        let (named, files) = (scene.paths(), Arc::new(files.collect()));
        (scene.held, scene.file_name) = (Some(Held { named, files }), file_name);
        Ok(scene)
    }

    fn paths(&self) -> BTreeSet<PathBuf> {
        let mut paths = BTreeSet::new();
        self.tables(&mut |path: &Path| {
            paths.insert(path.to_owned());
            String::new()
        });
        paths
    }

    /// The files that it holds, with those from the disk for paths that have been given since.
    fn sources(&self, named: &BTreeSet<PathBuf>) -> Option<Arc<Files>> {
        let held = self.held.as_ref()?;
        let new = named.difference(&held.named);
        let ((), mut files) = with_files(None, || new.for_each(|path| visit_files(path)));
        files.extend((*held.files).clone());
        Some(Arc::new(files))
    }

    fn files_by_path(&self) -> Result<BTreeMap<PathBuf, Files>> {
        let named = self.paths();
        let sources = self.sources(&named);
        let gather = |path: PathBuf| match with_files(sources.as_ref(), || visit_files(&path)).1 {
            files if files.is_empty() => {
                let cause = "there is no such file, or it cannot be read";
                let error = Error::mesh(format!("{}: {cause}", path.display()));
                Err(error.with_remedy("check the path"))
            }
            files => Ok((path, files)),
        };
        named.into_iter().map(gather).collect()
    }
}

fn unwritten(cause: impl std::fmt::Display) -> Error {
    Error::scene(format!("cannot pack the scene: {cause}"))
}

/// FNV-1a, of 128 bits.
struct Digest(u128);

impl Digest {
    fn new() -> Self {
        Self(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d)
    }

    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b);
        }
    }
}

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
