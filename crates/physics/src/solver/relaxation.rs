//! Damps the iteration on the friction bounds, in which friction and the normal forces can chase
//! each other round.
//!
//! With `r` the change that a review asks of the bounds, a share `w` of it is made, and Aitken's
//! secant rule renews that share: `w' = -w r_old . (r - r_old) / |r - r_old|^2` (Irons and Tuck,
//! 1969).

use super::row::Row;

/// The first changes are made whole, as they mostly follow contacts that come and go.
const WHOLE: usize = 3;
/// Bounds that have not settled after this many changes are not going to.
const EXHAUSTED: usize = 25;
const LEAST_SHARE: f64 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Relaxation {
    rounds: usize,
    share: f64,
    /// `r_old`.
    asked: Vec<f64>,
}

impl Relaxation {
    pub fn restart(&mut self) {
        (self.rounds, self.share) = (0, 0.0);
        self.asked.clear();
    }

    pub fn is_exhausted(&self) -> bool {
        self.rounds > EXHAUSTED
    }

    /// Takes back a part of the change that the rows' bounds have made since `before`.
    pub fn apply(&mut self, rows: &mut [Row], before: &[f64]) {
        self.asked.resize(rows.len(), 0.0);
        let (mut product, mut square) = (0.0, 0.0);
        for ((row, before), asked) in rows.iter().zip(before).zip(&mut self.asked) {
            let difference = row.bound - before - *asked;
            product += *asked * difference;
            square += difference * difference;
            *asked += difference;
        }
        self.rounds += 1;
        let secant = -self.share * product / square;
        self.share = match self.rounds {
            rounds if rounds <= WHOLE => 1.0,
            _ if secant > 0.0 => secant.clamp(LEAST_SHARE, 1.0),
            // The bounds are running away from this balance, toward another.
            _ => (2.0 * self.share).min(1.0),
        };
        for (row, asked) in rows.iter_mut().zip(&self.asked) {
            row.bound = (row.bound - (1.0 - self.share) * asked).max(0.0);
        }
    }
}
