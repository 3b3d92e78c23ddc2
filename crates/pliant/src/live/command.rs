//! What the page can ask for. Points are in world coordinates.

use std::sync::mpsc::Sender;

use glam::DVec3;
use serde::Deserialize;

pub(super) enum Call {
    /// With the way back for the answer.
    Ask(Command, Sender<Vec<u8>>),
    End,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Command {
    /// The state, once it is newer than the frame that the page has; with the scene, if that is.
    Watch {
        scene: u64,
        frame: u64,
    },
    Run(bool),
    Step,
    Reset,
    Gravity(bool),
    /// Of one body or of all, as a multiple of the scene's.
    Stiffness(Option<String>, f64),
    Friction(Option<String>, f64),
    /// `strength` multiplies the greatest force.
    Grab {
        body: String,
        point: DVec3,
        strength: f64,
    },
    /// Brings a probe to a point of the skin, along a direction.
    Touch {
        body: String,
        point: DVec3,
        along: DVec3,
    },
    /// Where the hand or the probe should go.
    Aim(DVec3),
    Release,
    /// Of the skeleton of this name, in the scene of this number.
    Edit(u64, String, Edit),
    Undo,
    Redo,
    Files,
    Load(String),
    Save {
        file: String,
        overwrite: bool,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Edit {
    /// The first one makes the skeleton, in `plane`.
    AddNode {
        position: DVec3,
        radius: f64,
        plane: Option<DVec3>,
        link: Option<(usize, Joining)>,
    },
    MoveNode(usize, DVec3),
    Radius(usize, f64),
    Fix(usize, bool),
    DeleteNode(usize),
    /// Adds a link, or changes the one that is there.
    Link(usize, usize, Joining),
    DeleteLink(usize),
    Plane(Option<DVec3>),
    Material(String),
    /// A slab around a flat outline.
    DrawSkin {
        outline: Vec<DVec3>,
        normal: DVec3,
    },
    AttachSkin {
        file: String,
        unit: String,
    },
    RemoveSkin,
    /// Writes out the spheres that fill a shape.
    Unfill,
    Clear,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Joining {
    Stiff,
    Articulated,
}
