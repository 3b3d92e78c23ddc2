//! Bad scenes are refused with the cause, the line and the remedy.

use pliant::{BoxShape, Error, ErrorKind, Material, Rigid, Scene, Solid, TetMesh, World};

const CUBE: &str = "shape = { type = 'box', half_extents = [1, 1, 1], cells = 1 }";

fn refusal(text: &str) -> Error {
    match Scene::loads(text).and_then(|scene| World::new(&scene)) {
        Ok(_) => panic!("accepted:\n{text}"),
        Err(error) => error,
    }
}

/// Each case is the last line of a scene, at which the error must point, and part of its text.
fn assert_refused(start: &str, cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        let text = format!("{start}\n{line}\n");
        let error = refusal(&text);
        assert!(error.to_string().contains(expected), "{line}: {error}");
        assert_eq!(error.line(), Some(text.lines().count()), "{line}: {error}");
    }
}

#[test]
fn an_error_shows_its_place() {
    let error = refusal(&format!("[solid.a]\n{CUBE}\nmaterial = {{ yung = 1 }}"));
    let expected = "\
solid.a.material.yung: unknown key `yung`
  --> line 3, column 14
    3 | material = { yung = 1 }
      |              ^^^^^^^^
  help: did you mean `young`?";
    assert_eq!(error.to_string(), expected);
    assert_eq!(error.kind(), ErrorKind::Scene);
}

#[test]
fn the_file_as_a_whole() {
    assert_refused(
        "",
        &[
            ("format = 2", "upgrade Pliant"),
            ("[solids.a]", "did you mean `solid`?"),
            ("duration = 1", "put it under [world]"),
            ("[skeleton.a]", "it has no spheres"),
            ("[[solid]]", "[solid.NAME]"),
            ("[solid.a]", "`shape` is missing"),
        ],
    );
    assert!(
        refusal("format = 1\r[world]\r")
            .to_string()
            .contains("line ends")
    );
    let far = refusal(&format!("[rigid.a]\n{CUBE}\nposition = [1e15, 0, 0]"));
    assert!(far.message().contains("too coarse"), "{far}");
    assert!(refusal("").to_string().contains("no bodies"));
}

#[test]
fn the_world() {
    assert_refused(
        "[world]",
        &[
            ("time_step = 10 ms", "goes in quotes"),
            ("time_step = \u{201c}10 ms\u{201d}", "straight quotes"),
            ("time_step\u{a0}= 1", "no-break"),
            ("time_step = 1\rduration = 1", "not valid TOML"),
            ("time_step = 0,01", "decimal point"),
            ("time_step = '10 mm'", "is a length, not a time"),
            ("time_step = 0", "must be above 0"),
            ("time_step = nan", "finite"),
            ("time_step = '1/0 s'", "divides by 0"),
            ("time_step = { keys = [[0, 1]] }", "cannot be animated"),
            ("timestep = 1", "did you mean `time_step`?"),
            ("gravity = [0, 0, -9,81]", "decimal comma"),
            ("gravity = -9.81", "a list of 3"),
            ("gravity = { keys = [] }", "at least one"),
            (
                "gravity = { keys = [[1, [0, 0, 0]], [1, [0, 0, 1]]] }",
                "must rise",
            ),
            ("integrator = 'statik'", "did you mean `static`"),
        ],
    );
}

#[test]
fn solids() {
    assert_refused(
        &format!("[solid.a]\n{CUBE}"),
        &[
            ("material = 'aluminum'", "did you mean `aluminium`?"),
            (
                "material = { young = 1e6, poisson = 0.3 }",
                "`density` is missing",
            ),
            (
                "material = { preset = 'rubber', poisson = 0.5 }",
                "0.49 to 0.499",
            ),
            (
                "material = { preset = 'rubber', young = 1, mu = 1 }",
                "not some of each",
            ),
            (
                "material = { lambda = { keys = [[0, 1], [1, -2]] }, mu = 3, density = 1 }",
                "-2/3",
            ),
            (
                "position = { keys = [[0, [0, 0, 0]]] }",
                "only a kinematic body",
            ),
            ("mesh_unit = 'mm'", "use `scale`"),
            ("scale = 0", "must be above 0"),
            ("element = 'grids'", "did you mean `grid`?"),
            ("shrink = 0.1", "true or false"),
            ("ignore = ['b']", "unknown body `b`"),
            ("ignore = ['a']", "self_contact = false"),
        ],
    );
}

#[test]
fn shapes() {
    let corners = "type = 'mesh', vertices = [[0,0,0], [1,0,0], [0,1,0], [1,1,0]]";
    let mesh = |keys: &str| format!("shape = {{ {corners}, {keys} }}");
    assert_refused(
        "[solid.a]",
        &[
            (
                "shape = { type = 'cube' }",
                "choose from mesh, plane, box, sphere",
            ),
            ("shape = { type = 'cone' }", "`top_radius` is missing"),
            ("shape = { type = 'plane' }", "make it a rigid body"),
            (
                "shape = { type = 'box', half_extents = [1, 1, 1], cells = 2.5 }",
                "whole number",
            ),
            (
                "shape = { type = 'box', half_extents = [1, 1, 1], cells = 99999 }",
                "lower `cells`",
            ),
            ("shape = 'absent.node'", "absent.node"),
            (&mesh("tets = [[1, 2, 3, 4]]"), "counted from 0"),
            (&mesh("tets = [[0, 1, 2, 3]]"), "flat"),
        ],
    );
    assert_refused(
        "[rigid.a]",
        &[
            (&mesh("triangles = [[0, 1, 2]]"), "give the body a `mass`"),
            (
                "shape = { type = 'plane', normal = [0, 0, 0] }",
                "direction",
            ),
        ],
    );
}

#[test]
fn rigid_bodies() {
    assert_refused(
        &format!("[rigid.a]\n{CUBE}"),
        &[
            ("density = 1\nmass = 1", "not both"),
            ("kinematic = 'true'", "without quotes"),
            ("kinematic = true\nvelocity = [1, 0, 0]", "has no effect"),
            ("rotation = { keys = [[0, [0, 0, 0]]] }", "kinematic = true"),
        ],
    );
}

#[test]
fn pins_loads_and_joints() {
    let bodies =
        format!("[solid.soft]\n{CUBE}\n[rigid.hard]\n{CUBE}\n[rigid.floor]\nshape.type = 'plane'");
    let corner = "select.vertices = [0]";
    assert_refused(
        &format!("{bodies}\n[pin.p]"),
        &[
            (&format!("{corner}\nbody = 'sofft'"), "did you mean `soft`?"),
            (&format!("{corner}\nbody = 'floor'"), "is kinematic"),
            ("body = 'soft'\nselect.vertices = [0, 8]", "no vertex 8"),
            (
                "body = 'soft'\nselect.box = [[2, 2, 2], [3, 3, 3]]",
                "from [-1, -1, -1] to [1, 1, 1]",
            ),
            (
                "body = 'soft'\nselect.box = [[1, 1, 1], [0, 0, 0]]",
                "[low, high]",
            ),
            (
                "body = 'soft'\nselect = [{ vertices = [0] }, { vertices = [] }]",
                "select[1]",
            ),
            (&format!("body = 'soft'\n{corner}\naxes = 'xx'"), "letters"),
        ],
    );
    assert_refused(
        &format!("{bodies}\n[load.l]\nforce = [1, 0, 0]"),
        &[(
            "body = 'hard'\nselect = { vertices = [0] }",
            "centre of mass",
        )],
    );
    let slider = "type = 'slider'\naxis = [0, 0, 1]";
    assert_refused(
        &format!("{bodies}\n[joint.j]\n{slider}"),
        &[
            ("body = 'soft'", "is a solid"),
            ("body = 'hard'\nto = 'hard'", "is the body itself"),
            ("body = 'hard'\nto = 'soft'", "is a solid"),
            ("body = 'hard'\nto = 'world'", "leave `to` out"),
            ("body = 'hard'\nlimits = [1, 2]", "must hold 0"),
            ("body = 'hard'\nlimits = [0, '5 deg']", "length"),
            ("body = 'hard'\nmotor.speed = '60 rpm'", "speed"),
            (
                "body = 'hard'\nmotor = { speed = 1, effort = 1 }",
                "not both",
            ),
            ("body = 'hard'\nmotor = { max_effort = 1 }", "is missing"),
        ],
    );
    assert_refused(
        &format!("{bodies}\n[joint.j]\ntype = 'ball'\nbody = 'hard'"),
        &[
            ("motor.speed = 1", "only for a hinge or a slider"),
            ("limits = [0, 1]", "only for a hinge or a slider"),
        ],
    );
    let pin = format!("body = 'soft'\n{corner}");
    let error = refusal(&format!(
        "{bodies}\n[pin.p]\n{pin}\n[pin.q]\n{pin}\noffset = [1, 0, 0]"
    ));
    assert!(
        error
            .to_string()
            .starts_with("pin.q: it shares vertices with the pin `p`"),
        "{error}"
    );
}

#[test]
fn typed_settings_get_the_same_checks() {
    let cube = || BoxShape::new([1.0; 3]);
    let mut scene = Scene::default();
    let material = Material::new().young(-1.0).poisson(0.3).density(1.0);
    let error = scene.add_solid("a", Solid::new(cube()).material(material));
    assert_eq!(error.unwrap_err().key().unwrap(), "solid.a.material.young");

    scene.add_solid("a", Solid::new(cube())).unwrap();
    let error = scene.add_rigid("a", Rigid::new(cube())).unwrap_err();
    assert!(error.message().contains("already taken"));
    let error = World::with_threads(&scene, 0).unwrap_err();
    assert!(error.message().contains("threads"));
    let error = TetMesh::new(vec![[0.0; 3]], vec![[0, 1, 2, 3]]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mesh);
}
