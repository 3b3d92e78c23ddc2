//! A part of a time step.

#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub start: f64,
    pub end: f64,
    /// `end - start`, without the round-off of those times.
    pub length: f64,
    /// Its share of the whole step.
    pub share: f64,
    /// The share of the whole step that comes after it.
    after: f64,
}

impl Interval {
    pub fn whole(start: f64, end: f64, length: f64) -> Self {
        Self {
            start,
            end,
            length,
            share: 1.0,
            after: 0.0,
        }
    }

    pub fn split(self, parts: usize) -> impl Iterator<Item = Self> {
        let (length, share) = (self.length / parts as f64, self.share / parts as f64);
        let time = move |part: usize| {
            if part == parts {
                self.end
            } else {
                self.start + length * part as f64
            }
        };
        (0..parts).map(move |part| Self {
            start: time(part),
            end: time(part + 1),
            length,
            share,
            after: self.after + share * (parts - 1 - part) as f64,
        })
    }

    pub fn split_at(self, time: f64) -> [Self; 2] {
        let first = (time - self.start) / (self.end - self.start);
        let part = |share: f64| Self {
            length: self.length * share,
            share: self.share * share,
            ..self
        };
        let second = Self {
            start: time,
            ..part(1.0 - first)
        };
        [
            Self {
                end: time,
                after: self.after + second.share,
                ..part(first)
            },
            second,
        ]
    }

    /// The instant at its end, for more rounds of settling there.
    pub fn at_end(self) -> Self {
        Self {
            start: self.end,
            share: 0.0,
            ..self
        }
    }

    /// Its start and its end, and its [lag](Self::lag).
    pub fn span(&self) -> ([f64; 2], f64) {
        ([self.start, self.end], self.lag())
    }

    /// A pose that was set between steps is reached evenly over the whole of the next. This is the
    /// share of the way left at its start that is still left at its end.
    pub fn lag(&self) -> f64 {
        if self.after > 0.0 {
            self.after / (self.after + self.share)
        } else {
            0.0
        }
    }
}
