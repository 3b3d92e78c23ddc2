//! Repair of a surface's winding.
//!
//! Triangles that meet in pairs along edges form a patch, which gets one winding. A patch that is
//! closed, alone or with those it meets at non-manifold edges, is a shell. A shell inside an even
//! number of others points outward; any other bounds a cavity and points into it.
//!
//! A point is inside a shell if the shell's solid angle there is `4 pi`. A triangle with corners
//! `a`, `b`, `c` relative to the point adds (Van Oosterom and Strackee, 1983)
//!
//! ```text
//! 2 atan2(a . b x c, |a||b||c| + (a . b)|c| + (b . c)|a| + (c . a)|b|)
//! ```

use std::f64::consts::TAU;

use glam::DVec3;

use crate::topology::{Sides, is_collapsed};
use crate::vertices::{area_vector, bounds, corners, signed_volume};
use crate::{MeshError, TriMesh};

/// How many points, beside its six outermost, decide whether a shell lies inside another.
const PROBE_COUNT: usize = 48;

/// A surface after its winding was repaired.
#[derive(Clone, Debug, PartialEq)]
pub struct Oriented {
    /// Its vertices and triangles keep their order.
    pub mesh: TriMesh,
    /// How many triangles had their second and third index swapped.
    pub flipped_count: usize,
    /// The middle of each closed part that faced outward inside another that did, and is now a cavity.
    pub buried: Vec<DVec3>,
}

impl TriMesh {
    /// The mesh [welded](Self::welded) and [oriented](Self::oriented).
    ///
    /// It is oriented before welding too: once two parts that touch are joined, one that is inside
    /// out can no longer be told from the other, and its volume would be subtracted.
    pub fn repaired(&self, merge_distance: f64) -> Result<Oriented, MeshError> {
        Ok(self.repaired_from(merge_distance)?.0)
    }

    /// The repaired mesh, and the index in it of each given vertex.
    pub(crate) fn repaired_from(
        &self,
        merge_distance: f64,
    ) -> Result<(Oriented, Vec<Option<u32>>), MeshError> {
        let Oriented {
            mesh: apart,
            mut buried,
            ..
        } = self.oriented();
        let (welded, sources) = apart.welded_from(merge_distance)?;
        let Oriented {
            mesh, buried: more, ..
        } = welded.mesh.oriented();
        buried.extend(more);
        let is_flipped = |&(at, &source): &(usize, &usize)| {
            let at_first = self.triangles[source] != apart.triangles[source];
            at_first != (welded.mesh.triangles[at] != mesh.triangles[at])
        };
        let flipped_count = sources.iter().enumerate().filter(is_flipped).count();
        let oriented = Oriented {
            mesh,
            flipped_count,
            buried,
        };
        Ok((oriented, welded.index))
    }

    /// Winds each connected part consistently, and closed parts away from the material.
    ///
    /// An open part takes the winding that most of its area has. Closed parts that overlap without
    /// one holding the other all point outward. A one-sided surface keeps a seam.
    pub fn oriented(&self) -> Oriented {
        let mut mesh = self.clone();
        let sides = Sides::of_triangles(self.triangles());
        let patches = wind_patches(&mut mesh, &sides);
        let shells: Vec<_> = closed_parts(&mesh, &sides, patches)
            .into_iter()
            .map(|members| Shell::new(&mesh, members))
            .collect();
        let mut buried = Vec::new();
        for shell in &shells {
            let holders = Vec::from_iter(shells.iter().filter(|other| other.holds(shell)));
            if (shell.volume < 0.0) != (holders.len() % 2 == 1) {
                flip(&mut mesh, &shell.members);
                let nearest = (holders.iter().map(|own| own.volume))
                    .min_by(|a, b| a.abs().total_cmp(&b.abs()));
                if shell.volume > 0.0 && nearest.is_some_and(|volume| volume > 0.0) {
                    buried.push(shell.bounds[0].midpoint(shell.bounds[1]));
                }
            }
        }
        let pairs = self.triangles().iter().zip(mesh.triangles());
        let flipped_count = pairs.filter(|(before, after)| before != after).count();
        Oriented {
            mesh,
            flipped_count,
            buried,
        }
    }
}

fn flip(mesh: &mut TriMesh, members: &[usize]) {
    for &triangle in members {
        mesh.triangles[triangle].swap(1, 2);
    }
}

/// For each triangle, its neighbours and whether each is wound against it.
type Links = Vec<Vec<(usize, bool)>>;

fn links(triangle_count: usize, sides: &Sides<2>, joins: impl Fn(usize) -> bool) -> Links {
    let mut links = vec![Vec::new(); triangle_count];
    for group in sides.groups().filter(|group| joins(group.len())) {
        for pair in group.windows(2) {
            let [a, b] = [pair[0].element as usize, pair[1].element as usize];
            let opposed = pair[0].reversed == pair[1].reversed;
            links[a].push((b, opposed));
            links[b].push((a, opposed));
        }
    }
    links
}

/// Takes the `pending` triangles in connected sets, each with its winding against the set's first.
fn components(links: &Links, mut pending: Vec<bool>) -> Vec<Vec<(usize, bool)>> {
    let mut components = Vec::new();
    for seed in 0..links.len() {
        if !std::mem::take(&mut pending[seed]) {
            continue;
        }
        let mut members = vec![(seed, false)];
        let mut next = 0;
        while let Some(&(triangle, against_seed)) = members.get(next) {
            for &(neighbour, opposed) in &links[triangle] {
                if std::mem::take(&mut pending[neighbour]) {
                    members.push((neighbour, against_seed != opposed));
                }
            }
            next += 1;
        }
        components.push(members);
    }
    components
}

/// Gives each patch the winding of most of its area, and returns the patches.
fn wind_patches(mesh: &mut TriMesh, sides: &Sides<2>) -> Vec<Vec<usize>> {
    let areas: Vec<_> = mesh
        .corners()
        .map(|points| area_vector(points).length())
        .collect();
    let pending = mesh
        .triangles()
        .iter()
        .map(|&triangle| !is_collapsed(triangle))
        .collect();
    let mut patches = Vec::new();
    for patch in components(&links(areas.len(), sides, |count| count == 2), pending) {
        let [along, against] = [false, true].map(|wanted| -> Vec<usize> {
            patch
                .iter()
                .filter(|member| member.1 == wanted)
                .map(|member| member.0)
                .collect()
        });
        let area = |members: &[usize]| members.iter().map(|&member| areas[member]).sum::<f64>();
        flip(
            mesh,
            if area(&along) < area(&against) {
                &along
            } else {
                &against
            },
        );
        patches.push([along, against].concat());
    }
    patches
}

fn closed_parts(mesh: &TriMesh, sides: &Sides<2>, patches: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let is_closed = |members: &Vec<usize>| {
        let triangles: Vec<_> = members
            .iter()
            .map(|&member| mesh.triangles()[member])
            .collect();
        Sides::of_triangles(&triangles).unbalanced_count() == 0
    };
    let (mut closed, open): (Vec<_>, Vec<_>) = patches.into_iter().partition(is_closed);
    let mut pending = vec![false; mesh.triangles().len()];
    for triangle in open.into_iter().flatten() {
        pending[triangle] = true;
    }
    let joined = components(&links(pending.len(), sides, |_| true), pending);
    let joined = joined
        .iter()
        .map(|part| part.iter().map(|member| member.0).collect());
    closed.extend(joined.filter(is_closed));
    closed
}

/// A closed, consistently wound part of a surface.
struct Shell {
    members: Vec<usize>,
    triangles: Vec<[DVec3; 3]>,
    bounds: [DVec3; 2],
    /// Negative if it points inward.
    volume: f64,
}

impl Shell {
    fn new(mesh: &TriMesh, members: Vec<usize>) -> Self {
        let points = |&member: &usize| corners(mesh.vertices(), mesh.triangles()[member]);
        let triangles: Vec<_> = members.iter().map(points).collect();
        let bounds = bounds(triangles.iter().flatten().copied());
        let volume = triangles
            .iter()
            .map(|&[a, b, c]| signed_volume([bounds[0], a, b, c]))
            .sum();
        Self {
            members,
            triangles,
            bounds,
            volume,
        }
    }

    fn holds(&self, inner: &Self) -> bool {
        self.volume.abs() > inner.volume.abs()
            && self.bounds[0].cmple(inner.bounds[0]).all()
            && self.bounds[1].cmpge(inner.bounds[1]).all()
            && inner
                .probes()
                .all(|point| self.solid_angle(point).abs() > TAU)
    }

    /// Points just inside the shell, so that one that touches another is still told from it.
    fn probes(&self) -> impl Iterator<Item = DVec3> {
        let points = self.triangles.as_flattened();
        let outermost = (0..6).filter_map(move |side| {
            let (axis, limit) = (side / 2, self.bounds[side % 2]);
            points.iter().position(|point| point[axis] == limit[axis])
        });
        let spread = (0..points.len()).step_by(points.len().div_ceil(PROBE_COUNT));
        outermost.chain(spread).map(move |corner| {
            let [a, b, c] = self.triangles[corner / 3];
            let normal = area_vector([a, b, c]);
            let inward = -self.volume.signum() * normal.normalize_or_zero();
            points[corner].lerp((a + b + c) / 3.0, 0.01) + 1e-6 * normal.length().sqrt() * inward
        })
    }

    fn solid_angle(&self, point: DVec3) -> f64 {
        let of_triangle = |triangle: &[DVec3; 3]| {
            let [a, b, c] = triangle.map(|corner| (corner - point).normalize_or_zero());
            2.0 * a
                .dot(b.cross(c))
                .atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        self.triangles.iter().map(of_triangle).sum()
    }
}
