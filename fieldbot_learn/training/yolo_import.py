"""Makes a bundle of a user's own YOLO or RT-DETR export, by adding the steps that give Fieldbot's outputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from fieldbot_core.errors import InputError
from fieldbot_core.schema import parse_yaml
from fieldbot_core.values import Floats
from fieldbot_learn.datasets import ClassMap
from fieldbot_learn.labels.files import fold
from fieldbot_learn.training.export_layouts import Layout, layout_of
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import Bundle, Manifest, Normalisation, Thresholds, write_bundle

_MAX_BYTES = 2_000_000_000
_CORNERS_FROM_CENTRE = np.array([[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [0, -0.5, 0, 0.5]], np.float32)


def import_yolo(file: Path, names: Sequence[str], classes: Sequence[str], class_map: ClassMap, folder: Path) -> None:
    """`names` are the export's classes, if it does not state them. Without `classes`, all of them are kept."""
    model = _load(file)
    notes = {item.key: item.value for item in model.metadata_props}
    if notes.get("task", "detect") != "detect" or len(model.graph.input) != 1:
        raise InputError(f"{file} is a {notes.get('task', 'different')} model; export one that detects boxes")
    stated = parse_yaml(notes.get("names", "{}"), f"{file}'s names")
    names = names or list(map(str, stated.values() if isinstance(stated, dict) else stated))
    if not names:
        raise InputError(f"{file} does not name its classes; list them in order with --names")
    groups = {
        name: [row for row, label in enumerate(names) if fold(label) in map(fold, (name, *class_map.get(name, ())))]
        for name in classes or names
    }
    groups = {name: rows for name, rows in groups.items() if rows or name != "obstacle"}  # Stages can do without it.
    if lacking := [name for name, rows in groups.items() if not rows]:
        raise InputError(
            f"{file} has no class {lacking[0]}; it has {', '.join(names[:12])}. Use --map LABEL={lacking[0]}"
        )
    height, width = _input_size(model, notes)
    manifest = Manifest(
        task="detector",
        network="yolo",
        classes=list(groups),
        class_map={name: list(labels) for name, labels in class_map.items()},
        input_size=(width, height),
        padded=True,
        normalisation=Normalisation(mean=(0, 0, 0), std=(1, 1, 1)),
        thresholds=Thresholds(score=0.25),
        sha256="",
        pretrained=f"{file.name}; licence: {notes.get('license', 'not stated')}",
    )
    layout = layout_of(_test_output(model, manifest, file), len(names), (width, height), notes, file)
    if layout in (Layout.RT_DETR, Layout.RT_DETR_BEST):  # It was trained on stretched pictures.
        manifest = manifest.model_copy(update={"network": "rt-detr", "padded": False})
    _add_outputs(model, layout, manifest.input_size, len(names), list(groups.values()))
    write_bundle(model.SerializeToString(), manifest, folder)


def _load(file: Path) -> Any:
    if file.stat().st_size > _MAX_BYTES:
        raise InputError(f"{file} is over the limit of {_MAX_BYTES // 10**9} GB")
    try:
        model = onnx.load(file, load_external_data=False)
    except Exception as error:  # Protobuf's errors are not ONNX's.
        raise InputError(f"{file} is not an ONNX file: {error}") from error
    if any(weight.external_data for weight in model.graph.initializer):
        raise InputError(f"{file} keeps its weights in other files; export it as one")
    return model


def _input_size(model: Any, notes: dict[str, str]) -> list[int]:
    sides = [dimension.dim_value for dimension in model.graph.input[0].type.tensor_type.shape.dim[2:]]
    return sides if len(sides) == 2 and all(sides) else list(parse_yaml(notes.get("imgsz", "[640, 640]"), "imgsz"))


def _test_output(model: Any, manifest: Manifest, file: Path) -> Floats:
    backend = OnnxRuntime(Bundle(file, manifest, model.SerializeToString()), 1)
    try:
        return np.asarray(
            backend(np.random.default_rng(0).integers(0, 256, (*manifest.input_size[::-1], 3), np.uint8))[0]
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"{file} does not take one float32 picture; export it with batch=1, half=False") from error


def _add_outputs(model: Any, layout: Layout, size: tuple[int, int], count: int, groups: list[list[int]]) -> None:
    graph = model.graph

    def add(operator: str, *inputs: Any, **attributes: Any) -> str:
        name, names = f"fieldbot_{len(graph.node)}", []
        for index, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{name}_{index}")
            if not isinstance(value, str):
                graph.initializer.append(numpy_helper.from_array(value, names[-1]))
        graph.node.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def columns(*indices: int) -> str:
        return add("Gather", rows, np.array(indices, np.int64), axis=2)

    rows = graph.output[0].name
    rows = add("Transpose", rows, perm=[0, 2, 1]) if layout is Layout.YOLO_V8 else rows
    corners = columns(0, 1, 2, 3)
    if layout is not Layout.SUPPRESSED:
        scale = size * 2 if layout in (Layout.RT_DETR, Layout.RT_DETR_BEST) else 1
        corners = add("MatMul", corners, _CORNERS_FROM_CENTRE * np.array(scale, np.float32))
    if layout in (Layout.SUPPRESSED, Layout.RT_DETR_BEST):
        chosen = (
            add("Equal", add("Cast", columns(5), to=TensorProto.INT64), np.array(row, np.int64)) for row in range(count)
        )
        each = [add("Mul", columns(4), add("Cast", own, to=TensorProto.FLOAT)) for own in chosen]
    elif layout is Layout.YOLO_V5:
        each = [add("Mul", columns(4), columns(5 + row)) for row in range(count)]
    else:
        each = [columns(4 + row) for row in range(count)]
    scores = add("Concat", *(add("Max", *(each[row] for row in group)) for group in groups), axis=2)
    graph.ClearField("output")
    graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (corners, scores))
