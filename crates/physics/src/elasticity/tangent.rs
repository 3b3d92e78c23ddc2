//! The derivative of the gradient, as an operator and as a matrix to factor.
//!
//! Averaging couples the neighbours of a node with each other, which would triple the entries of a
//! matrix. So that part, `D^T W D` with `D` the gradient of the nodes' dilations, stays a product.

use std::sync::{Mutex, PoisonError};

use glam::{DMat3, DVec3};
use pliant_linear::threads::share_runs;
use pliant_linear::{BlockMatrix, Neighbours, Pattern, Rounded};

use super::assembly::assemble;
use super::averaging::{NodalVolume, SlopePair, Slopes, StandIn};
use super::sweep::{sweep, sweep_linear};
use super::{Materials, Motion, Scratch, Tetrahedra, kernels};
use crate::rotation::outer;

/// The rows that a thread takes at a time.
const RUN: usize = 256;

/// The derivative of a mesh's [gradient](Tetrahedra::gradient) at one motion.
#[derive(Debug)]
pub struct Tangent {
    /// All but `D^T W D`.
    matrix: BlockMatrix,
    /// The same, while it has been [rounded](Self::round).
    rounded: Option<Rounded>,
    /// Present while an element has a share.
    nodal: Option<Nodal>,
    projected: bool,
}

#[derive(Debug)]
struct Nodal {
    rows: Rows,
    compact: BlockMatrix,
}

impl Tangent {
    /// Zero, with room for the tangents of these elements.
    pub fn new(elements: &Tetrahedra) -> Self {
        Self {
            matrix: BlockMatrix::zeros(elements.pattern.clone()),
            rounded: None,
            nodal: None,
            projected: false,
        }
    }

    /// Adds the tangent times `x` to `sum`.
    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        self.matrix.multiply_add(x, sum);
        if let Some(nodal) = &self.nodal {
            nodal.rows.multiply_add(x, sum);
        }
    }

    /// Has large products taken in single precision, or not. It must be called after each change.
    pub fn round(&mut self, is_rounded: bool) {
        let zeros = || Rounded::zeros(self.matrix.pattern().clone());
        match is_rounded {
            true => self.rounded.get_or_insert_with(zeros).fill(&self.matrix),
            false => self.rounded = None,
        }
    }

    /// As [`multiply_add`](Self::multiply_add), for a large mesh: in ways that threads can share.
    pub fn multiply_add_shared(&self, neighbours: &Neighbours, x: &[DVec3], sum: &mut [DVec3]) {
        let rows = self.nodal.as_ref().map(|nodal| &nodal.rows);
        let mut changes =
            rows.map(|own| own.changes.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((rows, changes)) = rows.zip(changes.as_mut()) {
            share_runs(changes, RUN, |first, changes| {
                (first..)
                    .zip(changes)
                    .for_each(|(node, own)| *own = rows.change(node, x));
            });
        }
        let nodal = rows.zip(changes.as_deref());
        if let Some(rounded) = &self.rounded {
            rounded.multiply_add(x, sum);
            if nodal.is_none() {
                return;
            }
        }
        share_runs(sum, RUN, |first, sums| {
            if self.rounded.is_none() {
                self.matrix.multiply_add_rows(neighbours, first, x, sums);
            }
            if let Some((rows, changes)) = nodal {
                (first..)
                    .zip(sums)
                    .for_each(|(node, sum)| *sum += rows.force(node, changes));
            }
        });
    }

    /// Whether its [`compact`](Self::compact) matrix is all of it.
    pub fn is_compact(&self) -> bool {
        self.nodal.is_none()
    }

    /// Adds its blocks on the diagonal to `diagonal`.
    pub fn add_diagonal(&self, diagonal: &mut [DMat3]) {
        for (row, block) in diagonal.iter_mut().enumerate() {
            *block += self.matrix.diagonal(row);
        }
        if let Some(Nodal { rows, .. }) = &self.nodal {
            for (&column, &value) in rows.columns.iter().zip(&rows.values) {
                diagonal[column as usize] += outer(value, value);
            }
        }
    }

    /// A matrix on the elements' [pattern](Tetrahedra::pattern): the tangent itself if the
    /// materials are not [averaged](Materials::is_averaged), and otherwise the preconditioner for
    /// it that [`Tetrahedra::compact`] wrote last.
    pub fn compact(&self) -> &BlockMatrix {
        (self.nodal.as_ref()).map_or(&self.matrix, |nodal| &nodal.compact)
    }
}

impl Tetrahedra {
    /// Overwrites `tangent` with the derivative of the [`gradient`](Self::gradient).
    ///
    /// If `projected`, each element's part is made positive semi-definite: negative eigenvalues of
    /// its elasticity are raised to zero, and the geometric term of its damping is left out.
    pub fn tangent(
        &self,
        materials: &Materials,
        motion: Motion,
        projected: bool,
        tangent: &mut Tangent,
        scratch: &mut Scratch,
    ) {
        let Tangent { matrix, nodal, .. } = tangent;
        assert!(matrix.pattern() == &self.pattern, "another mesh's tangent");
        let nodes = self.average(materials, motion, &mut scratch.volumes).nodes;
        let (partials, blocks) = (&mut scratch.blocks, matrix.blocks_mut());
        assemble(&self.chunks, partials, blocks, |chunk, blocks| {
            let kernel = kernels::Hessian {
                materials,
                motion,
                nodes,
                projected,
                blocks,
            };
            sweep(self.instructions, chunk, kernel);
            0.0
        });
        tangent.projected = projected;

        let Some(nodes) = nodes else {
            *nodal = None;
            return;
        };
        let (partials, pairs) = scratch.slopes.sized(self.pattern.columns().len());
        assemble(&self.chunks, partials, pairs, |chunk, pairs| {
            let kernel = Slopes {
                materials,
                motion,
                pairs,
            };
            sweep_linear(self.instructions, chunk, kernel);
            0.0
        });
        let nodal = nodal.get_or_insert_with(|| Nodal {
            rows: Rows::new(&self.pattern),
            compact: BlockMatrix::zeros(self.pattern.clone()),
        });
        nodal.rows.fill(nodes, pairs);
    }

    /// Brings [`Tangent::compact`] up to date, after [`tangent`](Self::tangent) was called with the
    /// same arguments.
    ///
    /// It has the tangent's pressures, but a stiffness against each element's own dilation in place
    /// of the nodes'. No rigid motion feels either, and no motion finds it softer than the tangent.
    pub fn compact(
        &self,
        materials: &Materials,
        motion: Motion,
        projected: bool,
        tangent: &mut Tangent,
        scratch: &mut Scratch,
    ) {
        let Some(nodal) = &mut tangent.nodal else {
            return;
        };
        debug_assert_eq!(projected, tangent.projected, "another call's tangent");
        let (partials, blocks) = (&mut scratch.blocks, nodal.compact.blocks_mut());
        assemble(&self.chunks, partials, blocks, |chunk, blocks| {
            let kernel = StandIn {
                materials,
                motion,
                blocks,
            };
            sweep_linear(self.instructions, chunk, kernel);
            0.0
        });
        for (sum, block) in blocks.iter_mut().zip(tangent.matrix.blocks()) {
            *sum += *block;
        }
    }
}

/// `sqrt(W) D`: for each node, an entry for itself and for each neighbour.
#[derive(Debug)]
struct Rows {
    starts: Vec<usize>,
    columns: Vec<u32>,
    /// Twice the slot of an entry's [`SlopePair`], plus its place in the pair.
    sources: Vec<u32>,
    values: Vec<DVec3>,
    /// For each entry, the one across the diagonal from it.
    mirrored: Vec<DVec3>,
    /// Room for its product with a vector.
    changes: Mutex<Vec<f64>>,
}

impl Rows {
    fn new(pattern: &Pattern) -> Self {
        let mut entries = Vec::with_capacity(2 * pattern.columns().len());
        for row in 0..pattern.size() as u32 {
            for slot in pattern.row(row as usize) {
                let (column, source) = (pattern.columns()[slot], 2 * slot as u32);
                entries.push([row, column, source]);
                if column != row {
                    entries.push([column, row, source + 1]);
                }
            }
        }
        entries.sort_unstable();
        let start = |row| entries.partition_point(|entry| entry[0] < row);
        Self {
            starts: (0..=pattern.size() as u32).map(start).collect(),
            columns: entries.iter().map(|entry| entry[1]).collect(),
            sources: entries.iter().map(|entry| entry[2]).collect(),
            values: vec![DVec3::ZERO; entries.len()],
            mirrored: vec![DVec3::ZERO; entries.len()],
            changes: Mutex::new(vec![0.0; pattern.size()]),
        }
    }

    fn fill(&mut self, nodes: &[NodalVolume], pairs: &[SlopePair]) {
        let changes = self.changes.get_mut();
        let scales = changes.unwrap_or_else(PoisonError::into_inner);
        for (scale, node) in scales.iter_mut().zip(nodes) {
            *scale = if node.weight > 0.0 {
                node.weight.sqrt().recip()
            } else {
                0.0
            };
        }
        for (row, bounds) in self.starts.windows(2).enumerate() {
            for entry in bounds[0]..bounds[1] {
                let (source, column) = (self.sources[entry] as usize, self.columns[entry] as usize);
                let (pair, across) = (pairs[source / 2].0, source ^ usize::from(column != row));
                self.values[entry] = pair[source % 2] * scales[row];
                self.mirrored[entry] = pair[across % 2] * scales[column];
            }
        }
    }

    #[inline]
    fn entries<'a>(
        &'a self,
        node: usize,
        values: &'a [DVec3],
    ) -> impl Iterator<Item = (usize, DVec3)> {
        let row = self.starts[node]..self.starts[node + 1];
        let entries = self.columns[row.clone()].iter().zip(&values[row]);
        entries.map(|(&column, &value)| (column as usize, value))
    }

    /// One entry of its product with `x`.
    #[inline]
    fn change(&self, node: usize, x: &[DVec3]) -> f64 {
        let products = self
            .entries(node, &self.values)
            .map(|(at, value)| value * x[at]);
        products.sum::<DVec3>().element_sum()
    }

    /// One block of the product of its transpose with those.
    #[inline]
    fn force(&self, node: usize, changes: &[f64]) -> DVec3 {
        let entries = self.entries(node, &self.mirrored);
        entries.map(|(at, value)| value * changes[at]).sum()
    }

    /// Adds `D^T W D x` to `sum`.
    fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        for node in 0..x.len() {
            let change = self.change(node, x);
            (self.entries(node, &self.values)).for_each(|(at, value)| sum[at] += value * change);
        }
    }
}
