"""A field's layers as CSV, GeoJSON and GeoPackage."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing
from fieldbot_tools.fields import layers
from fieldbot_tools.fields.ground import globe_plane
from fieldbot_tools.fields.layers import Layer
from fieldbot_tools.fields.opening import opened

_ROWS_AT_ONCE = 20_000


def export(map_file: Path, out: Path, layer: str | None = None, cell_m: float = 5.0) -> None:
    """A GeoPackage gets every layer unless one is named, and the other forms get the scraps."""
    form, makers = out.suffix.lower(), layers.on_globe(cell_m)
    if form not in (".csv", ".geojson", ".gpkg"):
        raise InputError(f"{out} must end in .gpkg, .geojson or .csv")
    if layer is not None and layer not in makers:
        raise InputError(f"there is no layer {layer!r}; choose from {', '.join(makers)}")
    if out.resolve() == map_file.resolve():
        raise InputError(f"{out} is the map itself; choose another name")
    names = [layer] if layer else list(makers) if form == ".gpkg" else ["scraps"]
    with opened(map_file) as database, replacing(out) as draft:
        if form == ".csv" and names[0] in ("scraps", "stops"):
            _write_csv(getattr(layers, names[0])(database), draft)
        elif (plane := globe_plane(database)) is None:
            raise InputError(
                f"{map_file} has no GNSS fixes to place it by; check gnss.topic, or export its scraps as CSV"
            )
        elif form == ".gpkg":
            _write_geopackage(((name, makers[name](plane)) for name in names), draft)
        else:
            (_write_csv if form == ".csv" else _write_geojson)(makers[names[0]](plane), draft)


def _rows(layer: Layer) -> Iterator[tuple[Any, ...]]:
    """Degrees are rounded to a millimetre, and the rest to four places."""
    for start in range(0, len(next(iter(layer.columns.values()))), _ROWS_AT_ONCE):
        columns = []
        for name, values in layer.columns.items():
            part = values[start : start + _ROWS_AT_ONCE]
            if part.dtype == float:
                part = np.where(np.isnan(part), None, part.round(8 if name.endswith("_deg") else 4))
            columns.append(part.tolist())
        yield from zip(*columns, strict=True)


def _write_csv(layer: Layer, path: Path) -> None:
    if layer.shapes is not None:
        layer = Layer(layer.columns | {"WKT": shapely.to_wkt(layer.shapes, rounding_precision=8)})
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(layer.columns)
        writer.writerows(_rows(layer))


def _write_geojson(layer: Layer, path: Path) -> None:
    """A row that has no place on the globe has no geometry."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for index, row in enumerate(_rows(layer)):
            values = dict(zip(layer.columns, row, strict=True))
            if layer.shapes is not None:
                shape = layer.shapes[index].__geo_interface__
            elif values.get("latitude_deg") is None:
                shape = None
            else:
                shape = {"type": "Point", "coordinates": [values["longitude_deg"], values["latitude_deg"]]}
            feature = {"type": "Feature", "geometry": shape, "properties": values}
            file.write(("," if index else "") + "\n" + json.dumps(feature))
        file.write("\n]}\n")


def _write_geopackage(named: Iterator[tuple[str, Layer]], path: Path) -> None:
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyogrio.raw import write

    draft = path.with_suffix(".gpkg")  # GDAL warns of any other ending.
    try:
        for name, layer in named:
            shapes = _points(layer) if layer.shapes is None else layer.shapes
            columns = list(layer.columns.values()), list(layer.columns)
            write(
                str(draft), shapely.to_wkb(shapes), *columns, layer=name, geometry_type=layer.geometry, crs="EPSG:4326"
            )
        draft.replace(path)
    except (DataLayerError, DataSourceError) as error:
        raise InputError(f"cannot write a GeoPackage in {path.parent}: {error}") from error
    finally:
        draft.unlink(missing_ok=True)


def _points(layer: Layer) -> Any:
    unknown = np.full(len(layer.columns["x_m"]), np.nan)
    longitude, latitude = (layer.columns.get(name, unknown) for name in ("longitude_deg", "latitude_deg"))
    return np.where(np.isnan(latitude), None, shapely.points(longitude, latitude))
