"""Pictures that help to judge a detector."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from fieldbot_core.drawing import draw_boxes, draw_text
from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Boxes, Picture
from fieldbot_learn.box_scores import FALSE_ALARM, Results, judge
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_perception.detector import Detector
from fieldbot_perception.suppression import areas
from fieldbot_tools.reports.plots import png

_MOST_MISTAKES = 12


def write_box_sizes(samples: Sequence[BoxSample], path: Path) -> None:
    sides = np.sqrt(np.concatenate([areas(sample.corners[sample.class_ids != IGNORED]) for sample in samples]))
    figure = Figure((7, 3.5), layout="constrained")
    axis = figure.subplots()
    axis.hist(sides.clip(4, 1024), (2 ** np.arange(2, 10.1, 0.5)).tolist(), edgecolor="white")
    axis.set_xscale("log", base=2)
    axis.xaxis.set_major_formatter("{x:.0f}")
    axis.set(xlabel="square root of the box's area (px)", ylabel="true boxes")
    path.write_bytes(png(figure))


def write_mistakes(results: Results, classes: Sequence[str], folder: Path) -> None:
    """The worst pictures first: false alarms in red, missed objects in yellow."""
    judged = [(sample, boxes, *judge(sample, boxes)) for sample, boxes in results]
    costs = [boxes.scores[verdicts == FALSE_ALARM].sum() + 0.5 * len(missed) for _, boxes, verdicts, missed in judged]
    for rank, index in enumerate(
        np.argsort(costs, kind="stable")[::-1][: min(_MOST_MISTAKES, np.count_nonzero(costs))], 1
    ):
        sample, boxes, verdicts, missed = judged[index]
        pixels, wrong = sample.read(), verdicts == FALSE_ALARM
        for x1, y1, x2, y2 in sample.corners[missed].astype(int).tolist():
            cv2.rectangle(pixels, (x1, y1), (x2, y2), (0, 230, 255), 2)
            draw_text(pixels, "missed", x1, y1 - 4)
        draw_boxes(pixels, Boxes(0, boxes.corners[wrong], boxes.scores[wrong], boxes.class_ids[wrong]), classes)
        write_picture(folder / f"{rank:02d}-{sample.picture.stem}.jpg", pixels)


def write_feature_maps(detector: Detector, picture: Picture, folder: Path) -> None:
    """The first 36 maps of each tapped layer, six by six."""
    layers = detector.feature_maps(picture)
    if not layers:
        raise InputError(f"a {detector.manifest.network} bundle has no feature maps; those of faster-rcnn do")
    for name, maps in layers.items():
        tiles = [
            cv2.resize((plane - plane.min()) / max(np.ptp(plane), 1e-6), (150, 150), interpolation=cv2.INTER_AREA)
            for plane in maps
        ]
        sheet = np.vstack([np.hstack(tiles[start : start + 6]) for start in range(0, 36, 6)])
        write_picture(folder / f"{name}.png", cv2.applyColorMap((sheet * 255).astype(np.uint8), cv2.COLORMAP_VIRIDIS))
