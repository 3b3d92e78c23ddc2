"""Linear blend skinning of a glTF character in numpy, which shares nothing with Pliant's reader.

It takes files with one skinned primitive and linear clips. Positions come in the file's vertex
order, with z up, as Pliant reads the mesh.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation, Slerp  # type: ignore[import-untyped]

Array = NDArray[np.float64]

TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


class Character:
    """A `.glb` file, or a `.gltf` file with one buffer beside it."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        if content.startswith(b"glTF"):
            end = 20 + int.from_bytes(content[12:16], "little")
            self.document, self.buffer = json.loads(content[20:end]), content[end + 8 :]
        else:
            self.document = json.loads(content)
            self.buffer = (path.parent / self.document["buffers"][0]["uri"]).read_bytes()
        (mesh,), (skin,) = self.document["meshes"], self.document["skins"]
        (primitive,) = mesh["primitives"]
        self.nodes: list[dict[str, Any]] = self.document["nodes"]
        self.joints: list[int] = skin["joints"]
        self.unbind = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        self.points, influences, weights = (
            self.array(primitive["attributes"][name])
            for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
        )
        self.influences = influences.astype(int)
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        corners = np.arange(len(self.points))
        if "indices" in primitive:
            corners = self.array(primitive["indices"]).astype(int)
        self.triangles = corners.reshape(-1, 3)

    def array(self, index: int) -> Array:
        """The rows of an accessor."""
        accessor = self.document["accessors"][index]
        view = self.document["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(TYPES[accessor["componentType"]]), WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        shape = (accessor["count"], width)
        return np.ndarray(shape, kind, self.buffer, start, strides).astype(float)

    def joint_matrices(self, clip: int | None = None, time: float = 0.0) -> Array:
        """From each joint to the file's world, at a time of a clip or else as stored."""
        nodes = [dict(node) for node in self.nodes]
        if clip is not None:
            animation = self.document["animations"][clip]
            for channel in animation["channels"]:
                target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
                nodes[target["node"]][target["path"]] = self.sample(sampler, time)
        parents = {child: at for at, node in enumerate(nodes) for child in node.get("children", [])}

        def world(node: int) -> Array:
            own = local_matrix(nodes[node])
            return world(parents[node]) @ own if node in parents else own

        return np.array([world(joint) for joint in self.joints])

    def sample(self, sampler: dict[str, Any], time: float) -> Array:
        """A sampler's value at a time."""
        assert sampler.get("interpolation", "LINEAR") == "LINEAR"
        times, values = self.array(sampler["input"])[:, 0], self.array(sampler["output"])
        if values.shape[1] == 4:
            turns = Slerp(times, Rotation.from_quat(values))
            return np.array(turns(np.clip(time, times[0], times[-1])).as_quat())
        return np.array([np.interp(time, times, column) for column in values.T])

    def skinned(self, joint_matrices: Array) -> Array:
        """The vertices, with the joints in these poses."""
        moves = (joint_matrices @ self.unbind)[self.influences]
        points = np.column_stack([self.points, np.ones(len(self.points))])
        return np.array(np.einsum("vk,vkij,vj->vi", self.weights, moves, points)[:, :3] @ Z_UP.T)


def local_matrix(node: dict[str, Any]) -> Array:
    """A node's transform within its parent."""
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    turn = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1]))
    matrix[:3, :3] = turn.as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


# For each digit, from the wrist outward, the degrees by which its joints turn about their own axes:
# -x bends toward the palm, y swings sideways, and z runs back along the bone.
FIST = {
    "thumb": [(-14, -6, 12), (-38, -14, 0), (-55, 0, 0)],
    "index-finger": [(0, 0, 0), (-82, -3, 0), (-98, 0, 0), (-58, 0, 0)],
    "middle-finger": [(0, 0, 0), (-84, 2, 0), (-98, 0, 0), (-58, 0, 0)],
    "ring-finger": [(-2, 0, 0), (-86, 6, 0), (-98, 0, 0), (-58, 0, 0)],
    "pinky-finger": [(-5, 0, 0), (-88, 10, 0), (-95, 0, 0), (-58, 0, 0)],
}


def fist_pose(hand: Character, closure: float) -> Array:
    """The vertices of `hand_skinned.glb`, from open at 0 to a tight fist at 1.

    Its joints are all siblings, so each is carried here by those before it in its digit.
    """
    matrices = hand.joint_matrices()
    names = [hand.nodes[joint]["name"] for joint in hand.joints]
    for digit, turns in FIST.items():
        chain = [at for at, name in enumerate(names) if name.startswith(digit)]
        # The thumb comes late, to lie on the fingers and not under them.
        share = closure**3 if digit == "thumb" else closure
        for link, degrees in enumerate(turns):
            turn, pivot = np.eye(4), matrices[chain[link]]
            turn[:3, :3] = Rotation.from_euler("xyz", share * np.radians(degrees)).as_matrix()
            matrices[chain[link:]] = pivot @ turn @ np.linalg.inv(pivot) @ matrices[chain[link:]]
    return hand.skinned(matrices)


def fist_frames(path: Path, count: int = 61, tightness: float = 1.0) -> Array:
    """`count` frames of `hand_skinned.glb`: open, a fist in the middle one, and open again.

    The skin passes through itself in the fist, so flesh that follows it is pressed together.
    """
    hand = Character(path)
    closures = tightness * np.sin(np.linspace(0, np.pi, count)) ** 2
    return np.array([fist_pose(hand, closure) for closure in closures])
