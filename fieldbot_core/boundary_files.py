"""The polygons in a GIS file. Not through GDAL, which is large and follows addresses in a path or in a file."""

import io
import json
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any
from xml.etree import ElementTree

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats

MAX_BYTES = 10_000_000
_KINDS = (".geojson", ".json", ".kml", ".shp")
_MODERN_EQUATOR_M = 6378137
Rings = list[Floats]


def read_areas(path: Path) -> list[Rings]:
    """Each as its outline and holes, in longitude and latitude."""
    if path.suffix.lower() not in (*_KINDS, ".kmz", ".zip"):
        raise InputError(f"{path} is no boundary; give a .geojson, .kml, .kmz or .shp file, or a .zip with one of them")
    try:
        kind, data, crs = _unzipped(path) if path.suffix.lower() in (".kmz", ".zip") else _loose(path)
        if kind == ".kml":
            return list(_kml(data))
        if kind == ".shp":
            return _shapefile(data, crs)
        tree = json.loads(data if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data.decode("utf-8-sig", "replace"))
        areas = list(_geojson(tree))
        return _in_wgs84(areas, tree["crs"]["properties"]["name"]) if tree.get("crs") else areas
    except InputError as error:
        raise InputError(f"{path} {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:  # Each parser has errors of its own for a damaged file.
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"{path} is damaged, or is not what its name says: {cause}") from error


def _limited(stream: Any) -> bytes:
    with stream:
        data: bytes = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"holds over {MAX_BYTES // 10**6} MB; save the field alone")
    return data


def _loose(path: Path) -> tuple[str, bytes, bytes | None]:
    """The kind of file, its content, and that of the .prj file beside it."""
    if path.exists() and not path.is_file():
        raise InputError("is not a file")
    beside = [each for each in map(path.with_suffix, (".prj", ".PRJ")) if each.is_file()]
    return path.suffix.lower(), _limited(path.open("rb")), _limited(beside[0].open("rb")) if beside else None


def _unzipped(path: Path) -> tuple[str, bytes, bytes | None]:
    with zipfile.ZipFile(io.BytesIO(_loose(path)[1])) as archive:
        names = {PurePath(name.lower()): name for name in archive.namelist() if not PurePath(name).name.startswith(".")}
        found = [name for name in names if name.suffix in _KINDS]
        if len(found) != 1:
            raise InputError(f"holds {len(found)} GeoJSON, KML or .shp files; it must hold one")
        crs = names.get(found[0].with_suffix(".prj"))
        return found[0].suffix, _limited(archive.open(names[found[0]])), _limited(archive.open(crs)) if crs else None


def _ring(corners: Any) -> Floats:
    return np.array([(x, y) for x, y, *_ in corners], float).reshape(-1, 2)


def _geojson(tree: Any) -> Iterator[Rings]:
    if tree["type"] in ("Polygon", "MultiPolygon"):
        polygons = [tree["coordinates"]] if tree["type"] == "Polygon" else tree["coordinates"]
        yield from ([_ring(ring) for ring in rings] for rings in polygons if rings)
    for part in filter(None, [*tree.get("features", ()), *tree.get("geometries", ()), tree.get("geometry")]):
        yield from _geojson(part)


def _kml(data: bytes) -> Iterator[Rings]:
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise InputError("defines XML entities, which KML does not use; save it anew")
    for polygon in ElementTree.fromstring(data.lstrip()).iterfind(".//{*}Polygon"):
        outlines, holes = (polygon.findall(f"{{*}}{side}BoundaryIs//{{*}}coordinates") for side in ("outer", "inner"))
        if len(outlines) != 1:
            raise InputError(f"has a polygon with {len(outlines)} outlines")
        texts = [",".join(map(str.strip, (each.text or "").split(","))) for each in (*outlines, *holes)]
        yield [_ring(corner.split(",") for corner in text.split()) for text in texts]


def _shapefile(data: bytes, crs: bytes | None) -> list[Rings]:
    import shapefile

    if crs is None:
        raise InputError("has no .prj file with it, which says where on the globe it lies")
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # That is how pyshp tells of a file that is cut short.
        shapes = [each for each in shapefile.Reader(shp=io.BytesIO(data)).iterShapes() if each and each.points]
    areas = [rings for each in shapes for rings in _geojson(each.__geo_interface__)]
    return _in_wgs84(areas, crs.decode("utf-8-sig", "replace"))


def _in_wgs84(areas: list[Rings], name: str) -> list[Rings]:
    """Today's datums lie within a metre or two of WGS 84. An older one needs a known shift, or may be 100 m off."""
    import pyproj

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        crs = pyproj.CRS(name.strip())
        is_modern = crs.ellipsoid is not None and crs.ellipsoid.semi_major_metre == _MODERN_EQUATOR_M
        change = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True, allow_ballpark=is_modern)
    except pyproj.exceptions.ProjError as error:
        raise InputError("has a CRS with no known way to WGS 84; save it in WGS 84 (EPSG:4326)") from error
    return [[np.column_stack(change.transform(*ring.T.tolist())) for ring in rings] for rings in areas]
