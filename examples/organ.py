"""A probe presses an organ, strokes it and lets go: python examples/organ.py [curve.png].

It prints the force curve, and with a file's name draws it, which needs matplotlib.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import pliant

STROKE = [
    (0.0, [-0.02, 0, 0.04]),
    (0.4, [-0.02, 0, 0.022]),
    (0.6, [-0.02, 0, 0.022]),
    (1.2, [0.02, 0, 0.022]),
    (1.5, [0.02, 0, 0.04]),
]


def palpate() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The device's position, and the force on it, in each millisecond."""
    scene = pliant.Scene(gravity=[0, 0, 0])
    scene.add_skeleton(
        "organ",
        shape={"type": "sphere", "radius": 0.03, "resolution": 1.0},
        scale=[2.5, 1.5, 1],
        spheres=100,
        material={"young": "10 kPa", "poisson": 0.45, "density": 1050, "damping_time": "10 ms"},
    )
    scene.add_pin("bed", body="organ", select={"box": [[-1, -1, -1], [1, 1, -0.01]]})
    scene.add_probe("finger", body="organ", radius="5 mm", stiffness=800, friction=0.2)
    loop = pliant.HapticLoop(pliant.World(scene, threads=1), "finger")
    # loop.start(device) would play this in real time.
    path = pliant.ScriptedDevice(STROKE).positions
    return path, np.array([loop.tick(position) for position in path])


if __name__ == "__main__":
    _, forces = palpate()
    print("time, s   force along x, y and z, N")
    for tick in range(0, len(forces), 50):
        print(f"{tick / 1000:7.2f}", *(f"{part:8.3f}" for part in forces[tick]))
    if len(sys.argv) > 1:
        from matplotlib import pyplot

        pyplot.plot(np.arange(len(forces)) / 1000, forces, label=["x", "y", "z"])
        pyplot.gca().set(xlabel="time, s", ylabel="force on the device, N")
        pyplot.legend()
        pyplot.savefig(sys.argv[1])
