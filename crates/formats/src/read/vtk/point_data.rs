//! The values that end a legacy `.vtk` file: arrays under `POINT_DATA` and under `CELL_DATA`.

use percent_encoding::percent_decode_str;

use super::lists::{comes_next, read_field, read_numbers, read_type};
use crate::read::attributes::Attributes;
use crate::read::error::ReadError;
use crate::read::input::{Number, Scanner};

/// Reads to the end of the file, from the keyword of a section on.
pub fn read(
    input: &mut Scanner,
    points: usize,
    attributes: &mut Attributes,
) -> Result<(), ReadError> {
    let (mut is_on_points, mut rows) = (false, 0);
    while let Some(keyword) = input.word() {
        let (keyword, spot) = (keyword.to_ascii_uppercase(), input.spot());
        let mut keep = |name: &str, width: usize, values: &[f64]| {
            let name = percent_decode_str(name).decode_utf8_lossy();
            if !is_on_points || !attributes.offer(&name) {
                return Ok(());
            }
            if values.len() != points.saturating_mul(width) {
                let cause = format!("the array does not have a row for each of {points} points");
                return Err(spot.damaged(cause));
            }
            attributes.put(spot, &name, (0, width), values)
        };
        match keyword.as_str() {
            "POINT_DATA" | "CELL_DATA" => {
                is_on_points = keyword == "POINT_DATA";
                let mut heading = Scanner::clone(input);
                heading.binary = None;
                rows = heading.whole(Number::INT, "the count of rows")?;
                input.word();
            }
            "FIELD" => read_field(input, keep)?,
            "LOOKUP_TABLE" => {
                input.require("the table's name")?;
                let colors = input.text_count("colours")?;
                input.start_data();
                read_numbers(input, 4 * colors, Number::Unsigned(1))?;
            }
            _ => {
                let name = input.require("the array's name")?;
                let (width, kind) = read_heading(input, &keyword)?;
                let mut values = read_numbers(input, rows.saturating_mul(width), kind)?;
                if keyword == "COLOR_SCALARS" && input.binary.is_some() {
                    values.iter_mut().for_each(|value| *value /= 255.0);
                }
                keep(name, width, &values)?;
            }
        }
    }
    Ok(())
}

/// The components and the type of an array, from what follows its name.
fn read_heading(input: &mut Scanner, keyword: &str) -> Result<(usize, Number), ReadError> {
    let width = match keyword {
        "SCALARS" => return read_scalars_heading(input),
        "COLOR_SCALARS" => {
            let width = input.text_count("components")?;
            input.start_data();
            return Ok((width, Number::Unsigned(1)));
        }
        "TEXTURE_COORDINATES" => input.text_count("components")?,
        "GLOBAL_IDS" | "PEDIGREE_IDS" | "EDGE_FLAGS" => 1,
        "VECTORS" | "NORMALS" => 3,
        "TENSORS6" => 6,
        "TENSORS" => 9,
        _ => {
            return Err(input
                .spot()
                .expected("a keyword such as `SCALARS`", keyword));
        }
    };
    Ok((width, read_type(input)?))
}

fn read_scalars_heading(input: &mut Scanner) -> Result<(usize, Number), ReadError> {
    let binary = input.binary.take();
    let kind = read_type(input)?;
    input.binary = binary;
    let width = match input.rest_of_line().as_str() {
        "" => 1,
        text => {
            let fault = |_| input.spot().expected("the count of components", text);
            text.parse().map_err(fault)?
        }
    };
    if comes_next(input, "LOOKUP_TABLE") {
        input.word();
        input.require("the table's name")?;
        input.start_data();
    }
    Ok((width, kind))
}
