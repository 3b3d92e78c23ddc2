//! An XML document whose faults are told by line.

use std::path::Path;
use std::str::FromStr;

use roxmltree::{Document, Error, Node};

use crate::read::error::{CUT_SHORT, DAMAGED, Place, ReadError, Spot, quoted};
use crate::read::limits::{DEPTH, PLACED};

/// Of one element. The parser compares each with all the others.
const MOST_ATTRIBUTES: usize = 256;

pub struct Xml<'a> {
    path: &'a Path,
    document: Document<'a>,
}

impl<'a> Xml<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<Self, ReadError> {
        if let Some((at, cause)) = excess(text) {
            let line = Place::Line(1 + text[..at].matches('\n').count());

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

/// Where the text passes a limit, and which. What is malformed is left to the parser, which stops
/// there.
fn excess(text: &str) -> Option<(usize, String)> {
    const SKIPPED: [(&str, &str); 3] = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
    let (mut at, mut depth, mut elements) = (0, 0_usize, 0);
    loop {
        at += text[at..].find('<')?;
        let rest = &text[at..];
        if let Some((start, end)) = SKIPPED.iter().find(|own| rest.starts_with(own.0)) {
            at += start.len() + rest[start.len()..].find(end)?;
            continue;
        }
        let (length, attributes) = tag(rest);
        if rest.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else {
            depth += usize::from(!rest[..length].ends_with('/'));
            elements += 1;
        }
        let cause = if depth > DEPTH {
            format!("XML elements are nested more than {DEPTH} deep")
        } else if attributes > MOST_ATTRIBUTES {
            format!("an XML element has more than {MOST_ATTRIBUTES} attributes")
        } else if elements > PLACED {
            format!("there are more than {PLACED} XML elements")
        } else {
            at += length;
            continue;
        };
        return Some((at, cause));
    }
}

/// The length of the tag that `text` starts with, up to its `>`, and the count of its attributes.
fn tag(text: &str) -> (usize, usize) {
    let (mut quote, mut attributes) = (None, 0);
    for (at, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return (at, attributes),
            (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    (text.len(), attributes)
}
