//! What a scene or a mesh file holds, in words: what `pliant check` prints.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use glam::DVec3;
use pliant_formats::{Group, Mesh, MeshFile, read_file, states_unit};
use pliant_mesh::{TetMesh, TriMesh};
use pliant_physics::Definition;

use crate::model::{Geometry, Model, Remarks, RigidGeometry, slips};
use crate::scene::BodySettings;
use crate::vocabulary::Table;
use crate::wording::{count, length, number};
use crate::{Body, BodyKind, Error, Integrator, Result, Scene, Solid, Value, World};

/// A description for people to read; its wording may change. `Display` gives the facts and notes.
#[derive(Clone, Debug)]
pub struct Inspection {
    lines: Vec<String>,
    warnings: Vec<String>,
}

impl Inspection {
    /// Builds a scene's world, without stepping it.
    pub fn of_scene(scene: &Scene) -> Result<Self> {
        let world = World::new(scene)?;
        let time_step = number(world.time_step());
        let mut lines = vec![match scene.world.duration {
            Some(duration) => format!("world: {} s in steps of {time_step} s", number(duration)),
            None if scene.world.integrator == Some(Integrator::Static) => {
                "world: static, and no `duration`, which a run needs only with keys".to_owned()
            }
            None => format!("world: steps of {time_step} s, and no `duration`, which a run needs"),
        }];
        lines.extend(world.bodies().map(body_line));
        lines.extend(world.model().attachments.iter().cloned());
        lines.extend(world.model().clearances());
        Ok(Self::new(lines, world.notes(), world.warnings()))
    }

    /// The clearances between a scene's parts as drawn and placed, and what is wrong with them.
    ///
    /// It builds no world, so it also serves a scene that cannot start for want of room.
    pub fn of_layout(scene: &Scene) -> Result<Self> {
        let mut remarks = Remarks::default();
        let lines = compiled(scene, &mut remarks, |model, _| Ok(model.clearances()))?;
        Ok(Self::new(lines, &remarks.notes, &remarks.warnings))
    }

    /// Writes the meshes by which a scene's bodies collide to a `.vtu` file, as they are placed.
    ///
    /// Each point has its `thickness`, and the place in the scene of its `body`, counted from 0.
    pub fn write_layers(scene: &Scene, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if path.extension().is_none_or(|ending| ending != "vtu") {
            let error = Error::scene(format!("cannot write contact layers to {path:?}"));
            return Err(error.with_remedy("name a file that ends in .vtu"));
        }
        compiled(scene, &mut Remarks::default(), |model, definition| {
            model.write_layers(definition, path)
        })
    }

    /// Reads a mesh file. `mesh_unit` is as in a scene, such as `"mm"`; metres for `None`. It does
    /// not apply to 3MF and STEP files, which state their own.
    pub fn of_mesh(path: impl AsRef<Path>, mesh_unit: Option<Value>) -> Result<Self> {
        let (path, is_given) = (path.as_ref(), mesh_unit.is_some());
        let given = BodySettings::read_key("mesh_unit", &mesh_unit.unwrap_or(1.0.into()))?;
        let unit = if states_unit(path) { 1.0 } else { given };
        let file = read_file(path).map_err(Error::mesh)?;
        let mut inspection = match &file.mesh {
            Mesh::Tets(mesh) => Self::of_tets(path, mesh, unit)?,
            Mesh::Triangles(mesh) => Self::of_surface(mesh, unit)?,
        };
        let [low, high] = match &file.mesh {
            Mesh::Tets(mesh) => mesh.bounds(),
            Mesh::Triangles(mesh) => mesh.bounds(),
        };
        let slip = slips::size_of_file(path, unit * (high - low).max_element(), is_given);
        inspection
            .warnings
            .extend(slip.filter(|_| !(is_given && matches!(file.mesh, Mesh::Tets(_)))));
        inspection.lines.splice(1..1, order_line(&file));
        inspection.lines.extend(file.groups.iter().map(group_line));
        if is_given && states_unit(path) {
            let note = "note: the file states its own unit, so the given one is not used";
            inspection.lines.push(note.to_owned());
        }
        Ok(inspection)
    }

    /// Likely mistakes that would not stop a run.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn new(mut lines: Vec<String>, notes: &[String], warnings: &[String]) -> Self {
        lines.extend(notes.iter().map(|note| format!("note: {note}")));
        let warnings = warnings.to_vec();
        Self { lines, warnings }
    }

    fn of_tets(path: &Path, mesh: &TetMesh, unit: f64) -> Result<Self> {
        // What a run would say of it, self-crossing included, comes from building its world.
        let mut scene = Scene::default();
        scene.add_solid("mesh", Solid::new(path).mesh_unit(unit))?;
        let world = World::new(&scene)?;
        let (quality, [low, high]) = (mesh.quality(), mesh.bounds());
        let mut lines = vec![
            format!(
                "{}, {}",
                count(mesh.vertices().len(), "vertex", "vertices"),
                count(mesh.tets().len(), "tetrahedron", "tetrahedra")
            ),
            format!("size: {}", size((high - low) * unit)),
            format!("volume: {} m^3", number(mesh.volume() * unit.powi(3))),
            format!(
                "surface area: {} m^2",
                number(mesh.surface_area() * unit * unit)
            ),
            format!(
                "edges: {} to {}",
                length(quality.min_edge_length * unit),
                length(quality.max_edge_length * unit)
            ),
            format!(
                "dihedral angles: {:.1} to {:.1} deg; the worst shaped is tetrahedron {}, counted from 0",
                quality.min_dihedral_angle.to_degrees(),
                quality.max_dihedral_angle.to_degrees(),
                quality.worst_tet
            ),
        ];
        if mesh.flipped_count() > 0 {
            let flipped = count(mesh.flipped_count(), "tetrahedron", "tetrahedra");
            lines.push(format!(
                "note: reordered the corners of {flipped} of negative volume"
            ));
        }
        Ok(Self::new(lines, world.notes(), world.warnings()))
    }

    fn of_surface(mesh: &TriMesh, unit: f64) -> Result<Self> {
        let mut remarks = Remarks::default();
        let geometry = RigidGeometry::of_surface(mesh, DVec3::splat(unit), None, &mut remarks)?;
        let [low, high] = geometry.surface.bounds();
        let mut lines = vec![
            format!(
                "{}, {}: a surface, for a solid or a rigid body",
                count(mesh.vertices().len(), "vertex", "vertices"),
                count(mesh.triangles().len(), "triangle", "triangles")
            ),
            format!("size: {}", size(high - low)),
            format!("surface area: {} m^2", number(geometry.surface.area())),
        ];
        match &geometry.filled {
            Ok(filled) => lines.push(format!("volume: {} m^3", number(filled.volume))),
            Err(error) => remarks.warn(format!(
                "{}. As a rigid body it can only be kinematic, or move as a shell if given a `mass`",
                error.message()
            )),
        }
        Ok(Self::new(lines, &remarks.notes, &remarks.warnings))
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.lines.join("\n"))
    }
}

/// Does `work` on a scene's model, without its world. A fault in either becomes an error.
fn compiled<T>(
    scene: &Scene,
    remarks: &mut Remarks,
    work: impl FnOnce(&Model, &Definition) -> Result<T>,
) -> Result<T> {
    let both = AssertUnwindSafe(|| {
        let (model, definition) =
            Model::compile(scene, remarks).map_err(|error| scene.locate(error))?;
        work(&model, &definition)
    });
    catch_unwind(both).unwrap_or_else(|panic| Err(Error::internal(&*panic)))
}

fn order_line(file: &MeshFile) -> Option<String> {
    let order = match (&file.mesh, file.mid_nodes.is_empty()) {
        (Mesh::Triangles(_), _) => return None,
        (_, true) => "linear, with 4 nodes",
        (_, false) => "quadratic, with 10 nodes, and measured here by their corners",
    };
    Some(format!("elements: {order}"))
}

fn group_line(group: &Group) -> String {
    let mut facts = vec![count(group.vertices.len(), "vertex", "vertices")];
    if !group.faces.is_empty() {
        facts.push(count(group.faces.len(), "triangle", "triangles"));
    }
    format!("group {:?}: {}", group.name, facts.join(", "))
}

fn size(size: DVec3) -> String {
    let (scale, unit) = if size.max_element() < 0.1 {
        (1e3, "mm")
    } else {
        (1.0, "m")
    };
    format!(
        "{} {unit}",
        (size * scale).to_array().map(number).join(" x ")
    )
}

fn body_line(body: Body) -> String {
    let model = body.model();
    let mut facts = vec![match &model.geometry {
        Geometry::Solid(solid) => solid.describe_elements(),
        Geometry::Rigid(rigid) if rigid.radius.is_some() => "a true sphere".to_owned(),
        Geometry::Rigid(rigid) => count(rigid.surface.triangles().len(), "triangle", "triangles"),
        Geometry::Skeleton(skeleton) => skeleton.describe(),
        Geometry::Plane { .. } => "a plane".to_owned(),
    }];
    facts.extend(model.geometry.size().map(size));
    facts.push(match body.kind() {
        BodyKind::Collider => "kinematic".to_owned(),
        _ => format!("{} kg", number(body.mass())),
    });
    facts.push(format!("thickness {}", length(body.thickness())));
    format!("{} {}: {}", model.section, model.name, facts.join(", "))
}
