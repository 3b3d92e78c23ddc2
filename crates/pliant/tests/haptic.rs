//! A tick never allocates, and a device is left slack however its loop ends.

use std::io;
use std::sync::mpsc::{Sender, channel};

use pliant::{Device, HapticLoop, Pose, Scene, World};

const SCENE: &str = r#"
    world = { gravity = [0, 0, 0] }
    [skeleton.upper]
    shape = { type = "sphere", radius = 0.02 }
    spheres = 20
    material = "silicone"
    position = [0, 0, 0.046]
    [skeleton.lower]
    shape = { type = "sphere", radius = 0.02 }
    spheres = 20
    material = "silicone"
    velocity = [0, 0, 0.1]
    [solid.cube]
    shape = { type = "box", half_extents = [0.02, 0.02, 0.02], cells = 2 }
    material = "silicone"
    position = [1, 0, 0.046]
    [probe.on_skeleton]
    body = "upper"
    friction = 0.5
    [probe.on_solid]
    body = "cube"
"#;

fn world() -> World {
    World::with_threads(&Scene::loads(SCENE).unwrap(), 1).unwrap()
}

#[test]
fn a_tick_does_not_allocate() {
    for (probe, x) in [("on_skeleton", 0.0), ("on_solid", 1.0)] {
        let mut world = world();
        let mut haptic = HapticLoop::new(&mut world, probe).unwrap();
        let mut touches = 0;
        for tick in 0..200 {
            let counted = allocation_counter::measure(|| {
                let force = haptic.tick([x, 0.0, 0.069 - 5e-5 * f64::from(tick)]);
                touches += usize::from(force.unwrap()[2] > 0.0);
            });
            assert_eq!(counted.count_total, 0, "{probe}, tick {tick}");
            haptic.sync(&mut world).unwrap();
        }
        assert!(touches > 0, "{probe}");
        // The lower ball has met the upper one only in the loop that the first probe drives.
        let is_slowed = world.body("lower").unwrap().linear_velocity()[2] < 0.09;
        assert!(is_slowed || probe == "on_solid");
    }
    let counted = allocation_counter::measure(|| drop(std::hint::black_box(Box::new(0))));
    assert_eq!(counted.count_total, 1);
}

#[test]
fn a_solid_that_is_never_stepped_is_an_error() {
    let mut haptic = HapticLoop::new(&mut world(), "on_solid").unwrap();
    let error = (0..100).find_map(|_| haptic.tick([0.0; 3]).err()).unwrap();
    assert!(error.to_string().contains("call `sync`"));
}

/// Sinks into the cube, and is then unplugged.
struct Failing(u32, Sender<[f64; 3]>);

impl Device for Failing {
    fn read_pose(&mut self) -> io::Result<Pose> {
        self.0 += 1;
        let position = [1.0, 0.0, 0.07 - 1e-3 * f64::from(self.0)];
        let pose = (self.0 < 20).then(|| Pose::from_angles(position, [0.0; 3]));
        pose.ok_or_else(|| io::Error::other("unplugged"))
    }

    fn write_force(&mut self, force: [f64; 3]) -> io::Result<()> {
        self.1.send(force).map_err(io::Error::other)
    }

    fn max_force(&self) -> f64 {
        0.5
    }
}

#[test]
fn a_device_is_limited_and_left_slack_when_it_fails() {
    let mut haptic = HapticLoop::new(&mut world(), "on_solid").unwrap();
    let (sender, receiver) = channel();
    haptic.start(Failing(0, sender)).unwrap();
    let forces = Vec::from_iter(receiver);
    assert!((forces[18][2] - 0.5).abs() < 1e-9, "{forces:?}");
    assert_eq!(forces[19..], [[0.0; 3]]);
    assert!(haptic.stop().unwrap_err().to_string().contains("unplugged"));
}
