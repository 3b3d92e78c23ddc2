//! glTF's arrays, and the buffers that they lie in.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::document::{Document, Start, item};
use crate::read::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use crate::read::input::{Endian, Number, file, whole};

const SHAPES: [(&str, usize); 5] = [
    ("SCALAR", 1),
    ("VEC2", 2),
    ("VEC3", 3),
    ("VEC4", 4),
    ("MAT4", 16),
];
/// A small file can use one array any number of times.
const MOST_NUMBERS: usize = 300_000_000;

pub struct Accessors<'a> {
    path: &'a Path,
    document: &'a Document,
    /// Those that have been needed so far.
    buffers: HashMap<usize, Cow<'a, [u8]>>,
    numbers_read: usize,
}

impl<'a> Accessors<'a> {
    /// `chunk` is the binary chunk of a `.glb` file, which is buffer 0 unless that has an address.
    pub fn new(path: &'a Path, document: &'a Document, chunk: Option<&'a [u8]>) -> Self {
        let is_chunk = document
            .buffers
            .first()
            .is_some_and(|first| first.uri.is_none());
        let chunk = chunk.filter(|_| is_chunk).map(|chunk| (0, chunk.into()));
        Self {
            path,
            document,
            buffers: chunk.into_iter().collect(),
            numbers_read: 0,
        }
    }

    /// Counts numbers that are about to be stored, and refuses too many in all.
    pub fn reserve(&mut self, spot: Spot, numbers: usize) -> Result<(), ReadError> {
        self.numbers_read = self.numbers_read.saturating_add(numbers);
        if self.numbers_read <= MOST_NUMBERS {
            return Ok(());
        }
        let cause = format!("with it, the scene needs more than {MOST_NUMBERS} numbers");
        Err(spot.error(
            cause,
            "correct the count, or export only the part that you need",
        ))
    }

    /// The numbers in each item of an accessor.
    pub fn width(&self, user: Spot, index: usize) -> Result<usize, ReadError> {
        let shape = &item(user, &self.document.accessors, "accessor", index)?.shape;
        let known = SHAPES.iter().find(|own| own.0 == shape);
        let spot = Spot(self.path, Place::Item("accessor", index));
        Ok(known
            .ok_or_else(|| spot.expected("a type such as `VEC3`", shape))?
            .1)
    }

    /// As `read`, for numbers that must be finite.
    pub fn read_finite(
        &mut self,
        user: Spot,
        index: usize,
        width: usize,
        count: Option<usize>,
    ) -> Result<Vec<f64>, ReadError> {
        let numbers = self.read(user, index, width, count)?;
        match numbers.iter().position(|number| !number.is_finite()) {
            None => Ok(numbers),
            Some(at) => Err(user.damaged(format!(
                "item {} of accessor {index} is not finite",
                at / width
            ))),
        }
    }

    /// The numbers of an accessor that `user` needs to have `width` in each item, and perhaps a
    /// `count` of items. Only then may it go without a view, and so start from zeros.
    pub fn read(
        &mut self,
        user: Spot,
        index: usize,
        width: usize,
        count: Option<usize>,
    ) -> Result<Vec<f64>, ReadError> {
        let accessor = item(user, &self.document.accessors, "accessor", index)?;
        let spot = Spot(self.path, Place::Item("accessor", index));
        let shape = SHAPES
            .iter()
            .find(|own| own.1 == width)
            .map_or("", |own| own.0);
        if accessor.shape != shape {
            return Err(spot.expected(&format!("the type `{shape}`"), &accessor.shape));
        }
        if let Some(count) = count.filter(|&count| count != accessor.count) {
            let cause = format!("it has {} items, where {count} are needed", accessor.count);
            return Err(spot.damaged(cause));
        }
        let length = accessor.count.saturating_mul(width);
        self.reserve(spot, length)?;
        let kind = number(spot, &accessor.start)?;
        let mut numbers = match (accessor.start.buffer_view, count) {
            (None, Some(_)) => vec![0.0; length],
            _ => self.array(spot, &accessor.start, kind, accessor.count, width)?,
        };
        if let Some(sparse) = &accessor.sparse {
            let index_kind = number(spot, &sparse.indices)?;
            let indices = self.array(spot, &sparse.indices, index_kind, sparse.count, 1)?;
            let values = self.array(spot, &sparse.values, kind, sparse.count, width)?;
            for (index, value) in indices.into_iter().zip(values.chunks(width)) {
                let item = numbers
                    .chunks_mut(width)
                    .nth(whole(spot, index, "a sparse index")?);
                let item = item.ok_or_else(|| spot.damaged("a sparse index is out of range"))?;
                item.copy_from_slice(value);
            }
        }
        if let (true, Number::Signed(size) | Number::Unsigned(size)) = (accessor.normalized, kind) {
            let bits = 8 * size - usize::from(kind == Number::Signed(size));
            let largest = ((1_u64 << bits) - 1) as f64;
            numbers
                .iter_mut()
                .for_each(|number| *number = (*number / largest).max(-1.0));
        }
        Ok(numbers)
    }

    fn array(
        &mut self,
        spot: Spot,
        start: &Start,
        kind: Number,
        count: usize,
        width: usize,
    ) -> Result<Vec<f64>, ReadError> {
        let index = start
            .buffer_view
            .ok_or_else(|| spot.damaged("it has no `bufferView`"))?;
        let view = item(spot, &self.document.buffer_views, "buffer view", index)?;
        let size = width * kind.size();
        let stride = view.byte_stride.unwrap_or(size);
        if stride < size {
            return Err(spot.damaged("its items are larger than its view's `byteStride`"));
        }
        let bytes = self.buffer(spot, view.buffer)?.get(view.byte_offset..);
        let Some(bytes) = bytes.and_then(|bytes| bytes.get(..view.byte_length)) else {
            let cause = format!("buffer {} ends before view {index} does", view.buffer);
            return Err(spot.error(cause, CUT_SHORT));
        };
        let items = bytes
            .get(start.byte_offset..)
            .unwrap_or_default()
            .chunks(stride);
        let parts = items
            .take(count)
            .flat_map(|item| item.chunks(kind.size()).take(width));
        let numbers: Vec<_> = parts
            .filter_map(|part| kind.decode(part, Endian::Little))
            .collect();
        if numbers.len() / width < count {
            return Err(spot.damaged(format!("its {count} items do not fit in view {index}")));
        }
        Ok(numbers)
    }

    fn buffer(&mut self, user: Spot, index: usize) -> Result<&[u8], ReadError> {
        let buffer = item(user, &self.document.buffers, "buffer", index)?;
        Ok(match self.buffers.entry(index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let spot = Spot(self.path, Place::Item("buffer", index));
                let uri = buffer
                    .uri
                    .as_ref()
                    .ok_or_else(|| spot.damaged("it has no data"))?;
                new.insert(load(spot, uri)?.into())
            }
        })
    }
}

fn number(spot: Spot, start: &Start) -> Result<Number, ReadError> {
    Ok(match start.component_type {
        Some(5120) => Number::Signed(1),
        Some(5121) => Number::Unsigned(1),
        Some(5122) => Number::Signed(2),
        Some(5123) => Number::Unsigned(2),
        Some(5125) => Number::Unsigned(4),
        Some(5126) => Number::Single,
        _ => return Err(spot.damaged("it has no valid `componentType`")),
    })
}

/// Data within the address, or a file named relative to this one. Nothing is fetched.
fn load(spot: Spot, uri: &str) -> Result<Vec<u8>, ReadError> {
    if let Some((_, data)) = uri
        .strip_prefix("data:")
        .and_then(|uri| uri.split_once(";base64,"))
    {
        let fault = |error| spot.damaged(format!("its data are not valid base64 ({error})"));
        return STANDARD.decode(data).map_err(fault);
    }
    let remedy = "keep the .bin file beside the .gltf file, or export one .glb file";
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    if uri.contains(':') || name.starts_with(['/', '\\']) {
        return Err(spot.error(format!("{} is not a relative path", quoted(uri)), remedy));
    }
    let bytes = file::read(&spot.0.with_file_name(&*name));
    bytes.map_err(|error| spot.error(format!("{}: {}", quoted(&name), error.cause), remedy))
}
