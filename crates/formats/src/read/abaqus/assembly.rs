//! Parts and their instances. Each instance has numbers and names of its own.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use super::cards::Card;
use crate::read::build::check_placed;
use crate::read::error::{ReadError, quoted};

pub struct Scope<'a> {
    /// Empty for what is outside any instance.
    pub name: &'a str,
    pub transform: DAffine3,
    pub cards: Vec<&'a Card>,
}

/// The instances, or the parts if there are none, and last what is outside them.
pub fn scopes(cards: &[Card]) -> Result<Vec<Scope<'_>>, ReadError> {
    let new = |name, cards| Scope {
        name,
        transform: DAffine3::IDENTITY,
        cards,
    };
    let (mut parts, mut instances) = (Vec::new(), Vec::new());
    let mut outside = new("", Vec::new());
    let (mut part_named, mut placed) = (HashMap::new(), 0);
    let mut cards = cards.iter();
    while let Some(card) = cards.next() {
        match card.keyword.as_str() {
            "PART" => {
                let name = card.require("NAME")?;
                part_named.insert(name.to_uppercase(), parts.len());
                parts.push(new(name, enclosed(card, &mut cards)?));
            }
            "INSTANCE" => {
                let name = card.require("PART")?;
                let Some(&part) = part_named.get(&name.to_uppercase()) else {
                    let cause = format!("no part {} comes before it", quoted(name));
                    return Err(card.heading.spot().damaged(cause));
                };
                let rows = parts[part]
                    .cards
                    .iter()
                    .map(|own| 1 + own.rows.len() as u64);
                placed += rows.sum::<u64>();
                check_placed(card.heading.spot(), placed)?;
                let mut instance = new(card.require("NAME")?, parts[part].cards.clone());
                instance.transform = placement(card)?;
                instance.cards.extend(enclosed(card, &mut cards)?);
                instances.push(instance);
            }
            _ => outside.cards.push(card),
        }
    }
    let mut scopes = if instances.is_empty() {
        parts
    } else {
        instances
    };
    scopes.push(outside);
    Ok(scopes)
}

/// The cards up to the `*END` of `opening`.
fn enclosed<'a>(
    opening: &Card,
    cards: &mut impl Iterator<Item = &'a Card>,
) -> Result<Vec<&'a Card>, ReadError> {
    let (keyword, mut inside) = (&opening.keyword, Vec::new());
    for card in cards.take_while(|card| card.keyword != *keyword) {
        if card.keyword.strip_prefix("END") == Some(keyword) {
            return Ok(inside);
        }
        inside.push(card);
    }
    Err(opening
        .heading
        .spot()
        .damaged(format!("no `*END {keyword}` closes this")))
}

/// A row with a translation; then one with two points of an axis, and an angle in degrees.
fn placement(card: &Card) -> Result<DAffine3, ReadError> {
    let mut transform = DAffine3::IDENTITY;
    for (at, row) in card.rows.iter().enumerate() {
        let mut numbers = row.numbers(0)?;
        transform = match (at, numbers.len()) {
            (0, ..=3) => {
                numbers.resize(3, 0.0);
                DAffine3::from_translation(DVec3::from_slice(&numbers))
            }
            (0 | 1, 7) => {
                let [from, to] = [0, 3].map(|at| DVec3::from_slice(&numbers[at..]));
                let Some(axis) = (to - from).try_normalize() else {
                    return Err(row
                        .spot()
                        .damaged("the two points of the axis are the same"));
                };
                DAffine3::from_translation(from)
                    * DAffine3::from_axis_angle(axis, numbers[6].to_radians())
                    * DAffine3::from_translation(-from)
                    * transform
            }
            _ => {
                return Err(row
                    .spot()
                    .damaged("this is neither a translation nor a rotation"));
            }
        };
    }
    Ok(transform)
}
