//! glTF's arrays, and the buffers that they lie in.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::document::{Document, Start};
use super::item;
use crate::read::error::{CUT_SHORT, Place, ReadError, Spot, quoted};
use crate::read::input::{Endian, Number, file};

pub struct Accessors<'a> {
    path: &'a Path,
    document: &'a Document,
    /// Those that have been needed so far.
    buffers: HashMap<usize, Cow<'a, [u8]>>,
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
        }
    }

    /// The numbers of an accessor that `user` needs to have `width` in each item: 1 or 3.
    pub fn read(&mut self, user: Spot, index: usize, width: usize) -> Result<Vec<f64>, ReadError> {
        let accessor = item(user, &self.document.accessors, "accessor", index)?;
        let spot = Spot(self.path, Place::Item("accessor", index));
        let shape = if width == 1 { "SCALAR" } else { "VEC3" };
        if accessor.shape != shape {
            return Err(spot.expected(&format!("the type `{shape}`"), &accessor.shape));
        }
        let kind = number(spot, &accessor.start)?;
        let mut numbers = self.array(spot, &accessor.start, kind, accessor.count, width)?;
        if let Some(sparse) = &accessor.sparse {
            let index_kind = number(spot, &sparse.indices)?;
            let indices = self.array(spot, &sparse.indices, index_kind, sparse.count, 1)?;
            let values = self.array(spot, &sparse.values, kind, sparse.count, width)?;
            for (index, value) in indices.into_iter().zip(values.chunks(width)) {
                let item = numbers.chunks_mut(width).nth(index as usize);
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
