//! NumPy's `.npy`: a signature, a version, the length of a header, the header as a Python
//! dictionary, and the numbers. Nothing in it is evaluated.

use std::path::Path;

use glam::DVec3;

use super::attributes::check_finite;
use super::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use super::input::{Endian, Number, file};
use crate::VertexData;

/// Reads a `.npy` array of shape (n,), (n, 1) or (n, 3).
pub fn read_vertex_array(path: impl AsRef<Path>) -> Result<VertexData, ReadError> {
    let file = Spot(path.as_ref(), Place::File);
    let (shape, values) = read(file)?;
    let width = match shape[..] {
        [_] => 1,
        [_, width @ (1 | 3)] => width,
        _ => return Err(misshapen(file, &shape, "(vertices,) or (vertices, 3)")),
    };
    let data = VertexData { width, values };
    check_finite(file, "the array", &data)?;
    Ok(data)
}

pub(super) fn read_frames(path: &Path) -> Result<Vec<Vec<DVec3>>, ReadError> {
    let file = Spot(path, Place::File);
    let (shape, values) = read(file)?;
    let [_, vertices, 3] = shape[..] else {
        return Err(misshapen(file, &shape, "(frames, vertices, 3)"));
    };
    let frame = |numbers: &[f64]| numbers.chunks(3).map(DVec3::from_slice).collect();
    Ok(values.chunks(3 * vertices).map(frame).collect())
}

fn misshapen(file: Spot, shape: &[usize], right: &str) -> ReadError {
    let cause = format!("the array has the shape {shape:?}");
    file.error(cause, format!("save one of shape {right}"))
}

/// The shape, and at least one number, with the last index running fastest.
fn read(file: Spot) -> Result<(Vec<usize>, Vec<f64>), ReadError> {
    let bytes = file::read(file.0)?;
    let (header, data) = split(file, &bytes)?;
    let fault = || file.damaged("the header does not give `descr`, `fortran_order` and `shape`");
    let (shape, is_fortran) = layout(&header).ok_or_else(fault)?;
    let (kind, size, endian) = number(file, entry(&header, "descr").ok_or_else(fault)?)?;
    let product = |bytes: usize, &length: &usize| bytes.checked_mul(length);
    if shape.contains(&0) {
        return Err(file.error("the array is empty", "save it again with its values"));
    }
    if shape.iter().try_fold(size, product) != Some(data.len()) {
        let found = data.len();
        let cause = format!(
            "the header promises the shape {shape:?} at {size} bytes each, but {found} bytes follow"
        );
        return Err(file.error(cause, CUT_SHORT));
    }
    let count = data.len() / size;
    let stored = |index: usize| {
        let step = |(rest, at), &length: &usize| (rest / length, at * length + rest % length);
        match is_fortran {
            true => shape.iter().rfold((index, 0), step).1,
            false => index,
        }
    };
    let values = (0..count).filter_map(|index| {
        let bytes = &data[size * stored(index)..];
        match kind {
            Some(kind) => kind.decode(bytes, endian),
            None => Number::Unsigned(2).decode(bytes, endian).map(half),
        }
    });
    let values = values.collect();
    Ok((shape, values))
}

/// The header, without spaces and with single quotes, and the data.
fn split<'a>(file: Spot, bytes: &'a [u8]) -> Result<(String, &'a [u8]), ReadError> {
    let (size, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        Some([1, 0, rest @ ..]) => (2, rest),
        Some([2 | 3, 0, rest @ ..]) => (4, rest),
        _ => {
            let remedy = "save one array with `numpy.save`, not as text, a pickle or an .npz";
            return Err(file.error("this is not a .npy file of version 1, 2 or 3", remedy));
        }
    };
    let length = Number::Unsigned(size).decode(rest, Endian::Little);
    let parts = length.and_then(|length| rest[size..].split_at_checked(length as usize));
    let (header, data) = parts.ok_or_else(|| file.error("the header ends early", CUT_SHORT))?;
    let header = String::from_utf8_lossy(header).replace(char::is_whitespace, "");
    Ok((header.replace('"', "'"), data))
}

/// The header from the value of `key` on.
fn entry<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}':"))?.1)
}

/// The shape, and whether the first index runs fastest.
fn layout(header: &str) -> Option<(Vec<usize>, bool)> {
    const MOST_AXES: usize = 64;
    let is_fortran = match entry(header, "fortran_order")?.split([',', '}']).next()? {
        "True" => true,
        "False" => false,
        _ => return None,
    };
    let (lengths, _) = entry(header, "shape")?.strip_prefix('(')?.split_once(')')?;
    // Python 2 ends long integers with `L`.
    let length = |text: &str| text.trim_end_matches('L').parse().ok();
    let shape: Option<Vec<_>> = lengths.split_terminator(',').map(length).collect();
    Some((shape.filter(|shape| shape.len() <= MOST_AXES)?, is_fortran))
}

/// The kind of number, which is none for half precision, with its size and byte order.
fn number(file: Spot, entry: &str) -> Result<(Option<Number>, usize, Endian), ReadError> {
    let name = entry.strip_prefix('\'');
    let name = name.and_then(|rest| rest.split('\'').next());
    let fault = || {
        let what = match name {
            None => "records".to_owned(),
            Some("|O") => "pickled Python objects".to_owned(),
            Some(name) => format!("items of type {}", quoted(name)),
        };
        let remedy = "save plain numbers, as with `numpy.save(path, array.astype(float))`";
        file.error(format!("the array holds {what}"), remedy)
    };
    let &[order, letter, digit @ (b'1' | b'2' | b'4' | b'8')] = name.unwrap_or("").as_bytes()
    else {
        return Err(fault());
    };
    let size = usize::from(digit - b'0');
    let endian = match (order, size) {
        (b'<', _) | (b'|', 1) => Endian::Little,
        (b'>', _) => Endian::Big,
        _ => return Err(fault()),
    };
    let kind = match (letter, size) {
        (b'i', _) => Some(Number::Signed(size)),
        (b'u', _) | (b'b', 1) => Some(Number::Unsigned(size)),
        (b'f', 2) => None,
        (b'f', 4) => Some(Number::Single),
        (b'f', 8) => Some(Number::Double),
        _ => return Err(fault()),
    };
    Ok((kind, size, endian))
}

/// The half-precision number with these bits: a sign, 5 of exponent and 10 of fraction.
fn half(bits: f64) -> f64 {
    let bits = bits as u32;
    let fraction = f64::from(bits & 1023);
    let size = match bits >> 10 & 31 {
        0 => 2.0 * fraction,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * f64::from(1 << exponent),
    };
    size / f64::from(1 << 25) * if bits >> 15 == 0 { 1.0 } else { -1.0 }
}
