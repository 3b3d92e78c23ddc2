"""report.html in Chromium, with the network off, against the simulation that it shows."""

import csv
import html
import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import pliant
from screenshots import settle

PREFIXES = dict(zip("pnµmkMG", [1e-12, 1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9], strict=True))
# The page gives four digits.
DIGITS = 1e-3

# A beam in bending, whose stress differs from place to place, and from its surface to its inside.
BEAM = """
format = 1
[world]
time_step = 0.01
duration = 0.06
[solid.beam]
shape = { type = "box", half_extents = [0.1, 0.02, 0.02], cells = [8, 2, 2] }
material = { young = "200 kPa", poisson = 0.3, density = 1000, yield_strength = "50 kPa" }
[pin.wall]
body = "beam"
select = { box = [[-0.11, -1, -1], [-0.099, 1, 1]] }
"""

# A bar in even tension: 100 N over 4 cm^2, whatever the element.
BAR = """
format = 1
[world]
integrator = "static"
gravity = [0, 0, 0]
[solid.bar]
shape = SHAPE
material = { young = "10 GPa", poisson = 0, density = 1000, yield_strength = "1 MPa" }
[pin.wall]
body = "bar"
select = { face = { near = [-0.04, 0, 0] } }
[load.pull]
body = "bar"
select = { face = { near = [0.04, 0, 0] } }
force = [100, 0, 0]
"""


def run(text, folder):
    scene = folder / "scene.toml"
    scene.write_text(text)
    pliant.run(scene, folder / "out", threads=1)
    return folder / "out"


@pytest.fixture(scope="module")
def beam(tmp_path_factory):
    return run(BEAM, tmp_path_factory.mktemp("beam"))


def visit(page, folder):
    """Opens a report offline, and returns the list of all else that it asks for."""
    address, requests = (folder / "report.html").as_uri(), []

    def note(request):
        if request.url != address and not request.url.startswith("data:"):
            requests.append(request.url)

    page.context.set_offline(True)
    page.on("request", note)
    page.goto(address)
    page.wait_for_selector("canvas")
    return requests


def value(text):
    digits, _, unit = text.replace("\N{MINUS SIGN}", "-").partition(" ")
    has_prefix = unit not in ("", "m", "m/s", "Pa", "N", "J", "N·m")
    return float(digits) * (PREFIXES[unit[0]] if has_prefix else 1)


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def spot(page, right=0.0, down=0.0):
    """A place in the window, in shares of the picture from its middle."""
    box = page.locator("canvas").bounding_box()
    return [
        round(box["x"] + box["width"] * (0.5 + right)),
        round(box["y"] + box["height"] * (0.5 + down)),
    ]


def reading(page):
    settle(page)
    names, texts = (page.locator(f".reading {tag}").all_text_contents() for tag in ("dt", "dd"))
    found = dict(zip(names, texts, strict=True))
    place, _, unit = found.pop("Position").rpartition(" ")
    position = np.array([value(f"{own} {unit}") for own in place.split(", ")])
    return {name: value(text) for name, text in found.items()} | {"Position": position}


def read(page, right=0.0, down=0.0):
    page.mouse.click(*spot(page, right, down))
    return reading(page)


def picture(page):
    settle(page)
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB")).astype(int)


def changed(page, before):
    """How many pixels of the picture differ visibly from an earlier screenshot."""
    box = {key: int(own) for key, own in page.locator("canvas").bounding_box().items()}
    area = np.s_[box["y"] : box["y"] + box["height"], : box["width"]]
    return (np.abs(picture(page) - before)[area].max(axis=2) > 10).sum()


def locate(solid, point):
    """The corners of the tetrahedron that holds a point, with their weights."""
    corners = solid.positions[solid.mesh.tets]
    edges = (corners[:, 1:] - corners[:, :1]).transpose(0, 2, 1)
    rest = np.linalg.solve(edges, (point - corners[:, 0])[..., None])[..., 0]
    weights = np.column_stack([1 - rest.sum(axis=1), rest])
    tet = weights.min(axis=1).argmax()
    assert weights[tet].min() > -1e-3
    return solid.mesh.tets[tet], weights[tet]


def assert_matches(found, solid, place):
    corners, weights = place
    xx, yy, zz, xy, xz, yz = solid.vertex_stress[corners].T
    normal = (xx - yy) ** 2 + (yy - zz) ** 2 + (zz - xx) ** 2
    stress = weights @ np.sqrt(normal / 2 + 3 * (xy**2 + xz**2 + yz**2))
    assert stress > 10
    right = {
        "Von Mises stress": stress,
        "Safety factor": 50e3 / stress,
        "Displacement": np.linalg.norm(weights @ solid.displacements[corners]),
        "Speed": np.linalg.norm(weights @ solid.velocities[corners]),
    }
    assert {name: found[name] for name in right} == pytest.approx(right, rel=DIGITS)
    assert found["Position"] == pytest.approx(weights @ solid.positions[corners], abs=1e-6)


def test_a_value_that_is_read_offline_is_the_simulations(page, beam):
    requests = visit(page, beam)
    world = pliant.World(pliant.Scene.loads(BEAM), threads=1)
    world.step(3)
    page.get_by_label("Time", exact=True).fill("3")
    assert page.locator("output").inner_text() == "0.03 s"
    choose(page, "Colour by", "Displacement")
    found = read(page, 0.03)
    place = locate(world["beam"], found["Position"])
    assert_matches(found, world["beam"], place)
    legend = page.locator(".legend").inner_text()
    assert "Displacement (mm)" in legend
    greatest = np.linalg.norm(world["beam"].displacements, axis=1).max()
    assert value(legend.split("Greatest now ")[1]) == pytest.approx(greatest, rel=5e-3)

    # The reading follows its point of the material, and the plots follow the time.
    world.step(2)
    page.get_by_label("Time", exact=True).fill("5")
    assert_matches(reading(page), world["beam"], place)
    peak = page.locator("figure", has_text="Peak von Mises").locator(".key span").inner_text()
    assert value(peak) == pytest.approx(world["beam"].von_mises.max(), rel=DIGITS)

    choose(page, "Section", "Across y")
    page.get_by_label("Position").fill("0.3")
    found = read(page, 0.02)
    assert "inside" in page.locator(".reading b").inner_text()
    assert found["Position"][1] == pytest.approx(-0.008, abs=5e-4)
    assert_matches(found, world["beam"], locate(world["beam"], found["Position"]))
    assert requests == []


def box_surface():
    box = pliant.TetMesh.box([0.04, 0.01, 0.01])
    scene = pliant.Scene()
    scene.add_solid("box", shape=box)
    surface = pliant.World(scene, threads=1)["box"].surface
    vertices, triangles = surface.vertices.tolist(), surface.triangles.tolist()
    return f'{{ type = "mesh", vertices = {vertices}, triangles = {triangles} }}'


@pytest.mark.parametrize("element", ["quadratic", "linear", "grid"])
def test_a_section_shows_the_stress_inside_in_the_colour_of_the_legend(page, tmp_path, element):
    shape = f'{box_surface()}\ncell_size = 0.01\nelement = "{element}"'
    visit(page, run(BAR.replace("SHAPE", shape), tmp_path))
    choose(page, "Section", "Across y")
    press(page, "Front")
    choose(page, "Colour by", "Displacement")
    x, y = spot(page, 0.1)
    color = picture(page)[y, x]
    found = read(page, 0.1)
    assert "inside" in page.locator(".reading b").inner_text()
    assert found["Von Mises stress"] == pytest.approx(250e3, rel=0.01)
    assert found["Safety factor"] == pytest.approx(4, rel=0.01)
    assert found["Displacement"] == pytest.approx(25e-6 * (found["Position"][0] + 0.04), rel=0.01)

    bar = page.locator(".legend .bar").bounding_box()
    colors = picture(page)[int(bar["y"]) + 5, int(bar["x"]) : int(bar["x"] + bar["width"])]
    hues = colors / np.linalg.norm(colors, axis=1, keepdims=True)
    share = (hues @ color).argmax() / bar["width"]
    top = 1e-6 * float(page.locator(".marks span").last.inner_text())
    assert share * top == pytest.approx(found["Displacement"], rel=0.04)


def test_speed_and_pressure_of_rigid_bodies(page, tmp_path):
    scene = """
        format = 1
        world = { duration = 0.1 }
        rigid.floor = { shape = { type = "plane" } }
        [rigid.block]
        shape = { type = "box", half_extents = [0.1, 0.1, 0.05] }
        position = [0, 0, 0.0503]
        [rigid.wheel]
        shape = { type = "box", half_extents = [0.1, 0.1, 0.01] }
        position = [0, 0, 0.2]
        angular_velocity = [0, 0, 2]
        [joint.axle]
        type = "hinge"
        body = "wheel"
        axis = [0, 0, 1]
        motor = { speed = 2 }
    """
    visit(page, run(scene, tmp_path))
    press(page, "Top")
    # Its vertices all have one speed, which points between them must not take.
    found = read(page, 0.03, 0.05)
    radius = np.linalg.norm(found["Position"][:2])
    assert 0.005 < radius < 0.05
    assert found["Speed"] == pytest.approx(2 * radius, rel=5e-3)
    assert found["Displacement"] == pytest.approx(2 * radius * np.sin(0.1), rel=5e-3)
    weight = page.locator("figure", has_text="Joint force").locator(".key span").inner_text()
    assert value(weight) == pytest.approx(0.8 * 9.81, rel=5e-3)

    page.locator("canvas").focus()
    for _ in range(20):
        page.keyboard.press("ArrowUp")
    found = read(page)
    assert page.locator(".reading b").inner_text() == "block"
    assert found["Contact pressure"] == pytest.approx(1000 * 9.81 * 0.1, rel=0.02)


def test_a_solid_under_a_plate_is_seen_and_read_through_it(page, tmp_path):
    plate = """
        [rigid.plate]
        shape = { type = "box", half_extents = [0.3, 0.3, 0.005] }
        position = [0, 0, 0.04]
        kinematic = true
    """
    visit(page, run(BEAM + plate, tmp_path))
    settle(page)
    press(page, "Top")
    read(page)
    assert page.locator(".reading b").inner_text() == "beam"
    page.get_by_label("See through").uncheck()
    assert read(page)["Position"][2] == pytest.approx(0.045)
    assert page.locator(".reading b").inner_text() == "plate"


def test_the_camera_and_the_player(page, beam):
    visit(page, beam)
    seen = [read(page)["Position"]]

    def assert_view_changed():
        seen.append(read(page)["Position"])
        assert np.linalg.norm(seen[-1] - seen[-2]) > 1e-3

    for button in ["left", "right"]:
        page.mouse.move(*spot(page))
        page.mouse.down(button=button)
        page.mouse.move(*spot(page, 0.05))
        page.mouse.up(button=button)
        assert_view_changed()
    page.mouse.move(*spot(page, 0.1))
    page.mouse.wheel(0, -300)
    settle(page)
    assert_view_changed()

    touch = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 0.05), ("touchMove", 0.1), ("touchEnd", None)]:
        places = [spot(page, 0.1 + side * reach) for side in (-1, 1)] if reach else []
        points = [{"x": x, "y": y} for x, y in places]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert_view_changed()

    clock = page.locator("output")
    plot = page.locator("figure svg").first
    plot.click(position={"x": 39, "y": 50})
    assert clock.inner_text() == "0 s"
    page.keyboard.press(".")
    assert clock.inner_text() == "0.01 s"
    choose(page, "Playback speed", "0.001×")  # noqa: RUF001
    press(page, "Play")
    press(page, "Pause")
    assert clock.inner_text() == "0.01 s"
    choose(page, "Playback speed", "1×")  # noqa: RUF001
    press(page, "Play")
    clock.filter(has_text="0.06 s").wait_for()


def test_every_toggle_changes_the_picture(page, tmp_path):
    scene = """
        format = 1
        world = { duration = 0.05 }
        rigid.floor = { shape = { type = "plane" } }
        [solid.cube]
        shape = { type = "box", half_extents = [0.05, 0.05, 0.05] }
        position = [0, 0, 0.0502]
        element = "grid"
        cell_size = 0.04
        material = "silicone"
        target = { frequency = 1 }
        bone = { inset = 0.02, frequency = 1 }
        driven = { shape = { type = "sphere", radius = 0.045 } }
        [skeleton.bar]
        shape = { type = "box", half_extents = [0.02, 0.06, 0.02], cells = [2, 6, 2] }
        spheres = 4
        material = "silicone"
        position = [0.15, 0, 0.1]
    """
    page.set_viewport_size({"width": 730, "height": 440})
    visit(page, run(scene, tmp_path))
    plain = picture(page)
    names = ["Edges", "Contact forces", "Spheres", "Links", "Grid", "Targets", "Bones"]
    for name in [*names, "Driven meshes", "cube", "floor"]:
        toggle = page.get_by_role("checkbox", name=name, exact=True)
        toggle.click()
        assert changed(page, plain) > 50, name
        toggle.click()
    assert changed(page, plain) == 0


def test_names_warnings_and_errors_are_only_text(page, tmp_path):
    name = "</script><img src=x onerror=window.hit=1><b>.x&amp;\"'"
    key = json.dumps(name)
    folder = run(BEAM.replace("solid.beam", f"solid.{key}").replace('"beam"', key), tmp_path)
    summary = json.loads((folder / "summary.json").read_text())
    summary |= {"scene": "<img src=x>&lt;.toml", "status": "failed", "error": {"message": name}}
    summary |= {"warnings": [name], "notes": [name]}
    (folder / "summary.json").write_text(json.dumps(summary))
    export(folder)
    requests = visit(page, folder)
    read(page)
    for place in [".bodies span", ".reading b", "header .alert", ".warning", ".key bdi"]:
        assert page.locator(place).first.text_content() == name
    assert page.title() == "<img src=x>&lt; · Pliant"
    assert page.locator("h1").inner_text() == "<img src=x>&lt;"
    assert page.locator(".badge").all_inner_texts() == ["Failed", "1 warning"]
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hit") is None
    assert requests == []
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert "default-src 'none'" in policy
    assert "connect-src 'none'" in policy


def export(folder):
    arguments = ["export", folder, "--to", "html", "--overwrite"]
    subprocess.run([sys.executable, "-m", "pliant", *arguments], check=True)


def test_a_long_run_is_thinned_and_keeps_its_peaks(page, tmp_path):
    scene = """
        format = 1
        world = { duration = 2.5, time_step = 0.001, frame_rate = 1000 }
        rigid.floor = { shape = { type = "plane" } }
        [rigid.box]
        shape = { type = "box", half_extents = [0.1, 0.1, 0.1] }
        position = [0, 0, 0.5]
    """
    folder = run(scene, tmp_path)
    with (folder / "history.csv").open("a+") as file:
        file.seek(0)
        forces = [float(row["rigid.box.contact_force.z"]) for row in csv.DictReader(file)]
        file.write("2.501,9e9,9e9,9e9")  # As a kill would leave it.
    export(folder)
    visit(page, folder)
    assert "thinned to 1251 of 2501 frames" in page.locator("header").inner_text()
    assert page.locator("output").inner_text() == "2.5 s"

    # The blow lasts a step or two. The curve must reach it, and come back to the weight.
    curve = page.locator("figure", has_text="contact force").locator("polyline").first
    settle(page)
    heights = np.array(re.findall(r",([\d.]+)", curve.get_attribute("points")), float)
    heights = heights[0] - heights
    assert max(forces) > 100 * forces[-1]
    marks = page.locator("figure", has_text="contact force").locator("text[text-anchor=end]").all()
    step = float(marks[0].get_attribute("y")) - float(marks[1].get_attribute("y"))
    peak = 1e3 * heights.max() / step * float(marks[1].text_content())
    assert peak == pytest.approx(max(forces), rel=2e-3)


def test_it_works_in_a_notebooks_frame_and_on_a_narrow_window(page, beam):
    page.set_viewport_size({"width": 380, "height": 700})
    source = html.escape((beam / "report.html").read_text())
    style = "width: 100%; height: 640px; border: 0"
    page.set_content(f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>')
    frame = page.frame_locator("iframe")
    frame.locator("canvas").click()
    frame.locator(".reading", has_text="Von Mises stress").wait_for()
    assert frame.locator("html").evaluate("(page) => page.scrollWidth <= page.clientWidth")


def test_without_webgl2_it_says_so_and_still_plots(page, beam):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    visit(page, beam)
    assert "does not offer WebGL2" in page.locator(".picture .alert").inner_text()
    page.locator("polyline").first.wait_for(state="attached")


def test_the_picture_comes_back_after_the_gpu_is_lost(page, beam):
    visit(page, beam)
    before = picture(page)
    page.evaluate("""async () => {
        const canvas = document.querySelector("canvas");
        const gpu = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
        const event = (name) => new Promise((done) => canvas.addEventListener(name, done));
        gpu.loseContext();
        await event("webglcontextlost");
        setTimeout(() => gpu.restoreContext());
        await event("webglcontextrestored");
    }""")
    assert changed(page, before) == 0
