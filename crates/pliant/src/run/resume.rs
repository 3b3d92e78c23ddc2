//! A run's checkpoint: its world, and how far its files had come.

use super::folder::{CHECKPOINT, Folder, unresumable, write_error};
use super::recorder::Bookmark;
use crate::checkpoint::Checkpoint;
use crate::{Result, Scene, World};

/// Before anything is recorded there is no bookmark.
pub(super) fn save(world: &World, folder: &Folder, bookmark: Option<Bookmark>) -> Result<()> {
    let data = rmp_serde::to_vec_named(&bookmark).map_err(write_error)?;
    // No step follows that of a scene which is solved once, and its factors would dwarf its results.
    let is_solved = world.scene().world.duration.is_none() && world.time() > 0.0;
    world.save_with(folder.file(CHECKPOINT), &data, !is_solved)
}

pub(super) fn build(scene: &Scene, threads: Option<usize>) -> Result<World> {
    threads.map_or_else(|| World::new(scene), |own| World::with_threads(scene, own))
}

/// Where the run of `scene` in this folder was, or `None` if none has begun.
pub(super) fn load(
    scene: &Scene,
    folder: &Folder,
    threads: Option<usize>,
) -> Result<Option<(World, Option<Bookmark>)>> {
    let (path, place) = (folder.file(CHECKPOINT), folder.path().display());
    if !path.exists() {
        return match folder.earlier()? {
            Some(_) => Err(unresumable(format!("{place} holds no {CHECKPOINT}"))),
            None => Ok(None),
        };
    }
    let checkpoint = Checkpoint::read(&path).map_err(|error| unresumable(error.message()))?;
    let bookmark = rmp_serde::from_slice(checkpoint.data())
        .map_err(|_| unresumable(format!("{} is not the checkpoint of a run", path.display())))?;
    let [then, now] = [checkpoint.scene(), scene].map(|scene| {
        let mut endless = scene.clone();
        endless.world.duration = None;
        endless
    });
    if then.fingerprint()? != now.fingerprint()? {
        return Err(unresumable(format!(
            "the scene, or a file that it reads, has changed since the run in {place} began, and \
             only `duration` may"
        )));
    }
    if checkpoint.scene().world.duration.is_none() && scene.world.duration.is_some() {
        // Its one step is taken again, for want of the factors.
        return Ok(Some((build(scene, threads)?, None)));
    }
    Ok(Some((checkpoint.world(threads)?, bookmark)))
}
