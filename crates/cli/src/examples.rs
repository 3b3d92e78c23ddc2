//! `pliant examples`, and the files that it writes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use pliant_formats::write_atomically;

use crate::{BAD_INPUT, DONE, FAILED, report};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../../examples/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = files![
    "bracket.toml",
    "feeder.toml",
    "gallery.toml",
    "gears.toml",
    "gripper.toml",
    "jiggle.toml",
    "jiggle_mapped.toml",
    "membrane.py",
    "meshes/bear.obj",
    "meshes/bolt.obj",
    "meshes/bone_weights.npy",
    "meshes/bones.obj",
    "meshes/bow.pc2",
    "meshes/bowl.obj",
    "meshes/bracket.stl",
    "meshes/dance.pc2",
    "meshes/gear_18.obj",
    "meshes/gear_36.obj",
    "meshes/machine_parts.py",
    "meshes/make.py",
    "meshes/nut.obj",
    "nut_and_bolt.toml",
    "organ.py",
    "own_integrator.py",
    "press.toml",
    "skeletons.toml",
    "slab.toml",
    "slope.toml",
    "soft_bear.toml",
    "stiff_bear.toml",
    "target.toml",
    "tension.toml",
];

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The folder to write them into
    #[arg(value_name = "DIR", default_value = "examples")]
    folder: PathBuf,
    /// Replace files of the same names that differ from the examples
    #[arg(long)]
    overwrite: bool,
}

pub fn examples(Arguments { folder, overwrite }: &Arguments) -> u8 {
    let is_changed = |&&(name, bytes): &&(&str, &[u8])| {
        let path = folder.join(name);
        path.symlink_metadata().is_ok() && !fs::read(path).is_ok_and(|own| own == bytes)
    };
    if let Some((name, _)) = FILES.iter().find(is_changed).filter(|_| !overwrite) {
        let help = "help: name another folder, or replace the file with --overwrite";
        let path = folder.join(name);
        report::complain(
            "error",
            format!("{} already exists\n  {help}", path.display()),
        );
        return BAD_INPUT;
    }
    if let Err(error) = FILES
        .iter()
        .try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
    {
        let help = "help: name a folder that can be written to";
        report::complain(
            "error",
            format!("cannot write into {}: {error}\n  {help}", folder.display()),
        );
        return FAILED;
    }
    let slab = folder.join("slab.toml");
    report::say(format!("Wrote the examples. Try: pliant run {slab:?}"));
    DONE
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    write_atomically(path, |out| out.write_all(bytes)).map_err(io::Error::other)
}
