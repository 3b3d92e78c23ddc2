//! Mesh files, told apart by their extension. Coordinates keep all their digits.

use std::io::{self, Write};
use std::path::Path;

use glam::DVec3;

use super::file::{WriteError, invalid, write_atomically};
use super::vtu::{Grid, write_quadratic_vtu};
use crate::content::{EDGES, EdgeOrder, GMSH_EDGES, Mesh, TETGEN_EDGES, reordered};

/// Writes `.vtu`, `.msh` (Gmsh 4.1), `.node` or `.ele` (both of the TetGen pair), `.obj` or `.stl`.
///
/// `mid_nodes` is empty, or as in [`MeshFile`](crate::MeshFile). OBJ and STL hold no tetrahedra,
/// and get their boundary.
pub fn write_mesh(
    path: impl AsRef<Path>,
    mesh: &Mesh,
    mid_nodes: &[[u32; 6]],
) -> Result<(), WriteError> {
    let path = path.as_ref();
    let refuse = |message: &str| {
        let (path, cause) = (path.to_owned(), invalid(message.to_owned()));
        Err(WriteError { path, cause })
    };
    let mut grid = Grid::default();
    match mesh {
        Mesh::Tets(mesh) => (grid.points, grid.tets) = (mesh.vertices(), mesh.tets()),
        Mesh::Triangles(mesh) => {
            (grid.points, grid.triangles) = (mesh.vertices(), mesh.triangles())
        }
    }
    let is_vertex = |&node: &u32| (node as usize) < grid.points.len();
    if ![0, grid.tets.len()].contains(&mid_nodes.len())
        || !mid_nodes.as_flattened().iter().all(is_vertex)
    {
        return refuse("the mid-edge nodes are not those of this mesh");
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str().unwrap_or_default() {
        "vtu" => write_quadratic_vtu(path, &grid, mid_nodes),
        "msh" => write_atomically(path, |out| gmsh(out, &grid, mid_nodes)),
        "node" | "ele" if grid.tets.is_empty() => {
            refuse("TetGen files hold tetrahedra, and this is a surface; write .obj or .stl")
        }
        "node" | "ele" => tetgen(path, &grid, mid_nodes),
        "obj" => write_atomically(path, |out| obj(out, surface(mesh))),
        "stl" => write_atomically(path, |out| stl(out, surface(mesh))),
        _ => refuse("the extension tells the format; use .vtu, .msh, .node, .ele, .obj or .stl"),
    }
}

fn write_point(out: &mut dyn Write, before: impl std::fmt::Display, at: DVec3) -> io::Result<()> {
    writeln!(out, "{before}{:?} {:?} {:?}", at.x, at.y, at.z)
}

/// One row for each element: its number and its nodes, all counted from 1.
fn write_elements(
    out: &mut dyn Write,
    grid: &Grid,
    mid_nodes: &[[u32; 6]],
    order: &EdgeOrder,
) -> io::Result<()> {
    let tets = grid.tets.iter().map(|tet| &tet[..]);
    let triangles = grid.triangles.iter().map(|triangle| &triangle[..]);
    for (at, corners) in tets.chain(triangles).enumerate() {
        write!(out, "{}", at + 1)?;
        let middles = mid_nodes.get(at).map(|&own| reordered(own, &EDGES, order));
        for node in corners.iter().chain(middles.iter().flatten()) {
            write!(out, " {}", node + 1)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn gmsh(out: &mut dyn Write, grid: &Grid, mid_nodes: &[[u32; 6]]) -> io::Result<()> {
    let (dimension, kind, entities) = match (grid.tets, mid_nodes) {
        ([], _) => (2, 2, "0 0 1 0"),
        (_, []) => (3, 4, "0 0 0 1"),
        _ => (3, 11, "0 0 0 1"),
    };
    let (nodes, elements) = (grid.points.len(), grid.tets.len() + grid.triangles.len());
    writeln!(out, "$MeshFormat\n4.1 0 8\n$EndMeshFormat")?;
    write!(out, "$Entities\n{entities}\n1")?;
    let points = || grid.points.iter().copied();
    let bounds = [points().reduce(DVec3::min), points().reduce(DVec3::max)];
    for bound in bounds.iter().flatten().flat_map(DVec3::to_array) {
        write!(out, " {bound:?}")?;
    }
    writeln!(out, " 0 0\n$EndEntities")?;
    writeln!(out, "$Nodes\n1 {nodes} 1 {nodes}\n{dimension} 1 0 {nodes}")?;
    (1..=nodes).try_for_each(|number| writeln!(out, "{number}"))?;
    points().try_for_each(|point| write_point(out, "", point))?;
    writeln!(out, "$EndNodes\n$Elements\n1 {elements} 1 {elements}")?;
    writeln!(out, "{dimension} 1 {kind} {elements}")?;
    write_elements(out, grid, mid_nodes, &GMSH_EDGES)?;
    writeln!(out, "$EndElements")
}

fn tetgen(path: &Path, grid: &Grid, mid_nodes: &[[u32; 6]]) -> Result<(), WriteError> {
    let given = path.extension().unwrap_or_default();
    let [nodes, elements] = ["node", "ele"].map(|extension| {
        if given.eq_ignore_ascii_case(extension) {
            path.to_owned()
        } else if given == given.to_ascii_uppercase() {
            path.with_extension(extension.to_uppercase())
        } else {
            path.with_extension(extension)
        }
    });
    // One write inside the other, so that a full disk replaces neither file of an older pair.
    write_atomically(nodes, |out| {
        writeln!(out, "{} 3 0 0", grid.points.len())?;
        for (number, &point) in (1_usize..).zip(grid.points) {
            write_point(out, format_args!("{number} "), point)?;
        }
        out.flush()?;
        let written = write_atomically(&elements, |out| {
            let width = if mid_nodes.is_empty() { 4 } else { 10 };
            writeln!(out, "{} {width} 0", grid.tets.len())?;
            write_elements(out, grid, mid_nodes, &TETGEN_EDGES)
        });
        written.map_err(|WriteError { path, cause }| {
            io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
        })
    })
}

type Surface = (Vec<DVec3>, Vec<[u32; 3]>);

/// A surface as it is, or the boundary of a volume without the inner vertices.
fn surface(mesh: &Mesh) -> Surface {
    let mesh = match mesh {
        Mesh::Triangles(mesh) => return (mesh.vertices().to_vec(), mesh.triangles().to_vec()),
        Mesh::Tets(mesh) => mesh,
    };
    let mut triangles = mesh.boundary();
    let mut kept = triangles.as_flattened().to_vec();
    kept.sort_unstable();
    kept.dedup();
    for vertex in triangles.as_flattened_mut() {
        *vertex = kept.partition_point(|other| other < vertex) as u32;
    }
    let vertices = kept.iter().map(|&at| mesh.vertices()[at as usize]);
    (vertices.collect(), triangles)
}

fn obj(out: &mut dyn Write, (vertices, triangles): Surface) -> io::Result<()> {
    for vertex in vertices {
        write_point(out, "v ", vertex)?;
    }
    for [a, b, c] in triangles {
        writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
    }
    Ok(())
}

/// As text, because binary STL rounds to single precision.
fn stl(out: &mut dyn Write, (vertices, triangles): Surface) -> io::Result<()> {
    writeln!(out, "solid ")?;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|at| vertices[at as usize]);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        write_point(out, "facet normal ", normal)?;
        writeln!(out, "outer loop")?;
        for corner in [a, b, c] {
            write_point(out, "vertex ", corner)?;
        }
        writeln!(out, "endloop\nendfacet")?;
    }
    writeln!(out, "endsolid")
}
