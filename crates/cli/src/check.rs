//! `pliant check`.

use pliant::{Inspection, Scene};

use crate::arguments::CheckArguments;
use crate::{BAD_INPUT, DONE, report};

pub fn check(arguments: &CheckArguments) -> u8 {
    let CheckArguments {
        file,
        mesh_unit,
        layers,
    } = arguments;
    let is_scene = (file.extension()).is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    let inspection = match (is_scene, mesh_unit) {
        (true, None) => Scene::load(file).and_then(|scene| {
            if let Some(path) = layers {
                Inspection::write_layers(&scene, path)?;
            }
            of_scene(&scene)
        }),
        (false, _) if layers.is_some() => {
            let help = "help: name the mesh as a body's `shape` in a scene file, and check that";
            report::complain("error", format!("--layers is for scenes\n  {help}"));
            return BAD_INPUT;
        }
        (true, Some(_)) => {
            let help = "help: in a scene, write mesh_unit = \"mm\" under [world] or a body";
            report::complain("error", format!("--mesh-unit is for mesh files\n  {help}"));
            return BAD_INPUT;
        }
        (false, unit) => Inspection::of_mesh(file, unit.clone().map(Into::into)),
    };
    match inspection {
        Ok(inspection) => {
            report::say(&inspection);
            report::warn(inspection.warnings());
            if inspection.warnings().is_empty() {
                report::say("No problem found.");
            }
            DONE
        }
        Err(error) => report::error(&error),
    }
}

/// Bodies that cannot start where they are put have their clearances told before the error.
fn of_scene(scene: &Scene) -> pliant::Result<Inspection> {
    Inspection::of_scene(scene).inspect_err(|error| {
        if !error.bodies().is_empty()
            && let Ok(layout) = Inspection::of_layout(scene)
        {
            report::say(&layout);
            report::warn(layout.warnings());
        }
    })
}
