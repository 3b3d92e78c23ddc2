//! A tree of oriented boxes over a rigid surface.
//!
//! A box that lies along its triangles is as thin as they are flat, so two parts that mate are told
//! apart long before their triangles are reached, and a long sliver holds little else. Each node
//! takes the tightest of three frames, and is split where its halves have the least surface. Large
//! nodes make both choices on a sample; only the box itself is taken over every triangle.

use glam::{DMat3, DVec3, Mat3A, Vec3A};

use crate::Bounds;
use crate::tree::Node;

/// The most triangles on which a frame and a split are chosen.
const SAMPLE: usize = 48;
/// From this depth on nodes are halved, which bounds every recursion.
const DEEP: usize = 40;

/// A node with its box. Single precision only rules pairs out, and allows for its round-off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OrientedBox {
    /// Its columns are the box's axes.
    pub axes: Mat3A,
    pub half: Vec3A,
    pub center: DVec3,
    pub node: Node,
}

/// The nodes in depth-first order, the root first.
#[derive(Clone, Debug, Default)]
pub(crate) struct OrientedTree {
    pub boxes: Vec<OrientedBox>,
    /// For each node, the union of its triangles' marks.
    pub marks: Vec<u8>,
}

type Corners = [DVec3; 3];

impl OrientedTree {
    pub fn new(points: &[DVec3], triangles: &[[u32; 3]], marks: &[u8]) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|vertex| points[vertex as usize]);
        let mut faces: Vec<(Corners, u32)> = triangles.iter().map(corners).zip(0..).collect();
        let mut boxes = Vec::with_capacity(2 * faces.len());
        if !faces.is_empty() {
            grow(&mut faces, DMat3::IDENTITY, 0, &mut boxes);
        }
        let mut unions = vec![0; boxes.len()];
        for (index, each) in boxes.iter().enumerate().rev() {
            unions[index] = match each.node {
                Node::Leaf(face) => marks[face as usize],
                Node::Branch(second) => unions[index + 1] | unions[second as usize],
            };
        }
        Self {
            boxes,
            marks: unions,
        }
    }
}

fn grow(faces: &mut [(Corners, u32)], parent: DMat3, depth: usize, boxes: &mut Vec<OrientedBox>) {
    let (index, origin) = (boxes.len(), faces[0].0[0]);
    let sample = || faces.iter().step_by(faces.len().div_ceil(SAMPLE));
    let axes = match &*faces {
        [(only, _)] => triangle_axes(only),
        _ => tightest_axes(sample().map(|face| &face.0), parent),
    };
    let rows = axes.transpose();
    let local = |corners: &Corners| Bounds::around(corners.map(|p| rows * (p - origin)));
    let bounds = (faces.iter()).fold(Bounds::EMPTY, |all, face| all.union(local(&face.0)));
    boxes.push(OrientedBox {
        axes: axes.as_mat3().into(),
        half: (0.5 * bounds.extents()).as_vec3a(),
        center: origin + axes * bounds.center(),
        node: Node::Leaf(faces[0].1),
    });
    let middle = match faces.len() {
        1 => return,
        2 => 1,
        count => {
            let (axis, share) = best_split(sample().map(|face| local(&face.0)));
            let share = if depth < DEEP { share } else { 0.5 };
            let middle = ((share * count as f64).round() as usize).clamp(1, count - 1);
            let key = |corners: &Corners| {
                let [a, b, c] = corners.map(|p| axes.col(axis).dot(p - origin));
                a.min(b).min(c) + a.max(b).max(c)
            };
            partition(faces, middle, key);
            middle
        }
    };
    let (first, second) = faces.split_at_mut(middle);
    grow(first, axes, depth + 1, boxes);
    boxes[index].node = Node::Branch(boxes.len() as u32);
    grow(second, axes, depth + 1, boxes);
}

/// Moves the `count` faces of least key to the front.
fn partition(faces: &mut [(Corners, u32)], count: usize, key: impl Fn(&Corners) -> f64) {
    let mut keys: Vec<(f64, u32)> = faces.iter().map(|face| key(&face.0)).zip(0..).collect();
    keys.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let (front, back) = keys.split_at(count);
    let late = front.iter().filter(|key| key.1 as usize >= count);
    let early = back.iter().filter(|key| (key.1 as usize) < count);
    for (a, b) in late.zip(early) {
        faces.swap(a.1 as usize, b.1 as usize);
    }
}

/// Half the surface of a box.
fn area(bounds: &Bounds) -> f64 {
    let DVec3 { x, y, z } = bounds.extents();
    x * y + y * z + z * x
}

/// The axis, and the share of the boxes before the cut, for which the halves cost least to visit.
fn best_split(sample: impl Iterator<Item = Bounds>) -> (usize, f64) {
    let mut boxes: Vec<Bounds> = sample.collect();
    let (count, mut best) = (boxes.len(), (f64::INFINITY, 0, 0.5));
    let mut after = [0.0; SAMPLE];
    for axis in 0..3 {
        boxes.sort_by(|a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        let mut all = Bounds::EMPTY;
        for cut in (1..count).rev() {
            all = all.union(boxes[cut]);
            after[cut] = area(&all) * (count - cut) as f64;
        }
        all = Bounds::EMPTY;
        for cut in 1..count {
            all = all.union(boxes[cut - 1]);
            let cost = area(&all) * cut as f64 + after[cut];
            if cost < best.0 && cut.min(count - cut) >= count / 8 {
                best = (cost, axis, cut as f64 / count as f64);
            }
        }
    }
    (best.1, best.2)
}

/// The frame of a triangle's longest side and its normal.
fn triangle_axes(&[a, b, c]: &Corners) -> DMat3 {
    let longer = |u: DVec3, v: DVec3| match u.length_squared() >= v.length_squared() {
        true => u,
        false => v,
    };
    orthonormal(longer(longer(b - a, c - b), a - c), (b - a).cross(c - a))
}

/// A frame whose first axis is `along`, and whose last is as near to `normal` as it can be.
fn orthonormal(along: DVec3, normal: DVec3) -> DMat3 {
    let x = along.normalize_or(DVec3::X);
    let y = normal.cross(x).normalize_or_zero();
    match y != DVec3::ZERO && y.dot(x).abs() < 1e-12 {
        true => DMat3::from_cols(x, y, x.cross(y)),
        false => {
            let (y, z) = x.any_orthonormal_pair();
            DMat3::from_cols(x, y, z)
        }
    }
}

/// The best of the parent's frame, the largest triangle's, and the principal axes of the area.
fn tightest_axes<'a>(sample: impl Iterator<Item = &'a Corners> + Clone, parent: DMat3) -> DMat3 {
    let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let (mut total, mut mean, mut moment) = (0.0, DVec3::ZERO, DMat3::ZERO);
    let mut largest = (0.0, sample.clone().next().unwrap_or(&[DVec3::ZERO; 3]));
    let origin = largest.1[0];
    for corners in sample.clone() {
        let [a, b, c] = corners.map(|p| p - origin);
        let (weight, sum) = ((b - a).cross(c - a).length(), a + b + c);
        total += weight;
        mean += sum * (weight / 3.0);
        moment += (outer(a) + outer(b) + outer(c) + outer(sum)) * (weight / 12.0);
        if weight > largest.0 {
            largest = (weight, corners);
        }
    }
    let principal = principal_axes(moment * total.recip() - outer(mean / total));
    let cost = |axes: &DMat3| {
        let rows = axes.transpose();
        let points = sample.clone().flatten().map(|&p| rows * (p - origin));
        let bounds = Bounds::around(points);
        // Thinness is what parts two surfaces that lie along each other.
        area(&bounds) + bounds.extents().min_element() * bounds.extents().element_sum()
    };
    let frames = [parent, triangle_axes(largest.1), principal].map(|axes| (cost(&axes), axes));
    let best = frames
        .into_iter()
        .reduce(|a, b| if b.0 < a.0 { b } else { a });
    best.map_or(parent, |best| best.1)
}

/// Roughly the eigenvectors of a covariance, by the power method on it and on its adjugate.
fn principal_axes(covariance: DMat3) -> DMat3 {
    let dominant = |mut matrix: DMat3| {
        for _ in 0..3 {
            matrix *= matrix.diagonal().element_sum().recip();
            matrix *= matrix;
            matrix *= matrix;
        }
        matrix.col(matrix.diagonal().max_position())
    };
    let [x, y, z] = [0, 1, 2].map(|column| covariance.col(column));
    let normal = dominant(DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)));
    let along = dominant(covariance).reject_from(normal);
    orthonormal(along, normal)
}
