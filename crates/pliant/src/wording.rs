//! Numbers and lists as they are written in messages.

use glam::DVec3;

/// A number to four significant digits.
pub(crate) fn number(value: f64) -> String {
    exact(format!("{value:.3e}").parse().unwrap_or(value) + 0.0)
}

/// A number in full, with an exponent if it is very large or small.
pub(crate) fn exact(value: f64) -> String {
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// A time without the rounding that summing steps leaves in it.
pub(crate) fn tidy(time: f64) -> f64 {
    format!("{time:.11e}").parse().unwrap_or(time)
}

/// A stress in the unit that suits it.
pub(crate) fn pressure(pascals: f64) -> String {
    let units = [(1e9, "GPa"), (1e6, "MPa"), (1e3, "kPa")];
    let (size, unit) = (units.into_iter().find(|unit| pascals >= unit.0)).unwrap_or((1.0, "Pa"));
    format!("{} {unit}", number(pascals / size))
}

/// A point, as it would be typed in a scene.
pub(crate) fn point(point: DVec3) -> String {
    let noise = 1e-12 * point.abs().max_element();
    let [x, y, z] = point
        .to_array()
        .map(|value| number(if value.abs() < noise { 0.0 } else { value }));
    format!("[{x}, {y}, {z}]")
}

/// A length in metres or, if short, millimetres.
pub(crate) fn length(metres: f64) -> String {
    if metres.abs() < 0.1 {
        format!("{} mm", number(metres * 1e3))
    } else {
        format!("{} m", number(metres))
    }
}

/// "1 vertex", "2 vertices".
pub(crate) fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The first few of `items`, with a count of the rest.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 6;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = (items.by_ref().take(SHOWN))
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}
