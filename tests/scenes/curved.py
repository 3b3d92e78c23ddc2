"""Meshes of ten-node tetrahedra with curved edges, written as files for the engine to read."""

import meshio
import numpy as np

from inspection import volumes

EDGES = [(0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3)]


def write_mapped(path, shape, mapping):
    """Writes a mesh with a node on each edge, after moving every node by `mapping`.

    Returns the nodes as they were before.
    """
    vertices, tets = shape["vertices"], np.array(shape["tets"])
    mirrored = volumes(mapping(vertices), tets) < 0
    tets[mirrored] = tets[mirrored][:, [0, 2, 1, 3]]
    edges, places = np.unique(np.sort(tets[:, EDGES]).reshape(-1, 2), axis=0, return_inverse=True)
    nodes = np.concatenate([vertices, vertices[edges].mean(1)])
    cells = np.hstack([tets, len(vertices) + places.reshape(-1, 6)])
    meshio.write_points_cells(path, mapping(nodes), [("tetra10", cells)])
    return nodes


def chosen(mask):
    return {"vertices": np.flatnonzero(mask)}
