//! `pliant examples`.

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn examples(_arguments: &Arguments) -> u8 {
    crate::FAILED
}
