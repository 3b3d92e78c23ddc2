//! A solid that a lattice of cubes carries.
//!
//! Each cell is also listed as six tetrahedra round its diagonal, by which points are embedded and
//! results are shown. Only the cubes are simulated.

use std::sync::Arc;

use glam::{DVec3, UVec3};
use pliant_mesh::lattice::{self, Lattice, Locator, Site};
use pliant_mesh::{TetMesh, TriMesh};
use pliant_physics::{EmbeddedPoint, GridCells, SolidMesh};

use super::{Carrier, Discretization, SolidGeometry};
use crate::model::{Exterior, Remarks, skin};
use crate::wording::{count, length};
use crate::{Error, Result};

/// About how many cells there are, unless a `cell_size` is given.
const DEFAULT_CELLS: usize = 8000;
/// The order of the axes along the path from corner 0 to corner 7 of each tetrahedron of
/// [`GridCells::split`]. The last three are mirror images, whose middle corners change places.
const PATHS: [[usize; 3]; GridCells::TETS] = [
    [0, 1, 2],
    [1, 2, 0],
    [2, 0, 1],
    [0, 2, 1],
    [1, 0, 2],
    [2, 1, 0],
];
/// The barycentric coordinates of a tetrahedron's Gauss points are this, but for one.
const GAUSS: f64 = 0.138_196_601_125_010_5;

impl SolidGeometry {
    /// `given` are the user's tetrahedra with the vertices on their edges, if the shape has any.
    pub(super) fn grid(
        exterior: Exterior,
        given: Option<(Arc<TetMesh>, &[[u32; 6]])>,
        how: &Discretization,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let surface = &exterior.surface;
        let size = how.cell_size.map_or_else(|| usual_size(surface), Ok)?;
        let (mut lattice, locator) = lattice::cut(surface, size).map_err(Error::mesh)?;
        sort_nodes(&mut lattice);
        describe(&lattice, surface, remarks);
        let fine = skin::on_grid(surface, size, how.is_loaded)?;
        let mut points = fine.vertices().to_vec();
        let (is_filled, mut samples) = (given.is_none(), Vec::new());
        let (sites, (given, carriers)) = match given {
            None => (locator.on_surface(&points), as_tets(&lattice)?),
            Some((given, mid_vertices)) => {
                let carriers = on_skin(&exterior, mid_vertices, &mut points);
                samples = sample(&given, &locator);
                let sites = locator.locate(&points).into_iter().map(|own| own.0);
                (sites.collect(), (given, carriers))
            }
        };
        let nodes = SolidMesh {
            vertices: lattice.positions(),
            skin: sites.into_iter().map(embedded).collect(),
            triangles: fine.triangles().to_vec(),
            closed: surface.is_closed(),
            grid: Some(GridCells {
                cells: lattice.cells,
                fill: lattice.fills,
                centroids: lattice.centroids,
                size,
            }),
            ..SolidMesh::default()
        };
        Ok(Self {
            skin_places: points,
            is_filled,
            samples,
            ..Self::plain(given, carriers, nodes, exterior)
        })
    }

    /// The centre of the material in each cell of a grid.
    pub fn cell_centers(&self) -> impl Iterator<Item = DVec3> {
        self.nodes.grid.iter().flat_map(|grid| {
            let lowest = grid
                .cells
                .iter()
                .map(|own| self.nodes.vertices[own[0] as usize]);
            (lowest.zip(&grid.centroids)).map(|(lowest, &local)| lowest + grid.size * local)
        })
    }

    /// A value for each of the given tetrahedra, from one for each of the simulated ones.
    pub fn by_given_tet(&self, values: Vec<[f64; 6]>) -> Vec<[f64; 6]> {
        if self.samples.is_empty() {
            return values;
        }
        let mean = |cells: &[u32; 4]| {
            let rows = cells.map(|cell| values[cell as usize * GridCells::TETS]);
            std::array::from_fn(|entry| rows.iter().map(|row| row[entry]).sum::<f64>() / 4.0)
        };
        self.samples.iter().map(mean).collect()
    }

    /// The mass of each given vertex: its share of the given tetrahedra, at the density there.
    pub(super) fn embedded_masses(&self, grid: &GridCells, masses: &[f64]) -> Vec<f64> {
        let mut volumes = vec![0.0; masses.len()];
        for ((cell, fill), &centroid) in grid.cells.iter().zip(&grid.fill).zip(&grid.centroids) {
            let shares = cell.iter().zip(GridCells::weights(centroid));
            shares.for_each(|(&node, weight)| volumes[node as usize] += fill * weight);
        }
        let density = |cell: u32| {
            let nodes = grid.cells[cell as usize].map(|node| node as usize);
            let sum = |values: &[f64]| nodes.iter().map(|&node| values[node]).sum::<f64>();
            sum(masses) / sum(&volumes)
        };
        let mut shares = vec![0.0; self.carriers.len()];
        for (tet, cells) in self.given.tets().iter().zip(&self.samples) {
            let [a, b, c, d] = tet.map(|vertex| self.given.vertices()[vertex as usize]);
            let volume = (b - a).cross(c - a).dot(d - a);
            for (&vertex, &cell) in tet.iter().zip(cells) {
                shares[vertex as usize] += volume * density(cell);
            }
        }
        let factor = masses.iter().sum::<f64>() / shares.iter().sum::<f64>();
        shares.iter().map(|share| share * factor).collect()
    }
}

/// A site, by the tetrahedron of its cell that holds it.
pub(super) fn embedded(site: Site) -> EmbeddedPoint {
    let along = |path: usize| PATHS[path].map(|axis| site.local[axis]);
    let is_falling = |&path: &usize| along(path).is_sorted_by(|a, b| a >= b);
    let path = (0..PATHS.len()).find(is_falling).unwrap_or(0);
    let [first, second, third] = along(path);
    EmbeddedPoint {
        tet: site.cell * GridCells::TETS as u32 + path as u32,
        barycentric: upright(path, [1.0 - first, first - second, second - third, third]),
    }
}

fn upright<T>(path: usize, [a, b, c, d]: [T; 4]) -> [T; 4] {
    if path < 3 { [a, b, c, d] } else { [a, c, b, d] }
}

fn sort_nodes(lattice: &mut Lattice) {
    let places = &lattice.nodes;
    let lowest = (places.iter()).fold(UVec3::MAX, |lowest, &own| lowest.min(own.into()));
    let mut order = Vec::from_iter(0..places.len());
    order.sort_by_cached_key(|&node| GridCells::rank((UVec3::from(places[node]) - lowest).into()));
    let mut numbers = vec![0; order.len()];
    (order.iter().zip(0..)).for_each(|(&node, number)| numbers[node] = number);
    lattice.nodes = order.iter().map(|&node| places[node]).collect();
    for node in lattice.cells.as_flattened_mut() {
        *node = numbers[*node as usize];
    }
}

/// A whole number of cells spans the shape's shortest side, so that a plain beam has full ones.
fn usual_size(surface: &TriMesh) -> Result<f64> {
    let size = lattice::cell_size_for(surface, DEFAULT_CELLS).map_err(Error::mesh)?;
    let [low, high] = surface.bounds();
    let shortest = (high - low).min_element();
    Ok(size
        .min(shortest / (shortest / size).ceil())
        .max(size / 2.0))
}

fn describe(lattice: &Lattice, surface: &TriMesh, remarks: &mut Remarks) {
    let size = length(lattice.cell_size);
    let cells = count(lattice.cells.len(), "cell", "cells");
    remarks.note(format!("embedded in {cells}, at a `cell_size` of {size}"));
    if lattice.holes > 0 {
        let holes = count(lattice.holes, "hole", "holes");
        remarks.warn(format!(
            "its surface has {holes}, covered to find the inside; check its mass, or close them"
        ));
    }
    // Exact for a plate. A rod is twice as thick as this, and a ball three times.
    let thickness = 2.0 * lattice.volume() / surface.area();
    let [low, high] = surface.bounds();
    if thickness < 0.45 * lattice.cell_size && (high - low).max_element() > 2.0 * lattice.cell_size
    {
        remarks.warn(format!(
            "it is about {} thick, so cells of {size} make it too stiff in bending; lower its \
             `cell_size`",
            length(thickness)
        ));
    }
}

/// The cells as a mesh for the user. Further copies of a cell get vertices of their own, as if
/// welded, since no face of a mesh may belong to more than two tetrahedra.
fn as_tets(lattice: &Lattice) -> Result<(Arc<TetMesh>, Vec<Carrier>)> {
    let mut nodes = Vec::from_iter(0..lattice.nodes.len() as u32);
    let mut tets = Vec::with_capacity(GridCells::TETS * lattice.cells.len());
    let lowest = |cell: &[u32; 8]| lattice.nodes[cell[0] as usize];
    for copies in lattice.cells.chunk_by(|a, b| lowest(a) == lowest(b)) {
        for (at, cell) in copies.iter().enumerate() {
            let is_shared = |node: u32| copies[..at].as_flattened().contains(&node);
            tets.extend(GridCells::split(cell.map(|node| {
                if !is_shared(node) {
                    return node;
                }
                nodes.push(node);
                nodes.len() as u32 - 1
            })));
        }
    }
    let places = lattice.positions();
    let vertices = nodes.iter().map(|&node| places[node as usize]).collect();
    let mesh = TetMesh::new(vertices, tets).map_err(Error::mesh)?;
    Ok((
        Arc::new(mesh),
        nodes.into_iter().map(Carrier::Node).collect(),
    ))
}

/// Ties each given vertex to a point of the skin. Those on edges get points of their own.
fn on_skin(
    exterior: &Exterior,
    mid_vertices: &[[u32; 6]],
    points: &mut Vec<DVec3>,
) -> Vec<Carrier> {
    let carrier = |point: &Option<u32>| point.map_or(Carrier::Nothing, Carrier::Skin);
    let mut carriers = Vec::from_iter(exterior.index.iter().map(carrier));
    for vertex in mid_vertices.as_flattened().iter().map(|&own| own as usize) {
        if carriers[vertex] == Carrier::Nothing {
            carriers[vertex] = Carrier::Skin(points.len() as u32);
            points.push(exterior.given[vertex]);
        }
    }
    carriers
}

/// The cells at the Gauss points of each tetrahedron.
fn sample(mesh: &TetMesh, locator: &Locator) -> Vec<[u32; 4]> {
    let points = mesh.tets().iter().flat_map(|tet| {
        let corners = tet.map(|vertex| mesh.vertices()[vertex as usize]);
        let sum: DVec3 = corners.iter().sum();
        corners.map(|near| GAUSS * sum + (1.0 - 4.0 * GAUSS) * near)
    });
    let sites = locator.locate(&Vec::from_iter(points));
    let cells = |sites: &[(Site, f64); 4]| sites.map(|own| own.0.cell);
    sites.as_chunks().0.iter().map(cells).collect()
}
