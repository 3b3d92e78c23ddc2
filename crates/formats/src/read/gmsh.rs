//! Gmsh's format 4.1, as text.
//!
//! `$Nodes` and `$Elements` each open with `blocks count lowest highest`. A block opens with
//! `dimension entity kind count`, where `kind` tells if nodes have parametric coordinates, or the
//! type of the elements. A block of nodes lists all its numbers, then all its coordinates.

use glam::DVec3;
use pliant_mesh::TriMesh;

use super::Mesh;
use super::elements::{Numbering, Tets};
use super::error::{ReadError, quoted};
use super::polygon::triangulate;
use super::text::{DAMAGED, Line, Lines, Text};

const CONVERT: &str = "save it as version 4.1 text: `gmsh old.msh -save -format msh41 -o new.msh`";

const TRIANGLE: usize = 2;
const QUADRANGLE: usize = 3;
const TETRAHEDRON: usize = 4;

pub(super) fn read(text: &Text) -> Result<Mesh, ReadError> {
    let mut lines = text.lines(None);
    let mut content = Content::default();
    let mut has_format = false;
    while let Some(line) = lines.next() {
        match line.text {
            "$MeshFormat" => {
                check_format(lines.require("the format's version")?)?;
                close(&mut lines, "$EndMeshFormat")?;
                has_format = true;
            }
            "$NOD" => return Err(unsupported(line, "version 1")),
            "$Nodes" | "$Elements" if !has_format => {
                return Err(line.error("no `$MeshFormat` section comes first", CONVERT));
            }
            "$Nodes" => {
                read_blocks(&mut lines, "nodes", |l, b| content.read_nodes(l, b))?;
                close(&mut lines, "$EndNodes")?;
            }
            "$Elements" => {
                read_blocks(&mut lines, "elements", |l, b| content.read_elements(l, b))?;
                close(&mut lines, "$EndElements")?;
            }
            _ => skip_section(&mut lines, line)?,
        }
    }
    content.into_mesh(text)
}

fn check_format(line: Line) -> Result<(), ReadError> {
    match line.fields().collect::<Vec<_>>()[..] {
        ["4.1", "0", _] => Ok(()),
        ["4.1", "1", _] => Err(unsupported(line, "binary")),
        [version, "0" | "1", _] if version.parse::<f64>().is_ok() => {
            Err(unsupported(line, &format!("version {version}")))
        }
        _ => Err(line.expected("a format such as `4.1 0 8`", line.text)),
    }
}

fn unsupported(line: Line, kind: &str) -> ReadError {
    let cause = format!("this version of Pliant does not read Gmsh {kind} files");
    line.error(cause, CONVERT)
}

fn close(lines: &mut Lines, end: &str) -> Result<(), ReadError> {
    let line = lines.require(format_args!("`{end}`"))?;
    if line.text == end {
        return Ok(());
    }
    Err(line.expected(&format!("`{end}` after what the header counts"), line.text))
}

fn skip_section(lines: &mut Lines, start: Line) -> Result<(), ReadError> {
    let Some(name) = start.text.strip_prefix('$') else {
        return Err(start.expected("a Gmsh section, which opens with `$`", start.text));
    };
    let end = format!("$End{name}");
    let shown = quoted(&end);
    while lines.require(&shown)?.text != end {}
    Ok(())
}

struct Block<'a> {
    header: Line<'a>,
    dimension: usize,
    kind: usize,
    count: usize,
}

fn header_fields<'a>(header: Line<'a>) -> Result<[&'a str; 4], ReadError> {
    let fields: Vec<_> = header.fields().collect();
    let fields = fields.try_into();
    fields.map_err(|_| header.expected("a header of four whole numbers", header.text))
}

fn read_blocks<'a>(
    lines: &mut Lines<'a>,
    things: &str,
    mut read_block: impl FnMut(&mut Lines<'a>, &Block<'a>) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let section = lines.require(format_args!("the count of {things}"))?;
    let [blocks, promised, ..] = header_fields(section)?;
    let blocks = section.whole(blocks, "the count of blocks")?;
    let promised = section.whole(promised, "the count")?;
    lines.check_room(section, blocks, "blocks")?;
    lines.check_room(section, promised, things)?;
    let mut total = 0;
    for _ in 0..blocks {
        let header = lines.require(format_args!("the next block of {things}"))?;
        let [dimension, _, kind, count] = header_fields(header)?;
        let block = Block {
            header,
            dimension: header.whole(dimension, "the dimension")?,
            kind: header.whole(kind, "the kind of block")?,
            count: header.whole(count, "the count")?,
        };
        if block.dimension > 3 {
            return Err(header.expected("a dimension from 0 to 3", dimension));
        }
        lines.check_room(header, block.count, things)?;
        read_block(lines, &block)?;
        total += block.count;
    }
    if total != promised {
        let cause = format!("the header promises {promised} {things}, but its blocks hold {total}");
        return Err(section.error(cause, DAMAGED));
    }
    Ok(())
}

#[derive(Default)]
struct Content {
    numbering: Numbering,
    vertices: Vec<DVec3>,
    tets: Tets,
    triangles: Vec<[u32; 3]>,
    /// Surface elements that cannot be read matter only in a file without tetrahedra.
    surface_fault: Option<ReadError>,
}

impl Content {
    fn read_nodes(&mut self, lines: &mut Lines, block: &Block) -> Result<(), ReadError> {
        let mut missing = block.count;
        while missing > 0 {
            let line = lines.require("the last node's number")?;
            let Some(left) = missing.checked_sub(line.fields().count()) else {
                return Err(line.expected("a node's number", line.text));
            };
            missing = left;
            for field in line.fields() {
                self.numbering.add(line, field)?;
            }
        }
        let width = 3 + block.kind.min(1) * block.dimension;
        for _ in 0..block.count {
            let line = lines.require("the last node's coordinates")?;
            let fields: Vec<_> = line.fields().collect();
            if fields.len() != width {
                return Err(line.expected(&format!("{width} coordinates"), line.text));
            }
            self.vertices.push(line.point(&fields)?);
        }
        Ok(())
    }

    fn read_elements(&mut self, lines: &mut Lines, block: &Block) -> Result<(), ReadError> {
        if block.count > 0 && !matches!(block.kind, TRIANGLE | QUADRANGLE | TETRAHEDRON) {
            match block.dimension {
                3 => return Err(unsupported_elements(block, "4-node tetrahedra")),
                2 => {
                    let readable = "3-node triangles and 4-node quadrangles";
                    self.surface_fault = Some(unsupported_elements(block, readable));
                }
                _ => {}
            }
        }
        for _ in 0..block.count {
            let line = lines.require("the last element")?;
            let fields: Vec<_> = line.fields().collect();
            line.whole(fields[0], "an element")?;
            let nodes = &fields[1..];
            match block.kind {
                TETRAHEDRON => self.tets.push(line, self.corners(line, nodes)?),
                TRIANGLE => self.triangles.push(self.corners(line, nodes)?),
                QUADRANGLE => {
                    let corners: [u32; 4] = self.corners(line, nodes)?;
                    triangulate(&self.vertices, &corners, &mut self.triangles);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn corners<const N: usize>(&self, line: Line, nodes: &[&str]) -> Result<[u32; N], ReadError> {
        if nodes.len() != N {
            return Err(line.expected(&format!("an element's number and {N} nodes"), line.text));
        }
        self.numbering.indices(line, nodes)
    }

    fn into_mesh(self, text: &Text) -> Result<Mesh, ReadError> {
        if !self.tets.is_empty() {
            return self.tets.into_mesh(self.vertices, text).map(Mesh::Tets);
        }
        if let Some(fault) = self.surface_fault {
            return Err(fault);
        }
        if self.triangles.is_empty() {
            return Err(text.error(
                "the file has no tetrahedra and no triangles",
                "mesh with `gmsh -3`, and if there are physical groups, put the volume in one",
            ));
        }
        TriMesh::new(self.vertices, self.triangles)
            .map(Mesh::Triangles)
            .map_err(|error| text.error(error.to_string(), DAMAGED))
    }
}

fn unsupported_elements(block: &Block, readable: &str) -> ReadError {
    let name = match block.kind {
        5 => "hexahedra",
        6 => "prisms",
        7 => "pyramids",
        9 => "6-node triangles",
        11 => "10-node tetrahedra",
        _ => "elements",
    };
    block.header.error(
        format!(
            "the block holds {name} of Gmsh type {}, and this version of Pliant reads only \
             {readable}",
            block.kind
        ),
        "mesh again with `-order 1` and without recombination",
    )
}
