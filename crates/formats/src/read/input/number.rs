//! Numbers as binary files store them. All are carried as `f64`, which holds any index exactly.

use pliant_mesh::MAX_COORDINATE;

use crate::read::error::{ReadError, Spot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

/// A kind of number, with its size in bytes where that varies: 1, 2, 4 or 8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Signed(usize),
    Unsigned(usize),
    Single,
    Double,
}

impl Number {
    pub const INT: Self = Self::Signed(4);

    /// By any of the names that PLY and VTK have for it.
    pub fn named(name: &str) -> Option<Self> {
        Some(
            match name.to_ascii_lowercase().trim_start_matches("vtktype") {
                "char" | "signed_char" | "int8" => Self::Signed(1),
                "uchar" | "unsigned_char" | "uint8" => Self::Unsigned(1),
                "short" | "int16" => Self::Signed(2),
                "ushort" | "unsigned_short" | "uint16" => Self::Unsigned(2),
                "int" | "int32" | "vtkidtype" => Self::Signed(4),
                "uint" | "unsigned_int" | "uint32" => Self::Unsigned(4),
                "long" | "int64" => Self::Signed(8),
                "unsigned_long" | "uint64" => Self::Unsigned(8),
                "float" | "float32" => Self::Single,
                "double" | "float64" => Self::Double,
                _ => return None,
            },
        )
    }

    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// The number that `bytes` begin with, if they are enough.
    pub fn decode(self, bytes: &[u8], endian: Endian) -> Option<f64> {
        let bytes = bytes.get(..self.size())?.iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match endian {
            Endian::Big => bytes.fold(0, append),
            Endian::Little => bytes.rfold(0, append),
        };
        Some(match self {
            Self::Signed(size) => {
                let unused = 64 - 8 * size;
                ((bits << unused).cast_signed() >> unused) as f64
            }
            Self::Unsigned(_) => bits as f64,
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        })
    }
}

/// `value` as a count or an index.
pub fn whole(spot: Spot, value: f64, what: &str) -> Result<usize, ReadError> {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if (0.0..EXACT).contains(&value) && value.fract() == 0.0 {
        return Ok(value as usize);
    }
    Err(spot.expected(&format!("a whole number for {what}"), &value.to_string()))
}

pub fn coordinate(spot: Spot, value: f64) -> Result<f64, ReadError> {
    if value.abs() <= MAX_COORDINATE {
        return Ok(value);
    }
    let what = format!("a finite coordinate within {MAX_COORDINATE:e} of zero");
    Err(spot.expected(&what, &format!("{value:e}")))
}
