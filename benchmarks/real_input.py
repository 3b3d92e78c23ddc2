"""Drops a two-tonne slab on scanned shapes through the command line, and checks every frame.

Each shape is about 1 m tall, and is run at 1.3 MPa and at 1 TPa. The frames are read back with
meshio and tested for crossing with the IPC Toolkit. Exits with 1 if a run is wrong.

    pip install . --group test
    python benchmarks/real_input.py --out target/real_input
"""

import argparse
import itertools
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np

from inspection import Indices, Points, boundary, shape_error, surfaces_cross, volumes

# The file, its scale, and the height of its origin that leaves it 1 cm above the floor.
SHAPES = {
    "bunny": ("bunny_small_derived.node", 0.65, 0.51),
    "armadillo": ("armadillo_4k.node", 0.33, 0.367),
}
MODULI = {"soft": "1.3 MPa", "stiff": "1 TPa"}
SCENE = """\
format = 1

[world]
time_step = "10 ms"
duration = {duration}

[rigid.floor]
shape = {{ type = "plane" }}

[solid.{name}]
shape = {file}
scale = {scale}
rotation = ["90 deg", 0, 0]
position = [0, 0, {height}]
material = {{ young = "{young}", poisson = 0.45, density = 1000 }}

[rigid.slab]
shape = {{ type = "box", half_extents = [1, 1, 0.1] }}
mass = "2 t"
position = [0, 0, 1.6]

[joint.guide]
type = "slider"
body = "slab"
axis = [0, 0, 1]
"""


@dataclass
class Frame:
    """The solid and the slab at one time, as the result files hold them."""

    time: float
    vertices: Points
    tets: Indices
    von_mises: Points
    slab: tuple[Points, Indices]


@dataclass
class Findings:
    """What the frames of one run show. Lengths are in metres."""

    frames: int
    crossing_frames: int
    most_inverted: int
    lowest_vertex: float
    lowest_slab: float
    deformation: float

    def faults(self, stiffness: str) -> list[str]:
        """What is wrong, for a run that lasted until the slab had landed."""
        found = {
            "surfaces cross": self.crossing_frames > 0,
            "the solid passes through the floor": self.lowest_vertex <= 0,
            "the slab has not landed": self.lowest_slab > 1.02,
            "the soft body is not squashed": stiffness == "soft" and self.deformation < 0.05,
            "the stiff body deforms visibly": stiffness == "stiff" and self.deformation > 0.001,
        }
        return [fault for fault, present in found.items() if present]


def simulate(data: Path, name: str, stiffness: str, duration: float, out: Path) -> Path:
    """Writes the scene into `out` and runs it there. Returns the path of `result.pvd`."""
    file, scale, height = SHAPES[name]
    path = json.dumps(str((data / "tets" / file).resolve()), ensure_ascii=False)
    out.mkdir(parents=True, exist_ok=True)
    scene = out / "scene.toml"
    text = SCENE.format(
        name=name, file=path, scale=scale, height=height, young=MODULI[stiffness], duration=duration
    )
    scene.write_text(text, encoding="utf-8")
    subprocess.run(
        [sys.executable, "-m", "pliant", "run", scene, "--out", out / "result", "--overwrite"],
        check=True,
    )
    return out / "result" / "result.pvd"


def read_frames(collection: Path, name: str) -> list[Frame]:
    """Reads every frame that a ParaView collection lists."""
    files: dict[float, dict[str, Path]] = {}
    for entry in ElementTree.parse(collection).iter("DataSet"):
        parts = files.setdefault(float(entry.attrib["timestep"]), {})
        parts[entry.attrib["name"]] = collection.parent / entry.attrib["file"]
    frames = []
    for moment, parts in sorted(files.items()):
        solid, slab = meshio.read(parts[name]), meshio.read(parts["slab"])
        surface = (slab.points, slab.cells_dict["triangle"])
        stress = solid.cell_data["von_mises"][0]
        frames.append(Frame(moment, solid.points, solid.cells_dict["tetra"], stress, surface))
    return frames


def examine(frames: list[Frame]) -> Findings:
    """Measures a run. The solid is also tested against itself."""
    start, skin = frames[0], boundary(frames[0].tets)
    crossing = [surfaces_cross([(each.vertices, skin), each.slab], own=True) for each in frames]
    return Findings(
        frames=len(frames),
        crossing_frames=sum(crossing),
        most_inverted=max(int((volumes(each.vertices, each.tets) <= 0).sum()) for each in frames),
        lowest_vertex=float(min(each.vertices[:, 2].min() for each in frames)),
        lowest_slab=float(min(each.slab[0][:, 2].min() for each in frames)),
        deformation=max(shape_error(each.vertices, start.vertices) for each in frames),
    )


def render(frames: list[Frame], picture: Path, rows: int = 3, columns: int = 4) -> None:
    """Draws a contact sheet, coloured by von Mises stress, with more frames around the impact."""
    import pyvista

    shares = np.linspace(0, 1, rows * columns - 1) ** 1.5
    first = min(30, len(frames) - 1)
    chosen = [frames[0]] + [
        frames[round(first + share * (len(frames) - 1 - first))] for share in shares
    ]
    ceiling = max(np.percentile(frame.von_mises, 95) for frame in chosen)
    plotter = pyvista.Plotter(
        shape=(rows, columns), off_screen=True, window_size=[480 * columns, 420 * rows]
    )
    for frame, place in zip(chosen, np.ndindex(rows, columns), strict=True):
        plotter.subplot(*place)
        solid = pyvista.UnstructuredGrid({pyvista.CellType.TETRA: frame.tets}, frame.vertices)
        plotter.add_mesh(solid, scalars=frame.von_mises, clim=(0, ceiling), show_scalar_bar=False)
        plotter.add_mesh(
            pyvista.PolyData.from_regular_faces(*frame.slab), color="grey", opacity=0.4
        )
        plotter.add_mesh(pyvista.Box((-1.5, 1.5, -1.5, 1.5, -0.1, 0)), color="linen")
        plotter.add_text(f"{frame.time:.2f} s", font_size=10)
        # Seen level and without perspective, anything that entered the slab would show.
        plotter.enable_parallel_projection()
        plotter.camera_position = [(0, -5, 0.7), (0, 0, 0.7), (0, 0, 1)]
        plotter.camera.parallel_scale = 0.85
    plotter.screenshot(picture)
    plotter.close()


def main() -> int:
    """Runs the chosen cases, and prints what was found in each."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, required=True, help="folder for results and pictures")
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data"
    )
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--stiffness", nargs="+", choices=MODULI, default=list(MODULI))
    parser.add_argument("--duration", type=float, default=2.0, help="simulated seconds")
    arguments = parser.parse_args()

    wrong = False
    for name, stiffness in itertools.product(arguments.shapes, arguments.stiffness):
        case, start = f"{name}_{stiffness}", time.perf_counter()
        try:
            result = simulate(
                arguments.data, name, stiffness, arguments.duration, arguments.out / case
            )
        except subprocess.CalledProcessError as failure:
            print(f"{case}: WRONG: pliant exited with {failure.returncode}", flush=True)
            wrong = True
            continue
        seconds = time.perf_counter() - start
        frames = read_frames(result, name)
        findings = examine(frames)
        faults = findings.faults(stiffness)
        verdict = "WRONG: " + "; ".join(faults) if faults else "right"
        print(f"{case}: {verdict}. Ran in {seconds:.1f} s. {findings}", flush=True)
        render(frames, arguments.out / f"{case}.png")
        wrong |= bool(faults)
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())
