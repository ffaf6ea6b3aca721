"""The ground worked, for the page's map. It is kept in tiles, so that an update costs the same in any size of field."""

import itertools
from typing import Any
from uuid import uuid4

import numpy as np
import shapely

from fieldbot_core.values import Floats

_TILE_M, _DETAIL_M = 50.0, 0.005
_HECTARE_M2 = 10_000
Rings = list[list[float]]


def rings(shape: Any) -> Rings:
    """Outlines and holes alike, each as x, y, x, y, …"""
    outlines = shapely.get_rings(shapely.get_parts(shape))
    return [shapely.get_coordinates(ring).round(2).ravel().tolist() for ring in outlines]


class WorkedGround:
    def __init__(self) -> None:
        self.epoch, self.version = uuid4().hex, 0
        self._tiles: dict[tuple[int, ...], tuple[int, Any]] = {}
        """Each has the version at which it last changed."""

    def add(self, quadrilaterals: Floats) -> None:
        """Each is four corners, in metres."""
        if not len(quadrilaterals):
            return
        self.version += 1
        pieces = np.asarray(shapely.convex_hull(shapely.multipoints(quadrilaterals)))
        reach = np.unique(np.floor(shapely.bounds(pieces) / _TILE_M).astype(int), axis=0).tolist()
        index = shapely.STRtree(pieces)
        for key in {key for x0, y0, x1, y1 in reach for key in itertools.product(range(x0, x1 + 1), range(y0, y1 + 1))}:
            tile = shapely.box(*np.multiply(key, _TILE_M), *np.add(key, 1) * _TILE_M)
            before = [self._tiles[key][1]] if key in self._tiles else []
            whole = shapely.union_all([*before, *pieces[index.query(tile)]]).intersection(tile)
            self._tiles[key] = self.version, whole.buffer(0).simplify(_DETAIL_M)

    @property
    def hectares(self) -> float:
        return float(sum(shape.area for _, shape in self._tiles.values()) / _HECTARE_M2)

    def since(self, version: int) -> dict[str, Rings]:
        return {str(key): rings(shape) for key, (changed, shape) in self._tiles.items() if changed > version}
