//! The stable Neo-Hookean energy of Smith, de Goes and Kim 2018, "Stable Neo-Hookean flesh
//! simulation":
//!
//! `psi = m/2 (I_C - 3) + l/2 (J - alpha)^2 - m/2 log(I_C + 1)`, less its value at rest,
//!
//! with `I_C = |F|^2`, `J = det F` and `alpha = 1 + 3 m / (4 l)`. Taking `m = 4/3 mu` and
//! `l = lambda + 5/6 mu` matches linear elasticity. The terms of that sum are of first order in the
//! strain and cancel, so with the Green strain `E`, `j = J - 1` and `x = tr E / 2` it is regrouped:
//!
//! `psi = mu (2 x - j) + m/2 (x - log(1 + x)) + l/2 j^2`,
//!
//! where `2 x - j = j^2/2 - 2 I_2(E) - 4 I_3(E)`, because `J^2 = det(I + 2 E)`. The stress is
//! `P = tension F + pressure cof F`, with `tension = m I_C / (I_C + 1)` and `pressure = l j - mu`.

use pulp::Simd;

use super::lane::Lane;
use super::material::{LEAST_MEASURE, Lame};
use super::stiffness::{EDGES, EdgeBlocks, Modes, corners};
use super::tensor::{Matrix, OTHER_AXES, Vector, three};

/// The energy's derivatives by `I_C` and `J`, at one deformation.
pub struct NeoHookean<S: Simd> {
    deformation: Matrix<S>,
    mu: Lane<S>,
    /// `l/2 j^2`.
    volume_energy: Lane<S>,
    /// `l`, the second derivative by `J`.
    bulk: Lane<S>,
    /// `j`.
    dilation: Lane<S>,
    /// Twice the derivative by `I_C`.
    tension: Lane<S>,
    /// Four times the second derivative by `I_C`.
    stiffening: Lane<S>,
    /// The derivative by `J`.
    pressure: Lane<S>,
}

impl<S: Simd> NeoHookean<S> {
    #[inline(always)]
    pub fn new(deformation: Matrix<S>, Lame { lambda, mu }: Lame<S>) -> Self {
        let bulk = lambda + mu * (5.0 / 6.0);
        let dilation = deformation.determinant() - 1.0;
        let invariant = deformation.contract(deformation);
        let inverse = (invariant + 1.0).recip();
        Self {
            deformation,
            mu,
            volume_energy: bulk * dilation * dilation * 0.5,
            bulk,
            dilation,
            tension: mu * (invariant * inverse * (4.0 / 3.0)),
            stiffening: mu * (inverse * inverse * (8.0 / 3.0)),
            pressure: (-mu).add_product(bulk, dilation),
        }
    }

    /// With a barrier against collapse, for a material whose `lambda + 2 mu` is `modulus`.
    ///
    /// The published energy is finite at no volume, so a pressure near the modulus crumples a solid
    /// and pushes its inner nodes out through its surface; and averaging nodes are content if one
    /// element vanishes while its neighbours swell. So below half its volume an element gains
    /// `modulus c^3 / J`, with `c = 1/2 - J`. Below a twentieth, that goes on as its own parabola,
    /// so that an iterate which is inside out still has an energy.
    #[inline(always)]
    pub fn guarded(mut self, modulus: Lane<S>) -> Self {
        const BELOW: f64 = 0.5;
        const PARABOLIC_BELOW: f64 = 0.05;
        let volume = self.dilation + 1.0;
        if !volume.constant(BELOW).exceeds(volume).any() {
            return self;
        }
        let least = volume.at_least(PARABOLIC_BELOW);
        let (beyond, shortfall) = (volume - least, (-least + BELOW).at_least(0.0));
        let ratio = shortfall / least;
        let curvature = modulus * ratio * ((ratio + 3.0) * ratio + 3.0) * 2.0;
        let slope = -(modulus * shortfall * ratio * (ratio + 3.0));
        let energy = modulus * shortfall * shortfall * ratio;
        self.bulk = self.bulk + curvature;
        self.pressure = self.pressure + slope.add_product(curvature, beyond);
        self.volume_energy = self.volume_energy
            + energy.add_product(beyond, slope.add_product(curvature * 0.5, beyond));
        self
    }

    /// With a pressure from the nodes added to the stress. The energy that goes with it is theirs.
    #[inline(always)]
    pub fn pressed(mut self, pressure: Option<Lane<S>>) -> Self {
        if let Some(pressure) = pressure {
            self.pressure = self.pressure + pressure;
        }
        self
    }

    #[inline(always)]
    pub fn energy(&self) -> Lane<S> {
        let j = self.dilation;
        // Twice the Green strain.
        let strain = self.deformation.gram().add_diagonal(j.constant(-1.0));
        let x = strain.trace() * 0.25;
        let invariants = strain.cofactor().trace() + strain.determinant();
        let second_order = (j * j - invariants) * 0.5;
        // Far from rest it is the second-order form whose terms cancel.
        let shear = x.exceeds(x.constant(1.0)).select(x + x - j, second_order);
        let barrier = excess_over_logarithm(x) * (2.0 / 3.0);
        self.volume_energy.add_product(self.mu, shear + barrier)
    }

    /// The first Piola-Kirchhoff stress.
    #[inline(always)]
    pub fn piola(&self) -> Matrix<S> {
        (self.deformation * self.tension).add_scaled(self.deformation.cofactor(), self.pressure)
    }

    #[inline(always)]
    pub fn cauchy(&self) -> Matrix<S> {
        let volume = (self.dilation + 1.0).away_from_zero(LEAST_MEASURE);
        (self.deformation.transpose().gram() * (self.tension / volume)).add_diagonal(self.pressure)
    }

    /// Writes the exact Hessian. With `f = F g` and `c = cof F g`, `H_ab = tension (g_a . g_b) I +
    /// stiffening f_a f_b^T + l c_a c_b^T - pressure [F (g_a x g_b)]_x`.
    #[inline(always)]
    pub fn write(&self, shape: Matrix<S>, blocks: &mut EdgeBlocks<S>) {
        let g = corners(shape);
        let f = corners(self.deformation * shape);
        let c = corners(self.deformation.cofactor() * shape);
        let pressed = self.deformation * self.pressure;
        for (block, [a, b]) in blocks.iter_mut().zip(EDGES) {
            let diagonal = self.tension * g[a].dot(g[b]);
            let [x, y, z] = (pressed * g[a].cross(g[b])).0;
            let skewed = Matrix([
                Vector([diagonal, -z, y]),
                Vector([z, diagonal, -x]),
                Vector([-y, x, diagonal]),
            ]);
            *block = skewed
                .add_outer(f[a] * self.stiffening, f[b])
                .add_outer(c[a] * self.bulk, c[b]);
        }
    }

    #[inline(always)]
    pub fn modes(&self, stretches: Vector<S>) -> Modes<S> {
        let areas = Vector(three!(k => stretches[OTHER_AXES[k][0]] * stretches[OTHER_AXES[k][1]]));
        let pressed = stretches * self.pressure;
        Modes {
            scaling: Matrix::symmetric([self.tension; 3], pressed.0)
                .add_outer(stretches * self.stiffening, stretches)
                .add_outer(areas * self.bulk, areas),
            twists: Vector([self.tension; 3]) + pressed,
            flips: Vector([self.tension; 3]) - pressed,
        }
    }
}

/// `x - log(1 + x)`, to round-off of itself.
///
/// With `z = x / (2 + x)`, the logarithm is `2 atanh z`, which leaves
/// `x z - 2 (z^3/3 + z^5/5 + ...)`. That series serves for `x` from -1/3 to 1/2.
#[inline(always)]
pub fn excess_over_logarithm<S: Simd>(x: Lane<S>) -> Lane<S> {
    const REACH: f64 = 0.2;
    const TERMS: u32 = 11;
    let z = x / (x + 2.0);
    let square = z * z;
    // Four sums, so that a product need not wait for the one before it.
    let (mut sums, fourth) = ([x.constant(0.0); 4], square * square);
    for term in (0..TERMS).rev() {
        let (coefficient, sum) = (
            x.constant(2.0 / f64::from(2 * term + 3)),
            &mut sums[term as usize % 4],
        );
        *sum = if term + 4 < TERMS {
            coefficient.add_product(*sum, fourth * fourth)
        } else {
            coefficient
        };
    }
    let series = (sums[0].add_product(sums[1], square))
        .add_product(sums[2].add_product(sums[3], square), fourth);
    let mut excess = z * x.sub_product(series, square);
    if z.abs().exceeds(z.constant(REACH)).any() {
        for element in 0..S::F64_LANES {
            if z.get(element).abs() > REACH {
                let x = x.get(element);
                excess.set(element, x - (1.0 + x).ln());
            }
        }
    }
    excess
}
