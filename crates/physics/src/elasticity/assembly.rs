//! Sums over chunks that have the same bits on any number of threads.
//!
//! A chunk adds its elements into a buffer of its own, and each entry of the result adds up the
//! buffers in the order of the chunks. Which thread does either has no effect on the order.

use std::ops::AddAssign;

use glam::{DMat3, DVec3};
use pliant_linear::threads;

use super::averaging::{NodalVolume, SlopePair};
use super::layout::Chunk;

/// Buffers kept between calls, so that none allocates. They carry no state, and may be shared
/// between meshes.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) gradients: Vec<Partial<DVec3>>,
    pub(super) blocks: Vec<Partial<DMat3>>,
    pub(super) volumes: Sum<NodalVolume>,
    pub(super) slopes: Sum<SlopePair>,
}

/// Room for a result that is only a step on the way, and for the chunks' shares of it.
#[derive(Debug, Default)]
pub struct Sum<T> {
    partials: Vec<Partial<T>>,
    result: Vec<T>,
}

impl<T: Entry> Sum<T> {
    /// The buffers that [`assemble`] takes, for a result of `size` entries.
    pub fn sized(&mut self, size: usize) -> (&mut Vec<Partial<T>>, &mut [T]) {
        self.result.resize(size, T::ZERO);
        (&mut self.partials, &mut self.result)
    }
}

/// One chunk's share of a result.
#[derive(Debug, Default)]
pub struct Partial<T> {
    entries: Vec<T>,
    energy: f64,
}

/// An entry of a gradient or of a Hessian.
pub trait Entry: Copy + Default + AddAssign + Send + Sync {
    const ZERO: Self;

    /// Where in the result a chunk's entries belong, ascending.
    fn targets<B>(chunk: &Chunk<B>) -> &[u32];
}

impl Entry for DVec3 {
    const ZERO: Self = Self::ZERO;

    fn targets<B>(chunk: &Chunk<B>) -> &[u32] {
        &chunk.nodes
    }
}

impl Entry for DMat3 {
    const ZERO: Self = Self::ZERO;

    fn targets<B>(chunk: &Chunk<B>) -> &[u32] {
        &chunk.slots
    }
}

/// Fewer chunks than this take no longer than handing them round.
const LEAST_CHUNKS: usize = 4;

/// Whether handing the chunks to the thread pool can gain anything.
pub fn is_parallel<B>(chunks: &[Chunk<B>]) -> bool {
    chunks.len() >= LEAST_CHUNKS && threads::count() > 1
}

/// Overwrites `result` with the sum of what `evaluate` adds to each chunk's buffer, and returns the
/// sum of what it returns.
pub fn assemble<T: Entry, B: Sync>(
    chunks: &[Chunk<B>],
    partials: &mut Vec<Partial<T>>,
    result: &mut [T],
    evaluate: impl Fn(&Chunk<B>, &mut [T]) -> f64 + Sync,
) -> f64 {
    assemble_on(is_parallel(chunks), chunks, partials, result, evaluate)
}

/// As [`assemble`], but it stays clear of the thread pool unless `parallel`.
pub fn assemble_on<T: Entry, B: Sync>(
    parallel: bool,
    chunks: &[Chunk<B>],
    partials: &mut Vec<Partial<T>>,
    result: &mut [T],
    evaluate: impl Fn(&Chunk<B>, &mut [T]) -> f64 + Sync,
) -> f64 {
    sum_up([parallel, true], chunks, partials, result, evaluate)
}

/// As [`assemble`], but it adds to `result`.
pub fn accumulate<T: Entry, B: Sync>(
    chunks: &[Chunk<B>],
    partials: &mut Vec<Partial<T>>,
    result: &mut [T],
    evaluate: impl Fn(&Chunk<B>, &mut [T]) -> f64 + Sync,
) -> f64 {
    sum_up(
        [is_parallel(chunks), false],
        chunks,
        partials,
        result,
        evaluate,
    )
}

fn sum_up<T: Entry, B: Sync>(
    [parallel, overwrites]: [bool; 2],
    chunks: &[Chunk<B>],
    partials: &mut Vec<Partial<T>>,
    result: &mut [T],
    evaluate: impl Fn(&Chunk<B>, &mut [T]) -> f64 + Sync,
) -> f64 {
    let fill = |chunk: &Chunk<B>, partial: &mut Partial<T>| {
        partial.entries.clear();
        partial.entries.resize(T::targets(chunk).len(), T::ZERO);
        partial.energy = evaluate(chunk, &mut partial.entries);
    };
    let needed = if parallel { chunks.len() } else { 1 };
    if partials.len() < needed {
        partials.resize_with(needed, Partial::default);
    }
    let partials = &mut partials[..needed];

    if !parallel {
        // One buffer serves every chunk in turn, and so stays in the cache.
        let partial = &mut partials[0];
        if overwrites {
            result.fill(T::ZERO);
        }
        return chunks.iter().fold(0.0, |energy, chunk| {
            fill(chunk, partial);
            merge(chunk, partial, 0, result);
            energy + partial.energy
        });
    }
    let work = chunks.iter().zip(&mut *partials);
    threads::share(work, |(chunk, partial)| fill(chunk, partial));
    let share = result.len().div_ceil(threads::count());
    let share = share.max(LEAST_SHARE_BYTES / size_of::<T>());
    threads::share_runs(result, share, |first, window| {
        if overwrites {
            window.fill(T::ZERO);
        }
        for (chunk, partial) in chunks.iter().zip(&*partials) {
            merge(chunk, partial, first, window);
        }
    });
    partials.iter().fold(0.0, |sum, part| sum + part.energy)
}

/// Merging less than this takes no longer than waking a thread.
const LEAST_SHARE_BYTES: usize = 1 << 16;

/// Adds the entries that fall in `window`, the part of the result from `first` on.
fn merge<T: Entry, B: Sync>(
    chunk: &Chunk<B>,
    partial: &Partial<T>,
    first: usize,
    window: &mut [T],
) {
    let targets = T::targets(chunk);
    let skipped = targets.partition_point(|&target| (target as usize) < first);
    for (&target, &entry) in targets[skipped..].iter().zip(&partial.entries[skipped..]) {
        match window.get_mut(target as usize - first) {
            Some(sum) => *sum += entry,
            None => break,
        }
    }
}
