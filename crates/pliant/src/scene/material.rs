//! The keys of a solid's `material`, and the presets.

use std::path::Path;

use crate::vocabulary::{Dimension, Form, Paths, Rule, Setting, Table, choices, settings};
use crate::{Animated, Error, Mapped, Result, Value};

choices! {
    /// A common material. Real grades vary widely: take a data sheet's values for design work.
    pub enum Preset as "material" {
        /// Structural steel.
        Steel = "steel",
        /// Aluminium alloy 6061-T6.
        Aluminium = "aluminium",
        /// Moulded ABS plastic.
        Abs = "abs",
        /// Natural rubber.
        Rubber = "rubber",
        /// Cast silicone elastomer.
        Silicone = "silicone",
        /// A soft organ, such as liver.
        SoftTissue = "soft_tissue",
    }
    reserved []
}

choices! {
    /// The form of a material's strain energy. All agree at small strain.
    pub enum MaterialModel as "model" {
        /// Stable Neo-Hookean: keeps volume well under large strain.
        NeoHookean = "neo_hookean",
        /// Linear elasticity in a frame that turns with each element.
        Corotated = "corotated",
    }
    reserved []
}

const POISSON: Rule = Rule::PLAIN
    .above(-1.0)
    .below(0.5)
    .otherwise("for a nearly incompressible material, use 0.49 to 0.499");

settings! {
    /// What a solid is made of. A [`Preset`] converts into it.
    ///
    /// Without a preset it needs `density`, and either `young` and `poisson` or `lambda` and `mu`.
    #[derive(Default)]
    pub struct Material;
    required {}
    optional {
        /// The material that supplies every value not given here.
        preset: Preset = Rule::PLAIN,
        /// Young's modulus.
        young: Mapped<f64> = Rule::positive(Dimension::PRESSURE),
        /// Poisson's ratio.
        poisson: Mapped<f64> = POISSON,
        /// Lame's first constant, with `mu` in place of `young` and `poisson`. Above -2/3 of `mu`.
        lambda: Mapped<f64> = Rule::of(Dimension::PRESSURE),
        /// The shear modulus, with `lambda`.
        mu: Mapped<f64> = Rule::positive(Dimension::PRESSURE),
        /// The density at rest.
        density: Mapped<f64> = Rule::positive(Dimension::DENSITY),
        /// Viscosity over stiffness. It damps deformation, and never rigid motion. Default: 0.
        damping_time: Animated<f64> = Rule::of(Dimension::TIME).at_least(0.0),
        /// The form of the strain energy. Default: `"neo_hookean"`.
        model: Animated<MaterialModel> = Rule::PLAIN,
        /// The stress against which the factor of safety is taken. The material stays elastic
        /// beyond it.
        yield_strength: f64 = Rule::positive(Dimension::PRESSURE),
    }
    reserved []
}

/// A preset's values, in SI units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handbook {
    pub young: f64,
    pub poisson: f64,
    pub density: f64,
    pub yield_strength: f64,
}

impl Preset {
    pub(crate) fn handbook(self) -> Handbook {
        let (young, poisson, density, yield_strength) = match self {
            Self::Steel => (200e9, 0.3, 7850.0, 250e6),
            Self::Aluminium => (69e9, 0.33, 2700.0, 276e6),
            Self::Abs => (2.3e9, 0.35, 1050.0, 40e6),
            Self::Rubber => (2e6, 0.49, 930.0, 20e6),
            Self::Silicone => (1.32e6, 0.49, 1030.0, 5.1e6),
            Self::SoftTissue => (10e3, 0.45, 1060.0, 50e3),
        };
        Handbook {
            young,
            poisson,
            density,
            yield_strength,
        }
    }
}

impl From<Preset> for Material {
    fn from(preset: Preset) -> Self {
        Self::new().preset(preset)
    }
}

impl Material {
    /// The yield strength, its own or its preset's.
    pub(crate) fn strength(&self) -> Option<f64> {
        let of_preset = self.preset.map(|preset| preset.handbook().yield_strength);
        self.yield_strength.or(of_preset)
    }

    fn check_complete(&self) -> Result<()> {
        let by_lame = self.lambda.is_some() || self.mu.is_some();
        if by_lame && (self.young.is_some() || self.poisson.is_some()) {
            return Err(Error::scene(
                "give `young` and `poisson`, or `lambda` and `mu`, not some of each",
            ));
        }
        let bare = self.preset.is_none();
        let needs = [
            ("lambda", by_lame && self.lambda.is_none()),
            ("mu", by_lame && self.mu.is_none()),
            ("young", bare && !by_lame && self.young.is_none()),
            ("poisson", bare && !by_lame && self.poisson.is_none()),
            ("density", bare && self.density.is_none()),
        ];
        match needs.iter().find(|need| need.1) {
            None => Ok(()),
            Some((key, _)) => Err(Error::scene(format!("`{key}` is missing")).with_remedy(
                "give `density` with `young` and `poisson` (or with `lambda` and `mu`), \
                 or start from a preset, as in { preset = \"rubber\", young = \"2 MPa\" }",
            )),
        }
    }
}

impl Setting for Material {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::Text(_) => Preset::read(value, rule).map(Self::from),
            Value::Table(_) => Self::read_table(value),
            _ => Err(value.mismatch("a preset's name or a table")),
        }
    }

    fn check(&self, _rule: &Rule) -> Result<()> {
        self.check_keys()?;
        self.check_complete()
    }

    fn resolve(&mut self, folder: &Path) {
        self.resolve_keys(folder);
    }

    fn write(&self, paths: Paths) -> Value {
        match &self.write_keys(paths)[..] {
            [(key, preset)] if key == "preset" => preset.clone(),
            keys => Value::Table(keys.to_vec()),
        }
    }

    fn form() -> Form {
        Form::Either(vec![Preset::form(), Form::Table(Self::keys())])
    }
}
