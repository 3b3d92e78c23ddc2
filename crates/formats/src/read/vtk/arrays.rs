//! The data arrays of VTK's XML formats: text, base64 or raw; inline or appended.
//!
//! A binary array opens with its length in bytes. A compressed one opens with the count of its
//! blocks, their size, the size of the last, and the compressed size of each.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use roxmltree::Node;

use crate::read::error::{ReadError, quoted};
use crate::read::input::{Endian, Number, Xml};
use crate::read::limits::is_bomb;

const SHORT: &str = "the array's data end early";
/// The memory that an xz header may ask for. The strongest setting needs 65 MiB.
const XZ_KIB: u32 = 200_000;

#[derive(Clone, Copy)]
enum Compressor {
    Zlib,
    Lz4,
    Lzma,
}

pub struct Arrays<'a> {
    xml: &'a Xml<'a>,
    appended: &'a [u8],
    is_raw: bool,
    endian: Endian,
    header: Number,
    compressor: Option<Compressor>,
}

impl<'a> Arrays<'a> {
    pub fn new(xml: &'a Xml<'a>, appended: &'a [u8]) -> Result<Self, ReadError> {
        let root = xml.root();
        let unknown = |what, found| Err(xml.spot(root).expected(what, found));
        let mut sections = Xml::children(root, "AppendedData");
        Ok(Self {
            xml,
            appended,
            is_raw: sections.any(|section| section.attribute("encoding") == Some("raw")),
            endian: match root.attribute("byte_order") {
                None | Some("LittleEndian") => Endian::Little,
                Some("BigEndian") => Endian::Big,
                Some(other) => return unknown("a byte order", other),
            },
            header: match root.attribute("header_type") {
                None | Some("UInt32") => Number::Unsigned(4),
                Some("UInt64") => Number::Unsigned(8),
                Some(other) => return unknown("a header of `UInt32` or `UInt64`", other),
            },
            compressor: match root.attribute("compressor") {
                None | Some("") => None,
                Some("vtkZLibDataCompressor") => Some(Compressor::Zlib),
                Some("vtkLZ4DataCompressor") => Some(Compressor::Lz4),
                Some("vtkLZMADataCompressor") => Some(Compressor::Lzma),
                Some(other) => return unknown("compression by zlib, LZ4 or LZMA", other),
            },
        })
    }

    /// The numbers of an array that must have `count`.
    pub fn read(&self, array: Node, count: usize) -> Result<Vec<f64>, ReadError> {
        let numbers = self
            .numbers(array, count)
            .and_then(|numbers| match numbers.len() {
                found if found == count => Ok(numbers),
                found => Err(format!(
                    "the array has {found} numbers, where {count} are needed"
                )),
            });
        numbers.map_err(|cause| self.xml.spot(array).damaged(cause))
    }

    fn numbers(&self, array: Node, count: usize) -> Result<Vec<f64>, String> {
        let texts = array.children().filter(Node::is_text);
        let words = texts
            .filter_map(|node| node.text())
            .flat_map(str::split_ascii_whitespace);
        let decoded;
        let stored = match array.attribute("format").unwrap_or("ascii") {
            "ascii" => {
                let fault =
                    |word| format!("expected a number in the array, found {}", quoted(word));
                return words
                    .map(|word| word.parse().map_err(|_| fault(word)))
                    .collect();
            }
            "binary" => {
                decoded = decode(words.collect::<String>().as_bytes())?;
                &decoded
            }
            "appended" if self.is_raw => self.appended_part(array)?,
            "appended" => {
                let mut parts = self.appended_part(array)?.split(|&byte| byte == b'<');
                decoded = decode(parts.next().unwrap_or_default().trim_ascii())?;
                &decoded
            }
            other => return Err(format!("{} is not a format of arrays", quoted(other))),
        };
        let name = array.attribute("type").unwrap_or_default();
        let kind = Number::named(name);
        let kind = kind.ok_or_else(|| format!("{} is not a type of number", quoted(name)))?;
        let bytes = self.unpack(stored, count.saturating_mul(kind.size()))?;
        let numbers = bytes.chunks(kind.size());
        Ok(numbers
            .filter_map(|bytes| kind.decode(bytes, self.endian))
            .collect())
    }

    /// From this array's offset to the next array's.
    fn appended_part(&self, array: Node) -> Result<&'a [u8], String> {
        let offset = |node: Node| node.attribute("offset")?.trim().parse::<usize>().ok();
        let start = offset(array).ok_or("the appended array has no `offset`")?;
        let others = self.xml.root().descendants().filter_map(offset);
        let ends = others.filter(|&other| other > start);
        let end = ends.fold(self.appended.len(), usize::min);
        Ok(self.appended.get(start..end).ok_or(SHORT)?)
    }

    /// The `length` bytes that follow the header.
    fn unpack(&self, stored: &[u8], length: usize) -> Result<Vec<u8>, String> {
        let size = self.header.size();
        let after = |fields: usize| stored.get(fields.saturating_mul(size)..).ok_or(SHORT);
        let field = |at| {
            let value = self.header.decode(after(at)?, self.endian);
            value.map(|value| value as usize).ok_or(SHORT)
        };
        let misfit = |found| format!("the array has {found} bytes, where {length} are needed");
        let Some(compressor) = self.compressor else {
            return match field(0)? {
                found if found != length => Err(misfit(found)),
                _ => Ok(after(1)?.get(..length).ok_or(SHORT)?.to_vec()),
            };
        };
        if is_bomb(stored.len() as u64, length as u64) {
            let packed = stored.len();
            return Err(format!(
                "the array's {packed} bytes would unpack to {length}, which is beyond Pliant's limit"
            ));
        }
        let (blocks, full, last) = (field(0)?, field(1)?, field(2)?);
        let (mut rest, mut bytes) = (after(blocks.saturating_add(3))?, Vec::new());
        for block in 0..blocks {
            let packed;
            (packed, rest) = rest.split_at_checked(field(3 + block)?).ok_or(SHORT)?;
            let size = if block + 1 == blocks && last > 0 {
                last
            } else {
                full
            };
            if size > length - bytes.len() {
                return Err(misfit(size.saturating_add(bytes.len())));
            }
            let unpacked = decompress(compressor, packed, size);
            let unpacked = unpacked.filter(|unpacked| unpacked.len() == size);
            bytes.extend(unpacked.ok_or("the array's compressed data are damaged")?);
        }
        Ok(bytes)
    }
}

/// The header may be encoded apart from the data, which leaves padding in the middle.
fn decode(text: &[u8]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    for run in text.chunk_by(|&before, &after| before != b'=' || after == b'=') {
        let decoded = STANDARD.decode_vec(run, &mut bytes);
        decoded.map_err(|error| format!("the array is not valid base64 ({error})"))?;
    }
    Ok(bytes)
}

fn decompress(compressor: Compressor, packed: &[u8], size: usize) -> Option<Vec<u8>> {
    let reader: Box<dyn Read> = match compressor {
        Compressor::Zlib => Box::new(flate2::read::ZlibDecoder::new(packed)),
        Compressor::Lzma => Box::new(lzma_rust2::XzReader::new_mem_limit(packed, false, XZ_KIB)),
        // It allocates `size` at once, and cannot expand more than 255 times.
        Compressor::Lz4 if size / 256 > packed.len() => return None,
        Compressor::Lz4 => return lz4_flex::block::decompress(packed, size).ok(),
    };
    let mut bytes = Vec::new();
    // One byte more, so that the stream's end is reached and its checksum tested.
    let mut reader = reader.take((size as u64).saturating_add(1));
    reader.read_to_end(&mut bytes).ok().map(|_| bytes)
}
