//! The program, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value as Json;
use tempfile::TempDir;

const CUBE: &str = "shape = { type = 'box', half_extents = [0.05, 0.05, 0.05] }";

/// A working folder.
struct Desk(TempDir);

impl Desk {
    fn with_scene(text: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("scene.toml", text);
        desk
    }

    fn falling() -> Self {
        Self::with_scene(&format!(
            "world = {{ duration = 0.1, frame_rate = 20 }}\n[rigid.a]\n{CUBE}"
        ))
    }

    fn after_example(name: &str) -> Self {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        let desk = Self::with_scene(&fs::read_to_string(examples.join(name)).unwrap());
        desk.expect(0, &["run", "scene.toml"], "Run finished");
        assert_eq!(desk.summary()["warnings"], Json::Array(Vec::new()));
        desk
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pliant"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn expect(&self, status: i32, arguments: &[&str], text: &str) {
        let Output {
            status: found,
            stdout,
            stderr,
        } = self.command(arguments).output().unwrap();
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "{out}{err}");
        let stream = if status == 0 { &out } else { &err };
        assert!(stream.contains(text), "{out}{err}");
    }

    fn summary(&self) -> Json {
        serde_json::from_str(&self.read("results/scene/summary.json")).unwrap()
    }

    fn column(&self, heading: &str) -> Vec<f64> {
        let text = self.read("results/scene/history.csv");
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let place = reader
            .headers()
            .unwrap()
            .iter()
            .position(|own| own == heading);
        let cell =
            |row: csv::Result<csv::StringRecord>| row.unwrap()[place.expect(heading)].parse();
        reader.records().map(|row| cell(row).unwrap()).collect()
    }

    fn last(&self, heading: &str) -> f64 {
        *self.column(heading).last().unwrap()
    }

    /// The times of the frames, having checked that their files exist.
    fn frames(&self) -> Vec<f64> {
        let collection = self.read("results/scene/result.pvd");
        let mut times = Vec::new();
        for line in collection
            .lines()
            .filter(|line| line.starts_with("<DataSet"))
        {
            let value = |key| line.split_once(key).unwrap().1.split('"').nth(1).unwrap();
            assert!(
                self.0
                    .path()
                    .join("results/scene")
                    .join(value(" file="))
                    .is_file()
            );
            times.push(value(" timestep=").parse().unwrap());
        }
        times.dedup();
        times
    }
}

#[track_caller]
fn assert_near(found: f64, right: f64, share: f64) {
    assert!(
        (found / right - 1.0).abs() <= share,
        "found {found}, should be {right}"
    );
}

#[test]
fn a_run_writes_its_three_results() {
    let desk = Desk::falling();
    desk.expect(
        0,
        &["run", "scene.toml", "--threads", "2"],
        "10 steps and 3 frames",
    );
    assert_eq!(desk.frames(), [0.0, 0.05, 0.1]);
    assert_eq!(desk.column("time")[7], 0.07);
    assert_near(desk.last("rigid.a.linear_velocity.z"), -0.981, 1e-6);
    let summary = desk.summary();
    assert_eq!(
        (&summary["format"], &summary["status"]),
        (&1.into(), &"finished".into())
    );
    assert_near(summary["bodies"]["a"]["mass"].as_f64().unwrap(), 1.0, 1e-12);
}

#[test]
fn results_are_replaced_only_when_asked_and_by_a_sound_scene() {
    let desk = Desk::falling();
    desk.expect(0, &["run", "scene.toml"], "finished");
    desk.write("results/scene/frames/mine.vtu", "kept");
    desk.expect(2, &["run", "scene.toml"], "--overwrite");
    desk.write("scene.toml", &format!("[rigid.a]\n{CUBE}"));
    desk.expect(2, &["run", "scene.toml", "--overwrite"], "`duration`");
    assert_eq!(desk.frames().len(), 3);

    desk.write(
        "scene.toml",
        &format!("world.duration = 0.01\n[rigid.a]\n{CUBE}"),
    );
    desk.expect(
        0,
        &["run", "scene.toml", "--overwrite"],
        "1 step and 2 frames",
    );
    assert_eq!(desk.read("results/scene/frames/mine.vtu"), "kept");
    assert_eq!(
        fs::read_dir(desk.0.path().join("results/scene/frames"))
            .unwrap()
            .count(),
        4
    );
}

#[test]
fn bad_input_gives_2_and_a_failed_write_1() {
    let desk = Desk::falling();
    desk.write("typo.toml", "[world]\ntimestep = 1");
    desk.expect(2, &["run", "typo.toml"], "typo.toml:2:1");
    desk.expect(2, &["check", "typo.toml"], "did you mean `time_step`?");
    desk.expect(2, &["run", "absent.toml"], "absent.toml");
    desk.expect(2, &["run", "scene.toml", "--threads", "0"], "threads");
    desk.expect(
        2,
        &["run", "scene.toml", "--out", "typo.toml"],
        "it is a file",
    );
    desk.expect(
        2,
        &["check", "scene.toml", "--mesh-unit", "mm"],
        "for mesh files",
    );
    desk.expect(2, &["rum"], "run");
    assert!(!desk.0.path().join("results").exists());
    desk.expect(
        1,
        &["run", "scene.toml", "--out", "typo.toml/out"],
        "cannot write",
    );
    desk.expect(0, &["--version"], pliant::VERSION);
}

#[test]
fn a_failed_step_keeps_what_came_before() {
    let desk = Desk::with_scene(&format!(
        "world = {{ duration = 1, frame_rate = 1 }}\n[rigid.floor]\nshape.type = 'plane'\n\
         [rigid.cube]\n{CUBE}\nposition = [0, 0, 0.05]\n\
         [rigid.ram]\n{CUBE}\nscale = [9, 9, 1]\nkinematic = true\n\
         position.keys = [[0, [0, 0, 0.205]], [0.15, [0, 0, 0.055]]]"
    ));
    desk.expect(1, &["run", "scene.toml"], "`cube`");
    assert_eq!(desk.frames(), [0.0, 0.05]);
    assert_eq!(desk.column("time").len(), 6);
    let summary = desk.summary();
    assert_eq!(summary["status"], "failed");
    assert!((0.05..0.06).contains(&summary["error"]["time"].as_f64().unwrap()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_whole_results() {
    let desk = Desk::with_scene(&format!(
        "world = {{ duration = 1e7, frame_rate = 1e-6, gravity = [0, 0, 0] }}\n[rigid.a]\n{CUBE}"
    ));
    let mut child = desk.command(&["run", "scene.toml"]).spawn().unwrap();
    let history = desk.0.path().join("results/scene/history.csv");
    while fs::read_to_string(&history).map_or(true, |text| text.lines().count() < 4) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let kill = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(desk.summary()["status"], "stopped");
    assert_eq!(desk.frames(), [0.0, desk.last("time")]);
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_whole_rows() {
    let desk = Desk::with_scene(&format!(
        "world = {{ duration = 9, frame_rate = 1 }}\n[rigid.a]\n{CUBE}"
    ));
    let limited = "trap '' XFSZ; ulimit -f 16; exec \"$0\" run scene.toml";
    let mut shell = Command::new("sh");
    shell.args(["-c", limited, env!("CARGO_BIN_EXE_pliant")]);
    let output = shell.current_dir(desk.0.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(desk.read("results/scene/history.csv").ends_with('\n'));
    assert_eq!(desk.summary()["status"], "failed");
    assert_eq!(
        desk.frames().last(),
        desk.summary()["time"].as_f64().as_ref()
    );
}

#[test]
fn names_stay_text() {
    let name = "=1+1,\"<é>&/../x";
    let desk = Desk::with_scene(&format!("world.duration = 0.01\n[solid.'{name}']\n{CUBE}"));
    desk.expect(0, &["run", "scene.toml"], name);
    assert_near(
        desk.last(&format!("solid.{name}.linear_velocity.z")),
        -0.0981,
        1e-3,
    );
    assert_eq!(desk.summary()["bodies"][name]["kind"], "solid");
    assert!(!desk.read("results/scene/result.pvd").contains("<é"));
    assert_eq!(desk.frames(), [0.0, 0.01]);
}

#[test]
fn check_describes_scenes_and_meshes() {
    let desk = Desk::falling();
    desk.expect(
        0,
        &["check", "scene.toml"],
        "rigid a: 12 triangles, 0.1 x 0.1 x 0.1 m, 1 kg",
    );
    desk.write(
        "part.node",
        "4 3 0 0\n1 0 0 0\n2 60 0 0\n3 0 10 0\n4 0 0 10\n",
    );
    desk.write("part.ele", "1 4 0\n1 1 2 3 4\n");
    desk.expect(
        0,
        &["check", "part.node", "--mesh-unit", "mm"],
        "60 x 10 x 10 mm",
    );
    desk.expect(
        2,
        &["check", "part.node", "--mesh-unit", "kg"],
        "not a length",
    );
    desk.write("part.ele", "1 4 0\n1 1 2 3 5\n");
    desk.expect(2, &["check", "part.node"], "part.ele:2");
    desk.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    desk.expect(0, &["check", "sheet.obj"], "surface area: 0.5 m^2");
    assert!(!desk.0.path().join("results").exists());
}

#[test]
fn the_slab_squashes_the_ball_and_is_carried() {
    let desk = Desk::after_example("slab.toml");
    assert_eq!(desk.frames().len(), 101);
    let heights = desk.column("rigid.slab.center_of_mass.z");
    let underside = heights.into_iter().fold(f64::MAX, f64::min) - 0.1;
    assert!((0.6..0.8).contains(&underside), "{underside}");
    let impulse = 0.01
        * desk
            .column("rigid.slab.contact_force.z")
            .iter()
            .sum::<f64>();
    assert_near(
        impulse,
        2000.0 * (9.81 * 2.0 + desk.last("joint.guide.speed")),
        0.01,
    );
}

#[test]
fn the_bar_has_the_stress_of_force_over_area() {
    let desk = Desk::after_example("tension.toml");
    assert_near(desk.last("solid.bar.max_von_mises"), 100e6, 0.005);
    assert_near(desk.last("pin.end.force.x"), -10e3, 0.005);
    let factor = desk.summary()["bodies"]["bar"]["min_factor_of_safety"].as_f64();
    assert_near(factor.unwrap(), 2.5, 0.005);
}

#[test]
fn one_block_sticks_and_the_other_slides() {
    let desk = Desk::after_example("slope.toml");
    assert!(desk.last("rigid.rough.linear_velocity.x").abs() < 1e-5);
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    let speed = desk.last("rigid.smooth.linear_velocity.x") / cos;
    assert_near(speed, 9.81 * (sin - 0.2 * cos), 0.01);
}

#[test]
fn the_pad_pushes_back_and_recovers() {
    let desk = Desk::after_example("press.toml");
    let force = desk.column("rigid.plate.contact_force.z");
    // A pad that is free to spread at small strain, E A / 4, is the softest that this one can be.
    assert!(force[65] > 1.32e6 * 0.04 * 0.04 / 4.0, "{}", force[65]);
    assert_eq!(force[120], 0.0);
    assert_near(desk.last("solid.pad.center_of_mass.z"), 0.01, 0.02);
}
