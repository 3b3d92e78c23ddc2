//! Quantities written with their units.
//!
//! Angle counts as a dimension, so that hertz are never taken for radians a second. Powers of ten
//! are applied to the decimal exponent, so that "10 ms" and 0.01 are the same bits.

use std::f64::consts::{PI, TAU};

use crate::{Error, Result};

/// In bytes. It keeps the sums of powers from overflowing.
const LONGEST: usize = 200;

/// Of length, mass, time and angle.
pub(super) type Powers = [i32; 4];

/// What a quantity measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dimension {
    powers: Powers,
    /// With its article.
    pub name: &'static str,
    /// The unit of a bare number.
    pub unit: &'static str,
    /// Other units to suggest.
    others: &'static str,
}

macro_rules! dimensions {
    ($($constant:ident $powers:expr, $name:literal, $unit:literal, $others:literal;)*) => {
        impl Dimension {
            $(pub const $constant: Self =
                Self { powers: $powers, name: $name, unit: $unit, others: $others };)*
            const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

dimensions! {
    NONE [0, 0, 0, 0], "a plain number", "", "";
    LENGTH [1, 0, 0, 0], "a length", "m", "cm, mm or in";
    MASS [0, 1, 0, 0], "a mass", "kg", "g, t or lb";
    TIME [0, 0, 1, 0], "a time", "s", "ms or min";
    ANGLE [0, 0, 0, 1], "an angle", "rad", "deg or rev";
    FREQUENCY [0, 0, -1, 0], "a frequency", "Hz", "kHz or fps";
    SPEED [1, 0, -1, 0], "a speed", "m/s", "mm/s or km/h";
    ANGULAR_SPEED [0, 0, -1, 1], "an angular speed", "rad/s", "deg/s or rpm";
    ACCELERATION [1, 0, -2, 0], "an acceleration", "m/s^2", "mm/s^2 or ft/s^2";
    FORCE [1, 1, -2, 0], "a force", "N", "kN, kgf or lbf";
    TORQUE [2, 1, -2, 0], "a torque", "N m", "mN m, N mm or lbf ft";
    STIFFNESS [0, 1, -2, 0], "a stiffness", "N/m", "N/mm or dyn/cm";
    ANGULAR_STIFFNESS [2, 1, -2, -1], "a torque per angle", "N m/rad", "N mm/rad or N m/deg";
    CONTACT_STIFFNESS [-2, 1, -2, 0], "a pressure per length", "Pa/m", "kPa/mm or dyn/cm^3";
    PRESSURE [-1, 1, -2, 0], "a pressure", "Pa", "kPa, MPa, GPa or psi";
    DENSITY [-3, 1, 0, 0], "a density", "kg/m^3", "g/cm^3 or lb/in^3";
}

/// A unit's spellings, its size as `factor * 10^exponent` in SI, and what it measures.
type Unit = (&'static [&'static str], f64, i32, Dimension);

const POUND_FORCE: f64 = 0.453_592_37 * 9.806_65;
const PSI: f64 = POUND_FORCE / (0.0254 * 0.0254);

const UNITS: &[Unit] = &[
    (&["m"], 1.0, 0, Dimension::LENGTH),
    (&["km"], 1.0, 3, Dimension::LENGTH),
    (&["dm"], 1.0, -1, Dimension::LENGTH),
    (&["cm"], 1.0, -2, Dimension::LENGTH),
    (&["mm"], 1.0, -3, Dimension::LENGTH),
    (&["um", "\u{b5}m", "\u{3bc}m"], 1.0, -6, Dimension::LENGTH),
    (&["nm"], 1.0, -9, Dimension::LENGTH),
    (&["in", "inch"], 254.0, -4, Dimension::LENGTH),
    (&["ft"], 3048.0, -4, Dimension::LENGTH),
    (&["kg"], 1.0, 0, Dimension::MASS),
    (&["g"], 1.0, -3, Dimension::MASS),
    (&["mg"], 1.0, -6, Dimension::MASS),
    (&["t", "tonne"], 1.0, 3, Dimension::MASS),
    (&["lb"], 0.453_592_37, 0, Dimension::MASS),
    (&["s"], 1.0, 0, Dimension::TIME),
    (&["ms"], 1.0, -3, Dimension::TIME),
    (&["us", "\u{b5}s", "\u{3bc}s"], 1.0, -6, Dimension::TIME),
    (&["min"], 60.0, 0, Dimension::TIME),
    (&["h"], 3600.0, 0, Dimension::TIME),
    (&["rad"], 1.0, 0, Dimension::ANGLE),
    (&["deg", "°"], PI / 180.0, 0, Dimension::ANGLE),
    (&["rev", "turn"], TAU, 0, Dimension::ANGLE),
    (&["rpm"], TAU / 60.0, 0, Dimension::ANGULAR_SPEED),
    (&["Hz", "fps"], 1.0, 0, Dimension::FREQUENCY),
    (&["kHz"], 1.0, 3, Dimension::FREQUENCY),
    (&["N"], 1.0, 0, Dimension::FORCE),
    (&["mN"], 1.0, -3, Dimension::FORCE),
    (&["kN"], 1.0, 3, Dimension::FORCE),
    (&["MN"], 1.0, 6, Dimension::FORCE),
    (&["kgf"], 9.806_65, 0, Dimension::FORCE),
    (&["lbf"], POUND_FORCE, 0, Dimension::FORCE),
    (&["dyn", "dyne"], 1.0, -5, Dimension::FORCE),
    (&["Nm", "J"], 1.0, 0, Dimension::TORQUE),
    (&["mNm"], 1.0, -3, Dimension::TORQUE),
    (&["kNm"], 1.0, 3, Dimension::TORQUE),
    (&["erg"], 1.0, -7, Dimension::TORQUE),
    (&["Gal"], 1.0, -2, Dimension::ACCELERATION),
    (&["Pa"], 1.0, 0, Dimension::PRESSURE),
    (&["kPa"], 1.0, 3, Dimension::PRESSURE),
    (&["MPa"], 1.0, 6, Dimension::PRESSURE),
    (&["GPa"], 1.0, 9, Dimension::PRESSURE),
    (&["TPa"], 1.0, 12, Dimension::PRESSURE),
    (&["bar"], 1.0, 5, Dimension::PRESSURE),
    (&["barye", "Ba"], 1.0, -1, Dimension::PRESSURE),
    (&["psi"], PSI, 0, Dimension::PRESSURE),
    (&["ksi"], PSI, 3, Dimension::PRESSURE),
    (&["%"], 1.0, -2, Dimension::NONE),
];

/// The spellings of all units, for the reference page.
#[cfg(test)]
pub(crate) fn spellings(dimension: Dimension) -> Vec<&'static str> {
    let units = UNITS.iter().filter(|unit| unit.3 == dimension);
    units.map(|unit| unit.0[0]).collect()
}

impl Dimension {
    /// Stands in for a dimension that is not yet known.
    pub(super) const ANY: Self = Self {
        powers: [0; 4],
        name: "a number",
        unit: "mm",
        others: "deg, mm/s, rpm, N or N m",
    };

    /// Each dimension that has units of its own, with their spellings.
    #[cfg(test)]
    pub fn catalogue() -> Vec<(Self, Vec<&'static str>)> {
        let all = Self::ALL.iter().map(|&each| (each, spellings(each)));
        all.filter(|entry| !entry.1.is_empty()).collect()
    }

    /// The SI value of a text such as "1.3 MPa" or "1/60 s".
    pub fn parse(self, text: &str) -> Result<f64> {
        let (value, powers) = self.measure(text)?;
        if let Some(powers) = powers {
            self.check(powers, &format!("{:?}", text.trim()))?;
        }
        Ok(value)
    }

    /// The SI unit that has these powers, if any does.
    pub(super) fn unit_of(powers: Powers) -> Option<&'static str> {
        let known = Self::ALL.iter().find(|known| known.powers == powers)?;
        Some(known.unit).filter(|unit| !unit.is_empty())
    }

    /// Refuses the powers of another dimension, in which `subject` was written.
    pub(super) fn check(self, powers: Powers, subject: &str) -> Result<()> {
        if powers == self.powers {
            return Ok(());
        }
        let message = match Self::ALL.iter().find(|known| known.powers == powers) {
            Some(found) => format!("{subject} is {}, not {}", found.name, self.name),
            None => format!("{subject} is not {}", self.name),
        };
        Err(Error::scene(message).with_remedy(self.advice()))
    }

    /// The SI value of a text of any dimension, and the powers of its unit if it has one.
    pub(super) fn measure(self, text: &str) -> Result<(f64, Option<Powers>)> {
        let text = text.trim().replace('\u{2212}', "-");
        if text.len() > LONGEST {
            let error = Error::scene(format!("expected {}, found a long text", self.name));
            return Err(error.with_remedy(self.advice()));
        }
        if text.contains(',') {
            return Err(Error::scene(format!("{text:?} has a comma")).with_remedy(
                "write a decimal point in place of a decimal comma, and no thousands separator",
            ));
        }
        let Some((mut value, mut unit)) = split_number(&text) else {
            let error = Error::scene(format!("expected {}, found {text:?}", self.name));
            return Err(error.with_remedy(self.advice()));
        };
        if let Some((divisor, rest)) = unit.strip_prefix('/').and_then(split_number) {
            if divisor == 0.0 {
                return Err(
                    Error::scene(format!("{text:?} divides by 0")).with_remedy(self.advice())
                );
            }
            (value, unit) = (value / divisor, rest);
        }
        if unit.is_empty() {
            return Ok((value, None));
        }
        let (factor, exponent, powers) = self.compound(unit)?;
        Ok((shift_decimal(value * factor, exponent), Some(powers)))
    }

    fn advice(self) -> String {
        match self.unit {
            "" => "write a number with no unit".to_owned(),
            unit => format!("write a number and a unit such as {unit}, {}", self.others),
        }
    }

    /// The factor, decimal exponent and powers of a product of units. All after a slash divide.
    fn compound(self, text: &str) -> Result<(f64, i32, Powers)> {
        let text = (text.replace("**", "^").replace('²', "^2")).replace('³', "^3");
        let (mut factor, mut exponent, mut powers) = (1.0, 0, [0; 4]);
        for (place, part) in text.split('/').enumerate() {
            let terms = part.split(|letter: char| letter.is_whitespace() || "*·".contains(letter));
            for term in terms.filter(|term| !term.is_empty() && *term != "1") {
                let (&(_, size, tens, dimension), power) = self.term(term)?;
                let power = if place == 0 { power } else { -power };
                factor *= size.powi(power);
                exponent += tens * power;
                for (total, own) in powers.iter_mut().zip(dimension.powers) {
                    *total += own * power;
                }
            }
        }
        Ok((factor, exponent, powers))
    }

    /// A unit and its power, from "cm^3" or "cm3".
    fn term(self, term: &str) -> Result<(&'static Unit, i32)> {
        let starts_power = |letter: char| letter.is_ascii_digit() || "^-".contains(letter);
        let (name, power) = term.split_at(term.find(starts_power).unwrap_or(term.len()));
        let power = match power {
            "" => Some(1),
            _ => power.trim_start_matches('^').parse::<i8>().ok(),
        };
        let unit = UNITS.iter().find(|unit| unit.0.contains(&name));
        if let (Some(unit), Some(power)) = (unit, power) {
            return Ok((unit, power.into()));
        }
        let fitting = UNITS.iter().filter(|unit| unit.3 == self);
        let spellings: Vec<&str> = fitting.flat_map(|unit| unit.0).copied().collect();
        let remedy = match spellings.iter().find(|own| own.eq_ignore_ascii_case(term)) {
            Some(own) => format!("did you mean `{own}`?"),
            None => self.advice(),
        };
        Err(Error::scene(format!("unknown unit `{term}`")).with_remedy(remedy))
    }
}

/// The number that `text` starts with, and the rest.
fn split_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let numeric = |letter: char| letter.is_ascii_digit() || "+-.eE".contains(letter);
    let end = text.find(|letter| !numeric(letter)).unwrap_or(text.len());
    let digits = text[..end].trim_end_matches(['e', 'E']);
    Some((digits.parse().ok()?, text[digits.len()..].trim_start()))
}

/// `value * 10^exponent`, rounded as if it had been typed that way.
fn shift_decimal(value: f64, exponent: i32) -> f64 {
    let shifted = || {
        let text = format!("{value:e}");
        let (digits, own) = text.split_once('e')?;
        let exponent = own.parse::<i32>().ok()? + exponent;
        format!("{digits}e{exponent}").parse().ok()
    };
    shifted().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_units_give_the_bits_of_the_bare_number() {
        for (text, dimension, value) in [
            ("1.3MPa", Dimension::PRESSURE, 1.3e6),
            ("1e5 Pa", Dimension::PRESSURE, 1e5),
            ("1.1 N/mm²", Dimension::PRESSURE, 1.1e6),
            ("7.85 g/cm^3", Dimension::DENSITY, 7850.0),
            ("1000 kg m-3", Dimension::DENSITY, 1000.0),
            ("2 t", Dimension::MASS, 2000.0),
            ("10\u{a0}ms", Dimension::TIME, 0.01),
            ("1/60 s", Dimension::TIME, 1.0 / 60.0),
            ("24/s", Dimension::FREQUENCY, 24.0),
            ("24 1/s", Dimension::FREQUENCY, 24.0),
            ("-9.81 m/s/s", Dimension::ACCELERATION, -9.81),
            ("1 in", Dimension::LENGTH, 0.0254),
            ("0.07 mm", Dimension::LENGTH, 7e-5),
            ("90 deg", Dimension::ANGLE, PI / 2.0),
            ("20 mN m", Dimension::TORQUE, 0.02),
            ("3 erg", Dimension::TORQUE, 3e-7),
            ("4 dyn", Dimension::FORCE, 4e-5),
            ("5 dyn/cm", Dimension::STIFFNESS, 5e-3),
            ("6e4 barye", Dimension::PRESSURE, 6e3),
            ("6e4 dyn/cm^2", Dimension::PRESSURE, 6e3),
            ("7 dyn/cm^3", Dimension::CONTACT_STIFFNESS, 70.0),
            ("981 Gal", Dimension::ACCELERATION, 9.81),
            ("5 %", Dimension::NONE, 0.05),
        ] {
            assert_eq!(dimension.parse(text).unwrap(), value, "{text}");
        }
    }

    #[test]
    fn other_units_match_their_definitions() {
        for (text, dimension, value) in [
            ("60 rpm", Dimension::ANGULAR_SPEED, TAU),
            ("36 km/h", Dimension::SPEED, 10.0),
            ("1 psi", Dimension::PRESSURE, 6_894.757_293_168),
            ("1 lbf", Dimension::FORCE, 4.448_221_615_260_5),
        ] {
            let parsed = dimension.parse(text).unwrap();
            assert!((parsed / value - 1.0).abs() < 1e-12, "{text}: {parsed}");
        }
    }

    #[test]
    fn slips_are_named() {
        for (text, dimension, expected) in [
            ("1,3 MPa", Dimension::PRESSURE, "decimal comma"),
            ("1.3 mPa", Dimension::PRESSURE, "did you mean `MPa`?"),
            ("2 kg", Dimension::FORCE, "is a mass, not a force"),
            ("10 Hz", Dimension::ANGULAR_SPEED, "rpm"),
            ("2 000 kg", Dimension::MASS, "unknown unit `000`"),
            ("1.2.3 m", Dimension::LENGTH, "expected a length"),
            ("", Dimension::LENGTH, "expected a length"),
        ] {
            let message = dimension.parse(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
