//! A run read back from Rust.

use pliant::{
    BoxShape, ExportFormat, ExportOptions, Outcome, Recording, Result, Run, RunOptions, Scene,
    Solid, WorldSettings,
};

#[test]
fn a_stopped_run_is_read_and_exported() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::new(WorldSettings::new().duration(1.0))?;
    scene.add_solid("cube", Solid::new(BoxShape::new([0.1; 3])))?;
    let mut run = Run::start(&scene, &folder, &RunOptions::new().threads(1))?;
    run.advance()?;
    let positions = run.world().body("cube")?.positions();
    run.finish()?;

    let recording = Recording::open(&folder)?;
    assert_eq!(recording.outcome(), Outcome::Stopped);
    assert_eq!(recording.history()?.column("time")?, recording.times());
    let cube = recording.body(1, "cube")?;
    assert_eq!(cube.points(), positions);
    assert_eq!(cube.surface().triangles.len(), 12);
    let velocity = cube.point_field("velocity").unwrap();
    assert!((velocity.values[2] + 0.0981).abs() < 1e-9);
    assert!(recording.body(2, "cube").is_err());

    let options = ExportOptions::new();
    let stopped = recording.export_with_progress(ExportFormat::Pc2, &options, |done| done < 0.9);
    assert!(stopped.is_err());
    let exported = recording.export("pc2".parse()?, &options)?;
    assert_eq!((exported.frames, exported.rate), (2, 100.0));
    assert_eq!(exported.files[0].metadata().unwrap().len(), 32 + 2 * 8 * 12);
    Ok(())
}
