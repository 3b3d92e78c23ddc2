//! The link between two spheres, after Conti's filling spheres. Its energy is
//!
//! ```text
//! kE (L - L0)^2 / 2 + kF (theta_a^2 + theta_b^2) / 2 + kT phi^2 / 2
//! ```
//!
//! Each sphere carries the link's direction at rest along as a director `d`. `theta` is the angle
//! from that to the link's present direction `t`, and `phi` is the twist between the spheres that is
//! left once the shortest turn has brought one director onto the other. All are exact angles, up to
//! half a turn, and no rigid motion changes them. Viscosity adds the same form in the change of
//! these strains over a step, so it cannot slow a rigid motion either.
//!
//! Derivatives are by the spheres' moves and by small turns in world axes, `q <- exp(turn) q`.
//!
//! A haptic tick passes over the links three times. All that leads to the gradient is inlined, so that
//! it stays in registers, and what a pass does not read is not computed.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DQuat, DVec3};

use crate::rotation::{cross_matrix, outer};
use crate::{LinkDefinition, NodeDefinition};

/// Keeps derivatives finite where a link is folded right back, and an angle has no axis.
const FOLDED: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub nodes: [usize; 2],
    /// `L0`.
    pub length: f64,
    /// From the first node to the second at rest, in the body's own axes.
    direction: DVec3,
    pub elongation: f64,
    pub flexion: f64,
    pub torsion: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strain {
    stretch: f64,
    /// Of length `theta`, across the director and toward the link, in each sphere's own axes.
    bends: [DVec3; 2],
    pub twist: f64,
}

impl Strain {
    /// The same, with the whole turns that bring its twist nearest to another.
    #[inline(always)]
    pub fn wound_near(mut self, twist: f64) -> Self {
        self.twist = wound_near(self.twist, twist);
        self
    }
}

/// One end of a link, in world axes. Its bend is `g(c) (t - c d)`, where `c = d . t = cos theta` and
/// `g = theta / sin theta`.
#[derive(Clone, Copy, Debug)]
struct End {
    director: DVec3,
    /// `t - c d`.
    across: DVec3,
    /// `g`, and its first two derivatives by `c`.
    gain: [f64; 3],
}

/// A link in one position, from which its derivatives follow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Response {
    /// With the dissipation, J.
    pub energy: f64,
    length: f64,
    tangent: DVec3,
    ends: [End; 2],
    /// The derivatives of the energy by the strains; those by the bends are in world axes.
    stress: Strain,
    /// `kE`, `kF` and `kT`, with viscosity.
    stiffness: [f64; 3],
}

/// Second derivatives by the span from the first centre to the second, and by the two turns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkHessian {
    span: DMat3,
    /// Rows are a turn's, and columns the span's.
    mixed: [DMat3; 2],
    turns: [DMat3; 2],
    /// Rows are the first turn's, and columns the second's.
    between: DMat3,
}

impl Link {
    pub fn new(link: &LinkDefinition, nodes: &[NodeDefinition]) -> Self {
        let [a, b] = link.nodes.map(|node| node as usize);
        let (direction, length) = (nodes[b].position - nodes[a].position).normalize_and_length();
        Self {
            nodes: [a, b],
            length,
            direction,
            elongation: link.elongation,
            flexion: link.flexion,
            torsion: link.torsion,
        }
    }

    /// `span` runs from the first centre to the second.
    #[inline(always)]
    pub fn strain(&self, span: DVec3, rotations: [DQuat; 2]) -> Strain {
        self.measure(span, rotations).0
    }

    /// `phi`, within half a turn.
    #[inline(always)]
    pub fn twist(&self, rotations: [DQuat; 2]) -> f64 {
        let relative = rotations[0].conjugate() * rotations[1];
        let along = relative.xyz().dot(self.direction) * relative.w.signum();
        2.0 * arctangent(along / relative.w.abs().max(FOLDED))
    }

    /// The elastic energy, J.
    #[inline(always)]
    pub fn energy(&self, strain: &Strain) -> f64 {
        let bends = strain.bends[0].length_squared() + strain.bends[1].length_squared();
        0.5 * (self.elongation * strain.stretch * strain.stretch
            + self.flexion * bends
            + self.torsion * strain.twist * strain.twist)
    }

    /// `damping` is the strain when the step began, and the damping time over the step.
    #[inline(always)]
    pub fn respond(
        &self,
        span: DVec3,
        rotations: [DQuat; 2],
        damping: Option<(&Strain, f64)>,
    ) -> Response {
        let (strain, tangent, length, ends) = self.measure(span, rotations);
        let (before, viscosity) = damping.unwrap_or((&strain, 0.0));
        let strain = strain.wound_near(before.twist);
        let change = Strain {
            stretch: strain.stretch - before.stretch,
            bends: both(|end| strain.bends[end] - before.bends[end]),
            twist: strain.twist - before.twist,
        };
        let bending = |end: usize| strain.bends[end] + change.bends[end] * viscosity;
        Response {
            energy: self.energy(&strain) + viscosity * self.energy(&change),
            length,
            tangent,
            ends,
            stress: Strain {
                stretch: self.elongation * (strain.stretch + viscosity * change.stretch),
                bends: both(|end| rotations[end] * bending(end) * self.flexion),
                twist: self.torsion * (strain.twist + viscosity * change.twist),
            },
            stiffness: (DVec3::new(self.elongation, self.flexion, self.torsion)
                * (1.0 + viscosity))
                .into(),
        }
    }

    #[inline(always)]
    fn measure(&self, span: DVec3, rotations: [DQuat; 2]) -> (Strain, DVec3, f64, [End; 2]) {
        let length = span.length().max(FOLDED * self.length);
        let tangent = span * length.recip();
        let ends = [
            End::new(rotations[0] * self.direction, tangent),
            End::new(rotations[1] * self.direction, tangent),
        ];
        let bend = |end: usize| rotations[end].conjugate() * (ends[end].across * ends[end].gain[0]);
        let strain = Strain {
            stretch: length - self.length,
            bends: [bend(0), bend(1)],
            twist: self.twist(rotations),
        };
        (strain, tangent, length, ends)
    }
}

impl End {
    #[inline(always)]
    fn new(director: DVec3, tangent: DVec3) -> Self {
        let cosine = director.dot(tangent);
        let across = tangent - director * cosine;
        let square = across.length_squared();
        let gain = if square < 1e-3 && cosine > 0.0 {
            let x = square / (1.0 + cosine);
            [
                1.0 + x * (1.0 / 3.0 + x * (2.0 / 15.0 + x * (2.0 / 35.0 + x * (8.0 / 315.0)))),
                -(1.0 / 3.0 + x * (4.0 / 15.0 + x * (6.0 / 35.0 + x * (32.0 / 315.0)))),
                4.0 / 15.0 + x * (12.0 / 35.0 + x * (32.0 / 105.0)),
            ]
        } else {
            let square = square.max(FOLDED);
            let gain = square.sqrt().atan2(cosine) / square.sqrt();
            let slope = (gain * cosine - 1.0) / square;
            [gain, slope, (gain + 3.0 * cosine * slope) / square]
        };
        Self {
            director,
            across,
            gain,
        }
    }

    /// The derivative of the energy by `t`, under a `stress` on the bend.
    #[inline(always)]
    fn pull(&self, stress: DVec3) -> DVec3 {
        stress * self.gain[0] + self.director * (self.gain[1] * stress.dot(self.across))
    }
}

impl Response {
    /// By the first sphere's move and turn, and then by the second's.
    #[inline(always)]
    pub fn gradient(&self) -> [DVec3; 4] {
        let (tangent, stress) = (self.tangent, &self.stress);
        let pulls = both(|end| self.ends[end].pull(stress.bends[end]));
        let force = tangent * stress.stretch
            + (pulls[0] + pulls[1]).reject_from_normalized(tangent) * self.length.recip();
        let torque = self.twist_axis().0 * stress.twist;
        [
            -force,
            pulls[0].cross(tangent) - torque,
            force,
            pulls[1].cross(tangent) + torque,
        ]
    }

    /// The exact Hessian, or a `positive` semi-definite one: Gauss and Newton's, with the stiffness
    /// that tension gives across the link.
    pub fn hessian(&self, positive: bool) -> LinkHessian {
        let ([elongation, flexion, torsion], tangent) = (self.stiffness, self.tangent);
        let along = outer(tangent, tangent);
        // The derivatives of `t`, as a sphere sees it, by the span and by that sphere's turn.
        let (swing, turn) = (
            (DMat3::IDENTITY - along) * self.length.recip(),
            cross_matrix(tangent),
        );
        let tension = self.stress.stretch;
        let (axis, closeness) = self.twist_axis();
        let twisting = outer(axis, axis) * torsion;
        let mut hessian = LinkHessian {
            span: along * elongation + swing * if positive { tension.max(0.0) } else { tension },
            mixed: [DMat3::ZERO; 2],
            turns: [twisting; 2],
            between: -twisting,
        };
        for (side, (end, stress)) in self.ends.iter().zip(self.stress.bends).enumerate() {
            let (director, [gain, slope, curve]) = (end.director, end.gain);
            let axial = outer(director, director);
            let bend = (DMat3::IDENTITY - axial) * gain + outer(end.across * slope, director);
            let mut own = bend.transpose() * bend * flexion;
            if !positive {
                own += symmetric(stress, director) * (2.0 * slope)
                    + axial * (curve * stress.dot(end.across));
                let pull = end.pull(stress);
                let (across, lengthwise) = (swing * pull, pull.dot(tangent));
                hessian.span -=
                    (symmetric(tangent, across) * 2.0 + swing * lengthwise) * self.length.recip();
                hessian.mixed[side] = cross_matrix(pull) * swing;
                hessian.turns[side] += symmetric(pull, tangent) - DMat3::IDENTITY * lengthwise;
            }
            let swung = own * swing;
            hessian.span += swing * swung;
            hessian.mixed[side] -= turn * swung;
            hessian.turns[side] -= turn * own * turn;
        }
        if !positive {
            let [first, second] = self.ends.map(|end| end.director);
            let (normal, scale) = (first.cross(second), self.stress.twist / closeness);
            for own in &mut hessian.turns {
                *own += symmetric(axis, normal) * scale;
            }
            hessian.between += (cross_matrix(second) - outer(axis, normal)) * scale;
        }
        hessian
    }

    /// The derivative of the twist by the second turn, and one plus the directors' cosine.
    #[inline(always)]
    fn twist_axis(&self) -> (DVec3, f64) {
        let sum = self.ends[0].director + self.ends[1].director;
        let closeness = (0.5 * sum.length_squared()).max(FOLDED);
        (sum * closeness.recip(), closeness)
    }
}

impl LinkHessian {
    /// Rows and columns are numbered as in the [gradient](Response::gradient).
    #[inline]
    pub fn block(&self, row: usize, column: usize) -> DMat3 {
        let sign = |index: usize| if index == 0 { -1.0 } else { 1.0 };
        match (row, column) {
            (0 | 2, 0 | 2) => self.span * (sign(row) * sign(column)),
            (_, 0 | 2) => self.mixed[row / 2] * sign(column),
            (0 | 2, _) => self.mixed[column / 2].transpose() * sign(row),
            (1, 3) => self.between,
            (3, 1) => self.between.transpose(),
            _ => self.turns[row / 2],
        }
    }
}

/// An angle, with the whole turns that bring it nearest to another.
#[inline(always)]
pub(crate) fn wound_near(angle: f64, other: f64) -> f64 {
    match (other - angle).abs() > PI {
        true => angle + TAU * ((other - angle) / TAU).round(),
        false => angle,
    }
}

/// A value for each end. Unlike `array::map`, it is sure to be inlined.
#[inline(always)]
fn both<T>(value: impl Fn(usize) -> T) -> [T; 2] {
    [value(0), value(1)]
}

/// By its series where that is exact to round-off, as it is for most twists.
#[inline(always)]
fn arctangent(x: f64) -> f64 {
    let square = x * x;
    if square > 1e-3 {
        return x.atan();
    }
    x - x
        * square
        * (1.0 / 3.0 - square * (1.0 / 5.0 - square * (1.0 / 7.0 - square * (1.0 / 9.0))))
}

/// The symmetric part of `a b^T`.
fn symmetric(a: DVec3, b: DVec3) -> DMat3 {
    (outer(a, b) + outer(b, a)) * 0.5
}
