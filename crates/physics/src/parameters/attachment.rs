//! The changeable settings of pins, loads and joints.

use glam::DVec3;

use crate::Track;

/// The lists run parallel to those of the definition.
#[derive(Clone, Debug, PartialEq)]
pub struct AttachmentParameters {
    /// Each pin's settings.
    pub pins: Vec<PinParameters>,
    /// Each load's total force, N.
    pub loads: Vec<Track<DVec3>>,
    /// Each load's pressure, Pa. It pushes into its faces, and follows them.
    pub pressures: Vec<Track<f64>>,
}

impl AttachmentParameters {
    /// Every vector that loads or moves a body.
    pub fn vectors(&self) -> impl Iterator<Item = &Track<DVec3>> {
        self.loads
            .iter()
            .chain(self.pins.iter().map(|pin| &pin.offset))
    }

    /// Every number that loads or moves a body.
    pub fn numbers(&self) -> impl Iterator<Item = &Track<f64>> {
        self.pressures.iter()
    }

    /// Whether any of them changes with time.
    pub fn is_animated(&self) -> bool {
        self.vectors().any(Track::is_animated)
            || self.numbers().any(Track::is_animated)
            || self.pins.iter().any(|pin| pin.enabled.is_animated())
    }
}

/// The changeable settings of a pin.
#[derive(Clone, Debug, PartialEq)]
pub struct PinParameters {
    /// How far the held points are moved from where they started, m.
    pub offset: Track<DVec3>,
    /// Whether it holds.
    pub enabled: Track<bool>,
}
