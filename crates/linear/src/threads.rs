//! Hands pieces of work to the threads of the pool that the caller is on, if it is on one.
//!
//! Which thread takes a piece is left to chance, so a piece must write only what is its own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A thread that has looked for work for this long goes to sleep. Waking it takes longer than most
/// pieces do. The clock decides only who works, never what is found.
const VIGIL: Duration = Duration::from_millis(2);

/// The threads that can take work from here.
pub fn count() -> usize {
    rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
}

/// Does `work` on every piece. It allocates nothing.
pub fn share<I>(pieces: I, work: impl Fn(I::Item) + Sync)
where
    I: DoubleEndedIterator + ExactSizeIterator + Send,
{
    let hands = count().min(pieces.len());
    if hands <= 1 {
        return pieces.for_each(work);
    }
    let pieces = Mutex::new(pieces);
    // Threads start from both ends, so that each mostly meets the pieces that are in its cache.
    let next = |hand: usize| {
        let mut pieces = pieces.lock().unwrap_or_else(PoisonError::into_inner);
        match hand % 2 {
            0 => pieces.next(),
            _ => pieces.next_back(),
        }
    };
    let busy = AtomicUsize::new(0);
    spread(0..hands, &|hand| {
        let turn = Turn::begin(&busy);
        std::iter::from_fn(|| next(hand)).for_each(&work);
        drop(turn);
        if hand == 0 {
            stand_by(&busy);
        }
    });
}

/// Counts a thread as busy, until it is done or has panicked.
struct Turn<'a>(&'a AtomicUsize);

impl<'a> Turn<'a> {
    fn begin(busy: &'a AtomicUsize) -> Self {
        busy.fetch_add(1, Ordering::Relaxed);
        Self(busy)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Takes whatever work there is, for as long as another thread is `busy`.
fn stand_by(busy: &AtomicUsize) {
    let (mut idle_since, mut tries) = (None, 0_u32);
    while busy.load(Ordering::Relaxed) > 0 {
        if rayon::yield_now() == Some(rayon::Yield::Executed) {
            (idle_since, tries) = (None, 0);
            continue;
        }
        tries += 1;
        if tries % 256 != 0 {
            std::hint::spin_loop();
        } else if idle_since.get_or_insert_with(Instant::now).elapsed() > VIGIL {
            return;
        } else {
            std::thread::yield_now();
        }
    }
}

/// The same if `is_worth_it`, and otherwise all on this thread.
pub fn share_if<I>(is_worth_it: bool, pieces: I, work: impl Fn(I::Item) + Sync)
where
    I: DoubleEndedIterator + ExactSizeIterator + Send,
{
    match is_worth_it {
        true => share(pieces, work),
        false => pieces.for_each(work),
    }
}

/// Does `work` on runs of `length` items, each given after the index of its first.
pub fn share_runs<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    share(items.chunks_mut(length).enumerate(), |(index, run)| {
        work(index * length, run)
    });
}

fn spread(hands: std::ops::Range<usize>, work: &(dyn Fn(usize) + Sync)) {
    if hands.len() == 1 {
        return work(hands.start);
    }
    let middle = hands.start + hands.len() / 2;
    rayon::join(
        || spread(hands.start..middle, work),
        || spread(middle..hands.end, work),
    );
}
