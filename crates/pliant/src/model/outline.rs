//! From a shape's settings to its mesh, as given: neither scaled nor welded.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;
use pliant_formats::{Group, Mesh, read_file, read_points};
use pliant_mesh::{Beam, Capsule, Cone, Convex, Dent, Heightfield, MeshError, TetMesh, TriMesh};

use crate::scene::ShapeKind;
use crate::wording::point;
use crate::{
    BeamShape, ConvexShape, Direction, Error, HeightfieldShape, MeshGroup, MeshShape, Result, Shape,
};

const RESOLUTION: f64 = 0.5;

/// A mesh of either kind.
pub(crate) enum Outline {
    Tets(TetMesh),
    Triangles(TriMesh),
}

impl Outline {
    /// The triangles, or the boundary of the tetrahedra, over all the given vertices.
    pub fn into_surface(self) -> Result<TriMesh> {
        match self {
            Self::Triangles(mesh) => Ok(mesh),
            Self::Tets(mesh) => {
                TriMesh::new(mesh.vertices().to_vec(), mesh.boundary()).map_err(Error::mesh)
            }
        }
    }
}

/// All that a shape says of a body.
pub(crate) struct Source {
    pub outline: Outline,
    /// For each tetrahedron, the vertices on its edges 01, 12, 02, 03, 13 and 23; or empty.
    pub mid_nodes: Vec<[u32; 6]>,
    pub groups: Vec<Group>,
    pub warnings: Vec<String>,
}

/// What a generated shape is wanted for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Solid,
    Rigid,
}

impl Purpose {
    fn generate<T>(
        self,
        shape: &T,
        solid: fn(&T) -> Result<TetMesh, MeshError>,
        surface: fn(&T) -> Result<TriMesh, MeshError>,
    ) -> Result<Source> {
        let outline = match self {
            Self::Solid => solid(shape).map(Outline::Tets),
            Self::Rigid => surface(shape).map(Outline::Triangles),
        };
        outline.map(Source::from).map_err(Error::mesh)
    }
}

impl Source {
    /// Tetrahedra, or a surface that is still to be filled.
    pub fn for_solid(shape: &Shape) -> Result<Self> {
        Self::new(shape, Purpose::Solid)
    }

    /// A surface, or tetrahedra of which the boundary is meant.
    pub fn for_rigid(shape: &Shape) -> Result<Self> {
        Self::new(shape, Purpose::Rigid)
    }

    /// The vertices of a shape that has nothing else, or only lines.
    pub fn bare_points(shape: &Shape) -> Result<Option<Vec<DVec3>>> {
        match &shape.0 {
            ShapeKind::File(path) => Ok(read_points(path)),
            ShapeKind::Mesh(mesh) if mesh.tets.is_none() && mesh.triangles.is_none() => {
                let points = Vec::from_iter(mesh.vertices.iter().map(|&own| DVec3::from(own)));
                let is_far = |own: &DVec3| own.abs().max_element() > pliant_mesh::MAX_COORDINATE;
                match points.iter().position(is_far) {
                    None => Ok(Some(points)),
                    Some(vertex) => Err(Error::mesh(MeshError::BadVertex {
                        vertex,
                        position: points[vertex],
                    })),
                }
            }
            _ => Ok(None),
        }
    }

    fn new(shape: &Shape, purpose: Purpose) -> Result<Self> {
        let fineness = |resolution: Option<f64>| resolution.unwrap_or(RESOLUTION);
        let along = |axis: Option<Direction>| DVec3::from(axis.unwrap_or(Direction::Y).0);
        let cone = |cone: Result<Cone, MeshError>| {
            purpose.generate(&cone.map_err(Error::mesh)?, Cone::solid, Cone::surface)
        };
        match &shape.0 {
            ShapeKind::File(path) => Self::read(path),
            ShapeKind::Mesh(mesh) => Self::given(mesh),
            ShapeKind::Plane(_) => Err(Error::mesh("a plane has no mesh")),
            ShapeKind::Box(own) => purpose.generate(
                &(
                    own.half_extents.into(),
                    own.cells.map_or([1; 3], |cells| cells.0),
                ),
                |&(half_extents, cells)| TetMesh::cuboid(half_extents, cells),
                |&(half_extents, cells)| TriMesh::cuboid(half_extents, cells),
            ),
            ShapeKind::Sphere(own) => purpose.generate(
                &(own.radius, fineness(own.resolution)),
                |&(radius, resolution)| TetMesh::sphere(radius, resolution),
                |&(radius, resolution)| TriMesh::sphere(radius, resolution),
            ),
            ShapeKind::Cylinder(own) => cone(Cone::cylinder(
                own.radius,
                own.length,
                fineness(own.resolution),
                along(own.axis),
            )),
            ShapeKind::Cone(own) => cone(Cone::new(
                own.top_radius,
                own.bottom_radius,
                own.height,
                fineness(own.resolution),
                along(own.axis),
            )),
            ShapeKind::Capsule(own) => {
                let capsule = Capsule {
                    radius: own.radius,
                    length: own.length,
                    resolution: fineness(own.resolution),
                    axis: along(own.axis),
                };
                purpose.generate(&capsule, Capsule::solid, Capsule::surface)
            }
            ShapeKind::Beam(own) => purpose.generate(&beam(own), Beam::solid, Beam::surface),
            ShapeKind::Heightfield(own) => Self::heightfield(own, purpose),
            ShapeKind::Convex(own) => Self::convex(own, purpose),
            ShapeKind::Tetrahedron(own) => {
                Self::given(&MeshShape::new(own.vertices).tets([[0, 1, 2, 3]]))
            }
        }
    }

    fn read(path: &Path) -> Result<Self> {
        let file = read_file(path).map_err(Error::mesh)?;
        let outline = match file.mesh {
            Mesh::Tets(mesh) => Outline::Tets(mesh),
            Mesh::Triangles(mesh) => Outline::Triangles(mesh),
        };
        Ok(Self {
            mid_nodes: file.mid_nodes,
            groups: file.groups,
            ..outline.into()
        })
    }

    fn given(mesh: &MeshShape) -> Result<Self> {
        let vertices = mesh.vertices.iter().map(|&point| point.into()).collect();
        let mut mid_nodes = mesh.mid_nodes.clone().unwrap_or_default();
        let outline = match &mesh.tets {
            Some(tets) => {
                let checked = TetMesh::new(vertices, tets.clone()).map_err(Error::mesh)?;
                for ((given, stored), nodes) in tets.iter().zip(checked.tets()).zip(&mut mid_nodes)
                {
                    if given != stored {
                        // Corners 1 and 2 have changed places, and their edges go with them.
                        nodes.swap(0, 2);
                        nodes.swap(4, 5);
                    }
                }
                Outline::Tets(checked)
            }
            None => {
                let triangles = (mesh.triangles.clone()).ok_or_else(MeshShape::without_elements)?;
                Outline::Triangles(TriMesh::new(vertices, triangles).map_err(Error::mesh)?)
            }
        };
        let groups = mesh.groups.iter().flatten().map(group).collect();
        Ok(Self {
            mid_nodes,
            groups,
            ..outline.into()
        })
    }

    fn heightfield(own: &HeightfieldShape, purpose: Purpose) -> Result<Self> {
        let field = Heightfield::new(&own.heights, own.size.into(), own.base_thickness)
            .map_err(Error::mesh)?;
        let generated = purpose.generate(&field, Heightfield::solid, Heightfield::surface);
        if purpose == Purpose::Rigid || !field.has_bare_ground() {
            return generated;
        }
        let remedy = "raise `base_thickness`";
        let mut source = generated.map_err(|error| error.with_remedy(remedy))?;
        source.warnings.push(format!(
            "the heightfield has holes where it is level with its base; to close them, {remedy}"
        ));
        Ok(source)
    }

    fn convex(own: &ConvexShape, purpose: Purpose) -> Result<Self> {
        let in_source = |error: Error| error.under("source");
        let given = Self::for_rigid(&own.source.0).map_err(in_source)?;
        let surface = given.outline.into_surface()?;
        let mut convex = Convex::new(&surface)
            .map_err(Error::mesh)
            .map_err(in_source)?;
        let dent = convex.dent();
        let ratio = own.simplify.filter(|&ratio| ratio < 1.0);
        if let Some(ratio) = ratio {
            convex = convex.simplified(ratio).map_err(Error::mesh)?;
        }
        let warning = |dent| not_convex(dent, ratio.is_some(), purpose);
        Ok(Self {
            groups: carried(given.groups, &surface, convex.surface(), ratio.is_none()),
            warnings: [given.warnings, Vec::from_iter(dent.map(warning))].concat(),
            ..purpose.generate(&convex, Convex::solid, |convex| {
                Ok(convex.surface().clone())
            })?
        })
    }
}

impl From<Outline> for Source {
    fn from(outline: Outline) -> Self {
        Self {
            outline,
            mid_nodes: Vec::new(),
            groups: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

fn beam(own: &BeamShape) -> Beam {
    Beam {
        start: own.start.into(),
        end: own.end.into(),
        width: own.width,
        height: own.height,
        segments: own.segments,
        up: own.up.map(|up| up.0.into()),
    }
}

fn group(given: &MeshGroup) -> Group {
    let mut vertices = [&given.vertices, given.faces.as_flattened()].concat();
    vertices.sort_unstable();
    vertices.dedup();
    Group {
        name: given.name.clone(),
        vertices,
        faces: given.faces.clone(),
    }
}

/// Groups of `from` on `to`, whose vertices are some of the same points, numbered anew.
fn carried(groups: Vec<Group>, from: &TriMesh, to: &TriMesh, keep_faces: bool) -> Vec<Group> {
    // Adding 0 gives both zeros the same bits.
    let bits = |&point: &DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let index: HashMap<_, u32> = to.vertices().iter().map(bits).zip(0..).collect();
    let renumbered = |vertex: u32| index.get(&bits(&from.vertices()[vertex as usize])).copied();
    let face = |&[a, b, c]: &[u32; 3]| Some([renumbered(a)?, renumbered(b)?, renumbered(c)?]);
    let carry = |old: Group| {
        let vertices = Vec::from_iter(old.vertices.into_iter().filter_map(renumbered));
        let faces = old.faces.iter().filter(|_| keep_faces).filter_map(face);
        group(&MeshGroup::new(old.name, vertices).with_faces(Vec::from_iter(faces)))
    };
    groups
        .into_iter()
        .map(carry)
        .filter(|group| !group.vertices.is_empty())
        .collect()
}

fn not_convex(dent: Dent, simplified: bool, purpose: Purpose) -> String {
    let outcome = match (simplified, dent.overlaps && purpose == Purpose::Solid) {
        (true, _) => ", and `simplify` has filled its hollows",
        (false, true) => ", so its tetrahedra overlap and its volume and mass are too large",
        (false, false) => "",
    };
    format!(
        "the surface is not convex near {} in its own coordinates{outcome}; give the surface itself as the `shape`, which may have any form",
        point(dent.at)
    )
}
