"""Measurements of a running world, taken from positions wherever that is possible."""

import numpy as np

from inspection import surfaces_cross, volumes


def crosses(world, names, own=False):
    surfaces = [world[name].surface for name in names]
    return surfaces_cross([(each.vertices, each.triangles) for each in surfaces], own=own)


def assert_clear(world, names, floor=None, own=False):
    """No two of the bodies cross, and all are in front of the plane whose normal is `floor`."""
    assert not crosses(world, names, own), f"surfaces cross at {world.time:g} s"
    if floor is not None:
        for name in names:
            least = (world[name].surface.vertices @ floor).min()
            assert least > 0, f"{name} is {-least:g} m behind the floor at {world.time:g} s"


def checked_steps(world, count, names, floor=None, own=False):
    """Yields after each of `count` steps, having checked that nothing crosses."""
    for step in range(count):
        world.step()
        assert_clear(world, names, floor, own)
        yield step


def run_checked(world, count, names, floor=None, own=False):
    for _ in checked_steps(world, count, names, floor, own):
        pass


def height(body):
    return np.ptp(body.positions[:, 2])


def inverted(solid):
    return int((volumes(solid.positions, solid.mesh.tets) <= 0).sum())


def length(solid, axis):
    """The distance along an axis between the means of the two faces that were outermost."""
    start, now = solid.initial_positions[:, axis], solid.positions[:, axis]
    margin = 1e-3 * np.ptp(start)
    return now[start > start.max() - margin].mean() - now[start < start.min() + margin].mean()


def lumped_masses(solid, density=1000):
    tets = solid.mesh.tets
    return np.bincount(tets.ravel(), np.repeat(volumes(solid.mesh.vertices, tets), 4) * density / 4)


def top_speed(body):
    return np.linalg.norm(body.velocities, axis=1).max()


def energy(body, field):
    """Kinetic and elastic energy, and the potential in a uniform field of acceleration."""
    return (
        body.energy.kinetic + body.energy.elastic - body.mass * np.dot(field, body.center_of_mass)
    )
