//! Names the solver's source, so that a checkpoint's cache is used only by the code that made it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A published crate has no neighbours, but there its version names them.
    for folder in ["src", "../linear/src"].map(Path::new) {
        if folder.is_dir() {
            println!("cargo::rerun-if-changed={}", folder.display());
            add(folder, &mut hasher)?;
        }
    }
    println!("cargo::rustc-env=SOLVER_SOURCE={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut entries: Vec<_> = entries.collect::<io::Result<_>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| add(entry, hasher));
    }
    if path.extension().is_some_and(|own| own == "rs") {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}
