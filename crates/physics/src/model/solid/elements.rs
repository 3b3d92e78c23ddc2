//! A solid's elements, of either kind.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;
use pliant_linear::Pattern;
use pliant_linear::multigrid::Ladder;

use crate::elasticity::{ElementMaterial, Grid, Materials, Motion, Scratch, Tetrahedra};
use crate::{GridCells, MaterialModel, SolidMesh};

/// A mesh of up to this many nodes is always factored, and needs no coarser levels.
const ALWAYS_FACTORED: usize = 2000;

#[derive(Debug)]
pub(crate) enum Elements {
    Tetrahedra(Tetrahedra, Arc<Ladder>),
    Grid(Grid),
}

/// Calls a method that both kinds have.
macro_rules! either {
    ($elements:ident.$method:ident($($argument:expr),*)) => {
        match $elements {
            Self::Tetrahedra(tets, _) => tets.$method($($argument),*),
            Self::Grid(grid) => grid.$method($($argument),*),
        }
    };
}

impl Elements {
    pub fn new(mesh: &SolidMesh) -> Self {
        let tets = match &mesh.grid {
            Some(cells) => return Self::Grid(Grid::new(&mesh.vertices, cells)),
            None if mesh.mid_nodes.is_empty() => Tetrahedra::new(&mesh.vertices, &mesh.tets),
            None => Tetrahedra::quadratic(&mesh.vertices, &mesh.tets, &mesh.mid_nodes),
        };
        let corners = (!mesh.mid_nodes.is_empty()).then(|| {
            let mut corners = vec![false; mesh.vertices.len()];
            (mesh.tets.as_flattened().iter()).for_each(|&node| corners[node as usize] = true);
            corners
        });
        let ladder = Ladder::of_mesh(&mesh.vertices, tets.pattern(), corners, ALWAYS_FACTORED);
        Self::Tetrahedra(tets, Arc::new(ladder))
    }

    /// Its nodes, and ever fewer.
    pub fn ladder(&self) -> &Arc<Ladder> {
        match self {
            Self::Tetrahedra(_, ladder) => ladder,
            Self::Grid(grid) => grid.ladder(),
        }
    }

    pub fn len(&self) -> usize {
        self.volumes().len()
    }

    pub fn volumes(&self) -> &[f64] {
        either!(self.volumes())
    }

    pub fn corners(&self, element: usize) -> &[u32] {
        either!(self.corners(element))
    }

    /// Its corners, and then any nodes on its edges.
    pub fn nodes(&self, element: usize) -> &[u32] {
        match self {
            Self::Tetrahedra(tets, _) => tets.nodes(element),
            Self::Grid(grid) => grid.corners(element),
        }
    }

    /// The pairs of nodes that lie next to each other.
    pub fn edges(&self) -> Cow<'_, Arc<Pattern>> {
        let ladder = match self {
            Self::Tetrahedra(tets, _) => return Cow::Borrowed(tets.pattern()),
            Self::Grid(grid) => grid.ladder(),
        };
        let edges = |&cell: &[u32; 8]| {
            let along = move |bit: usize| {
                (0..8)
                    .filter(move |low| low & bit == 0)
                    .map(move |low| [cell[low], cell[low | bit]])
            };
            [1, 2, 4].into_iter().flat_map(along)
        };
        Cow::Owned(Arc::new(Pattern::new(
            ladder.size(0),
            ladder.cells(0).iter().flat_map(edges),
        )))
    }

    /// The order in which a Cholesky factor takes the nodes.
    pub fn order(&self) -> &[u32] {
        &self.ladder().order(0).0
    }

    pub fn materials(
        &self,
        model: MaterialModel,
        of: impl Fn(usize) -> ElementMaterial,
    ) -> Materials {
        either!(self.materials(model, of))
    }

    pub fn nodal_stiffness(&self) -> Vec<f64> {
        either!(self.nodal_stiffness())
    }

    pub fn gradient(
        &self,
        materials: &Materials,
        motion: Motion,
        gradient: &mut [DVec3],
        scratch: &mut Scratch,
    ) -> f64 {
        either!(self.gradient(materials, motion, gradient, scratch))
    }

    pub fn strain_energy(&self, materials: &Materials, positions: &[DVec3]) -> f64 {
        either!(self.strain_energy(materials, positions))
    }

    /// By tetrahedron, also for those into which a grid's cells are split.
    pub fn stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        match self {
            Self::Tetrahedra(tets, _) => tets.stress(materials, positions),
            Self::Grid(grid) => {
                let cells = grid.stress(materials, positions).into_iter();
                cells.flat_map(|stress| [stress; GridCells::TETS]).collect()
            }
        }
    }

    pub fn nodal_stress(&self, materials: &Materials, positions: &[DVec3]) -> Vec<[f64; 6]> {
        either!(self.nodal_stress(materials, positions))
    }

    pub fn inverted(&self, positions: &[DVec3]) -> usize {
        either!(self.inverted(positions))
    }
}
