//! The way from a file's own node numbers to indices, which follow the order of the file.

use std::collections::HashMap;

use crate::read::error::{ReadError, Spot};

#[derive(Default)]
pub struct Numbering(HashMap<usize, u32>);

impl Numbering {
    pub fn add(&mut self, spot: Spot, number: usize, index: u32) -> Result<(), ReadError> {
        match self.0.insert(number, index) {
            None => Ok(()),
            Some(_) => Err(spot.error(
                format!("node {number} is defined a second time"),
                "give each node its own number",
            )),
        }
    }

    pub fn indices(&self) -> &HashMap<usize, u32> {
        &self.0
    }

    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn index(&self, spot: Spot, number: usize) -> Result<u32, ReadError> {
        self.0.get(&number).copied().ok_or_else(|| {
            let known = match self.0.keys().min().zip(self.0.keys().max()) {
                Some((low, high)) => format!("the nodes are numbered from {low} to {high}"),
                None => "no nodes come before it".to_owned(),
            };
            spot.error(
                format!("the element uses node {number}, which is not defined ({known})"),
                "check that nodes and elements are of the same mesh and count from the same number",
            )
        })
    }
}
