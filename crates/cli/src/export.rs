//! `pliant export`.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use pliant::{ExportFormat, ExportOptions, Exported, Recording, Result};

use crate::interrupt::Interrupt;
use crate::{DONE, INTERRUPTED, report};

/// The bar's steps.
const WHOLE: u64 = 1000;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The folder that `pliant run` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Animated glTF or USD, a point cache or an OBJ sequence for each body, or the report again
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = ["glb", "usda", "pc2", "obj", "html"])]
    to: String,
    /// Only this body; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    body: Vec<String>,
    /// Interpolate to so many even frames a second [default: the frames as recorded]
    #[arg(long, value_name = "FPS", allow_negative_numbers = true)]
    rate: Option<f64>,
    /// Replace the files of an earlier export
    #[arg(long)]
    overwrite: bool,
}

pub fn export(arguments: &Arguments) -> u8 {
    let interrupt = Interrupt::listen();
    match write(arguments, &interrupt) {
        Ok(()) => DONE,
        Err(error) => match report::error(&error) {
            _ if interrupt.is_asked() => INTERRUPTED,
            status => status,
        },
    }
}

/// Shows a bar on standard error, if that is a terminal.
fn write(arguments: &Arguments, interrupt: &Interrupt) -> Result<()> {
    let (format, recording) = (arguments.to.parse()?, Recording::open(&arguments.folder)?);
    let mut options = ExportOptions::new().overwrite(arguments.overwrite);
    if !arguments.body.is_empty() {
        options = options.bodies(&arguments.body);
    }
    if let Some(rate) = arguments.rate {
        options = options.rate(rate);
    }
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left");
    let bar =
        ProgressBar::new(WHOLE).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let exported = recording.export_with_progress(format, &options, |share| {
        bar.set_position((share * WHOLE as f64) as u64);
        !interrupt.is_asked()
    });
    bar.finish_and_clear();
    tell(&exported?, format, |path| {
        let inside = path.strip_prefix(recording.folder()).unwrap_or(path);
        arguments.folder.join(inside).display().to_string()
    });
    Ok(())
}

fn tell(exported: &Exported, format: ExportFormat, shown: impl Fn(&PathBuf) -> String) {
    let (frames, rate) = (exported.frames, exported.rate as f32);
    let files_of_body = match format {
        ExportFormat::Obj => frames,
        _ => 1,
    };
    for files in exported.files.chunks(files_of_body) {
        let ends = Vec::from_iter(files[..1].iter().chain(files[1..].last()).map(&shown));
        report::say(format!("Wrote {}", ends.join(" to ")));
    }
    if matches!(format, ExportFormat::Pc2 | ExportFormat::Obj) && frames > 1 {
        report::say(format!("Play the {frames} frames at {rate} a second."));
    }
    report::warn(&exported.warnings);
}
