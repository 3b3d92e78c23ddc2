//! `pliant export`.

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn export(_arguments: &Arguments) -> u8 {
    crate::FAILED
}
