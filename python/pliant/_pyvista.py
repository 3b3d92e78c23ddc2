"""Meshes for PyVista, which is imported only when it is asked for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Floats, Indices
from ._errors import Error

# By the number of points in a cell.
CELL_TYPES = {1: 1, 2: 3, 3: 5, 4: 10, 10: 24}
# VTK's filters take a symmetric tensor to have yz before xz.
TENSOR_ORDER = [0, 1, 2, 3, 5, 4]


def grid(
    points: Floats,
    cells: Indices,
    point_data: Mapping[str, Floats],
    cell_data: Mapping[str, Floats],
) -> Any:
    """An `UnstructuredGrid` of cells of one type, with a row of `cells` for each."""
    try:
        import pyvista
    except ImportError as missing:
        raise Error(
            f"`to_pyvista` needs PyVista, which could not be imported: {missing}\n"
            '  help: pip install "pliant[pyvista]"'
        ) from None
    count, width = cells.shape
    sized = np.column_stack([np.full(count, width), cells]).ravel()
    mesh = pyvista.UnstructuredGrid(sized, np.full(count, CELL_TYPES[width], np.uint8), points)
    for fields, arrays in (point_data, mesh.point_data), (cell_data, mesh.cell_data):
        for name, values in fields.items():
            arrays.set_array(values[:, TENSOR_ORDER] if values.shape[1:] == (6,) else values, name)
    if "von_mises" in cell_data:
        mesh.set_active_scalars("von_mises", "point" if "von_mises" in point_data else "cell")
    return mesh
