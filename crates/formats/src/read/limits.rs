//! How much a file may ask for. `docs/limits.md` lists these for users.

use super::error::{ReadError, Spot};

/// Of one file, and of all that one file includes or unpacks to.
pub const BYTES: u64 = 8_000_000_000;
/// Of vertices, or of elements, once each part has been put in all its places.
pub const PLACED: u64 = 100_000_000;
/// Of the times that parts are put in a place.
pub const PLACEMENTS: u64 = 1_000_000;
/// Of the members of all groups and sets together.
pub const MEMBERS: u64 = 300_000_000;
/// Of one polygon. The time to cut it up grows with the square of this.
pub const CORNERS: u64 = 20_000;
/// Of XML elements in one another, and of components. The XML parser recurses.
pub const DEPTH: usize = 64;

/// Refuses a `count` of `things` above `most`.
pub fn check(spot: Spot, count: u64, most: u64, things: &str) -> Result<(), ReadError> {
    if count <= most {
        return Ok(());
    }
    let cause = format!("there are more than {most} {things}, which is Pliant's limit");
    Err(spot.error(
        cause,
        "export only the part that you need, or more coarsely",
    ))
}

/// Whether so few `packed` bytes are said to hold so many that they cannot be a mesh, which packs
/// to between a half and a hundredth of its size.
pub fn is_bomb(packed: u64, unpacked: u64) -> bool {
    unpacked > BYTES || unpacked > packed.saturating_mul(200).max(64_000_000)
}
