//! Medit, as text (`.mesh`) or binary (`.meshb`). A section is a keyword, a count and so many
//! rows, each of which ends in a label. In binary, a code and the position of the next section
//! stand for the keyword.

use std::path::Path;

use super::build::{Builder, Cell, GroupKind, index};
use super::error::{ReadError, quoted};
use super::input::{Endian, Number, Scanner, file};
use crate::MeshFile;
use crate::content::EDGES;

#[derive(Clone, Copy)]
enum Section {
    Dimension,
    Vertices,
    Elements(Cell, usize, GroupKind),
    End,
}

const fn refused(things: &'static str) -> Section {
    Section::Elements(Cell::Refused(things), 0, GroupKind::Volume)
}

#[rustfmt::skip]
const SECTIONS: [(&str, usize, Section); 19] = [
    ("Dimension", 3, Section::Dimension),
    ("Vertices", 4, Section::Vertices),
    ("Edges", 5, Section::Elements(Cell::Nodes, 2, GroupKind::Curve)),
    ("EdgesP2", 25, Section::Elements(Cell::Nodes, 3, GroupKind::Curve)),
    ("Triangles", 6, Section::Elements(Cell::Face(3), 3, GroupKind::Surface)),
    ("TrianglesP2", 24, Section::Elements(Cell::Face(3), 6, GroupKind::Surface)),
    ("Quadrilaterals", 7, Section::Elements(Cell::Face(4), 4, GroupKind::Surface)),
    ("QuadrilateralsQ2", 27, Section::Elements(Cell::Face(4), 9, GroupKind::Surface)),
    ("Tetrahedra", 8, Section::Elements(Cell::Tet(&EDGES), 4, GroupKind::Volume)),
    ("TetrahedraP2", 30, Section::Elements(Cell::Tet(&EDGES), 10, GroupKind::Volume)),
    ("Prisms", 9, refused("prisms")),
    ("PrismsP2", 86, refused("prisms")),
    ("Pentahedra", 9, refused("prisms")),
    ("Hexahedra", 10, refused("hexahedra")),
    ("Hexaedra", 10, refused("hexahedra")),
    ("HexahedraQ2", 33, refused("hexahedra")),
    ("Pyramids", 49, refused("pyramids")),
    ("PyramidsP2", 87, refused("pyramids")),
    ("End", 54, Section::End),
];

/// The beginnings of keywords that add nothing to the shape. Any other is refused, since skipping
/// a damaged `Tetrahedra` would leave a surface.
const IGNORED: &str = "corners ridges required normal tangent subdomain parallel vertexon \
    edgeon solat crackededges equivalence angleofcorner boundingbox identifier geometry";

struct Reader<'a> {
    input: Scanner<'a>,
    mesh: Builder<'a>,
    real: Number,
    integer: Number,
}

pub(super) fn read(path: &Path) -> Result<MeshFile, ReadError> {
    let bytes = file::without_mark(file::read(path)?);
    let mut reader = Reader {
        input: Scanner::new(path, &bytes),
        mesh: Builder::new(path),
        real: Number::Double,
        integer: Number::INT,
    };
    match bytes[..] {
        [1, 0, 0, 0, ..] => reader.read_binary(Endian::Little)?,
        [0, 0, 0, 1, ..] => reader.read_binary(Endian::Big)?,
        _ => reader.read_text()?,
    }
    reader.mesh.finish()
}

impl Reader<'_> {
    fn read_text(&mut self) -> Result<(), ReadError> {
        self.input.comment = Some(b'#');
        self.input.expect("MeshVersionFormatted")?;
        self.input.whole(Number::INT, "the version")?;
        let mut is_skipping = false;
        while let Some(word) = self.input.word() {
            let known = SECTIONS
                .iter()
                .find(|(name, ..)| name.eq_ignore_ascii_case(word));
            let begins = |start| word.to_ascii_lowercase().starts_with(start);
            if let Some(&(.., section)) = known {
                is_skipping = false;
                if !self.read_section(section)? {
                    break;
                }
            } else if IGNORED.split(' ').any(begins) {
                is_skipping = true;
            } else if word.starts_with('"') && is_skipping {
                self.input.rest_of_line();
            } else if word.parse::<f64>().is_err() {
                let cause = format!("{} is not a Medit keyword that Pliant reads", quoted(word));
                return Err(self.input.spot().damaged(cause));
            } else if !is_skipping {
                return Err(self
                    .input
                    .spot()
                    .expected("a keyword after the rows counted", word));
            }
        }
        Ok(())
    }

    fn read_binary(&mut self, endian: Endian) -> Result<(), ReadError> {
        let length = self.input.rest().len();
        self.input.binary = Some(endian);
        self.input.skip(1, Number::INT, "the number 1")?;
        let version = self.input.whole(Number::INT, "the version")?;
        let position;
        (self.real, position, self.integer) = match version {
            1 => (Number::Single, Number::INT, Number::INT),
            2 => (Number::Double, Number::INT, Number::INT),
            3 => (Number::Double, Number::Signed(8), Number::INT),
            4 => (Number::Double, Number::Signed(8), Number::Signed(8)),
            _ => {
                return Err(self
                    .input
                    .spot()
                    .expected("version 1 to 4", &version.to_string()));
            }
        };
        loop {
            let code = self.input.whole(Number::INT, "the next keyword")?;
            let section = SECTIONS
                .iter()
                .find(|known| known.1 == code)
                .map(|known| known.2);
            if let Some(Section::End) = section {
                return Ok(());
            }
            let next = self.input.whole(position, "the next section's position")?;
            let spot = self.input.spot();
            if let Some(section) = section {
                self.read_section(section)?;
            }
            match next.checked_sub(length - self.input.rest().len()) {
                Some(left) if left == 0 || section.is_none() => {
                    self.input
                        .skip(left, Number::Unsigned(1), "the next section")?;
                }
                _ => return Err(spot.damaged("the section does not end where this says")),
            }
        }
    }

    /// Tells whether more may follow.
    fn read_section(&mut self, section: Section) -> Result<bool, ReadError> {
        let (input, mesh, integer) = (&mut self.input, &mut self.mesh, self.integer);
        match section {
            Section::End => return Ok(false),
            Section::Dimension => {
                if input.whole(Number::INT, "the dimension")? != 3 {
                    let cause = "the mesh is not of dimension 3";
                    return Err(input.spot().error(cause, "give a three-dimensional mesh"));
                }
            }
            Section::Vertices => {
                for _ in 0..input.count(integer, "vertices")? {
                    let (point, label) = input.row(|input| {
                        Ok((input.point(self.real)?, input.real(integer, "a label")?))
                    })?;
                    let node = mesh.vertices.len() as u32;
                    mesh.vertices.push(point);
                    let group = mesh.groups.numbered(label, GroupKind::Points);
                    mesh.add_to_group(group, Cell::Nodes, &[node]);
                }
            }
            Section::Elements(cell, width, kind) => {
                for _ in 0..input.count(integer, "elements")? {
                    if let Cell::Refused(_) = cell {
                        mesh.add(input.spot(), cell, &[], &[])?;
                    }
                    input.row(|input| {
                        let node = |_| {
                            let number = input.whole(integer, "the element's next vertex")?;
                            index(input.spot(), number, 1, mesh.vertices.len())
                        };
                        let nodes = (0..width).map(node).collect::<Result<Vec<_>, _>>()?;
                        let group = mesh.groups.numbered(input.real(integer, "a label")?, kind);
                        mesh.add(input.spot(), cell, &nodes, group.as_slice())
                    })?;
                }
            }
        }
        Ok(true)
    }
}
