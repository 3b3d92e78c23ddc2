"""A scene of solids in MuJoCo, as flexes."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from inspection import volumes

from .scenes import SLAB_HALF, SLAB_HEIGHT, SLAB_MASS, Scene, lumped_masses
from .timing import Frame, Run, timed


def _words(values: ArrayLike) -> str:
    return " ".join(map(str, np.ravel(values)))


def run(
    scene: Scene,
    time_step: float = 0.005,
    solver: str = "CG",
    damping: float = 0.002,
    neo_hookean: bool = False,
    grid: tuple[str, tuple[int, int, int]] | None = None,
    penetration_free: bool = False,
) -> Run:
    """A `grid`, trilinear or quadratic with its cells, moves the vertices in place of their own."""
    contact = f'friction="{scene.friction}" solref="{2 * time_step} 1" solimp="0.99 0.999 0.001"'
    world = f'<geom type="plane" size="10 10 1" {contact}/>' if scene.has_floor else ""
    if scene.name == "slab":
        world += f"""<body name="slab" pos="0 0 {SLAB_HEIGHT}"><joint type="slide" axis="0 0 1"/>
            <geom type="box" size="{_words(SLAB_HALF)}" mass="{SLAB_MASS}" {contact}/></body>"""
    pinned, freedoms = scene.pinned, 'dof="full"'
    if grid:
        kind, cells = grid
        freedoms, order = f'dof="{kind}" cellcount="{_words(cells)}"', 1 + (kind == "quadratic")
        # Pins then count the grid's nodes, with x the slowest.
        pinned = np.arange((order * cells[1] + 1) * (order * cells[2] + 1) if len(pinned) else 0)
    for index, (points, tets) in enumerate(scene.bodies):
        mass = volumes(points, tets).sum() * scene.density
        world += f"""<flexcomp name="f{index}" type="direct" dim="3" {freedoms} radius="0.001"
            mass="{mass}" point="{_words(points)}" element="{_words(tets)}">
            <elasticity young="{scene.young}" poisson="{scene.poisson}" damping="{damping}"/>
            <contact selfcollide="none" {contact} {'ipc="true"' if penetration_free else ""}/>
            {f'<pin id="{_words(pinned)}"/>' if len(pinned) else ""}</flexcomp>"""
    spec = mujoco.MjSpec.from_string(
        f"""<mujoco><size memory="2G"/>
        <option timestep="{time_step}" integrator="discrete" solver="{solver}" iterations="100"
            tolerance="1e-8"><flag autoreset="disable" speculative="disable"/></option>
        <worldbody>{world}</worldbody></mujoco>"""
    )
    if not grid:
        for flex, mesh in zip(spec.flexes, scene.bodies, strict=True):
            flex.elastic3d = int(neo_hookean)
            # It would spread the mass evenly over the vertices.
            for name, own in zip(flex.vertbody, lumped_masses(*mesh, scene.density), strict=True):
                if name != "world":
                    spec.body(name).mass = own
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.set_mju_user_warning(lambda _: None)

    def read() -> Frame:
        mujoco.mj_kinematics(model, data)
        mujoco.mj_flex(model, data)
        bodies = np.split(np.array(data.flexvert_xpos), len(scene.bodies))
        return bodies, data.body("slab").xpos[2] if scene.name == "slab" else None

    return timed(time_step, lambda: mujoco.mj_step(model, data), read)
