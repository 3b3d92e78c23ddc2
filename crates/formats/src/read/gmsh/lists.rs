//! Versions 1 and 2: a count, and then one row for each node or element.
//!
//! ```text
//! node                 number  x y z  [dimension  entity  parameters]
//! element, version 1   number  type  physical  entity  count  nodes
//! element, version 2   number  type  count  tags  nodes
//! binary elements      type  rows  count, and in each of the rows:  number  tags  nodes
//! ```

use std::collections::HashMap;

use super::elements::Element;
use super::{Reader, Version, read_dimension, read_tag};
use crate::read::build::Cell;
use crate::read::error::{ReadError, Spot};
use crate::read::input::{Number, Scanner};

impl<'a> Reader<'a> {
    pub(super) fn read_node_list(&mut self, is_parametric: bool) -> Result<(), ReadError> {
        let count = self.input.text_count("nodes")?;
        self.input.start_data();
        for _ in 0..count {
            self.input.row(|input| {
                let number = input.whole(Number::INT, "a node's number")?;
                self.numbering
                    .add(input.spot(), number, self.numbering.len())?;
                self.mesh.vertices.push(input.point(Number::Double)?);
                if is_parametric {
                    let dimension = read_dimension(input)?;
                    read_tag(input)?;
                    input.skip(dimension % 3, Number::Double, "a parameter")?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(super) fn read_element_list(&mut self) -> Result<(), ReadError> {
        let count = self.input.text_count("elements")?;
        self.input.start_data();
        let mut seen = HashMap::new();
        let (mut run, mut left_in_run) = (None, 0);
        for _ in 0..count {
            while self.input.binary.is_some() && left_in_run == 0 {
                let element = Element::read(&mut self.input)?;
                left_in_run = self.input.count(Number::INT, "elements")?;
                run = Some((element, self.input.count(Number::INT, "tags")?));
            }
            left_in_run = left_in_run.saturating_sub(1);
            let (spot, element, physical, nodes) = self.input.row(|input| {
                input.whole(Number::INT, "an element's number")?;
                let spot = input.spot();
                let (element, physical) = read_head(input, self.version, run)?;
                let nodes = element.read_nodes(input, Number::INT, &self.numbering)?;
                Ok((spot, element, physical, nodes))
            })?;
            self.add_listed(spot, element, physical, nodes, &mut seen)?;
        }
        Ok(())
    }

    /// An element is listed again for each further physical group that it is in.
    fn add_listed(
        &mut self,
        spot: Spot<'a>,
        element: Element,
        physical: usize,
        nodes: Vec<u32>,
        seen: &mut HashMap<Vec<u32>, usize>,
    ) -> Result<(), ReadError> {
        let group = self.group(element.dimension, physical);
        if physical == 0 || matches!(element.cell, Cell::Nodes) {
            return self.mesh.add(spot, element.cell, &nodes, group.as_slice());
        }
        let mut key = nodes.clone();
        key.sort_unstable();
        if *seen.entry(key).or_insert(physical) == physical {
            return self.mesh.add(spot, element.cell, &nodes, group.as_slice());
        }
        self.mesh.add_to_group(group, element.cell, &nodes);
        Ok(())
    }
}

/// The type and the physical tag. A binary `run` has told the type and the count of tags.
fn read_head(
    input: &mut Scanner,
    version: Version,
    run: Option<(Element, usize)>,
) -> Result<(Element, usize), ReadError> {
    let (element, tags) = match run {
        Some(run) => run,
        None if version == Version::One => (Element::read(input)?, 2),
        None => (Element::read(input)?, input.count(Number::INT, "tags")?),
    };
    let physical = if tags > 0 { read_tag(input)? } else { 0 };
    input.skip(tags.saturating_sub(1), Number::INT, "a tag")?;
    if version == Version::One && input.whole(Number::INT, "the count of nodes")? != element.nodes {
        let cause = format!("an element of this type has {} nodes", element.nodes);
        return Err(input.spot().damaged(cause));
    }
    Ok((element, physical))
}
