//! The ways to come by a mesh.

use std::path::Path;
use std::sync::Arc;

use pliant_mesh::meshing::{Size, fill};

use super::{Details, MeshGroup, TetMesh};
use crate::model::{Outline, Source};
use crate::vocabulary::{Dimension, Rule, Setting};
use crate::{
    BeamShape, BoxShape, CapsuleShape, Cells, ConeShape, ConvexShape, CylinderShape, Error,
    HeightfieldShape, MeshShape, MeshSource, Result, Shape, SphereShape, TetrahedronShape, Value,
};

/// How finely [`TetMesh::from_surface`] fills a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MeshSize {
    /// About the length of an edge, in the unit of the surface's coordinates.
    CellSize(f64),
    /// About this many tetrahedra.
    Tets(usize),
}

/// Constructors. For a shape's other keys, give its settings to [`from_shape`](Self::from_shape).
impl TetMesh {
    /// Checks a mesh. A tetrahedron of negative volume has its second and third index swapped.
    pub fn new(vertices: Vec<[f64; 3]>, tets: Vec<[u32; 4]>) -> Result<Self> {
        Self::from_shape(MeshShape::new(vertices).tets(tets))
    }

    /// Reads a file of tetrahedra, with its groups and mid-edge nodes, in the file's own unit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_shape(path.as_ref())
    }

    /// A box about the origin: the shape `box`. One cell is six tetrahedra.
    pub fn cuboid(half_extents: [f64; 3], cells: impl Into<Cells>) -> Result<Self> {
        Self::from_shape(BoxShape::new(half_extents).cells(cells))
    }

    /// A ball about the origin. A resolution of 0.2 is coarse, and 1 is fine.
    pub fn sphere(radius: f64, resolution: f64) -> Result<Self> {
        Self::from_shape(SphereShape::new(radius).resolution(resolution))
    }

    /// A cylinder about the origin, along y.
    pub fn cylinder(radius: f64, length: f64, resolution: f64) -> Result<Self> {
        Self::from_shape(CylinderShape::new(radius, length).resolution(resolution))
    }

    /// A capsule about the origin, along y. `length` is without the caps.
    pub fn capsule(radius: f64, length: f64, resolution: f64) -> Result<Self> {
        Self::from_shape(CapsuleShape::new(radius, length).resolution(resolution))
    }

    /// A cone that rises along y from the origin. `top_radius` may be 0.
    pub fn cone(top_radius: f64, bottom_radius: f64, height: f64, resolution: f64) -> Result<Self> {
        Self::from_shape(ConeShape::new(top_radius, bottom_radius, height).resolution(resolution))
    }

    /// A beam of rectangular section, with its height turned to z.
    pub fn beam(
        start: [f64; 3],
        end: [f64; 3],
        width: f64,
        height: f64,
        segments: u32,
    ) -> Result<Self> {
        Self::from_shape(BeamShape::new(start, end, width, height).segments(segments))
    }

    /// The ground under `heights[x][y]`, down to `base_thickness` below the least of them.
    pub fn heightfield(
        heights: Vec<Vec<f64>>,
        size: [f64; 2],
        base_thickness: f64,
    ) -> Result<Self> {
        Self::from_shape(HeightfieldShape::new(heights, size).base_thickness(base_thickness))
    }

    /// A convex surface, with the mean of its vertices as the last and only inner vertex.
    /// [`warnings`](Self::warnings) says if it is not convex.
    pub fn convex(source: impl Into<MeshSource>) -> Result<Self> {
        Self::from_shape(ConvexShape::new(source))
    }

    /// A single tetrahedron.
    pub fn tetrahedron(vertices: [[f64; 3]; 4]) -> Result<Self> {
        Self::from_shape(TetrahedronShape::new(vertices))
    }

    /// The tetrahedra of a shape. A surface has none: see [`from_surface`](Self::from_surface).
    pub fn from_shape(shape: impl Into<Shape>) -> Result<Self> {
        let shape = shape.into();
        shape.check(&Rule::PLAIN)?;
        let source = Source::for_solid(&shape)?;
        let Outline::Tets(mesh) = source.outline else {
            let error = Error::mesh("this is a surface of triangles, and has no tetrahedra");
            return Err(error.with_remedy("fill it with `from_surface`"));
        };
        let group = |own: pliant_formats::Group| {
            MeshGroup::new(own.name, own.vertices).with_faces(own.faces)
        };
        let details = Details {
            mid_nodes: source.mid_nodes,
            groups: source.groups.into_iter().map(group).collect(),
            warnings: source.warnings,
        };
        Ok(Self(Arc::new(mesh), Arc::new(details)))
    }

    /// The mesh for a `shape` as a scene file would hold it.
    pub fn from_value(shape: &Value) -> Result<Self> {
        Self::from_shape(Shape::try_from(shape)?)
    }

    /// Fills the surface of any shape, such as a file, with new tetrahedra.
    ///
    /// Holes, overlaps and flipped faces are tolerated, and [`warnings`](Self::warnings) says what
    /// was guessed or lost. The result keeps neither the surface nor its groups.
    pub fn from_surface(surface: impl Into<Shape>, size: MeshSize) -> Result<Self> {
        let shape = surface.into();
        shape.check(&Rule::PLAIN)?;
        let size = match size {
            MeshSize::CellSize(size) => {
                (size.check(&Rule::positive(Dimension::LENGTH)))
                    .map_err(|error| error.under("cell_size"))?;
                Size::Cell(size)
            }
            MeshSize::Tets(count) => Size::Tets(count),
        };
        let source = Source::for_rigid(&shape)?;
        let filled = fill(&source.outline.into_surface()?, size).map_err(Error::mesh)?;
        let details = Details {
            warnings: [source.warnings, filled.warnings].concat(),
            ..Details::default()
        };
        Ok(Self(Arc::new(filled.mesh), Arc::new(details)))
    }

    pub(crate) fn of(mesh: Arc<pliant_mesh::TetMesh>) -> Self {
        Self(mesh, Arc::default())
    }
}
