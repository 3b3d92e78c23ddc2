//! `$NodeData`: counted lists of strings, reals and integers, always as text, and then each node's
//! number with its values. The first string is the name; the integers are the time step, the count
//! of components and the count of nodes.

use super::Reader;
use crate::read::attributes::Attributes;
use crate::read::error::ReadError;
use crate::read::input::Number;

impl Reader<'_> {
    pub(super) fn read_node_data(&mut self, attributes: &mut Attributes) -> Result<(), ReadError> {
        let input = &mut self.input;
        let binary = input.binary.take();
        let mut strings = Vec::new();
        for _ in 0..input.count(Number::INT, "strings")? {
            strings.push(input.quoted_line()?);
        }
        let name = strings.first().map_or("", String::as_str);
        if !attributes.offer(name) {
            input.binary = binary;
            return input.skip_past("$EndNodeData");
        }
        let reals = input.count(Number::INT, "reals")?;
        input.skip(reals, Number::Double, "a real tag")?;
        let Some(others) = input.count(Number::INT, "integers")?.checked_sub(3) else {
            return Err(input
                .spot()
                .damaged("the data have fewer than 3 integer tags"));
        };
        input.skip(1, Number::INT, "the time step")?;
        let width = input.count(Number::INT, "components")?;
        let count = input.count(Number::INT, "nodes")?;
        input.skip(others, Number::INT, "an integer tag")?;
        input.binary = binary;
        input.start_data();
        for _ in 0..count {
            input.row(|input| {
                let number = input.whole(Number::INT, "a node's number")?;
                let spot = input.spot();
                let fault = || spot.damaged(format!("node {number} has a value, but no position"));
                let vertex = *self.numbering.indices().get(&number).ok_or_else(fault)?;
                let values = (0..width).map(|_| input.real(Number::Double, "the node's value"));
                let values: Vec<_> = values.collect::<Result<_, _>>()?;
                attributes.put(spot, name, (vertex as usize, width), &values)
            })?;
        }
        input.expect("$EndNodeData")
    }
}
