"""A field's boundary: one area, with holes for what the machine must keep out of."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.position import Origin
from fieldbot_core.values import Floats

if TYPE_CHECKING:
    from shapely import Polygon

MAX_CORNERS = 100_000
_MAX_ACROSS_M, _MIN_AREA_M2 = 20_000.0, 10.0


@dataclass(frozen=True)
class Boundary:
    rings: list[Floats]
    """Longitudes and latitudes in WGS 84: the outline, then the holes."""

    @property
    def origin(self) -> Origin:
        """Its first corner, for measuring it where there is no `map`."""
        return Origin(float(self.rings[0][0, 1]), float(self.rings[0][0, 0]))

    def in_map(self, origin: Origin) -> "Polygon":
        from shapely import Polygon

        outline, *holes = (origin.from_globe(ring) for ring in self.rings)
        return Polygon(outline, holes)


def read_boundary(path: Path | str) -> Boundary:
    """From GeoJSON, KML, KMZ or a shapefile, which may be zipped. Points and lines in the file are passed over."""
    from fieldbot_core.boundary_files import read_areas

    areas = list({b"".join(ring.tobytes() for ring in rings): rings for rings in read_areas(Path(path))}.values())
    if not areas:
        raise InputError(f"{path} holds no polygon; draw the field as an area, not as a line or as points")
    if len(areas) > 1:
        raise InputError(
            f"{path} holds {len(areas)} polygons; save the field alone, and cut any obstacles out of it as holes"
        )
    boundary = Boundary(areas[0])
    _check_corners(boundary.rings, path)
    _check_shape(boundary, path)
    return boundary


def _check_corners(rings: list[Floats], path: Path | str) -> None:
    if sum(map(len, rings)) > MAX_CORNERS:
        raise InputError(f"{path} has over {MAX_CORNERS:,} corners; simplify it")
    if any(len(np.unique(ring, axis=0)) < 3 for ring in rings):
        raise InputError(f"{path} has an outline or a hole with fewer than three corners")
    if not (np.abs(np.vstack(rings)) <= (180, 90)).all():
        raise InputError(
            f"{path} has corners that are no longitude and latitude, in that order; save it in WGS 84 (EPSG:4326)"
        )


def _check_shape(boundary: Boundary, path: Path | str) -> None:
    import shapely

    polygon = boundary.in_map(boundary.origin)
    west, south, east, north = polygon.bounds
    if max(east - west, north - south) > _MAX_ACROSS_M:
        raise InputError(f"{path} is over {_MAX_ACROSS_M / 1000:g} km across; is it one field, and is its CRS right?")
    if not polygon.is_valid:
        flaw, _, place = shapely.is_valid_reason(polygon).rstrip("]").partition("[")
        longitude, latitude = boundary.origin.to_globe(np.array(place.split()[:2], float))
        raise InputError(
            f"{path} is not a proper area: {flaw.lower()} at latitude {latitude:.6f}, longitude {longitude:.6f}"
        )
    if polygon.area < _MIN_AREA_M2:
        raise InputError(f"{path} encloses only {polygon.area:.1f} m²; is its CRS right?")
