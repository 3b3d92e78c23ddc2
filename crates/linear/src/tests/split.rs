//! Conjugate gradients in single precision.

use super::*;
use crate::split::{Couplings, Inverses, Parts, Single, Split, narrow, widen};

fn couplings(matrix: &BlockMatrix) -> Couplings {
    let mut couplings = Couplings::new(matrix.pattern());
    couplings.fill(matrix.pattern(), |slot| matrix.blocks()[slot]);
    couplings
}

/// A matrix, whose first node is the web.
struct Sprung {
    couplings: Couplings,
    web: Cholesky,
    enough: f64,
}

impl Parts for Sprung {
    fn couple(&mut self, x: &[Single], product: &mut [Single]) {
        self.couplings.multiply(x, product);
    }

    fn solve_web(&mut self, values: &mut [DVec3]) {
        values[0] = solved(&self.web, values)[0];
    }

    fn excess(&mut self, residual: &[DVec3]) -> f64 {
        dot(residual, residual).sqrt() / self.enough
    }
}

proptest! {
    #[test]
    fn couplings_are_the_matrix_without_its_diagonal(pattern in pattern(), seed: u8) {
        let (mut noise, size) = (Noise::new(seed), pattern.size());
        let (matrix, x) = (noise.matrix(&pattern), noise.field(size));
        let mut product = vec![[f32::NAN; 4]; size];
        couplings(&matrix).multiply(&Vec::from_iter(x.iter().copied().map(narrow)), &mut product);
        let whole = (0..size).map(|row| widen(product[row]) + matrix.diagonal(row) * x[row]);
        prop_assert!(error(&Vec::from_iter(whole), &Dense::new(&matrix).multiply(&x)) < 1e-6);
    }

    #[test]
    fn a_spring_of_any_stiffness_spoils_no_digit(
        pattern in pattern(),
        seed: u8,
        digits in 0..10,
        scale in -30..30,
    ) {
        let (mut noise, size) = (Noise::new(seed), pattern.size());
        let (mut matrix, along) = (noise.matrix(&pattern), noise.vector());
        let spring = DMat3::from_cols(along * along.x, along * along.y, along * along.z);
        matrix.blocks_mut()[0] += spring * 10_f64.powi(digits);
        let rhs = Vec::from_iter(noise.field(size).iter().map(|own| own * 10_f64.powi(scale)));
        let mut inverses = Inverses::default();
        inverses.resize(size);
        prop_assert!((1..size).all(|row| inverses.set(row, &matrix.diagonal(row))));
        inverses.clear(0);
        let mut block = BlockMatrix::zeros(Arc::new(Pattern::new(1, [])));
        block.blocks_mut()[0] = matrix.diagonal(0);
        let web = factored(&block, &[0]).unwrap();
        let enough = 1e-4 * dot(&rhs, &rhs).sqrt();
        let parts = &mut Sprung { couplings: couplings(&matrix), web, enough };
        let mut found = vec![DVec3::NAN; size];
        let outcome = Split::default().solve((parts, &inverses, &[0]), (&rhs, 1e4), &mut found, 200);
        prop_assert_eq!(outcome.end, End::Solved);
        prop_assert!(error(&Dense::new(&matrix).multiply(&found), &rhs) < 2e-4);
    }
}
