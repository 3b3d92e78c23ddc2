//! `pliant run`.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pliant::{ErrorKind, Outcome, Result, Run, RunOptions, Scene};

use crate::arguments::RunArguments;
use crate::interrupt::{Interrupt, survive_size_limit};
use crate::{DONE, FAILED, INTERRUPTED, report};

pub fn simulate(arguments: &RunArguments) -> u8 {
    survive_size_limit();
    let mut run = match start(arguments) {
        Ok(run) => run,
        Err(error) => return report::error(&error),
    };
    report::warn(run.world().warnings());
    let interrupt = Interrupt::listen();
    if run.steps() > 0 {
        let (steps, total) = (run.steps(), run.total_steps());
        report::say(format!("Resuming after step {steps} of {total}."));
    }
    let stepped = step_to_the_end(&mut run, &interrupt);
    let summary = run.finish();
    if let Ok(summary) = &summary {
        report::say(summary);
        let [page, collection] =
            ["report.html", "result.pvd"].map(|name| arguments.folder().join(name));
        let (page, collection) = (page.display(), collection.display());
        report::say(format!(
            "Open {page} in a browser, or {collection} in ParaView."
        ));
        report::warn(summary.warnings());
    }
    match stepped.and(summary) {
        Ok(summary) if summary.outcome() == Outcome::Finished => DONE,
        Ok(_) => {
            report::say("To go on, run it again with --resume.");
            INTERRUPTED
        }
        Err(error) => {
            report::error(&error);
            if error.kind() == ErrorKind::Write {
                report::complain("note", "once that is mended, run it again with --resume");
            }
            FAILED
        }
    }
}

fn start(arguments: &RunArguments) -> Result<Run> {
    let mut options = RunOptions::new()
        .overwrite(arguments.overwrite)
        .resume(arguments.resume);
    if let Some(interval) = arguments.checkpoint_interval {
        options = options.checkpoint_interval(interval);
    }
    if let Some(threads) = arguments.threads {
        options = options.threads(threads);
    }
    Run::start(
        &Scene::load(&arguments.scene)?,
        arguments.folder(),
        &options,
    )
}

/// Shows a bar on standard error, if that is a terminal.
fn step_to_the_end(run: &mut Run, interrupt: &Interrupt) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} step {pos}/{len}, {msg}, {eta} left");
    let bar = ProgressBar::new(run.total_steps())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_position(run.steps())
        .with_message(format!("{:.3} s", run.world().time()));
    bar.reset_eta();
    bar.enable_steady_tick(Duration::from_millis(250));
    let mut more = Ok(true);
    while matches!(more, Ok(true)) && !interrupt.is_asked() {
        more = run.advance();
        bar.set_position(run.steps());
        bar.set_message(format!("{:.3} s", run.world().time()));
    }
    bar.finish_and_clear();
    more.map(drop)
}
