"""The same field in every format, and files that are no field."""

import json
import zipfile

import numpy as np
import pyproj
import pytest
import shapefile
import shapely

from fieldbot_core.boundary import read_boundary
from fieldbot_core.boundary_files import MAX_BYTES
from fieldbot_core.errors import InputError
from fieldbot_core.position import Origin

ORIGIN = Origin(44.3, 86.05)
FIELD = shapely.Polygon([(0, 0), (0, 500), (620, 480), (600, 0)], [[(100, 100), (120, 100), (110, 130)]])
RINGS = [ORIGIN.to_globe(np.array(ring.coords)) for ring in (FIELD.exterior, *FIELD.interiors)]
AREA = {"type": "Polygon", "coordinates": [ring.tolist() for ring in RINGS]}
GATEWAY = {"type": "Point", "coordinates": [86.05, 44.3]}


def features(*geometries, **more):
    listed = [{"type": "Feature", "properties": {"name": "棉田"}, "geometry": each} for each in geometries]
    return json.dumps({"type": "FeatureCollection", "features": listed} | more, indent=1, ensure_ascii=False)


def polygon(*corners):
    return {"type": "Polygon", "coordinates": [ORIGIN.to_globe(np.array(corners)).tolist()]}


def projected(crs):
    change = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    return [np.column_stack(change.transform(*ring.T)).tolist() for ring in RINGS]


def kml():
    outer, inner = ("\n\t".join(f"{x}, {y},0" for x, y in ring.tolist()) for ring in RINGS)
    sides = "".join(
        f"<{side}BoundaryIs><LinearRing><coordinates>\n{text} </coordinates></LinearRing></{side}BoundaryIs>"
        for side, text in (("outer", outer), ("inner", inner))
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>'
        f"<Placemark><name>棉田</name><Polygon>{sides}</Polygon></Placemark></Folder></Document></kml>"
    )


def write_shapefile(folder, crs):
    with shapefile.Writer(str(folder / "field")) as writer:
        writer.field("name", "C")
        writer.poly(projected(crs))
        writer.record("north")
    (folder / "field.prj").write_text(pyproj.CRS(crs).to_wkt("WKT1_ESRI"))
    return folder / "field.shp"


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def is_the_field(path):
    found = read_boundary(path).in_map(ORIGIN)
    return len(found.interiors) == 1 and found.hausdorff_distance(FIELD) < 0.005


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.geojson", json.dumps(AREA)),
        ("a.JSON", features(GATEWAY, None, AREA, AREA)),
        ("a.geojson", features({"type": "MultiPolygon", "coordinates": [AREA["coordinates"]]})),
        ("a.geojson", features(AREA, crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}})),
        (
            "a.geojson",
            features(AREA | {"coordinates": projected(32645)}, crs={"properties": {"name": "EPSG:32645"}}),
        ),
        ("a.kml", kml()),
    ],
    ids=["bare", "with others", "multipolygon", "named", "utm", "kml"],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_reads_a_text_file(tmp_path, name, text, encoding, newline):
    (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
    assert is_the_field(tmp_path / name)


def test_reads_kmz(tmp_path):
    assert is_the_field(zipped(tmp_path / "a.kmz", {"doc.kml": kml(), "files/icon.png": ""}))


@pytest.mark.parametrize("crs", [4326, 32645, 3857, 4538], ids=["wgs84", "utm", "web", "cgcs2000"])
def test_reads_a_shapefile_loose_or_zipped(tmp_path, crs):
    assert is_the_field(write_shapefile(tmp_path, crs))
    parts = {f"Farm/{each.name.upper()}": each.read_bytes() for each in tmp_path.iterdir()}
    assert is_the_field(zipped(tmp_path / "a.zip", parts | {"__MACOSX/Farm/._FIELD.SHP": ""}))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.gpx", "", "give a .geojson"),
        ("a.geojson", "", "damaged"),
        ("a.geojson", "[" * 100_000, "damaged"),
        ("a.geojson", "<OGRVRTDataSource/>", "damaged"),
        ("a.geojson", " " * (MAX_BYTES + 1), "over 10 MB"),
        ("a.geojson", features(GATEWAY), "no polygon"),
        ("a.geojson", features(AREA, polygon((5, 5), (50, 5), (5, 50))), "2 polygons"),
        ("a.geojson", features(polygon((0, 0), (90, 90), (90, 0), (0, 90))), "self-intersection at latitude 44.3004"),
        ("a.geojson", features(polygon((0, 0), (9, 9), (0, 0))), "three corners"),
        ("a.geojson", features(polygon((0, 0), (1, 0), (0, 1))), "only 0.5 m²"),
        ("a.geojson", features(polygon((0, 0), (30_000, 0), (0, 90))), "20 km"),
        ("a.geojson", features(AREA | {"coordinates": projected(32645)}), "no longitude and latitude"),
        ("a.geojson", features(AREA, crs={"type": "link", "properties": {"href": "crs.wkt"}}), "'name' is missing"),
        ("a.geojson", features(AREA, crs={"properties": {"name": "EPSG:4610"}}), "no known way to WGS 84"),
        ("a.kml", '<!DOCTYPE kml [<!ENTITY a "b">]><kml/>', "entities"),
        ("a.kml", "<kml><NetworkLink><Link><href>b.kml</href></Link></NetworkLink></kml>", "no polygon"),
        ("a.kml", kml()[:300], "damaged"),
        ("a.zip", "no zip", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_says_what_is_wrong(tmp_path, name, text, words):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        read_boundary(tmp_path / name)


def test_refuses_a_shapefile_that_is_cut_short_or_has_no_crs(tmp_path):
    path = write_shapefile(tmp_path, 32645)
    path.write_bytes(path.read_bytes()[:-70])
    with pytest.raises(InputError, match="damaged"):
        read_boundary(path)
    (tmp_path / "field.prj").unlink()
    with pytest.raises(InputError, match=r"no \.prj"):
        read_boundary(path)


def test_refuses_an_archive_that_is_ambiguous_or_swells(tmp_path):
    with pytest.raises(InputError, match="holds 2"):
        read_boundary(zipped(tmp_path / "a.zip", {"a.kml": kml(), "b.kml": kml()}))
    with pytest.raises(InputError, match="over 10 MB"):
        read_boundary(zipped(tmp_path / "a.kmz", {"a.kml": " " * (MAX_BYTES + 1)}))


def test_a_path_is_only_ever_a_file(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"a.kml": kml()})
    with pytest.raises(InputError, match="cannot read"):
        read_boundary(f"/vsizip/{archive}/a.kml")
