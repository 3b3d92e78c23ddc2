//! Gmsh's types of element.

use crate::content::GMSH_EDGES;
use crate::read::build::{Cell, Numbering, refusal};
use crate::read::error::ReadError;
use crate::read::input::{Number, Scanner};

#[derive(Clone, Copy)]
pub struct Element {
    pub cell: Cell,
    pub dimension: usize,
    pub nodes: usize,
}

impl Element {
    /// Reads the number of a type.
    pub fn read(input: &mut Scanner) -> Result<Self, ReadError> {
        let kind = input.whole(Number::INT, "the type of element")?;
        let refuse = |things: &str| {
            let things = format!("{things} (Gmsh type {kind})");
            Err(refusal(input.spot(), &things))
        };
        let (cell, dimension, nodes) = match kind {
            15 => (Cell::Nodes, 0, 1),
            1 => (Cell::Nodes, 1, 2),
            8 => (Cell::Nodes, 1, 3),
            2 => (Cell::Face(3), 2, 3),
            9 => (Cell::Face(3), 2, 6),
            3 => (Cell::Face(4), 2, 4),
            16 => (Cell::Face(4), 2, 8),
            10 => (Cell::Face(4), 2, 9),
            4 => (Cell::Tet(&GMSH_EDGES), 3, 4),
            11 => (Cell::Tet(&GMSH_EDGES), 3, 10),
            5 | 12 | 17 => return refuse("hexahedra"),
            6 | 13 | 18 => return refuse("prisms"),
            7 | 14 | 19 => return refuse("pyramids"),
            20..=31 => return refuse("elements of order 3 or more"),
            _ => return refuse("other elements"),
        };
        Ok(Self {
            cell,
            dimension,
            nodes,
        })
    }

    pub fn read_nodes(
        self,
        input: &mut Scanner,
        kind: Number,
        numbering: &Numbering,
    ) -> Result<Vec<u32>, ReadError> {
        let node = |_| {
            let number = input.whole(kind, "the element's next node")?;
            numbering.index(input.spot(), number)
        };
        (0..self.nodes).map(node).collect()
    }
}
