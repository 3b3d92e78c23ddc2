"""Deformable solids and the machines that touch them.

A `Scene` describes bodies, and a `World` moves them. Units are SI, angles are radians, and z is up.
"""

from . import _step as _step  # Tells the engine which Python has gmsh.
from ._attachments import Joint, Pin
from ._batch import Batch, BatchError
from ._body import Body
from ._errors import Error, MeshError, SceneError, SceneWarning, StepError
from ._haptic import HapticLoop, HapticReading, ManualDevice, ScriptedDevice
from ._mesh import MeshGroup, TetMesh, TetMeshBuilder
from ._mesh_topology import Topology
from ._native import VERSION as _VERSION
from ._query import ContactPoints, ContactQuery
from ._readings import Contact, Energy, Pose, SegmentHit, StepReport, Surface
from ._recording import RecordedBody, RecordedFrame, Recording
from ._run import Recorder, run
from ._scene import Scene
from ._sweep import sweep
from ._sweep_job import SweepRun
from ._sweep_table import Table
from ._world import Snapshot, World

__version__ = _VERSION
__all__ = [
    "Batch",
    "BatchError",
    "Body",
    "Contact",
    "ContactPoints",
    "ContactQuery",
    "Energy",
    "Error",
    "HapticLoop",
    "HapticReading",
    "Joint",
    "ManualDevice",
    "MeshError",
    "MeshGroup",
    "Pin",
    "Pose",
    "RecordedBody",
    "RecordedFrame",
    "Recorder",
    "Recording",
    "Scene",
    "SceneError",
    "SceneWarning",
    "ScriptedDevice",
    "SegmentHit",
    "Snapshot",
    "StepError",
    "StepReport",
    "Surface",
    "SweepRun",
    "Table",
    "TetMesh",
    "TetMeshBuilder",
    "Topology",
    "World",
    "run",
    "sweep",
]

# Tracebacks and pickles then name a class as users do, and the modules above are free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
