//! Walks the oriented boxes of two rigid surfaces, in the frame of the one that turns less.
//!
//! Let `B(t)` be the frame of that base, which is linear in time, and let a point of the other
//! surface be at `q0` and `q1` in that frame at the ends. Its straight path in the world is
//!
//! `B(t) ((1 - t) q0 + t q1) + t (1 - t) (B1 - B0) (q1 - q0)`.
//!
//! So it is nearly straight in the base's frame too, and the margin grows by the last term, which
//! vanishes if the base does not turn or the two move as one. Each of the six axes of two boxes
//! rules out a span of time, and a pair of nodes is dropped once none is left.

use glam::{DAffine3, DMat3, DVec3, Mat3A, Vec3A};

use crate::Margins;
use crate::oriented::{OrientedBox, OrientedTree};
use crate::surface::{CORNERS, SIDES};
use crate::tree::Node;
use crate::walker::{Triangle, Walker};
use crate::window::Window;

/// The round-off of a test, as a share of the sum of the lengths in it.
const ROUND_OFF: f32 = 2e-6;

/// A node of the moving surface, in the base's frame.
struct Moving {
    /// At both ends of the path, a parallelepiped: its centre, and its half sides as columns.
    centers: [DVec3; 2],
    halves: [Mat3A; 2],
    /// Its rows are three unit directions along which it is thin.
    rows: Mat3A,
    /// How far it reaches along those.
    reaches: [Vec3A; 2],
    /// The margins of the way and of the end, with its own share of the errors.
    margins: [f32; 2],
    size: f32,
    index: u32,
    node: Node,
    marks: u8,
}

/// Two rigid surfaces.
pub(crate) struct Relative<'a> {
    /// The base, and the other.
    walkers: [Walker<'a>; 2],
    /// Whether the base was given second.
    swapped: bool,
    base: &'a OrientedTree,
    other: &'a OrientedTree,
    /// From the other's frame into the base's.
    maps: [DAffine3; 2],
    linear: [Mat3A; 2],
    /// In the base's frame.
    margins: [f32; 2],
    /// How far a path may bend in the base's frame, as a share of its length there.
    bend: f32,
    /// Marks that every node is taken to have.
    assumed: u8,
}

fn norm(matrix: DMat3) -> f64 {
    let DMat3 {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = matrix;
    (x * x + y * y + z * z).element_sum().sqrt()
}

/// A bound under the factor by which any frame between two changes a length; none if it is small.
pub(crate) fn least_stretch([from, to]: [DMat3; 2]) -> Option<f64> {
    let least = |a: DMat3, b: DMat3| {
        // Gershgorin's bound on the eigenvalues of the symmetric part.
        let product = a.transpose() * b;
        let gram = (product + product.transpose()) * 0.5;
        (2.0 * gram.diagonal() - gram.abs() * DVec3::ONE).min_element()
    };
    let ends = least(from, from).min(least(to, to));
    let squared = 0.5 * (ends + least(from, to).min(ends));
    (squared > 0.05 * norm(from).max(norm(to)).powi(2)).then(|| squared.sqrt())
}

/// How far a parallelepiped reaches along the rows of a matrix, given their product.
#[inline]
fn reach(product: Mat3A) -> Vec3A {
    product.x_axis.abs() + product.y_axis.abs() + product.z_axis.abs()
}

/// Of two boxes the larger is split: by surface, as splitting a bundle of slivers leaves it as long.
#[inline]
fn size(half: Vec3A) -> f32 {
    half.dot(Vec3A::new(half.y, half.z, half.x))
}

impl<'a> Relative<'a> {
    /// None unless both are rigid, and the base keeps its bulk along its path. With `sharp_only`,
    /// pairs of triangles that can meet only by seams and flat vertices are passed over.
    pub fn new(walkers: [Walker<'a>; 2], margins: Margins, sharp_only: bool) -> Option<Self> {
        let frames = [walkers[0].rigid_frames()?, walkers[1].rigid_frames()?];
        let turn = |side: usize| norm(frames[side][1].matrix3 - frames[side][0].matrix3);
        let side = usize::from(turn(1) < turn(0));
        let (own, other) = (frames[side], frames[1 - side]);
        let stretch = least_stretch(own.map(|frame| frame.matrix3))?;
        let maps = [0, 1].map(|end| own[end].inverse() * other[end]);
        let ends = walkers.iter().flat_map(|walker| walker.path.node_bounds(0));
        let origins = frames.as_flattened().iter().map(|frame| frame.translation);
        let places = ends
            .flat_map(|bounds| [bounds.low, bounds.high])
            .chain(origins);
        let round_off = 64.0 * f64::EPSILON * places.map(|p| p.abs().max_element()).sum::<f64>();
        Some(Self {
            walkers: [walkers[side], walkers[1 - side]],
            swapped: side == 1,
            base: &walkers[side].surface.oriented,
            other: &walkers[1 - side].surface.oriented,
            maps,
            linear: maps.map(|map| map.matrix3.as_mat3().into()),
            margins: [margins.way, margins.end].map(|m| ((m + round_off) / stretch) as f32),
            bend: (0.25 * turn(side) / stretch) as f32,
            assumed: if sharp_only { 0 } else { CORNERS | SIDES },
        })
    }

    /// Meets each pair of triangles that may come within the margins, in the order given to `new`.
    pub fn search(&self, meet: &mut impl FnMut(&Triangle, &Triangle, Window)) {
        self.across(0, &self.moving(0), Window::WHOLE, meet);
    }

    #[inline(always)]
    fn moving(&self, index: u32) -> Moving {
        let own = &self.other.boxes[index as usize];
        let turned = [self.linear[0] * own.axes, self.linear[1] * own.axes];
        let scaled = |end: usize| turned[end].mul_diagonal_scale(own.half.into());
        let center = |end: usize| self.maps[end].transform_point3(own.center);
        let (centers, halves) = ([center(0), center(1)], [scaled(0), scaled(1)]);
        let spread = reach(halves[1] - halves[0]);
        let Mat3A {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = (turned[0] + turned[1]).transpose();
        let lengths = (x * x + y * y + z * z).sqrt().recip();
        let rows = Mat3A::from_cols(x * lengths, y * lengths, z * lengths);
        let reaches = [reach(rows * halves[0]), reach(rows * halves[1])];
        let travel = ((centers[1] - centers[0]).as_vec3a().abs() + spread).length();
        let round_off = ROUND_OFF * (reach(halves[0]).max(reach(halves[1]))).element_sum();
        let margin = |margin: f32| margin * (1.0 + ROUND_OFF) + round_off;
        Moving {
            centers,
            halves,
            rows,
            reaches,
            margins: [
                margin(self.margins[0] + self.bend * travel),
                margin(self.margins[1]),
            ],
            size: size(own.half),
            index,
            node: own.node,
            marks: self.other.marks[index as usize] | self.assumed,
        }
    }

    fn across(
        &self,
        index: u32,
        moving: &Moving,
        window: Window,
        meet: &mut impl FnMut(&Triangle, &Triangle, Window),
    ) {
        let marks = self.base.marks[index as usize] | self.assumed;
        let has_pairs = (marks | moving.marks) & CORNERS != 0
            || (marks & SIDES != 0 && moving.marks & SIDES != 0);
        let own = &self.base.boxes[index as usize];
        let Some(window) = has_pairs.then(|| narrowed(window, own, moving)).flatten() else {
            return;
        };
        match (own.node, moving.node) {
            (Node::Leaf(face), Node::Leaf(other)) => {
                let both = [
                    self.walkers[0].triangle(face),
                    self.walkers[1].triangle(other),
                ];
                let first = usize::from(self.swapped);
                meet(&both[first], &both[1 - first], window);
            }
            (Node::Branch(second), other)
                if matches!(other, Node::Leaf(_)) || size(own.half) >= moving.size =>
            {
                self.across(index + 1, moving, window, meet);
                self.across(second, moving, window, meet);
            }
            (_, Node::Branch(second) | Node::Leaf(second)) => {
                self.across(index, &self.moving(moving.index + 1), window, meet);
                self.across(index, &self.moving(second), window, meet);
            }
        }
    }
}

/// What is left of a window after the axes of both boxes.
#[inline(always)]
fn narrowed(mut window: Window, own: &OrientedBox, moving: &Moving) -> Option<Window> {
    let from = (moving.centers[0] - own.center).as_vec3a();
    let to = (moving.centers[1] - own.center).as_vec3a();
    let round_off = ROUND_OFF * (from.abs().max(to.abs()) + own.half).element_sum();
    let margins = [moving.margins[0] + round_off, moving.margins[1] + round_off];
    let rows = own.axes.transpose();
    let along_own = |end: usize| own.half + reach(rows * moving.halves[end]);
    window.narrow(
        [rows * from, rows * to],
        [along_own(0), along_own(1)],
        margins,
    );
    if window.is_shut() {
        return None;
    }
    let (rows, [first, last]) = (moving.rows, moving.reaches);
    let base = (rows * own.axes).abs() * own.half;
    window.narrow(
        [rows * from, rows * to],
        [base + first, base + last],
        margins,
    );
    (!window.is_shut()).then_some(window)
}
