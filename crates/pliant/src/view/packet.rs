//! JSON with arrays beside it, as `viewer/packet.js` reads it.
//!
//! A packet is the length of its JSON as four bytes, the JSON, and the arrays. In the JSON,
//! `{"f32": [offset, count]}` or `{"u32": [offset, count]}` stands for an array. An array holds the
//! lowest byte of every number, then the next byte of every number, and so on, which deflates well.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::{Value as Json, json};

#[derive(Default)]
pub(super) struct Packet(Vec<u8>);

impl Packet {
    pub fn indices<const N: usize>(&mut self, rows: &[[u32; N]]) -> Json {
        self.array("u32", rows.as_flattened())
    }

    /// Values in full single precision.
    pub fn numbers(&mut self, values: impl IntoIterator<Item = f64>) -> Json {
        self.array("f32", &Vec::from_iter(values.into_iter().map(single)))
    }

    /// Likewise.
    pub fn points(&mut self, rows: impl IntoIterator<Item = impl Into<[f64; 3]>>) -> Json {
        self.numbers(rows.into_iter().flat_map(Into::into))
    }

    /// Values that are only coloured and read: to one part in 65,000, which frees a byte of each.
    pub fn scalars(&mut self, values: impl IntoIterator<Item = f64>) -> Json {
        let short = |value| single(value).saturating_add(0x80) & !0xff;
        self.array("f32", &Vec::from_iter(values.into_iter().map(short)))
    }

    /// Likewise.
    pub fn vectors(&mut self, rows: impl IntoIterator<Item = impl Into<[f64; 3]>>) -> Json {
        self.scalars(rows.into_iter().flat_map(Into::into))
    }

    pub fn finish(self, json: &Json) -> Vec<u8> {
        let text = json.to_string();
        [&(text.len() as u32).to_le_bytes(), text.as_bytes(), &self.0].concat()
    }

    fn array(&mut self, kind: &str, words: &[u32]) -> Json {
        let offset = self.0.len();
        for shift in [0, 8, 16, 24] {
            (self.0).extend(words.iter().map(|word| (word >> shift) as u8));
        }
        json!({ kind: [offset, words.len()] })
    }
}

fn single(value: f64) -> u32 {
    (value as f32).to_bits()
}

pub(super) fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    encoder.finish()
}
