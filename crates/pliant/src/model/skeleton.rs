//! From a skeleton's settings to its spheres, its links and its skin.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::sync::Arc;

use glam::DVec3;
use pliant_mesh::skeleton::{Section, Skin};
use pliant_physics::{LinkDefinition, NodeDefinition, SkeletonDefinition, Track};

use super::animation::Scaling;
use super::{Exterior, Remarks, RigidGeometry, Source};
use crate::vocabulary::Spread;
use crate::wording::{count, length};
use crate::{Animated, Error, Link, Mapped, Material, Node, Preset, Result, Shape, Skeleton};

/// A skin with an edge longer than this many links cannot follow them.
const COARSE: f64 = 4.0;

/// A skeleton at rest, scaled, in its own coordinates.
#[derive(Debug)]
pub(crate) struct SkeletonGeometry {
    pub definition: SkeletonDefinition,
    pub centers: Vec<DVec3>,
    pub skin: Arc<Skin>,
    /// The skin, as selections see it.
    pub exterior: Exterior,
    /// Each node's own number, which makes the nodes a canvas for maps.
    pub numbers: Vec<Option<u32>>,
    pub is_filled: bool,
    pub sphere_stiffness: Option<f64>,
}

/// A material's constants.
#[derive(Clone, Copy)]
pub(super) struct Stuff {
    pub young: f64,
    shear: f64,
    pub density: f64,
    damping_time: f64,
}

type Network = (Vec<NodeDefinition>, Vec<LinkDefinition>);

impl SkeletonGeometry {
    pub(super) fn new(own: &Skeleton, scaling: Scaling, remarks: &mut Remarks) -> Result<Self> {
        let material = (own.material.clone()).or(own.shape.as_ref().map(|_| Preset::Steel.into()));
        let stuff =
            (material.as_ref().map(Stuff::of).transpose()).map_err(|e| e.under("material"))?;
        let key = if own.shape.is_some() { "shape" } else { "skin" };
        let exterior = own
            .surface()
            .map(|shape| exterior(shape, own, scaling, remarks));
        let exterior = exterior.transpose().map_err(|error| error.under(key))?;
        let (nodes, links) = match (own.spheres, &exterior, stuff) {
            (Some(spheres), Some(exterior), Some(stuff)) => {
                filled(exterior, spheres, stuff, remarks)?
            }
            _ => by_hand(own, scaling.of(None).x, stuff)?,
        };
        let centers = Vec::from_iter(nodes.iter().map(|node| node.position));
        let pairs = Vec::from_iter(links.iter().map(|link| link.nodes));
        let skin = match &exterior {
            Some(exterior) => Skin::bind(&exterior.surface, &centers, &pairs),
            None => {
                let radii = Vec::from_iter(nodes.iter().map(|node| node.radius));
                Skin::of_spheres(&centers, &radii).map_err(|e| Error::mesh(e).under("nodes"))?
            }
        };
        let damping_time = own.damping_time.or(stuff.map(|own| own.damping_time));
        let geometry = Self {
            definition: SkeletonDefinition {
                nodes,
                links,
                damping_time: damping_time.unwrap_or(0.0),
                plane: own.plane.map(|normal| DVec3::from(normal).normalize()),
            },
            exterior: exterior.unwrap_or_else(|| Exterior {
                given: skin.rest().to_vec(),
                given_triangles: skin.triangles().to_vec(),
                index: (0..skin.rest().len() as u32).map(Some).collect(),
                surface: skin.mesh().clone(),
                groups: Vec::new(),
            }),
            numbers: (0..centers.len() as u32).map(Some).collect(),
            skin: Arc::new(skin),
            centers,
            is_filled: own.shape.is_some(),
            sphere_stiffness: own.sphere_stiffness,
        };
        geometry.warn_of_coarse_skin(remarks);
        Ok(geometry)
    }

    /// The mean length of a link; infinite if there is none.
    pub fn spacing(&self) -> f64 {
        let links = &self.definition.links;
        let lengths = links.iter().map(|link| span(&self.centers, link.nodes));
        (lengths.reduce(|a, b| a + b)).map_or(f64::INFINITY, |sum| sum / links.len() as f64)
    }

    pub fn describe(&self) -> String {
        format!(
            "{}, {}, a skin of {}",
            count(self.centers.len(), "sphere", "spheres"),
            count(self.definition.links.len(), "link", "links"),
            count(self.skin.triangles().len(), "triangle", "triangles")
        )
    }

    fn warn_of_coarse_skin(&self, remarks: &mut Remarks) {
        let edges = (self.skin.triangles().iter()).flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let longest = (edges.map(|edge| span(self.skin.rest(), edge))).fold(0.0, f64::max);
        if longest > COARSE * self.spacing() {
            remarks.warn(format!(
                "its skin has edges of up to {}, and cannot bend with links of {}; give the \
                 surface more triangles, or a generated shape more `cells`",
                length(longest),
                length(self.spacing())
            ));
        }
    }
}

fn span(points: &[DVec3], [a, b]: [u32; 2]) -> f64 {
    points[a as usize].distance(points[b as usize])
}

fn exterior(
    shape: &Shape,
    own: &Skeleton,
    scaling: Scaling,
    remarks: &mut Remarks,
) -> Result<Exterior> {
    let source = Source::for_rigid(shape)?;
    remarks.warnings.extend(source.warnings);
    let (surface, scale) = (source.outline.into_surface()?, scaling.of(shape.file()));
    if own.shape.is_none() {
        return Exterior::new(&surface, source.groups, scale, None, remarks);
    }
    Ok(Exterior {
        groups: source.groups,
        ..RigidGeometry::of_surface(&surface, scale, None, remarks)?.exterior
    })
}

fn filled(
    exterior: &Exterior,
    spheres: u32,
    stuff: Stuff,
    remarks: &mut Remarks,
) -> Result<Network> {
    let filling = remarks.filling.spheres(&exterior.surface, spheres as usize);
    let filling = filling.map_err(|error| error.under("shape"))?;
    let node = |at: usize| NodeDefinition {
        position: filling.centers[at],
        radius: filling.radii[at],
        mass: stuff.density * filling.volumes[at],
        fixed: false,
    };
    let link = |own: &Section| {
        let length = span(&filling.centers, own.nodes);
        LinkDefinition {
            nodes: own.nodes,
            elongation: stuff.young * own.area / length,
            flexion: 2.0 * stuff.young * own.second_moment / length,
            torsion: stuff.shear * own.torsion_constant / length,
        }
    };
    let nodes = (0..filling.centers.len()).map(node).collect();
    Ok((nodes, filling.links.iter().map(link).collect()))
}

fn by_hand(own: &Skeleton, scale: f64, stuff: Option<Stuff>) -> Result<Network> {
    let node = |node: &Node| {
        let density = node.density.or(stuff.map(|own| own.density));
        let radius = scale * node.radius;
        NodeDefinition {
            position: scale * DVec3::from(node.position),
            radius,
            mass: (node.mass)
                .unwrap_or(density.unwrap_or(1000.0) * 4.0 / 3.0 * PI * radius.powi(3)),
            fixed: node.fixed == Some(true),
        }
    };
    let nodes = Vec::from_iter(own.nodes.iter().flatten().map(node));
    if let Some(item) = nodes.iter().position(|own| !own.inertia().is_normal()) {
        let error = Error::scene("is too small or too large to compute with");
        return Err((error.with_remedy("check its units").in_item(item)).under("nodes"));
    }
    let (mut links, mut seen) = (Vec::new(), BTreeMap::new());
    for (item, given) in own.links.iter().flatten().enumerate() {
        let [a, b] = given.nodes;
        let made = match seen.insert([a.min(b), a.max(b)], item) {
            Some(first) => Err(
                Error::scene(format!("joins the same nodes as link {first}"))
                    .with_remedy("give each pair once, in either order"),
            ),
            None => link(given, &nodes, stuff),
        };
        links.push(made.map_err(|error| error.in_item(item).under("links"))?);
    }
    Ok((nodes, links))
}

fn link(link: &Link, nodes: &[NodeDefinition], stuff: Option<Stuff>) -> Result<LinkDefinition> {
    let [Some(a), Some(b)] = link.nodes.map(|node| nodes.get(node as usize)) else {
        let (last, known) = (link.nodes[0].max(link.nodes[1]), nodes.len() - 1);
        let error = Error::scene(format!("there is no node {last}"));
        return Err(
            (error.with_remedy(format!("nodes are counted from 0 to {known}"))).under("nodes"),
        );
    };
    let (length, radius) = (a.position.distance(b.position), a.radius.midpoint(b.radius));
    if length <= 1e-9 * radius {
        let error = Error::scene("both ends are in one place");
        return Err(error
            .with_remedy("join two nodes that are apart")
            .under("nodes"));
    }
    let bar =
        stuff.map(|own| LinkDefinition::beam(link.nodes, length, radius, own.young, own.shear));
    let constant = |key, own: Option<f64>, of_bar: fn(&LinkDefinition) -> f64| {
        own.or(bar.as_ref().map(of_bar)).ok_or_else(|| {
            Error::scene(format!("`{key}` is missing"))
                .with_remedy("give it, even as 0, or give the skeleton a `material`")
        })
    };
    Ok(LinkDefinition {
        nodes: link.nodes,
        elongation: constant("elongation", link.elongation, |bar| bar.elongation)?,
        flexion: constant("flexion", link.flexion, |bar| bar.flexion)?,
        torsion: constant("torsion", link.torsion, |bar| bar.torsion)?,
    })
}

impl Stuff {
    pub fn of(material: &Material) -> Result<Self> {
        let steady = |key, own: Option<&Animated<f64>>| match own {
            Some(course) if !course.is_keyed() => Ok(course.track::<f64>().at(0.0)),
            _ => Err(Error::scene("cannot be animated or mapped on a skeleton")
                .with_remedy("give one value, or make the body a solid")
                .under(key)),
        };
        let number = |key, own: &Option<Mapped<f64>>, default| match own {
            None => Ok(default),
            Some(Mapped(Spread::Even(course))) => steady(key, Some(course)),
            Some(_) => steady(key, None),
        };
        // A checked material without a preset gives every value, so none comes from steel.
        let handbook = material.preset.unwrap_or(Preset::Steel).handbook();
        let young = number("young", &material.young, handbook.young)?;
        let poisson = number("poisson", &material.poisson, handbook.poisson)?;
        let shear = number("mu", &material.mu, young / (2.0 + 2.0 * poisson))?;
        let lambda = number("lambda", &material.lambda, 0.0)?;
        super::lame(
            Track::constant(lambda).into(),
            Track::constant(shear).into(),
        )?;
        let damping = material.damping_time.as_ref();
        Ok(Self {
            young: match material.mu {
                Some(_) => shear * (3.0 * lambda + 2.0 * shear) / (lambda + shear),
                None => young,
            },
            shear,
            density: number("density", &material.density, handbook.density)?,
            damping_time: damping.map_or(Ok(0.0), |own| steady("damping_time", Some(own)))?,
        })
    }
}
