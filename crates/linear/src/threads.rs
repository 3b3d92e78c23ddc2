//! Hands pieces of work to the threads of the pool that the caller is on, if it is on one.
//!
//! Which thread takes a piece is left to chance, so a piece must write only what is its own.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A thread that has looked for work for this long goes to sleep. Waking it takes longer than most
/// pieces do. The clock decides only who works, never what is found.
const VIGIL: Duration = Duration::from_millis(2);

/// Light work on fewer items than this is done before another thread could help.
const LONG: usize = 4096;
/// The pieces of a long sum. They do not depend on the threads, so nor do its bits.
const TERMS: usize = 32;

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

/// Does `work` while the other threads stand by for what it shares, if that `is_worth_it`.
pub fn attended<T: Send>(is_worth_it: bool, work: impl FnOnce() -> T + Send) -> T {
    if !is_worth_it || count() == 1 {
        return work();
    }
    let (busy, own) = (AtomicUsize::new(0), rayon::current_thread_index());
    let turn = Turn::begin(&busy);
    let attend = |_| {
        if rayon::current_thread_index() != own {
            stand_by(&busy);
        }
    };
    let work = move || {
        let _turn = turn;
        work()
    };
    rayon::join(work, || spread(1..count(), &attend)).0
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

/// Does light `work` on each item, with the one beside it in `others`.
pub fn share_zipped<T: Send, U: Sync>(
    items: &mut [T],
    others: &[U],
    work: impl Fn(&mut T, &U) + Sync,
) {
    share_runs(items, LONG, |first, run| {
        (run.iter_mut().zip(&others[first..])).for_each(|(own, other)| work(own, other));
    });
}

/// The sum of a light `term` over ranges that make up `0..length`.
pub fn sum_ranges<T: Copy + Default + Send>(
    length: usize,
    term: impl Fn(Range<usize>) -> T + Sync,
    add: impl Fn(T, T) -> T,
) -> T {
    if length <= LONG {
        return term(0..length);
    }
    let mut terms = [T::default(); TERMS];
    share(terms.iter_mut().enumerate(), |(index, own)| {
        *own = term(index * length / TERMS..(index + 1) * length / TERMS);
    });
    terms.into_iter().fold(T::default(), add)
}

fn spread(hands: Range<usize>, work: &(dyn Fn(usize) + Sync)) {
    if hands.len() == 1 {
        return work(hands.start);
    }
    let middle = hands.start + hands.len() / 2;
    rayon::join(
        || spread(hands.start..middle, work),
        || spread(middle..hands.end, work),
    );
}
