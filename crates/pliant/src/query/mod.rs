//! The contact query on its own.

mod body;
mod contacts;
mod pairs;
mod sweep;

use glam::DVec3;

pub use body::QueryBody;
use body::{Member, Whereabouts};
pub use contacts::ContactPoint;

use crate::model::{Remarks, find};
use crate::wording::{count, length};
use crate::{Error, Pose, Result};

/// Contact detection without a world, for a time stepper of your own: shapes, poses and
/// thicknesses go in, and points, normals and gaps come out.
///
/// Here a ball falls on a thin plate, in steps much longer than the plate is thick:
///
/// ```
/// use pliant::{BoxShape, ContactQuery, Destination, Pose, QueryBody, SphereShape};
///
/// let mut query = ContactQuery::new();
/// query.add("ball", QueryBody::new(SphereShape::new(0.01), 1e-3).position([0.0, 0.0, 1.0]))?;
/// query.add("plate", QueryBody::new(BoxShape::new([1.0, 1.0, 1e-3]), 1e-3))?;
///
/// let (step, mut speed) = (0.02, 0.0);
/// for _ in 0..100 {
///     speed -= 9.81 * step;
///     for contact in query.contacts(1e-3)? {
///         // Fast enough to leave the layers just touching, and no faster.
///         speed = f64::max(speed, contact.overlap / (step * contact.normal[2]));
///     }
///     let mut pose = query.pose("ball")?;
///     pose.position[2] += speed * step;
///     query.advance(&[("ball", Destination::Pose(pose))])?;
/// }
/// let height = query.pose("ball")?.position[2];
/// assert!((height - (1e-3 + 2e-3 + 0.01)).abs() < 1e-12);
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ContactQuery {
    members: Vec<Member>,
    warnings: Vec<String>,
}

/// Where a body of a [`ContactQuery`] is to go.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Destination<'a> {
    /// For a rigid body.
    Pose(Pose),
    /// For a body that deforms: a position in the world for each of its vertices.
    Vertices(&'a [[f64; 3]]),
}

impl ContactQuery {
    /// A query without bodies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a body, and returns its place among the [`names`](Self::names).
    pub fn add(&mut self, name: &str, body: QueryBody) -> Result<usize> {
        if self.names().any(|known| known == name) {
            let error = Error::scene(format!("there is a body named `{name}` already"));
            return Err(error.with_remedy("choose another name"));
        }
        let mut remarks = Remarks::default();
        let member = Member::new(name, &body, &mut remarks).map_err(|error| error.under(name))?;
        self.members.push(member);
        let named = remarks
            .warnings
            .iter()
            .map(|text| format!("`{name}`: {text}"));
        self.warnings.extend(named);
        Ok(self.members.len() - 1)
    }

    /// Lets two bodies pass through each other.
    pub fn ignore(&mut self, first: &str, second: &str) -> Result<()> {
        let (a, b) = (self.find(first)?, self.find(second)?);
        if a == b {
            let error = Error::scene("a body cannot ignore itself").under(first);
            return Err(error.with_remedy("add it with `self_contact` off"));
        }
        self.members[a.min(b)].ignored.push(a.max(b));
        Ok(())
    }

    /// The names of the bodies, in the order in which they were added.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.members.iter().map(|member| &*member.name)
    }

    /// Likely mistakes in the shapes that were added.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Where a rigid body is.
    pub fn pose(&self, name: &str) -> Result<Pose> {
        match self.members[self.find(name)?].whereabouts {
            Whereabouts::Pose(pose) => Ok(Pose::of(pose)),
            Whereabouts::Vertices(_) => Err(has_no_pose().under(name)),
        }
    }

    /// A body's vertices in the world, in the order of its shape or file.
    pub fn vertices(&self, name: &str) -> Result<Vec<[f64; 3]>> {
        let member = &self.members[self.find(name)?];
        Ok(match &member.whereabouts {
            Whereabouts::Pose(pose) => member
                .given
                .iter()
                .map(|&own| pose.apply(own).into())
                .collect(),
            Whereabouts::Vertices(vertices) => vertices.iter().map(DVec3::to_array).collect(),
        })
    }

    /// The triangles by which a body collides, as indices of its [`vertices`](Self::vertices). Of
    /// vertices that were welded, the first stands for all. A plane and a rigid sphere have none.
    pub fn triangles(&self, name: &str) -> Result<Vec<[u32; 3]>> {
        let member = &self.members[self.find(name)?];
        let triangles = member
            .shape
            .surface()
            .map_or(&[][..], |surface| surface.triangles());
        let given = |triangle: &[u32; 3]| triangle.map(|point| member.sources[point as usize]);
        Ok(triangles.iter().map(given).collect())
    }

    /// The bytes that a body's distance field has filled so far; 0 if it has none.
    pub fn field_bytes(&self, name: &str) -> Result<usize> {
        let surface = self.members[self.find(name)?].shape.surface();
        Ok(surface.map_or(0, |surface| surface.field_bytes()))
    }

    /// Puts a rigid body somewhere at once, whatever is there or on the way.
    pub fn set_pose(&mut self, name: &str, pose: Pose) -> Result<()> {
        self.put(name, Destination::Pose(pose))
    }

    /// Puts the vertices of a body that deforms somewhere at once, whatever is there or on the way.
    pub fn set_vertices(&mut self, name: &str, vertices: &[[f64; 3]]) -> Result<()> {
        self.put(name, Destination::Vertices(vertices))
    }

    fn put(&mut self, name: &str, destination: Destination) -> Result<()> {
        let (body, whereabouts) = self.checked(name, destination)?;
        self.members[body].put(whereabouts);
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize> {
        find("body", name, self.names())
    }

    /// A body's place, and a destination that suits it.
    fn checked(&self, name: &str, destination: Destination) -> Result<(usize, Whereabouts)> {
        let body = self.find(name)?;
        let whereabouts = suited(&self.members[body], destination);
        Ok((body, whereabouts.map_err(|error| error.under(name))?))
    }
}

fn suited(member: &Member, destination: Destination) -> Result<Whereabouts> {
    // Further out, rounding would eat into the layer.
    let reach = 1e-4 * member.thickness / f64::EPSILON;
    let is_lost = |point: &[f64; 3]| !point.iter().all(|coordinate| coordinate.abs() < reach);
    let lost = || {
        let error = Error::scene(format!(
            "must be finite, and within {} of the origin",
            length(reach)
        ));
        error.with_remedy("if a time stepper has diverged, shorten its step")
    };
    match (&member.whereabouts, destination) {
        (Whereabouts::Pose(_), Destination::Pose(pose)) if is_lost(&pose.position) => {
            Err(lost().under("position"))
        }
        (Whereabouts::Pose(_), Destination::Pose(pose)) => pose.checked().map(Whereabouts::Pose),
        (Whereabouts::Vertices(now), Destination::Vertices(rows)) => {
            if rows.len() != now.len() {
                let (wanted, found) = (count(now.len(), "row", "rows"), rows.len());
                let error = Error::scene(format!("expected {wanted}, found {found}"));
                return Err(error
                    .with_remedy("give one for each of its `vertices`")
                    .under("vertices"));
            }
            match rows.iter().position(is_lost) {
                Some(row) => Err(lost().in_item(row).under("vertices")),
                None => Ok(Whereabouts::Vertices(
                    rows.iter().map(|&row| row.into()).collect(),
                )),
            }
        }
        (Whereabouts::Vertices(_), _) => Err(has_no_pose()),
        (Whereabouts::Pose(_), _) => {
            Err(Error::scene("it is rigid, so its vertices cannot be set")
                .with_remedy("give it a pose, or add it with `deforms` on"))
        }
    }
}

fn has_no_pose() -> Error {
    Error::scene("it deforms, so it has no pose").with_remedy("use its vertices")
}
