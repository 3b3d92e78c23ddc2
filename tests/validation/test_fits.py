"""Parts fit as they are drawn."""

import numpy as np
import pytest

import pliant
from scenes import meshes
from scenes.bodies import RIGID, add_block, add_floor, box, each_stiffness

MM = 1e-3


@pytest.mark.parametrize(("thickness", "shrink"), [(0.005 * MM, False), (0.1 * MM, True)])
@pytest.mark.parametrize("diameter", [0.00996, 0.01004])
def test_v19_a_pin_passes_a_bore_only_if_it_is_thinner(figure, diameter, thickness, shrink):
    scene = pliant.Scene(gravity=[0, -9.81, 0], time_step=0.005, thickness=thickness)
    bore = meshes.ring(5 * MM, 10 * MM, 10 * MM, facets=128)
    scene.add_rigid("bore", shape=bore, kinematic=True, shrink=shrink)
    pin = meshes.rod(diameter / 2, 20 * MM, facets=128)
    scene.add_rigid("pin", shape=pin, density=7800, position=[0, 15.1 * MM, 0], shrink=shrink)
    world = pliant.World(scene, threads=1)
    world.step(20)
    drop = 15.1 * MM - world["pin"].position[1]
    if diameter < 10 * MM:
        figure.near("drop of the thin pin, m", drop, 9.81 * 0.005**2 * 20 * 21 / 2, 1e-3)
        return
    # Rounded edges let it sink until their centres are two thicknesses apart.
    across = 2 * thickness - 0.02 * MM * np.cos(np.pi / 128)
    sunk = 2 * thickness - np.sqrt(4 * thickness**2 - across**2) if shrink else -2 * thickness
    figure.near("drop of the thick pin, m", drop, 0.1 * MM + sunk, 0.05)
    figure.below("its speed, m/s", np.linalg.norm(world["pin"].linear_velocity), 1e-4)


@each_stiffness(RIGID, 1e9)
@pytest.mark.filterwarnings("ignore:.*contact loads it")
def test_a_shrunk_stack_rests_at_its_drawn_height(figure, young):
    scene = pliant.Scene(thickness=2 * MM)
    add_floor(scene, shrink=True)
    for level in range(2):
        place = [0.01 * level, 0, 0.05 + 0.1 * level]
        add_block(scene, f"block{level}", 0.1, young, position=place, shrink=True)
    ball = {"type": "sphere", "radius": 0.02}
    scene.add_rigid("ball", shape=ball, position=[0.01, 0, 0.22], shrink=True)
    world = pliant.World(scene, threads=1)
    assert not world.notes
    assert world["block0"].mass == pytest.approx(1, rel=1e-12)
    assert np.ptp(world["block0"].surface.vertices, axis=0) == pytest.approx([0.1] * 3, rel=1e-12)
    world.step(20)
    figure.below("error in height, m", abs(world["ball"].position[2] - 0.22), 0.02 * 10 * MM)


@each_stiffness(RIGID, 2e11)
@pytest.mark.filterwarnings("ignore:.*contact loads it")
def test_a_shrunk_part_fits_exactly_between_two_fixed_ones(figure, young):
    scene = pliant.Scene(gravity=[0, 0, 0], thickness=1 * MM)
    for side in (-1, 1):
        place = [0.15 * side, 0, 0]
        scene.add_rigid(f"jaw{side}", shape=box(0.2), position=place, kinematic=True, shrink=True)
    add_block(scene, "part", 0.1, young, shrink=True)
    world = pliant.World(scene, threads=1)
    assert not world.notes
    world.step(5)
    figure.below("shift, m", np.abs(world["part"].center_of_mass).max(), 1e-9)
    figure.below("force, N", np.linalg.norm(world.contact_force("part", "jaw1")), 1e-3)


def test_a_shrunk_ball_rolls_on_its_drawn_radius(figure):
    scene = pliant.Scene(thickness=0.02, time_step=0.002)
    add_floor(scene, shrink=True)
    ball = {"type": "sphere", "radius": 0.1}
    scene.add_rigid("ball", shape=ball, position=[0, 0, 0.1], velocity=[0.5, 0, 0], shrink=True)
    world = pliant.World(scene, threads=1)
    world.step(50)
    speed = world["ball"].linear_velocity[0]
    figure.near("speed, m/s", speed, 0.5 * 5 / 7, 0.005)
    figure.near("rolling radius, m", speed / world["ball"].angular_velocity[1], 0.1, 0.005)


def test_a_painted_thickness_is_set_in_point_by_point(figure):
    shape = meshes.kuhn_box([0.1] * 3, [1] * 3)
    scene = pliant.Scene(thickness=1 * MM)
    add_floor(scene, shrink=True)
    painted = {"map": 1 + 20 * shape["vertices"][:, 0], "value": 1 * MM}
    scene.add_rigid("block", shape=shape, thickness=painted, shrink=True)
    world = pliant.World(scene, threads=1)
    world.step(20)
    moved = np.abs(world["block"].positions - shape["vertices"]).max()
    figure.below("movement, m", moved, 0.02 * 3 * MM)


def test_an_item_rests_on_the_drawn_floor_of_the_shrunk_bowl(data, figure):
    scene = pliant.Scene(gravity=[0, -9.81, 0], thickness=2 * MM)
    scene.add_rigid("bowl", shape=data / "cad/feeder_bowl.obj", kinematic=True, shrink=True)
    scene.add_rigid("item", shape=box(0.02), position=[0.15, 0, 0.02], shrink=True)
    with pytest.warns(pliant.SceneWarning, match="`bowl`: `shrink` has reduced its thickness"):
        world = pliant.World(scene, threads=1)
    world.step(40)
    # The nearest corner of the item to the plane of the bowl's triangle under it.
    bowl, corners = world["bowl"].surface, world["item"].surface.vertices
    a, b, c = bowl.vertices[bowl.triangles].transpose(1, 0, 2)
    frames = np.stack([b - a, c - a, np.broadcast_to([0, 1, 0], a.shape)], -1)
    upward = np.cross(b - a, c - a)[:, 1] > 1e-9
    u, v, up = np.linalg.solve(frames[upward], (corners - a[upward, None]).mT).transpose(1, 0, 2)
    gap = up[(u >= 0) & (v >= 0) & (u + v <= 1)].min()
    figure.below("gap to the drawn floor, m", abs(gap), 0.02 * 4 * MM)


def test_what_cannot_be_shrunk_is_told():
    scene = pliant.Scene()
    scene.add_rigid("bin", shape=meshes.open_bin(1, 1), kinematic=True, shrink=True)
    assert "`shrink` leaves it as drawn" in pliant.World(scene, threads=1).notes[0]
    keyed = {"keys": [[0, 1 * MM], [1, 2 * MM]]}
    with pytest.raises(pliant.SceneError, match="thickness: cannot change, as `shrink`"):
        scene.add_rigid("block", shape=box(0.1), thickness=keyed, shrink=True)
