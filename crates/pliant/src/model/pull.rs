//! A solid's target and bone: the points that are pulled, and where to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::DVec3;
use pliant_physics::{self as physics, PullDefinition, PullParameters, PullStrength};

use super::animation::{self, Scaling, diagonal};
use super::inner_skin::InnerSkin;
use super::{Canvas, Outline, Remarks, SolidGeometry, Source};
use crate::scene::PullSettings;
use crate::wording::{count, length, list, point};
use crate::{Bone, Error, Result, Shape, Solid};

/// A bone's vertex may lie this share of the body's size outside it, as files round their numbers.
const ROUNDING: f64 = 1e-5;

/// What never changes about a target or a bone, beyond what the simulation holds.
#[derive(Debug)]
pub(crate) struct PullModel {
    /// `"target"` or `"bone"`.
    pub key: &'static str,
    pub is_animated: bool,
    /// Where its points are pulled to, in the body's own coordinates, and the triangles that show
    /// them, if they have any.
    pub goal: physics::Frames,
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex of its shape, the point that is pulled for it, if any.
    index: Vec<Option<u32>>,
    /// The file of that shape.
    file: Option<PathBuf>,
}

/// A solid, for which pulls are made.
pub(super) struct Flesh<'a> {
    pub geometry: &'a SolidGeometry,
    pub file: Option<&'a Path>,
    pub scaling: Scaling,
}

type Pull = (PullModel, PullDefinition);

impl Flesh<'_> {
    /// Its target, then its bone, if it has them.
    pub fn pulls(&self, solid: &Solid, remarks: &mut Remarks) -> Result<Vec<Pull>> {
        let mut pulls = Vec::new();
        if let Some(target) = &solid.target {
            let target = self.target(&target.shared, remarks);
            pulls.push(target.map_err(|error| error.under("target"))?);
        }
        if let Some(Bone { shared, inset, .. }) = &solid.bone {
            let bone = match &shared.shape {
                Some(shape) => self.bone(shared, shape, remarks),
                None => self.inset(shared, inset.unwrap_or_default(), remarks),
            };
            pulls.push(bone.map_err(|error| error.under("bone"))?);
        }
        Ok(pulls)
    }

    fn target(&self, settings: &PullSettings, remarks: &mut Remarks) -> Result<Pull> {
        let exterior = &self.geometry.exterior;
        let (mut rest, mut file) = (exterior.given.clone(), self.file);
        if let Some(shape) = &settings.shape {
            rest = self.outline(shape, Source::for_solid)?.0;
            file = shape.own_file();
            if rest.len() != exterior.given.len() {
                return Err(Error::scene(format!(
                    "has {}, but the body has {}",
                    count(rest.len(), "vertex", "vertices"),
                    exterior.given.len()
                ))
                .with_remedy("deform a copy of the body's shape; a `bone` can have any vertices")
                .under("shape"));
            }
            animation::warn_of_size("its target", &rest, &exterior.given, remarks);
        }
        // Vertices that are welded share one spring.
        let (mut points, mut first) = (Vec::new(), BTreeMap::new());
        let mut place = |(vertex, tie): (usize, Option<_>)| {
            let (tie, next) = (tie?, points.len() as u32);
            let welded = exterior.index[vertex].ok_or(vertex);
            let place = *first.entry(welded).or_insert(next);
            points.extend((place == next).then_some(tie));
            Some(place)
        };
        let ties = self.geometry.vertex_ties().into_iter().enumerate();
        let index = Vec::from_iter(ties.map(&mut place));
        let frames = self.frames(settings, rest, file, remarks)?;
        let key = settings.frames.as_ref().map_or("shape", |_| "frames");
        let goal = animation::welded(&frames, &index, &exterior.given)
            .map_err(|error| error.under(key))?;
        let triangles = self.skin_over(&index);
        Ok(pull("target", index, file, points, (goal, triangles)))
    }

    fn bone(&self, settings: &PullSettings, shape: &Shape, remarks: &mut Remarks) -> Result<Pull> {
        let (rest, triangles) = self.outline(shape, Source::for_rigid)?;
        let points = self.inside(&rest).map_err(|error| error.under("shape"))?;
        let index = (0..rest.len() as u32).map(Some).collect();
        let goal = self.frames(settings, rest, shape.own_file(), remarks)?;
        let file = shape.own_file();
        Ok(pull("bone", index, file, points, (goal, triangles)))
    }

    fn inset(&self, settings: &PullSettings, depth: f64, remarks: &mut Remarks) -> Result<Pull> {
        let exterior = &self.geometry.exterior;
        let inner = InnerSkin::new(self.geometry, depth).map_err(|error| error.under("inset"))?;
        remarks.note(format!(
            "its bone lies {} under the skin, on average",
            length(inner.mean_depth)
        ));
        let skin = self.frames(settings, exterior.given.clone(), self.file, remarks)?;
        let skin = animation::welded(&skin, &exterior.index, &exterior.given)
            .map_err(|e| e.under("frames"))?;
        let goal = animation::derived(&skin, inner.follow(&skin.positions));
        let ties = self.geometry.ties(&inner.rest());
        let points = ties.into_iter().map(|tie| tie.weights).collect();
        let index = (exterior.index.iter()).map(|&vertex| inner.point_of(vertex?));
        let index = Vec::from_iter(index);
        let triangles = self.skin_over(&index);
        Ok(pull("bone", index, self.file, points, (goal, triangles)))
    }

    /// The body's triangles, over the points that `index` names for its given vertices.
    fn skin_over(&self, index: &[Option<u32>]) -> Vec<[u32; 3]> {
        let exterior = &self.geometry.exterior;
        let mut points = vec![None; exterior.surface.vertices().len()];
        for (vertex, &point) in exterior.index.iter().zip(index) {
            if let Some(vertex) = *vertex {
                points[vertex as usize] = point;
            }
        }
        let over = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
            Some([a?, b?, c?])
        };
        Vec::from_iter(exterior.surface.triangles().iter().filter_map(over))
    }

    fn outline(
        &self,
        shape: &Shape,
        read: fn(&Shape) -> Result<Source>,
    ) -> Result<(Vec<DVec3>, Vec<[u32; 3]>)> {
        let in_shape = |error: Error| error.under("shape");
        let (vertices, triangles) = match Source::bare_points(shape).map_err(in_shape)? {
            Some(points) => (points, Vec::new()),
            None => match read(shape).map_err(in_shape)?.outline {
                Outline::Triangles(mesh) => (mesh.vertices().to_vec(), mesh.triangles().to_vec()),
                Outline::Tets(mesh) => (mesh.vertices().to_vec(), mesh.boundary()),
            },
        };
        let scale = self.scaling.of(shape.file());
        let vertices = vertices.into_iter().map(|own| own * scale);
        Ok((vertices.collect(), triangles))
    }

    fn frames(
        &self,
        settings: &PullSettings,
        rest: Vec<DVec3>,
        file: Option<&Path>,
        remarks: &mut Remarks,
    ) -> Result<physics::Frames> {
        match &settings.frames {
            None => Ok(physics::Frames::still(rest)),
            Some(frames) => animation::read(frames, (&rest, file), self.scaling, remarks)
                .map_err(|error| error.under("frames")),
        }
    }

    /// The nodes that carry a bone's vertices, which must all be in the body.
    fn inside(&self, vertices: &[DVec3]) -> Result<Vec<Vec<(u32, f64)>>> {
        let ties = self.geometry.ties(vertices);
        let reach = ROUNDING * diagonal(&self.geometry.exterior.given);
        let outside = Vec::from_iter((0..ties.len()).filter(|&own| ties[own].outside > reach));
        let by_distance = |a: &&usize, b: &&usize| ties[**a].outside.total_cmp(&ties[**b].outside);
        let Some(&furthest) = outside.iter().max_by(by_distance) else {
            return Ok(ties.into_iter().map(|tie| tie.weights).collect());
        };
        Err(Error::scene(format!(
            "has {} outside the body: {}, counted from 0; vertex {furthest} is {} out, at {}",
            count(outside.len(), "vertex", "vertices"),
            list(&outside),
            length(ties[furthest].outside),
            point(vertices[furthest])
        ))
        .with_remedy("model the bone inside the body at rest, in the same coordinates and unit")
        .with_vertices(outside))
    }
}

fn pull(
    key: &'static str,
    index: Vec<Option<u32>>,
    file: Option<&Path>,
    points: Vec<Vec<(u32, f64)>>,
    (goal, triangles): (physics::Frames, Vec<[u32; 3]>),
) -> Pull {
    let model = PullModel {
        key,
        is_animated: goal.positions.len() > 1,
        goal: goal.clone(),
        triangles,
        index,
        file: file.map(Path::to_owned),
    };
    (model, PullDefinition { points, goal })
}

impl PullModel {
    pub fn canvas(&self) -> Canvas<'_> {
        Canvas::Welded(&self.index, self.file.as_deref())
    }

    pub(super) fn parameters(&self, settings: &PullSettings) -> Result<PullParameters> {
        let number = |key, own, default| {
            self.canvas()
                .given_or::<PullSettings, f64>(key, own, default)
        };
        Ok(PullParameters {
            strength: match settings.stiffness {
                Some(_) => PullStrength::Stiffness(number("stiffness", &settings.stiffness, 0.0)?),
                None => PullStrength::Frequency(number("frequency", &settings.frequency, 0.0)?),
            },
            damping_ratio: number("damping_ratio", &settings.damping_ratio, 1.0)?,
        })
    }
}
