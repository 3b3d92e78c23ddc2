//! The dimension and the range of a setting's numbers.

use std::ops::Bound;

use super::Dimension;
use crate::wording::exact;
use crate::{Error, Result};

/// No number is larger, and none that must be above 0 is less than one over this. So the products
/// and squares that a step forms of them neither overflow nor vanish.
const LARGEST: f64 = 1e30;
const SMALLEST: f64 = 1e-30;

/// What every number in a setting must be. All must be finite, unless it says otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub dimension: Dimension,
    pub low: Bound<f64>,
    pub high: Bound<f64>,
    /// Whether a unit with no number, such as "mm", stands for one of it.
    pub takes_bare_unit: bool,
    /// Whether positive infinity is allowed.
    takes_infinity: bool,
    /// What to suggest for a number out of range.
    remedy: Option<&'static str>,
}

impl Rule {
    /// For plain numbers of any size, and for settings that hold no number.
    pub const PLAIN: Self = Self::of(Dimension::NONE);

    pub const fn of(dimension: Dimension) -> Self {
        Self {
            dimension,
            low: Bound::Unbounded,
            high: Bound::Unbounded,
            takes_bare_unit: false,
            takes_infinity: false,
            remedy: None,
        }
    }

    pub const fn positive(dimension: Dimension) -> Self {
        Self::of(dimension).above(0.0)
    }

    pub const fn above(mut self, low: f64) -> Self {
        self.low = Bound::Excluded(low);
        self
    }

    pub const fn at_least(mut self, low: f64) -> Self {
        self.low = Bound::Included(low);
        self
    }

    pub const fn below(mut self, high: f64) -> Self {
        self.high = Bound::Excluded(high);
        self
    }

    pub const fn at_most(mut self, high: f64) -> Self {
        self.high = Bound::Included(high);
        self
    }

    pub const fn or_infinite(mut self) -> Self {
        self.takes_infinity = true;
        self
    }

    pub const fn finite(mut self) -> Self {
        self.takes_infinity = false;
        self
    }

    pub const fn or_bare_unit(mut self) -> Self {
        self.takes_bare_unit = true;
        self
    }

    pub const fn otherwise(mut self, remedy: &'static str) -> Self {
        self.remedy = Some(remedy);
        self
    }

    /// The range in words; empty if there is none.
    pub fn range(&self) -> String {
        let word = |bound, open: &str, closed: &str| match bound {
            Bound::Excluded(limit) => Some(format!("{open} {}", exact(limit))),
            Bound::Included(limit) => Some(format!("{closed} {}", exact(limit))),
            Bound::Unbounded => None,
        };
        let low = word(self.low, "above", "at least");
        let high = word(self.high, "below", "at most");
        Vec::from_iter(low.into_iter().chain(high)).join(" and ")
    }

    pub fn check(&self, value: f64) -> Result<()> {
        if !(value.is_finite() || self.takes_infinity && value == f64::INFINITY) {
            return Err(Error::scene(format!(
                "expected a finite number, found {value}"
            )));
        }
        let found = || {
            format!("{} {}", exact(value), self.dimension.unit)
                .trim_end()
                .to_owned()
        };
        if std::ops::RangeBounds::contains(&(self.low, self.high), &value) {
            let size = match value.abs() {
                size if size > LARGEST && size.is_finite() => "large",
                size if size < SMALLEST && self.low == Bound::Excluded(0.0) => "small",
                _ => return Ok(()),
            };
            let error = Error::scene(format!("{} is too {size} to compute with", found()));
            return Err(error.with_remedy(format!(
                "check its unit; sizes run from {SMALLEST:e} to {LARGEST:e}"
            )));
        }
        let error = Error::scene(format!("must be {}, but is {}", self.range(), found()));
        Err(match self.remedy {
            Some(remedy) => error.with_remedy(remedy),
            None => error,
        })
    }
}
