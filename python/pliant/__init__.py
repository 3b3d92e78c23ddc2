"""Deformable solids and the machines that touch them.

A `Scene` describes bodies, and a `World` moves them. Units are SI, angles are radians, and z is up.
"""

from . import _step as _step  # Tells the engine which Python has gmsh.
from ._attachments import Joint, Pin
from ._body import Body
from ._errors import Error, MeshError, SceneError, SceneWarning, StepError
from ._haptic import HapticLoop, HapticReading, ManualDevice, ScriptedDevice
from ._mesh import MeshGroup, TetMesh, TetMeshBuilder
from ._mesh_topology import Topology
from ._native import VERSION as _VERSION
from ._query import ContactPoints, ContactQuery
from ._readings import Contact, Energy, Pose, SegmentHit, StepReport, Surface
from ._scene import Scene
from ._batch import *
from ._recording import *
from ._run import *
from ._sweep import *
from ._world import Snapshot, World

__version__ = _VERSION
__all__ = [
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
    "Scene",
    "SceneError",
    "SceneWarning",
    "ScriptedDevice",
    "SegmentHit",
    "Snapshot",
    "StepError",
    "StepReport",
    "Surface",
    "TetMesh",
    "TetMeshBuilder",
    "Topology",
    "World",
]

# Tracebacks and pickles then name a class as users do, and the modules above are free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
