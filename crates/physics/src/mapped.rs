//! Values that vary from point to point, as well as in time.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{Interpolate, Track};

/// A value that a map's entry can scale.
pub trait Scalable: Interpolate {
    /// The product: of each component for vectors, and "and" for flags.
    fn scaled(self, entry: Self) -> Self;
}

impl Scalable for f64 {
    fn scaled(self, entry: Self) -> Self {
        self * entry
    }
}

impl Scalable for DVec3 {
    fn scaled(self, entry: Self) -> Self {
        self * entry
    }
}

impl Scalable for bool {
    fn scaled(self, entry: Self) -> Self {
        self && entry
    }
}

/// A course in time, multiplied at each point by the entry of a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mapped<T> {
    /// The value itself if there is no map.
    pub course: Track<T>,
    /// One entry for each point.
    pub map: Option<Arc<[T]>>,
}

impl<T> From<Track<T>> for Mapped<T> {
    fn from(course: Track<T>) -> Self {
        Self { course, map: None }
    }
}

impl<T: Scalable> Mapped<T> {
    /// The value at each point, at a time.
    pub fn at(&self, time: f64) -> impl Fn(usize) -> T + Sync + '_
    where
        T: Sync + Send,
    {
        let value = self.course.at(time);
        move |point| (self.map.as_ref()).map_or(value, |map| value.scaled(map[point]))
    }
}
