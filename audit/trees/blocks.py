"""How rows are cut into blocks for the threads, and laid out for the kernels."""

import math

import numpy as np

from audit.arrays import Floats
from audit.threads import jobs, slices
from audit.trees.ensemble import Ensemble


def row_blocks(rows: int, most: int, multiple: int = 1) -> list[slice]:
    """Equal blocks for all threads. Kernels treat each row alone, so the cut doesn't change results."""
    count = jobs() * -(-rows // (most * jobs()))
    return slices(rows, multiple * -(-rows // (max(count, 1) * multiple)) or 1)


def list_blocks(ensemble: Ensemble, rows: int, least: int, most: int) -> list[slice]:
    """Blocks for a kernel that takes a list of rows down each tree, with a limit between `least` and `most` rows.

    A list pays once for each node that it visits, so large trees want long lists. Small ones want the rows in cache.
    """
    return row_blocks(rows, min(max(ensemble.tree_size // 4, least), most))


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line: lanes that straddle two are half as fast."""
    size = math.prod(shape)
    room = np.zeros(size + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + size].reshape(shape)


def by_column(X: Floats, block: int) -> Floats:
    """(blocks, columns * block): each block of rows transposed, the last one padded."""
    blocks = aligned_zeros(-(-len(X) // block), X.shape[1], block)
    for turned, rows in zip(blocks, slices(len(X), block), strict=True):
        turned[:, : rows.stop - rows.start] = X[rows].T
    return blocks.reshape(len(blocks), X.shape[1] * block)
