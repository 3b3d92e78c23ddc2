//! From a map on the vertices that the user knows to one on the points that are simulated.

use std::ops::{AddAssign, Div};
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use pliant_formats::{VertexData, read_attribute, read_vertex_array};
use pliant_physics::{self as physics, Scalable, Track};

use super::SolidGeometry;
use crate::vocabulary::{Entries, Factor, MapSource, Rule, Setting, Spread, Table};
use crate::wording::{count, number};
use crate::{Error, Map, Mapped, Result, Value};

/// The vertices on which a key's map is painted, and the points to which it is carried.
#[derive(Clone, Copy)]
pub(crate) enum Canvas<'a> {
    /// A solid's nodes. The path is the file that holds the attributes.
    Nodes(&'a SolidGeometry, Option<&'a Path>),
    /// The points by which a solid collides.
    Surface(&'a SolidGeometry, Option<&'a Path>),
    /// For each vertex, the point that it is part of, if any.
    Welded(&'a [Option<u32>], Option<&'a Path>),
    /// Why there can be no map, and what to do.
    Refused(&'static str, &'static str),
}

/// For each point, the mean of the `values` of the vertices that are welded into it.
pub(crate) fn welded_means<T>(index: &[Option<u32>], values: &[T]) -> Vec<T>
where
    T: Copy + Default + AddAssign + Div<f64, Output = T>,
{
    let points = index.iter().flatten().max().map_or(0, |&last| last + 1);
    let mut sums = vec![(T::default(), 0.0); points as usize];
    for (point, &value) in index.iter().zip(values) {
        if let Some(point) = *point {
            sums[point as usize].0 += value;
            sums[point as usize].1 += 1.0;
        }
    }
    let mean = |(sum, count): (T, f64)| sum / count.max(1.0);
    sums.into_iter().map(mean).collect()
}

impl Canvas<'_> {
    /// The parameter for the key of `K` of this name, if the scene gives it.
    pub fn given<K: Table, T: Paint>(
        self,
        key: &str,
        setting: &Option<Mapped<T>>,
    ) -> Result<Option<physics::Mapped<T::Kept>>> {
        let paint = |setting| self.paint(setting, &K::key(key)?.rule.finite());
        (setting.as_ref().map(paint).transpose()).map_err(|error| error.under(key))
    }

    /// The same, with a default.
    pub fn given_or<K: Table, T: Paint>(
        self,
        key: &str,
        setting: &Option<Mapped<T>>,
        default: T::Kept,
    ) -> Result<physics::Mapped<T::Kept>> {
        let given = self.given::<K, T>(key, setting)?;
        Ok(given.unwrap_or_else(|| Track::constant(default).into()))
    }

    /// The parameter for a value that is set between steps.
    pub fn read<K: Table, T: Paint>(
        self,
        key: &str,
        value: &Value,
    ) -> Result<physics::Mapped<T::Kept>> {
        let painted = self.paint::<T>(&K::read_key(key, value)?, &K::key(key)?.rule.finite());
        painted.map_err(|error| error.under(key))
    }

    fn paint<T: Paint>(self, setting: &Mapped<T>, rule: &Rule) -> Result<physics::Mapped<T::Kept>> {
        match &setting.0 {
            Spread::Even(course) => Ok(course.track().into()),
            Spread::Painted(map, factor) => {
                let painted = |entries| T::paint(self, &entries, factor, rule);
                let entries = self.entries(map, T::IS_VECTOR);
                entries.and_then(painted).map_err(|e| e.under("map"))
            }
        }
    }

    /// One entry for each vertex.
    fn entries(self, map: &Map, takes_vectors: bool) -> Result<Entries> {
        let (wanted, file) = match self {
            Self::Nodes(solid, file) | Self::Surface(solid, file) => {
                (solid.exterior.given.len(), file)
            }
            Self::Welded(index, file) => (index.len(), file),
            Self::Refused(reason, remedy) => return Err(Error::scene(reason).with_remedy(remedy)),
        };
        let of_file = |data: Result<_, _>| columns(data.map_err(Error::mesh)?, takes_vectors);
        let entries = match (&map.0, file) {
            (MapSource::Listed(entries), _) => entries.clone(),
            (MapSource::File(path), _) => of_file(read_vertex_array(path))?,
            (MapSource::Attribute(name), Some(file)) => of_file(read_attribute(file, name))?,
            (MapSource::Attribute(name), None) => {
                let message = format!("the shape is not a file, so it has no attribute `{name}`");
                return Err(Error::scene(message).with_remedy("give a list, or a .npy file"));
            }
        };
        let found = match &entries {
            Entries::Numbers(numbers) => numbers.len(),
            Entries::Vectors(vectors) => vectors.len(),
        };
        if found != wanted {
            return Err(Error::scene(format!(
                "has {}, but the shape has {}",
                count(found, "entry", "entries"),
                count(wanted, "vertex", "vertices")
            ))
            .with_remedy("give one for each vertex, in the shape's order, before any welding"));
        }
        Ok(entries)
    }

    fn carry(self, entries: &[f64]) -> Vec<f64> {
        match self {
            Self::Nodes(solid, _) => solid.map_to_nodes(entries),
            Self::Surface(solid, _) => solid.map_to_points(entries),
            Self::Welded(index, _) => welded_means(index, entries),
            Self::Refused(..) => Vec::new(),
        }
    }
}

fn columns(data: VertexData, takes_vectors: bool) -> Result<Entries> {
    match (data.vectors().filter(|_| takes_vectors), data.scalars()) {
        (Some(rows), _) => Ok(Entries::Vectors(rows.into_iter().map(Into::into).collect())),
        (None, Some(numbers)) => Ok(Entries::Numbers(numbers.into())),
        (None, None) => Err(too_wide(data.width)),
    }
}

fn too_wide(width: usize) -> Error {
    Error::scene(format!("has {width} different numbers for each vertex"))
        .with_remedy("give one; of an attribute, choose a column, as in \"color.r\"")
}

/// Refuses the vertices at which an entry times a key of `course` breaks the rule.
fn check_products<T: Scalable, const N: usize>(
    entries: impl Iterator<Item = T>,
    course: &Track<T>,
    rule: &Rule,
    numbers: impl Fn(T) -> [f64; N],
) -> Result<()> {
    // Only the least and the greatest key of each component can be the worst.
    let extreme = |(axis, sign): (usize, f64)| {
        let size = |key: &&(f64, T)| sign * numbers(key.1)[axis];
        (course.keys().iter()).max_by(|a, b| size(a).total_cmp(&size(b)))
    };
    let ends = (0..N).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]);
    let keys = Vec::from_iter(ends.filter_map(extreme));
    let mut faults = entries.enumerate().filter_map(|(vertex, entry)| {
        keys.iter().find_map(|&&(time, value)| {
            let error = numbers(value.scaled(entry)).check(rule).err()?;
            Some((vertex, time, error))
        })
    });
    let Some((vertex, time, error)) = faults.next() else {
        return Ok(());
    };
    let when = match course.is_animated() {
        true => format!(" at {} s", number(time)),
        false => String::new(),
    };
    let vertices = std::iter::once(vertex).chain(faults.map(|fault| fault.0));
    let own = Error::scene(format!("at vertex {vertex}{when}: {}", error.message()))
        .with_vertices(vertices.collect());
    Err(match error.remedy() {
        Some(remedy) => own.with_remedy(remedy),
        None => own,
    })
}

/// A type of setting that can be mapped.
pub(crate) trait Paint: Setting + Copy {
    type Kept: Scalable + From<Self>;
    const IS_VECTOR: bool = false;

    fn paint(
        canvas: Canvas,
        entries: &Entries,
        factor: &Factor<Self>,
        rule: &Rule,
    ) -> Result<physics::Mapped<Self::Kept>>;
}

/// A course that is the value where that is largest, and a map that is at most 1.
///
/// So the course alone bounds the setting, and an even map gives the bits of no map.
pub(crate) fn normalized(
    mut values: Vec<f64>,
    course_times: impl FnOnce(f64) -> Track<f64>,
) -> physics::Mapped<f64> {
    let largest = (values.iter().copied()).max_by(|a, b| a.abs().total_cmp(&b.abs()));
    let largest = largest.unwrap_or_default();
    let is_even = (values.iter()).all(|value| (value - largest).abs() <= 1e-14 * largest.abs());
    values.iter_mut().for_each(|value| *value /= largest);
    physics::Mapped {
        course: course_times(largest),
        map: (!is_even).then(|| values.into()),
    }
}

impl Paint for f64 {
    type Kept = f64;

    fn paint(
        canvas: Canvas,
        entries: &Entries,
        factor: &Factor<f64>,
        rule: &Rule,
    ) -> Result<physics::Mapped<f64>> {
        let Entries::Numbers(numbers) = entries else {
            return Err(too_wide(3));
        };
        let course_times = |scale: f64| match factor {
            Factor::One => Track::constant(scale),
            Factor::Whole(own) | Factor::Number(own) => own.track_of(|value| value * scale),
        };
        check_products(numbers.iter().copied(), &course_times(1.0), rule, |n| [n])?;
        Ok(normalized(canvas.carry(numbers), course_times))
    }
}

impl Paint for [f64; 3] {
    type Kept = DVec3;
    const IS_VECTOR: bool = true;

    fn paint(
        canvas: Canvas,
        entries: &Entries,
        factor: &Factor<Self>,
        rule: &Rule,
    ) -> Result<physics::Mapped<DVec3>> {
        let vectors: Vec<DVec3> = match (entries, factor) {
            (Entries::Vectors(vectors), _) => vectors.iter().map(|&own| own.into()).collect(),
            (Entries::Numbers(numbers), Factor::Whole(_)) => {
                numbers.iter().map(|&own| DVec3::splat(own)).collect()
            }
            (Entries::Numbers(_), _) => {
                let remedy = "give three for each vertex, or add a vector: value = [x, y, z]";
                return Err(Error::scene("its numbers have no direction").with_remedy(remedy));
            }
        };
        let course = match factor {
            Factor::One => Track::constant(DVec3::ONE),
            Factor::Whole(own) => own.track(),
            Factor::Number(own) => own.track_of(DVec3::splat),
        };
        check_products(vectors.iter().copied(), &course, rule, Self::from)?;
        let along = |axis| canvas.carry(&Vec::from_iter(vectors.iter().map(|own| own[axis])));
        let [x, y, z] = [0_usize, 1, 2].map(along);
        let map: Arc<[DVec3]> = (0..x.len()).map(|i| DVec3::new(x[i], y[i], z[i])).collect();
        Ok(physics::Mapped {
            course,
            map: Some(map),
        })
    }
}

impl Paint for bool {
    type Kept = bool;

    fn paint(
        canvas: Canvas,
        entries: &Entries,
        factor: &Factor<bool>,
        rule: &Rule,
    ) -> Result<physics::Mapped<bool>> {
        let Entries::Numbers(numbers) = entries else {
            return Err(too_wide(3));
        };
        let mut share = rule.at_least(0.0).at_most(1.0);
        share = share.otherwise("give true or false, or a number that is true from 0.5 up");
        check_products(
            numbers.iter().copied(),
            &Track::constant(1.0),
            &share,
            |n| [n],
        )?;
        let flags = Vec::from_iter(numbers.iter().map(|&number| f64::from(number >= 0.5)));
        // A point between vertices collides only if they all do.
        let carried = canvas.carry(&flags);
        Ok(physics::Mapped {
            course: match factor {
                Factor::Whole(own) => own.track(),
                _ => Track::constant(true),
            },
            map: Some(carried.into_iter().map(|share| share > 0.999).collect()),
        })
    }
}
