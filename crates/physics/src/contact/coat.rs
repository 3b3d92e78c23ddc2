//! The layer on a surface, which may differ from vertex to vertex.

use std::sync::Arc;

use crate::bodies::SurfacePoint;
use crate::{BodyParameters, Mapped};

/// A setting at one time.
#[derive(Clone, Debug, Default)]
struct Field {
    value: f64,
    map: Option<Arc<[f64]>>,
}

impl Field {
    fn new(setting: &Mapped<f64>, time: f64) -> Self {
        Self {
            value: setting.course.at(time),
            map: setting.map.clone(),
        }
    }

    fn at(&self, (vertices, weights): SurfacePoint) -> f64 {
        self.map.as_ref().map_or(self.value, |map| {
            let parts = vertices.iter().zip(weights);
            self.value * parts.map(|(&v, w)| map[v as usize] * w).sum::<f64>()
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Coat {
    /// Its map is the user's times the body's layer.
    thickness: Field,
    /// The user's map that this was made from, and its greatest entry; none before it is made.
    source: Option<(Option<Arc<[f64]>>, f64)>,
    friction: Field,
    stiffness: Option<Field>,
    /// Whether it is part of the body as drawn, whose surface has been set in by as much.
    pub is_drawn: bool,
}

impl Coat {
    /// Takes the settings of a time. `layer` has each vertex's share of the thickness, or is empty.
    pub fn dress(&mut self, settings: &BodyParameters, layer: &[f64], time: f64) {
        let map = &settings.thickness.map;
        let address = |map: &Option<Arc<[f64]>>| map.as_ref().map(|map| map.as_ptr());
        if (self.source.as_ref()).is_none_or(|(old, _)| address(old) != address(map)) {
            self.thickness.map = match (map, layer) {
                (_, []) => map.clone(),
                (None, _) => Some(layer.into()),
                (Some(map), _) => Some(map.iter().zip(layer).map(|(a, b)| a * b).collect()),
            };
            let greatest = |map: &Arc<[f64]>| map.iter().copied().fold(0.0, f64::max);
            self.source = Some((
                map.clone(),
                self.thickness.map.as_ref().map_or(1.0, greatest),
            ));
        }
        self.is_drawn = !layer.is_empty();
        self.thickness.value = settings.thickness.course.at(time);
        self.friction = Field::new(&settings.friction, time);
        self.stiffness = (settings.contact_stiffness.as_ref()).map(|own| Field::new(own, time));
    }

    /// A hard coat without friction, thicker by a `factor`.
    pub fn slippery(&self, factor: f64) -> Self {
        let mut coat = self.clone();
        coat.thickness.value *= factor;
        (coat.friction, coat.stiffness) = (Field::default(), None);
        coat
    }

    pub fn greatest_thickness(&self) -> f64 {
        self.thickness.value * self.source.as_ref().map_or(1.0, |source| source.1)
    }

    pub fn least_thickness(&self, vertices: &[u32]) -> f64 {
        let least = |map: &Arc<[f64]>| {
            let entries = vertices.iter().map(|&vertex| map[vertex as usize]);
            entries.fold(f64::INFINITY, f64::min)
        };
        self.thickness.value * self.thickness.map.as_ref().map_or(1.0, least)
    }

    pub fn is_even(&self) -> bool {
        self.thickness.map.is_none()
    }

    pub fn is_soft(&self) -> bool {
        self.stiffness.is_some()
    }

    pub fn thickness(&self, point: SurfacePoint) -> f64 {
        self.thickness.at(point)
    }

    pub fn friction(&self, point: SurfacePoint) -> f64 {
        self.friction.at(point).max(0.0)
    }

    /// How far it is pressed in for each pascal, m/Pa.
    pub fn softness(&self, point: SurfacePoint) -> f64 {
        (self.stiffness.as_ref()).map_or(0.0, |field| field.at(point).max(0.0).recip())
    }
}
