//! What a body collides with, and by which of its faces.

use std::sync::Arc;

use pliant_collide::{Feature, Shape};
use serde::{Deserialize, Serialize};

use crate::{BodyParameters, Mapped};

/// Whether each vertex collides.
pub(crate) type Mask = Arc<[bool]>;

/// The part of a surface that meets one class of body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Extent {
    #[default]
    Nothing,
    Part(Mask),
    Whole,
}

impl Extent {
    fn new(setting: &Mapped<bool>, time: f64) -> Self {
        match (setting.course.at(time), &setting.map) {
            (false, _) => Self::Nothing,
            (true, Some(mask)) => Self::Part(mask.clone()),
            (true, None) => Self::Whole,
        }
    }

    pub fn mask(&self) -> Option<&[bool]> {
        match self {
            Self::Part(mask) => Some(mask),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reach {
    pub bodies: Extent,
    pub colliders: Extent,
    pub itself: bool,
}

impl Reach {
    pub fn new(settings: &BodyParameters, time: f64) -> Self {
        Self {
            bodies: Extent::new(&settings.collide_with_bodies, time),
            colliders: Extent::new(&settings.collide_with_colliders, time),
            itself: settings.mass.is_none()
                && settings.placing.is_none()
                && settings.self_contact.at(time),
        }
    }

    /// Keeps only what `other` has too.
    pub fn narrow(&mut self, other: &Self) {
        for (own, other) in [
            (&mut self.bodies, &other.bodies),
            (&mut self.colliders, &other.colliders),
        ] {
            if own != other {
                *own = Extent::Nothing;
            }
        }
        self.itself &= other.itself;
    }
}

/// The faces by which a surface meets one other: those whose three vertices are in both masks.
#[derive(Clone, Copy)]
pub(crate) struct Exposure<'a> {
    pub shape: &'a Shape,
    pub masks: [Option<&'a [bool]>; 2],
}

impl Exposure<'_> {
    pub fn is_whole(&self) -> bool {
        self.masks == [None; 2] || self.shape.surface().is_none()
    }

    /// Whether a face that holds the feature collides.
    pub fn has(&self, feature: Feature) -> bool {
        self.is_whole() || self.faces(&feature).any(|collides| collides)
    }

    /// Whether a face that holds the feature does not.
    pub fn ends_at(&self, feature: Feature) -> bool {
        !self.is_whole() && self.faces(&feature).any(|collides| !collides)
    }

    fn faces<'b>(&'b self, feature: &'b Feature) -> impl Iterator<Item = bool> + 'b {
        self.shape.surface().into_iter().flat_map(move |surface| {
            surface.faces_at(feature).iter().map(move |&face| {
                let corners = surface.triangles()[face as usize];
                let mut masks = self.masks.iter().flatten();
                masks.all(|mask| corners.iter().all(|&vertex| mask[vertex as usize]))
            })
        })
    }
}
