//! Lists that keep their memory from one step to the next.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

/// An empty list in the memory of this one. With items of one layout, as when they differ only in what
/// they borrow, the standard library collects in place.
pub(crate) fn emptied<A, B>(mut list: Vec<A>) -> Vec<B> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

/// A list whose items keep their own memory too.
#[derive(Debug, Serialize, Deserialize)]
#[serde(
    from = "Vec<T>",
    into = "Vec<T>",
    bound(serialize = "T: Clone + Serialize")
)]
pub(crate) struct Refilled<T> {
    items: Vec<T>,
    length: usize,
}

impl<T> From<Vec<T>> for Refilled<T> {
    fn from(items: Vec<T>) -> Self {
        Self {
            length: items.len(),
            items,
        }
    }
}

impl<T> From<Refilled<T>> for Vec<T> {
    fn from(mut list: Refilled<T>) -> Self {
        list.items.truncate(list.length);
        list.items
    }
}

impl<T> Default for Refilled<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Clone> Clone for Refilled<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl<T> Refilled<T> {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Adds an item that holds whatever it held before, and must be written over.
    pub fn reuse(&mut self) -> &mut T
    where
        T: Default,
    {
        if self.length == self.items.len() {
            self.items.push(T::default());
        }
        self.length += 1;
        &mut self.items[self.length - 1]
    }
}

impl<T> Deref for Refilled<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.length]
    }
}

impl<T> DerefMut for Refilled<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.length]
    }
}

/// Makes a list `length` copies of a value.
pub(crate) fn fill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    list.resize(length, value);
}

/// Makes a list these items.
pub(crate) fn refill<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    list.clear();
    list.extend(items);
}
