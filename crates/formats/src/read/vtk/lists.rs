//! The arrays of legacy `.vtk` files.

use crate::read::error::ReadError;
use crate::read::input::{Number, Scanner};

/// The type that ends the heading of an array.
pub fn read_type(input: &mut Scanner) -> Result<Number, ReadError> {
    let name = input.require("the array's type")?;
    let kind = Number::named(name).ok_or_else(|| input.spot().expected("a type of number", name));
    input.start_data();
    kind
}

pub fn read_numbers(
    input: &mut Scanner,
    count: usize,
    kind: Number,
) -> Result<Vec<f64>, ReadError> {
    let numbers = (0..count).map(|_| input.real(kind, "the array's next number"));
    let numbers = numbers.collect::<Result<_, _>>()?;
    skip_metadata(input);
    Ok(numbers)
}

pub fn comes_next(input: &Scanner, keyword: &str) -> bool {
    let word = input.clone().word();
    word.is_some_and(|word| word.eq_ignore_ascii_case(keyword))
}

/// It may follow any array, and ends at an empty line.
pub fn skip_metadata(input: &mut Scanner) {
    if comes_next(input, "METADATA") {
        input.word();
        input.rest_of_line();
        while !input.rest_of_line().is_empty() {}
    }
}

/// Hands `keep` the name, the count of components and the numbers of each array in a field.
pub fn read_field(
    input: &mut Scanner,
    mut keep: impl FnMut(&str, usize, &[f64]) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    input.require("the field's name")?;
    for _ in 0..input.text_count("arrays")? {
        let name = input.require("an array's name")?;
        let components = input.text_count("components")?;
        let count = components.saturating_mul(input.text_count("values")?);
        if comes_next(input, "string") && input.binary.is_none() {
            (0..=count.min(input.rest().len())).for_each(|_| drop(input.rest_of_line()));
            continue;
        }
        let kind = read_type(input)?;
        keep(name, components, &read_numbers(input, count, kind)?)?;
    }
    Ok(())
}
