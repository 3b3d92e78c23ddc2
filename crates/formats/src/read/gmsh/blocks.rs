//! Version 4: nodes and elements in blocks, one for each entity of the geometry.
//!
//! `$Nodes` and `$Elements` open with `blocks count`, and in 4.1 with `lowest highest` too. A block
//! opens with `dimension entity kind count`, the first two swapped in 4.0. `kind` tells if nodes
//! have parameters, or the type of the elements. In 4.1 a block of nodes lists all its numbers,
//! then all its coordinates.

use super::elements::Element;
use super::{Reader, Version, read_dimension, read_tag};
use crate::read::error::ReadError;
use crate::read::input::{Number, Scanner};

struct Block<Kind> {
    dimension: usize,
    entity: usize,
    kind: Kind,
    count: usize,
}

impl Reader<'_> {
    /// Notes the physical tags of each entity.
    pub(super) fn read_entities(&mut self, is_partitioned: bool) -> Result<(), ReadError> {
        let (input, size) = (&mut self.input, self.size);
        input.start_data();
        if is_partitioned {
            let kind = if self.version == Version::Four {
                Number::INT
            } else {
                size
            };
            input.whole(kind, "the count of partitions")?;
            let ghosts = input.count(size, "ghost entities")?;
            input.skip(2 * ghosts, Number::INT, "a ghost entity")?;
        }
        let counts = (0..4).map(|_| input.count(size, "entities"));
        let counts = counts.collect::<Result<Vec<_>, _>>()?;
        let read_tags = |input: &mut Scanner| -> Result<Vec<_>, _> {
            (0..input.count(size, "tags")?)
                .map(|_| read_tag(input))
                .collect()
        };
        for (dimension, count) in counts.into_iter().enumerate() {
            let is_point = dimension == 0 && self.version == Version::FourOne;
            for _ in 0..count {
                input.row(|input| {
                    let tag = read_tag(input)?;
                    let mut parent = dimension;
                    if is_partitioned {
                        parent = read_dimension(input)?;
                        read_tag(input)?;
                        read_tags(input)?;
                    }
                    input.skip(if is_point { 3 } else { 6 }, Number::Double, "a bound")?;
                    let physical = read_tags(input)?;
                    if dimension > 0 {
                        read_tags(input)?;
                    }
                    // A wall between partitions carries the tags of the volume that it cuts.
                    if parent == dimension {
                        self.entities.insert((dimension, tag), physical);
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    pub(super) fn read_node_blocks(&mut self) -> Result<(), ReadError> {
        let read_kind = |input: &mut Scanner| input.whole(Number::INT, "the kind of block");
        self.read_blocks("nodes", read_kind, |reader, block| {
            let (number, is_apart) = (reader.number(), reader.version == Version::FourOne);
            let (input, numbering) = (&mut reader.input, &mut reader.numbering);
            let mut read_number = |input: &mut Scanner| {
                let number = input.whole(number, "a node's number")?;
                numbering.add(input.spot(), number, numbering.len())
            };
            if is_apart {
                (0..block.count).try_for_each(|_| read_number(input))?;
            }
            for _ in 0..block.count {
                input.row(|input| {
                    if !is_apart {
                        read_number(input)?;
                    }
                    reader.mesh.vertices.push(input.point(Number::Double)?);
                    let parameters = block.kind.min(1) * block.dimension;
                    input.skip(parameters, Number::Double, "a parameter")
                })?;
            }
            Ok(())
        })
    }

    pub(super) fn read_element_blocks(&mut self) -> Result<(), ReadError> {
        self.read_blocks("elements", Element::read, |reader, block| {
            let tags = reader
                .entities
                .get(&(block.dimension, block.entity))
                .cloned();
            let tags = tags.into_iter().flatten();
            let groups: Vec<_> = tags
                .filter_map(|tag| reader.group(block.dimension, tag))
                .collect();
            let (number, element) = (reader.number(), block.kind);
            for _ in 0..block.count {
                let (spot, nodes) = reader.input.row(|input| {
                    input.whole(number, "an element's number")?;
                    Ok((
                        input.spot(),
                        element.read_nodes(input, number, &reader.numbering)?,
                    ))
                })?;
                reader.mesh.add(spot, element.cell, &nodes, &groups)?;
            }
            Ok(())
        })
    }

    /// How the numbers of nodes and elements are stored.
    fn number(&self) -> Number {
        match self.version {
            Version::FourOne => self.size,
            _ => Number::INT,
        }
    }

    fn read_blocks<Kind>(
        &mut self,
        things: &str,
        read_kind: impl Fn(&mut Scanner) -> Result<Kind, ReadError>,
        mut read_block: impl FnMut(&mut Self, Block<Kind>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let (size, is_latest) = (self.size, self.version == Version::FourOne);
        self.input.start_data();
        let (blocks, promised) = self.input.row(|input| {
            let counts = (input.count(size, "blocks")?, input.count(size, things)?);
            input.skip(if is_latest { 2 } else { 0 }, size, "the range of numbers")?;
            Ok(counts)
        })?;
        let (header, mut total) = (self.input.spot(), 0);
        for _ in 0..blocks {
            let block = self.input.row(|input| {
                let early = (!is_latest).then(|| read_tag(input)).transpose()?;
                Ok(Block {
                    dimension: read_dimension(input)?,
                    entity: early.map_or_else(|| read_tag(input), Ok)?,
                    kind: read_kind(input)?,
                    count: input.count(size, things)?,
                })
            })?;
            total += block.count;
            read_block(self, block)?;
        }
        if total == promised {
            return Ok(());
        }
        let cause = format!("the header promises {promised} {things}, but its blocks hold {total}");
        Err(header.damaged(cause))
    }
}
