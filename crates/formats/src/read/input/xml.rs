//! An XML document whose faults are told by line.

use std::path::Path;
use std::str::FromStr;

use roxmltree::{Document, Error, Node};

use crate::read::error::{CUT_SHORT, DAMAGED, Place, ReadError, Spot, quoted};

/// The parser recurses, so without a limit a file could overflow the stack.
const DEEPEST: usize = 64;

pub struct Xml<'a> {
    path: &'a Path,
    document: Document<'a>,
}

impl<'a> Xml<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<Self, ReadError> {
        if let Some(at) = too_deep(text) {
            let line = Place::Line(1 + text[..at].matches('\n').count());
            let cause = format!("XML elements are nested more than {DEEPEST} deep");
            return Err(Spot(path, line).damaged(cause));
        }
        let document = Document::parse(text).map_err(|error| {
            let (place, remedy) = match error {
                Error::UnclosedRootNode | Error::UnexpectedEndOfStream | Error::NoRootNode => {
                    (Place::File, CUT_SHORT)
                }
                _ => (Place::Line(error.pos().row as usize), DAMAGED),
            };
            Spot(path, place).error(format!("this is not well-formed XML: {error}"), remedy)
        })?;
        Ok(Self { path, document })
    }

    pub fn root(&self) -> Node<'_, 'a> {
        self.document.root_element()
    }

    /// Slow, as it counts lines from the start.
    pub fn spot(&self, node: Node) -> Spot<'a> {
        let position = self.document.text_pos_at(node.range().start);
        Spot(self.path, Place::Line(position.row as usize))
    }

    pub fn children<'n>(node: Node<'n, 'a>, name: &str) -> impl Iterator<Item = Node<'n, 'a>> {
        node.children()
            .filter(move |child| child.has_tag_name(name))
    }

    pub fn child<'n>(&self, node: Node<'n, 'a>, name: &str) -> Result<Node<'n, 'a>, ReadError> {
        Self::children(node, name).next().ok_or_else(|| {
            let parent = node.tag_name().name();
            self.spot(node)
                .damaged(format!("`{parent}` has no `{name}` in it"))
        })
    }

    pub fn attribute<T: FromStr>(&self, node: Node, name: &str) -> Result<T, ReadError> {
        let text = node.attribute(name);
        text.and_then(|text| text.trim().parse().ok())
            .ok_or_else(|| {
                let owner = node.tag_name().name();
                self.spot(node).damaged(match text {
                    Some(text) => format!("`{name}` of `{owner}` cannot be {}", quoted(text)),
                    None => format!("`{owner}` has no `{name}`"),
                })
            })
    }
}

/// Where the nesting passes the limit, if it does.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, pair) in text.as_bytes().windows(2).enumerate() {
        match pair {
            b"</" | b"/>" => depth = depth.saturating_sub(1),
            b"<!" | b"<?" => {}
            [b'<', _] if depth == DEEPEST => return Some(at),
            [b'<', _] => depth += 1,
            _ => {}
        }
    }
    None
}
