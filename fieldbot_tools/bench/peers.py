"""A detector's whole stage against the bare forward passes of others: in turns, on one thread, at the same input."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import DetectorSettings
from fieldbot_core.pictures import list_pictures, read_picture
from fieldbot_core.values import Floats, Picture
from fieldbot_perception.detector import Detector, Size
from fieldbot_tools.bench.timing import Jobs, detection, times_ms

_PICTURES, _CALLS = 12, 12


def compare_with_peers(
    model: str, pictures: Path, files: Sequence[Path], frame: Size, rounds: int
) -> list[dict[str, Any]]:
    cv2.setNumThreads(1)
    detector = Detector(DetectorSettings(model=model), steady=True)
    frames = [cv2.resize(read_picture(file), frame) for file in list_pictures(pictures)[:_PICTURES]]
    planes = detector.manifest.normalisation.apply(detector.input_for(Picture(0, frames[0])))
    rows = [(model, "frame to boxes", detector.backend.name, detection(detector, frames))]
    rows += [(file.name, "forward pass", *each) for file in files for each in _forward_passes(file, planes[None])]
    jobs: Jobs = {str(index): (row[3], _CALLS) for index, row in enumerate(rows)}
    medians = [float(np.median(each)) for each in times_ms(jobs, rounds).values()]
    ap50 = ", ".join(f"{scores['ap50']:.2f}" for scores in detector.manifest.scores.values() if "ap50" in scores)
    return [
        {
            "model": name,
            "input": f"{planes.shape[2]}x{planes.shape[1]}",
            "timed": part,
            "runtime": runtime,
            "ms": round(ms, 2),
            "ratio": round(ms / medians[0], 2),
            "AP50 in its manifest": "" if index else ap50,
        }
        for index, ((name, part, runtime, _), ms) in enumerate(zip(rows, medians, strict=True))
    ]


def _forward_passes(file: Path, batch: Floats) -> Iterator[tuple[str, Callable[[], object]]]:
    """OpenVINO compiles for the one size, in its default precision."""
    import openvino  # Not before fieldbot_perception, which turns its telemetry off.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        session.run(None, feed := {session.get_inputs()[0].name: batch})
        (model := openvino.Core().read_model(file)).reshape(list(batch.shape))
        compiled = openvino.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False})
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        size = f"{batch.shape[3]}x{batch.shape[2]}"
        raise InputError(f"{file} must be an ONNX model that takes a {size} picture: {error}") from error
    yield "ONNX Runtime", partial(session.run, None, feed)
    precision = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    (request := compiled.create_infer_request()).infer([batch])
    yield f"OpenVINO, {precision}", request.infer
