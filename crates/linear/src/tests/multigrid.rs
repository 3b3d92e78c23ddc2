//! The ladder of lattices, and the cycle as a preconditioner.

use super::*;
use crate::multigrid::*;

/// The cells of a box that are in a `piece`. Those in different pieces share no node unless
/// it is at `x = 0`.
fn lattice(
    sides: [u32; 3],
    piece: impl Fn([u32; 3]) -> Option<u32>,
) -> (Vec<[u32; 3]>, Vec<[u32; 8]>) {
    let (mut numbers, mut places, mut cells) =
        (std::collections::BTreeMap::new(), Vec::new(), Vec::new());
    for index in 0..sides.iter().product() {
        let cell = [
            index % sides[0],
            index / sides[0] % sides[1],
            index / sides[0] / sides[1],
        ];
        let Some(piece) = piece(cell) else { continue };
        cells.push(std::array::from_fn(|corner| {
            let place: [u32; 3] =
                std::array::from_fn(|axis| cell[axis] + (corner as u32 >> axis & 1));
            *numbers
                .entry((place, piece * u32::from(place[0] > 0)))
                .or_insert_with(|| {
                    places.push(place);
                    places.len() as u32 - 1
                })
        }));
    }
    (places, cells)
}

fn prolonged(ladder: &Ladder, level: usize, coarse: &[DVec3]) -> Vec<DVec3> {
    let mut fine = vec![DVec3::NAN; ladder.size(level)];
    ladder.transfer(level).prolong(coarse, &mut fine);
    fine
}

#[test]
fn prongs_that_touch_stay_apart_on_every_level() {
    let (places, cells) = lattice([32, 2, 1], |[_, y, _]| Some(y));
    let ladder = Ladder::new(places.clone(), cells.clone());
    assert!(ladder.depth() >= 3);
    let tips = [31, 63].map(|cell: usize| cells[cell][1 + 2 * usize::from(cell == 31)]);
    assert_eq!(places[tips[0] as usize], places[tips[1] as usize]);
    let mut above = tips.map(|tip| vec![tip]);
    for level in 0..3 {
        let up = |&node: &u32| ladder.transfer(level).above(node as usize).map(|own| own.0);
        above = above.map(|nodes| nodes.iter().flat_map(up).collect());
        assert!(
            above[0].iter().all(|node| !above[1].contains(node)),
            "level {}",
            level + 1
        );
    }
}

#[test]
fn coarse_matrices_and_restriction_follow_from_interpolation() {
    let (places, cells) = lattice([9, 6, 5], |[x, y, z]| {
        ((x * y + z) % 7 != 3).then_some(y / 3)
    });
    let (ladder, mut noise) = (Ladder::new(places, cells), Noise::new(1));
    let (transfer, fine) = (ladder.transfer(0), noise.matrix(ladder.pattern(0)));
    let coarse = transfer.coarsen(&fine, &Neighbours::new(fine.pattern()), ladder.pattern(1));
    let x = noise.field(ladder.size(1));
    let [mut image, mut by_rows] = [(); 2].map(|()| vec![DVec3::ZERO; ladder.size(0)]);
    let [mut restricted, mut product] = [(); 2].map(|()| vec![DVec3::ZERO; x.len()]);
    let y = prolonged(&ladder, 0, &x);
    fine.multiply_add(&y, &mut image);
    fine.multiply_add_rows(&Neighbours::new(fine.pattern()), 0, &y, &mut by_rows);
    transfer.restrict(&image, &mut restricted);
    coarse.multiply_add(&x, &mut product);
    for (a, b) in restricted
        .iter()
        .zip(&product)
        .chain(image.iter().zip(&by_rows))
    {
        assert!(a.distance(*b) < 1e-11, "{a} {b}");
    }
    assert!((dot(&y, &image) / dot(&x, &restricted) - 1.0).abs() < 1e-13);
}

/// Laplace's operator on a cube, a little inertia, and springs on the cells of one face.
struct Problem {
    matrix: BlockMatrix,
    multigrid: Multigrid,
    scratch: Cycles,
    goal: f64,
}

impl Finest for BlockMatrix {
    fn multiply(&self, x: &[DVec3], product: &mut [DVec3]) {
        product.fill(DVec3::ZERO);
        self.multiply_add(x, product);
    }

    fn release(&self, _vector: &mut [DVec3]) {}
}

impl System for Problem {
    fn multiply(&mut self, x: &[DVec3], product: &mut [DVec3]) {
        Finest::multiply(&self.matrix, x, product);
    }

    fn precondition(&mut self, residual: &mut [DVec3]) {
        (self.multigrid).apply(&self.matrix, residual, &mut self.scratch);
    }

    fn is_solved(&mut self, residual: &[DVec3]) -> bool {
        dot(residual, residual) < self.goal
    }
}

impl Problem {
    fn new(side: u32, stiffness: f64, smoothing: Smoothing) -> Self {
        let (places, cells) = lattice([side; 3], |_| Some(0));
        let (ladder, mut noise) = (Arc::new(Ladder::new(places, cells.clone())), Noise::new(2));
        let pattern = ladder.pattern(0);
        let mut matrix = BlockMatrix::zeros(pattern.clone());
        let add =
            |matrix: &mut BlockMatrix, cell: &[u32; 8], block: &dyn Fn(usize, usize) -> DMat3| {
                for (a, b) in (0..64)
                    .map(|pair| (pair / 8, pair % 8))
                    .filter(|&(a, b)| cell[a] <= cell[b])
                {
                    matrix.blocks_mut()[pattern.slot(cell[a], cell[b]).unwrap()] += block(a, b);
                }
            };
        let laplace = |a: usize, b: usize| {
            DMat3::IDENTITY * [4.0001, 0.0, -1.0, -1.0][(a ^ b).count_ones() as usize]
        };
        cells
            .iter()
            .for_each(|cell| add(&mut matrix, cell, &laplace));
        let mut scratch = Cycles::default();
        let (diagonal, springs) = scratch.begin(pattern.size());
        (diagonal.iter_mut().zip(0..)).for_each(|(block, row)| *block = matrix.diagonal(row));
        let first =
            ladder
                .transfer(0)
                .coarsen(&matrix, &Neighbours::new(pattern), ladder.pattern(1));
        for cell in cells.iter().take((side * side) as usize).step_by(3) {
            let columns =
                DMat3::from_cols(noise.vector() * stiffness.sqrt(), DVec3::ZERO, DVec3::ZERO);
            let blocks = [(); 8].map(|()| columns * noise.vector().x.abs());
            add(&mut matrix, cell, &|a, b| blocks[a] * blocks[b].transpose());
            springs.push(cell.iter().copied().zip(blocks));
        }
        let part = Part::leveled(ladder.clone(), first, ladder.depth());
        let mut multigrid = Multigrid::new(vec![part], smoothing);
        multigrid.prepare(&matrix, 0.0, &mut scratch).unwrap();
        Self {
            matrix,
            multigrid,
            scratch,
            goal: 0.0,
        }
    }

    /// To reduce the residual a million times.
    fn iterations(mut self) -> usize {
        let rhs = Noise::new(3).field(self.matrix.pattern().size());
        self.goal = 1e-12 * dot(&rhs, &rhs);
        let outcome = conjugate_gradients(
            &mut self,
            &rhs,
            &mut rhs.clone(),
            1000,
            &mut Krylov::default(),
        );
        assert_eq!(outcome.end, End::Solved);
        outcome.iterations
    }
}

const CHEBYSHEV: Smoothing = Smoothing {
    sweeps: 2,
    damping: None,
    bottom_sweeps: None,
};

#[test]
fn iterations_grow_with_neither_the_lattice_nor_the_springs() {
    let counts = [(8, 0.0), (16, 0.0), (8, 1e3), (8, 1e7)]
        .map(|(side, stiffness)| Problem::new(side, stiffness, CHEBYSHEV).iterations());
    assert!(counts[0] <= 8 && counts[1] <= counts[0] + 1, "{counts:?}");
    assert!(counts[2] <= 25 && counts[3] <= counts[2] + 10, "{counts:?}");
}

#[test]
fn any_setting_gives_a_symmetric_cycle_that_converges() {
    for (sweeps, damping, bottom_sweeps) in [
        (3, None, None),
        (1, Some(50.0), Some(1)),
        (2, Some(0.01), Some(4)),
        (1, None, Some(300)),
    ] {
        let mut problem = Problem::new(
            6,
            100.0,
            Smoothing {
                sweeps,
                damping,
                bottom_sweeps,
            },
        );
        let [x, y] = [4, 5].map(|seed| Noise::new(seed).field(343));
        let [mut a, mut b] = [x.clone(), y.clone()];
        problem.precondition(&mut a);
        problem.precondition(&mut b);
        assert!((dot(&a, &y) - dot(&b, &x)).abs() < 1e-9 * dot(&a, &x));
        assert!(problem.iterations() < 300);
    }
}
