//! A body's mesh through the times of an export.

use std::cell::RefCell;

use glam::{DMat3, DQuat, DVec3};
use pliant_formats::results::Placement;

use super::Recording;
use super::shape::UserMesh;
use super::timing::Sample;
use crate::Result;

/// Points move as one if they miss by no more than this share of their size.
const RIGID: f64 = 1e-9;

/// The rigid motion that takes each point of `from` to that of `to`, if there is one.
pub(super) fn fit(from: &[DVec3], to: &[DVec3]) -> Option<Placement> {
    if from == to {
        let (rotation, position) = (DQuat::IDENTITY, DVec3::ZERO);
        return Some(Placement { rotation, position });
    }
    let farthest = |measure: &dyn Fn(DVec3) -> f64| {
        let measures = from.iter().map(|&point| measure(point - from[0])).zip(0..);
        measures.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (size, along): (_, usize) = farthest(&DVec3::length)?;
    let (_, across) = farthest(&|arm| arm.cross(from[along] - from[0]).length())?;
    let axes = |points: &[DVec3]| {
        let x = (points[along] - points[0]).try_normalize()?;
        let z = x.cross(points[across] - points[0]).try_normalize()?;
        Some(DMat3::from_cols(x, z.cross(x), z))
    };
    let rotation = DQuat::from_mat3(&(axes(to)? * axes(from)?.transpose())).normalize();
    let position = to[0] - rotation * from[0];
    let placement = Placement { rotation, position };
    let reach = RIGID * size + 1e-13 * (from[0].length() + to[0].length());
    let mut pairs = placement.apply(from).into_iter().zip(to);
    (pairs.all(|(own, &to)| own.distance(to) <= reach)).then_some(placement)
}

pub(super) struct Motion<'a> {
    recording: &'a Recording,
    body: usize,
    pub mesh: &'a UserMesh,
    /// The mesh at the first frame; if it is rigid, about its middle. Players move a node's origin
    /// in straight lines between frames, so a turning body would swerve if that lay far from it.
    pub points: Vec<DVec3>,
    /// If it moves as a whole, where those are in each frame; or one, if it does not move.
    placements: Option<Vec<Placement>>,
    /// The frames that were read last.
    recent: RefCell<Vec<(usize, Vec<DVec3>)>>,
}

impl<'a> Motion<'a> {
    /// Reads all the frames of a body that may be rigid, and tells `advance` of each.
    pub fn new(
        recording: &'a Recording,
        body: usize,
        advance: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Self> {
        let mesh = recording.mesh(body)?;
        let mut motion = Self {
            recording,
            body,
            mesh,
            points: mesh.start.clone(),
            placements: None,
            recent: RefCell::default(),
        };
        if mesh.may_be_rigid {
            let corner = |pick| (mesh.first.iter().copied()).fold(mesh.first[0], pick);
            let [low, high] = [DVec3::min, DVec3::max].map(corner);
            let middle = low.midpoint(high);
            motion.placements = motion.fit_all(middle, advance)?;
            if motion.placements.is_some() {
                motion.points.iter_mut().for_each(|point| *point -= middle);
            }
        }
        Ok(motion)
    }

    fn fit_all(
        &self,
        middle: DVec3,
        advance: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Option<Vec<Placement>>> {
        let files = &self.recording.bodies[self.body].files;
        let (rotation, position) = (DQuat::IDENTITY, middle);
        let mut all = vec![Placement { rotation, position }];
        for frame in 1..files.len() {
            let mut placement = all[frame - 1];
            if files[frame] != files[frame - 1] {
                let points = self.recording.points(self.body, frame)?;
                let Some(Placement { rotation, position }) = fit(&self.mesh.first, &points) else {
                    return Ok(None);
                };
                // Of a rotation's two quaternions, the one that is reached the short way round.
                placement.rotation = rotation * rotation.dot(placement.rotation).signum();
                placement.position = position + rotation * middle;
            }
            all.push(placement);
            advance(frame)?;
        }
        if all.iter().all(|&own| own == all[0]) {
            all.truncate(1);
        }
        Ok(Some(all))
    }

    pub fn is_still(&self) -> bool {
        self.placements.as_ref().is_some_and(|all| all.len() == 1)
    }

    /// If it moves as a whole, where its [`points`](Self::points) are then.
    pub fn placement(&self, sample: Sample) -> Option<Placement> {
        let all = self.placements.as_ref()?;
        let [from, to] = [0, 1].map(|on| all[(sample.frame + on).min(all.len() - 1)]);
        Some(Placement {
            rotation: from.rotation.slerp(to.rotation, sample.share).normalize(),
            position: from.position.lerp(to.position, sample.share),
        })
    }

    /// Its vertices then.
    pub fn positions(&self, sample: Sample) -> Result<Vec<DVec3>> {
        if let Some(placement) = self.placement(sample) {
            return Ok(placement.apply(&self.points));
        }
        let mut points = self.frame(sample.frame)?;
        if sample.share > 0.0 {
            for (point, next) in points.iter_mut().zip(self.frame(sample.frame + 1)?) {
                *point = point.lerp(next, sample.share);
            }
        }
        Ok(points)
    }

    fn frame(&self, frame: usize) -> Result<Vec<DVec3>> {
        let mut recent = self.recent.borrow_mut();
        if let Some((_, points)) = recent.iter().find(|own| own.0 == frame) {
            return Ok(points.clone());
        }
        let points = (self.mesh).follow(&self.recording.points(self.body, frame)?);
        recent.retain(|own| own.0 + 1 == frame);
        recent.push((frame, points.clone()));
        Ok(points)
    }
}
