//! `pliant live`.

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn live(_arguments: &Arguments) -> u8 {
    crate::FAILED
}
