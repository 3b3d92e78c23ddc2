//! The commands and their flags.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

/// Simulates deformable solids and the machines that touch them.
#[derive(Debug, Parser)]
#[command(name = "pliant", bin_name = "pliant", version)]
#[command(after_help = "Exit status: 0 done, 1 the simulation or a write failed, 2 bad input.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Simulate a scene, and write result.pvd, summary.json, history.csv and report.html
    Run(RunArguments),
    /// Say what a scene or a mesh holds and what is wrong with it, without simulating
    Check(CheckArguments),
    /// Fill a surface with tetrahedra
    Mesh(MeshArguments),
    /// Write out the example scenes
    Examples(crate::examples::Arguments),
    /// Simulate in real time, with a page for poking and editing
    Live(crate::live::Arguments),
    /// Convert a finished run, into the same folder
    Export(crate::export::Arguments),
}

#[derive(Debug, Args)]
pub struct RunArguments {
    /// A scene file (.toml)
    pub scene: PathBuf,
    /// The folder for the results [default: results/NAME, for the scene NAME.toml]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The number of threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Replace earlier results in the folder
    #[arg(long)]
    pub overwrite: bool,
    /// Go on from the folder's checkpoint, or start if it holds no results
    #[arg(long, conflicts_with = "overwrite")]
    pub resume: bool,
    /// The wall time between checkpoints, which changes no result [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub checkpoint_interval: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = (text.parse().ok()).and_then(|own| Duration::try_from_secs_f64(own).ok());
    duration.ok_or("expected a number of seconds, 0 or more")
}

#[derive(Debug, Args)]
pub struct CheckArguments {
    /// A scene file (.toml), or a mesh file of tetrahedra or triangles
    #[arg(value_name = "SCENE_OR_MESH")]
    pub file: PathBuf,
    /// The length of one unit in a mesh file, such as mm [default: m]
    #[arg(long, value_name = "U")]
    pub mesh_unit: Option<String>,
    /// Write the surfaces by which a scene's bodies collide, with their thickness, to a .vtu file
    #[arg(long, value_name = "FILE")]
    pub layers: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct MeshArguments {
    /// A surface such as an STL or OBJ file, or a mesh of tetrahedra to fill anew
    pub surface: PathBuf,
    /// The file to write, in metres: .vtu, .msh, or .node with .ele
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// About the length of an edge, in metres or with a unit, such as "2 mm"
    #[arg(
        long,
        value_name = "S",
        conflicts_with = "tets",
        allow_negative_numbers = true
    )]
    pub cell_size: Option<String>,
    /// The number of tetrahedra, which is met within a few percent
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    pub tets: usize,
    /// The length of one unit in the surface's file, such as mm [default: m]
    #[arg(long, value_name = "U")]
    pub mesh_unit: Option<String>,
    /// Replace the file if it exists
    #[arg(long)]
    pub overwrite: bool,
}

impl RunArguments {
    pub fn folder(&self) -> PathBuf {
        // The stem of `...toml` would lead out of `results`.
        let stem = (self.scene.file_stem()).filter(|&stem| stem != "." && stem != "..");
        let name = stem.or(self.scene.file_name()).unwrap_or_default();
        (self.out.clone()).unwrap_or_else(|| Path::new("results").join(name))
    }
}
