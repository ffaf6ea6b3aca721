"""Draws a metric grid on a picture, to check a calibration by eye."""

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.drawing import draw_text
from fieldbot_core.values import Pixels

_LINES = 20


def with_grid(pixels: Pixels, camera: Camera, across_m: float | None = None) -> Pixels:
    """Lines along the machine are `across_m` apart, if given. Those across it are marked with their x."""
    drawn, (x_m, y_m, height_m) = pixels.copy(), camera.position
    looks_down = camera.base_from_optical[2, 2] < -0.85
    step_m = min((0.05, 0.1, 0.25, 0.5, 1.0), key=lambda step: abs(step - height_m / (10 if looks_down else 2)))
    xs, ys = (
        (round(middle / step) + np.arange(-_LINES, _LINES + 1)) * step
        for middle, step in ((x_m, step_m), (y_m, across_m or step_m))
    )
    fine_x, fine_y = (np.linspace(each[0], each[-1], 600) for each in (xs, ys))
    for x, y in [*((x, fine_y) for x in xs), *((fine_x, y) for y in ys)]:
        line = camera.to_pixels(np.column_stack(np.broadcast_arrays(x, y)))
        points = np.round(line[camera.shows(line)] * 8).astype(np.int32)
        cv2.polylines(drawn, [points], False, (0, 230, 255), 1, cv2.LINE_AA, 3)
    last_row = np.inf
    for x in xs:
        if camera.shows(place := camera.to_pixels(np.array([x, y_m]))) and abs(place[1] - last_row) > 25:
            draw_text(drawn, f"x {x:.2f} m", int(place[0]), last_row := int(place[1]))
    draw_text(drawn, f"{step_m:g} m along, {across_m or step_m:g} m across")
    return drawn
