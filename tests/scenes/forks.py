"""A fork whose prongs may be much closer than a cell."""

import numpy as np

from scenes.meshes import kuhn_box, triangle_shape


def boundary(shape):
    """The outer faces of a shape of tetrahedra, as a shape."""
    faces = shape["tets"][:, [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]]].reshape(-1, 3)
    _, first, uses = np.unique(np.sort(faces, 1), axis=0, return_index=True, return_counts=True)
    return triangle_shape(shape["vertices"], faces[first[uses == 1]])


def fork(width, gap, prongs=2):
    """Prongs from x = 0 to 0.1, side by side from y = 0 and 10 mm high, on a base 10 mm long."""
    cells = [2, 2 * prongs - 1, 1]
    shape = kuhn_box(cells, cells, lambda cell: cell[0] == 0 or cell[1] != 1)
    x, y, z = shape["vertices"].round().astype(int).T
    across = np.array([0, width, width + gap, 2 * width + gap])
    vertices = np.column_stack([np.array([-0.01, 0, 0.1])[x], across[y], 0.01 * z])
    return boundary(shape | {"vertices": vertices})
