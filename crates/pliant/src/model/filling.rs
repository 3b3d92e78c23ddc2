//! What a mesher filled a surface with. A checkpoint keeps it, so that a resumed world has the same
//! nodes whatever its own mesher would make, and does not wait for it.

use glam::DVec3;
use pliant_mesh::meshing::{self, Filled, Size};
use pliant_mesh::{TetMesh, TriMesh, skeleton};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Filling {
    #[default]
    None,
    Tets {
        vertices: Vec<DVec3>,
        tets: Vec<[u32; 4]>,
        cell_size: f64,
    },
    Spheres(skeleton::Filling),
}

impl Filling {
    /// The tetrahedra that it holds, or else new ones, which it then holds.
    pub fn tets(&mut self, surface: &TriMesh, size: Size) -> Result<Filled> {
        if let Self::Tets {
            vertices,
            tets,
            cell_size,
        } = self
        {
            let mesh = TetMesh::new(vertices.clone(), tets.clone()).map_err(Error::mesh)?;
            return Filled::again(surface, mesh, *cell_size).map_err(Error::mesh);
        }
        let filled = meshing::fill(surface, size).map_err(Error::mesh)?;
        *self = Self::Tets {
            vertices: filled.mesh.vertices().to_vec(),
            tets: filled.mesh.tets().to_vec(),
            cell_size: filled.cell_size,
        };
        Ok(filled)
    }

    /// Likewise for a skeleton's spheres.
    pub fn spheres(&mut self, surface: &TriMesh, count: usize) -> Result<skeleton::Filling> {
        if let Self::Spheres(spheres) = self {
            return Ok(spheres.clone());
        }
        let spheres = skeleton::fill(surface, count).map_err(Error::mesh)?;
        *self = Self::Spheres(spheres.clone());
        Ok(spheres)
    }
}
