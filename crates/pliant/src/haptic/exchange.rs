//! A triple buffer: the latest value passes from one thread to another, and neither ever waits.
//!
//! The writer owns one slot and the reader another, and each trades its own for the third by one
//! atomic swap. The slots' mutexes only prove that ownership to the compiler: no two threads ever
//! want the same one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Marks the spare slot as not yet read.
const FRESH: usize = 4;

struct Slots<T> {
    values: [Mutex<T>; 3],
    spare: AtomicUsize,
}

pub(super) struct Writer<T>(Arc<Slots<T>>, usize);

pub(super) struct Reader<T>(Arc<Slots<T>>, usize);

pub(super) fn exchange<T: Clone>(first: &T) -> (Writer<T>, Reader<T>) {
    let slots = Arc::new(Slots {
        values: std::array::from_fn(|_| Mutex::new(first.clone())),
        spare: AtomicUsize::new(2),
    });
    // On some systems a mutex allocates when it is first taken.
    (0..3).for_each(|slot| drop(slots.open(slot)));
    (Writer(Arc::clone(&slots), 0), Reader(slots, 1))
}

impl<T> Slots<T> {
    fn open(&self, slot: usize) -> MutexGuard<'_, T> {
        (self.values[slot].lock()).unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Writer<T> {
    /// Publishes what `write` makes of some earlier value.
    pub fn publish(&mut self, write: impl FnOnce(&mut T)) {
        write(&mut self.0.open(self.1));
        self.1 = self.0.spare.swap(self.1 | FRESH, Ordering::AcqRel) & !FRESH;
    }
}

impl<T> Reader<T> {
    /// Moves on to the latest value. False if it had that already.
    pub fn update(&mut self) -> bool {
        let is_fresh = self.0.spare.load(Ordering::Relaxed) & FRESH != 0;
        if is_fresh {
            self.1 = self.0.spare.swap(self.1, Ordering::AcqRel) & !FRESH;
        }
        is_fresh
    }

    pub fn value(&self) -> MutexGuard<'_, T> {
        self.0.open(self.1)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_arrive_whole_and_in_order_while_the_reader_holds_one() {
        let (mut writer, mut reader) = super::exchange(&[0_u32; 16]);
        let held = reader.value();
        (1..10).for_each(|count| writer.publish(|value| value.fill(count)));
        drop(held);
        assert!(reader.update() && !reader.update());
        assert_eq!(*reader.value(), [9; 16]);
        let writing = std::thread::spawn(move || {
            (10..=50_000).for_each(|count| writer.publish(|value| value.fill(count)));
        });
        let mut last = 9;
        while last < 50_000 {
            reader.update();
            let value = *reader.value();
            assert!(value[0] >= last && value == [value[0]; 16]);
            last = value[0];
            std::thread::yield_now();
        }
        writing.join().unwrap();
    }
}
