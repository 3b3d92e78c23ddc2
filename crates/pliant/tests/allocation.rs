//! A step that is like the one before takes no memory.

use pliant::{Scene, StepReport, World};

const FLOOR: &str = r#"rigid.floor = { shape = { type = "plane" } }"#;
/// A push too weak to make a body slide, which never lets it rest.
const SHAKEN: &str =
    "world.gravity = { wave = { mean = [0, 0, -9.81], amplitude = [0.3, 0, 0], frequency = 2 } }";

fn cube(name: &str, cells: usize, height: f64, keys: &str) -> String {
    let shape = format!("{{ type = \"box\", half_extents = [0.05, 0.05, 0.05], cells = {cells} }}");
    format!("[{name}]\nshape = {shape}\nposition = [0, 0, {height}]\n{keys}\n")
}

fn solid(young: f64) -> String {
    format!("material = {{ young = {young:e}, poisson = 0.3, density = 1000 }}")
}

/// Those of a period of the shaking, after two. If it `is_cycled`, the few steps that make new coarse
/// matrices are left out.
fn allocations(world: &str, bodies: &str, is_cycled: bool) -> u64 {
    let scene = Scene::loads(&format!("{world}\n{FLOOR}\n{bodies}")).unwrap();
    let mut world = World::with_threads(&scene, 1).unwrap();
    world.step(100).unwrap();
    let (mut solved, mut total) = (0, 0);
    for _ in 0..50 {
        let mut report = StepReport::default();
        let counted = allocation_counter::measure(|| report = world.step(1).unwrap());
        if !(is_cycled && report.factorizations > 0) {
            solved += usize::from(report.linear_solves > 0);
            total += counted.count_total;
        }
    }
    assert!(solved >= 40, "{bodies}");
    total
}

#[test]
fn a_steady_step_does_not_allocate() {
    let stiff = solid(1e7);
    let soft = |keys: &str| cube("solid.a", 2, 0.0504, &format!("{stiff}\n{keys}"));
    let hinge =
        "[joint.axle]\ntype = \"hinge\"\nbody = \"b\"\nanchor = [0, 0, 1]\naxis = [0, 1, 0]";
    let pin = "[pin.top]\nbody = \"a\"\nselect = { box = [[-1, -1, 0.54], [1, 1, 1]] }";
    let blob = "[skeleton.a]\nshape = { type = \"sphere\", radius = 0.05 }\nspheres = 1\n\
                material = \"rubber\"\nposition = [0, 0, 0.0504]";
    let cases = [
        ("rigid", cube("rigid.b", 1, 0.0504, "")),
        ("factored", soft("")),
        ("limp", cube("solid.a", 3, 0.0504, &solid(2e4))),
        ("quadratic", soft("element = \"quadratic\"")),
        ("grid", soft("element = \"grid\"\ncell_size = 0.04")),
        (
            "cycled",
            soft("element = \"grid\"\ncell_size = 0.02\nmultigrid = { levels = 2 }"),
        ),
        ("large", cube("solid.a", 14, 0.0504, &solid(1e6))),
        ("stack", soft("") + &cube("rigid.b", 1, 0.151, "")),
        (
            "layer",
            cube("rigid.b", 1, 0.0504, "contact_stiffness = 1e8"),
        ),
        ("pinned", cube("solid.a", 2, 0.5, &stiff) + pin),
        ("hinged", cube("rigid.b", 1, 0.5, "") + hinge),
        ("skeleton", blob.to_owned()),
    ];
    let mut faults = Vec::new();
    for integrator in ["euler", "bdf2"] {
        let world = format!("{SHAKEN}\nworld.integrator = \"{integrator}\"");
        let counts = (cases.iter()).map(|(name, own)| {
            (
                integrator,
                name,
                allocations(&world, own, *name == "cycled"),
            )
        });
        faults.extend(counts.filter(|own| own.2 > 0));
    }
    assert_eq!(faults, []);
}
