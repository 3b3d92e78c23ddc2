//! Many worlds that step together.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::ThreadPool;

use crate::world::thread_pool;
use crate::{Error, Result, Scene, Snapshot, StepReport, World};

/// Worlds that share their threads and step in one call, for learning and control.
///
/// It is a slice of worlds, each of which can be read and set as any other, and gives the bits that
/// it would give alone.
///
/// ```
/// use pliant::{Batch, Rigid, Scene, SphereShape};
///
/// let mut scene = Scene::default();
/// scene.add_rigid("ball", Rigid::new(SphereShape::new(0.1)))?;
/// let mut batch = Batch::new([&scene; 8])?;
/// batch[3].set("world.gravity", [0.0, 0.0, -1.62])?;
/// for outcome in batch.step(10) {
///     outcome?;
/// }
/// batch.reset(3)?;
/// assert!(batch[3].time() == 0.0 && batch[4].time() > 0.0);
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Debug)]
pub struct Batch {
    worlds: Vec<World>,
    starts: Vec<Snapshot>,
    pool: Arc<ThreadPool>,
}

impl Batch {
    /// Builds a world from each scene, with a thread for each core between them.
    pub fn new<'a>(scenes: impl IntoIterator<Item = &'a Scene>) -> Result<Self> {
        Self::build(scenes.into_iter().collect(), None)
    }

    /// Like [`new`](Self::new), with this many threads in all.
    pub fn with_threads<'a>(
        scenes: impl IntoIterator<Item = &'a Scene>,
        threads: usize,
    ) -> Result<Self> {
        Self::build(scenes.into_iter().collect(), Some(threads))
    }

    /// The number of threads that its worlds share.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Takes `count` steps in every world, and gives each one's outcome.
    ///
    /// A world that fails stays as its last good step left it, and the others go on.
    #[must_use = "a world may have failed"]
    pub fn step(&mut self, count: usize) -> Vec<Result<StepReport>> {
        self.step_if(count, |_| true)
    }

    /// Like [`step`](Self::step), for the worlds whose index is chosen. The others report no steps.
    #[must_use = "a world may have failed"]
    pub fn step_if(
        &mut self,
        count: usize,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Vec<Result<StepReport>> {
        let worlds = self.worlds.iter_mut().enumerate();
        let jobs = Vec::from_iter(worlds.map(|(at, world)| is_chosen(at).then_some(world)));
        share(&self.pool, jobs, |job| {
            job.map_or(Ok(StepReport::default()), |world| world.step(count))
        })
    }

    /// Returns one world to time 0, with the settings of its scene.
    pub fn reset(&mut self, index: usize) -> Result<()> {
        let count = self.worlds.len();
        match self.worlds.get_mut(index) {
            Some(world) => world.restore(&self.starts[index]),
            None => Err(
                Error::scene(format!("there is no world {index} in a batch of {count}"))
                    .with_remedy("worlds are counted from 0"),
            ),
        }
    }

    fn build(scenes: Vec<&Scene>, threads: Option<usize>) -> Result<Self> {
        let pool = thread_pool(threads)?;
        let built = share(&pool, scenes, |scene| World::on_pool(scene, pool.clone()));
        let placed = |(at, world): (usize, Result<World>)| {
            world.map_err(|error| error.in_item(at).under("scenes"))
        };
        let worlds: Vec<World> =
            (built.into_iter().enumerate().map(placed)).collect::<Result<_>>()?;
        Ok(Self {
            starts: worlds.iter().map(World::snapshot).collect(),
            worlds,
            pool,
        })
    }
}

impl Deref for Batch {
    type Target = [World];

    fn deref(&self) -> &[World] {
        &self.worlds
    }
}

impl DerefMut for Batch {
    fn deref_mut(&mut self) -> &mut [World] {
        &mut self.worlds
    }
}

/// Each thread takes one job after another, and then helps with those that are left.
///
/// With a parallel iterator, a thread that waited inside one world would start another on top of it,
/// without limit to its stack.
fn share<T: Send, U: Send>(
    pool: &ThreadPool,
    jobs: Vec<T>,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let queue = Mutex::new(jobs.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let shares = pool
        .broadcast(|_| Vec::from_iter(std::iter::from_fn(next).map(|(at, job)| (at, work(job)))));
    let mut done = Vec::from_iter(shares.into_iter().flatten());
    done.sort_unstable_by_key(|own| own.0);
    done.into_iter().map(|own| own.1).collect()
}
