//! From a shape's settings to its mesh, as given: neither scaled nor welded.

use std::path::Path;

use glam::DVec3;
use pliant_formats::{Group, Mesh, read_file, read_mesh};
use pliant_mesh::{TetMesh, TriMesh};

use crate::scene::ShapeKind;
use crate::{BoxShape, Error, MeshShape, Result, Shape, SphereShape};

/// A mesh of either kind.
pub(crate) enum Outline {
    Tets(TetMesh),
    Triangles(TriMesh),
}

/// All that a shape says of a body.
#[allow(dead_code, reason = "bodies are moving over to it")]
pub(crate) struct Source {
    pub outline: Outline,
    /// For each tetrahedron, the vertices on its edges 01, 12, 02, 03, 13 and 23; or empty.
    pub mid_nodes: Vec<[u32; 6]>,
    pub groups: Vec<Group>,
    pub warnings: Vec<String>,
}

#[allow(dead_code, reason = "bodies are moving over to it")]
impl Source {
    /// Tetrahedra, or a surface that is still to be filled.
    pub fn for_solid(shape: &Shape) -> Result<Self> {
        match &shape.0 {
            ShapeKind::File(_) | ShapeKind::Mesh(_) => Self::for_rigid(shape),
            _ => Ok(Outline::Tets(Outline::tets_of(shape)?).into()),
        }
    }

    /// A surface, or tetrahedra of which the boundary is meant.
    pub fn for_rigid(shape: &Shape) -> Result<Self> {
        let ShapeKind::File(path) = &shape.0 else {
            return Ok(Outline::of(shape)?.into());
        };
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

impl Outline {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(match read_mesh(path).map_err(Error::mesh)? {
            Mesh::Tets(mesh) => Self::Tets(mesh),
            Mesh::Triangles(mesh) => Self::Triangles(mesh),
        })
    }

    /// The mesh of a solid.
    pub fn tets_of(shape: &Shape) -> Result<TetMesh> {
        let outline = match &shape.0 {
            ShapeKind::Box(cuboid) => {
                let cells = cuboid
                    .cells
                    .map_or_else(|| cubic_cells(cuboid), |own| own.0);
                return TetMesh::cuboid(cuboid.half_extents.into(), cells).map_err(Error::mesh);
            }
            ShapeKind::Sphere(ball) => {
                return TetMesh::sphere(ball.radius, resolution(ball)).map_err(Error::mesh);
            }
            _ => Self::of(shape)?,
        };
        match outline {
            Self::Tets(mesh) => Ok(mesh),
            Self::Triangles(_) => Err(Error::mesh(
                "this is a surface of triangles, and a solid needs tetrahedra",
            )
            .with_remedy("fill it with TetGen or Gmsh, or make the body rigid")),
        }
    }

    /// The mesh of a rigid body.
    pub fn of(shape: &Shape) -> Result<Self> {
        let surface = match &shape.0 {
            ShapeKind::File(path) => return Self::read(path),
            ShapeKind::Mesh(mesh) => return Self::given(mesh),
            ShapeKind::Plane(_) => return Err(Error::mesh("a plane has no mesh")),
            ShapeKind::Box(cuboid) => {
                let cells = cuboid.cells.map_or([1; 3], |own| own.0);
                TriMesh::cuboid(cuboid.half_extents.into(), cells)
            }
            ShapeKind::Sphere(ball) => TriMesh::sphere(ball.radius, resolution(ball)),
        };
        surface.map(Self::Triangles).map_err(Error::mesh)
    }

    fn given(mesh: &MeshShape) -> Result<Self> {
        let vertices = mesh.vertices.iter().map(|&point| DVec3::from(point));
        let outline = match &mesh.tets {
            Some(tets) => TetMesh::new(vertices.collect(), tets.clone()).map(Self::Tets),
            None => {
                let triangles = mesh.triangles.clone().unwrap_or_default();
                TriMesh::new(vertices.collect(), triangles).map(Self::Triangles)
            }
        };
        outline.map_err(Error::mesh)
    }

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

fn resolution(ball: &SphereShape) -> f64 {
    ball.resolution.unwrap_or(0.5)
}

/// Cells near to cubes, four across the thinnest side unless that makes too many.
fn cubic_cells(cuboid: &BoxShape) -> [u32; 3] {
    const MOST: f64 = 4096.0;
    let size = DVec3::from(cuboid.half_extents);
    let counts = |cell: f64| (size / cell).round().max(DVec3::ONE);
    let mut cell = (size.min_element() / 4.0).max(size.max_element() / MOST);
    while cell > 0.0 && counts(cell).element_product() > MOST {
        cell *= 1.05;
    }
    counts(cell).as_uvec3().to_array()
}
