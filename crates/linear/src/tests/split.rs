//! Conjugate gradients in single precision.

use super::*;
use crate::split::{Couplings, Half, Inverses, Parts, Single, Split, narrow, widen};

fn couplings(matrix: &BlockMatrix, is_swept: bool) -> Couplings {
    let mut couplings = Couplings::new(matrix.pattern(), is_swept);
    couplings.fill(matrix.pattern(), |slot| matrix.blocks()[slot]);
    couplings
}

/// A matrix, whose middle node is the web.
struct Sprung {
    couplings: Couplings,
    web: Cholesky,
    enough: f64,
}

impl Parts for Sprung {
    fn couple(&mut self, x: &[Single], product: &mut [Single]) {
        if !self.couplings.is_swept() {
            self.couplings.multiply(x, product);
        }
    }

    fn sweep(&mut self, half: Half, by: Option<&Inverses>, x: &mut [Single], out: &mut [Single]) {
        match self.couplings.is_swept() {
            true => (self.couplings).sweep(half, by.map(|own| own.window(0..x.len())), x, out),
            false => out.fill([0.0; 4]),
        }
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
        couplings(&matrix, false).multiply(&Vec::from_iter(x.iter().copied().map(narrow)), &mut product);
        let whole = (0..size).map(|row| widen(product[row]) + matrix.diagonal(row) * x[row]);
        prop_assert!(error(&Vec::from_iter(whole), &Dense::new(&matrix).multiply(&x)) < 1e-6);
    }

    #[test]
    fn a_system_with_a_spring_of_any_stiffness_is_solved(
        pattern in pattern(),
        seed: u8,
        is_swept: bool,
        digits in 0..10,
        scale in -30..30,
    ) {
        let (mut noise, size) = (Noise::new(seed), pattern.size());
        let (mut matrix, along) = (noise.matrix(&pattern), noise.vector());
        let spring = DMat3::from_cols(along * along.x, along * along.y, along * along.z);
        let web_node = size / 2;
        matrix.blocks_mut()[pattern.row(web_node).start] += spring * 10_f64.powi(digits);
        let rhs = Vec::from_iter(noise.field(size).iter().map(|own| own * 10_f64.powi(scale)));
        let mut inverses = Inverses::default();
        inverses.resize(size);
        prop_assert!((0..size).all(|row| row == web_node || inverses.set(row, &matrix.diagonal(row))));
        inverses.clear(web_node);
        let mut block = BlockMatrix::zeros(Arc::new(Pattern::new(1, [])));
        block.blocks_mut()[0] = matrix.diagonal(web_node);
        let web = factored(&block, &[0]).unwrap();
        let enough = 1e-4 * dot(&rhs, &rhs).sqrt();
        let parts = &mut Sprung { couplings: couplings(&matrix, is_swept), web, enough };
        let mut found = vec![DVec3::NAN; size];
        let system = (parts, &inverses, &[web_node as u32][..]);
        let outcome = Split::default().solve(system, (&rhs, 1e4), &mut found, 200);
        prop_assert_eq!(outcome.end, End::Solved);
        // It also stops once the energy has lost 14 digits, and a force on a spring holds little of that.
        let allowed = 2e-4 + (1e-14 * block_size(matrix.diagonal(web_node))).sqrt();
        prop_assert!(error(&Dense::new(&matrix).multiply(&found), &rhs) < allowed);
    }
}
