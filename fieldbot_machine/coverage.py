"""A plan of the machine from above: what each camera covers, over the zones and the tool's width."""

from collections.abc import Mapping, Sequence
from html import escape

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.jobs import Job, cameras_of, of_kind
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.looks import Extent, seen_width_m, view_of
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_nav.safety.placement import ground_in_view
from fieldbot_nav.safety.sweep import Footprint
from fieldbot_nav.safety.zones import SLOW_ZONE, stop_zone_m

_PX_PER_M = 40
_COLOURS = ("#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#7a5195")


class Coverage:
    def __init__(self, jobs: Sequence[Job], cameras: Mapping[str, Camera], settings: Settings) -> None:
        """`cameras` may lack some."""
        self._jobs, self._body, self._tool = jobs, Footprint.of(settings), make_tool(settings)
        self._placed = cameras
        self._views = {name: ground_in_view(camera, settings.bonnet_share(name)) for name, camera in cameras.items()}
        zones, reach_m = settings.zones, stop_zone_m(settings, settings.steering.speed_m_s, 0)
        self._stop = self._body.grown(zones.margin_m, reach_m, zones.side_m)
        self._slow = self._body.grown(zones.margin_m, SLOW_ZONE * reach_m, SLOW_ZONE * zones.side_m)

    @property
    def stop_zone_share(self) -> float:
        """Of its first metre ahead of the machine: the share that a people camera has in view."""
        across_m = self._stop.half_width_m * np.linspace(-1, 1, 41)
        points = np.stack(np.meshgrid(self._body.front_x_m + np.linspace(0.05, 0.95, 10), across_m), axis=-1)
        return float(self._in_view("people", points.reshape(-1, 2)).mean())

    @property
    def sees_behind(self) -> bool:
        return bool(self._in_view("people", np.array([[self._stop.rear_x_m, 0]]))[0])

    @property
    def tool_share(self) -> float:
        """Of the tool's width: the share that passes through a film camera's view."""
        tool = Extent(self._tool.rear_m, self._tool.front_m, self._tool.right_m, self._tool.left_m)
        views = filter(None, (view_of(self._placed[name]) for name in self._cameras("film")))
        return seen_width_m(views, tool) / (tool.left_m - tool.right_m)

    def svg(self) -> str:
        """The machine drives to the right."""
        rear_m, front_m, left_m = self._slow.rear_x_m - 3, self._slow.front_x_m + 1, self._slow.half_width_m + 2
        shapes = [
            ("slow zone", self._slow.corners, "#e69f00", 0.12),
            ("stop zone", self._stop.corners, "#d55e00", 0.25),
        ]
        shapes.append(("machine", self._body.corners, "#555555", 0.5))
        for index, (name, view) in enumerate(self._views.items()):
            shapes.append((f"{name} camera", view, _COLOURS[index % len(_COLOURS)], 0.25))
        if of_kind(self._jobs, "film"):
            tool = Footprint(self._tool.rear_m, self._tool.front_m, (self._tool.left_m - self._tool.right_m) / 2)
            shapes.append(
                ("tool", tool.corners + np.array([0, self._tool.right_m + tool.half_width_m]), "#000000", 0.8)
            )
        width, height = (front_m - rear_m) * _PX_PER_M, 2 * left_m * _PX_PER_M
        grid = f'<path d="M{_PX_PER_M} 0H0V{_PX_PER_M}" fill="none" stroke="#ddd"/>'
        parts = [
            f'<pattern id="m" width="{_PX_PER_M}" height="{_PX_PER_M}" patternUnits="userSpaceOnUse">{grid}</pattern>'
        ]
        parts += [f'<rect width="100%" height="100%" fill="{fill}"/>' for fill in ("white", "url(#m)")]
        labels = [f'<text x="8" y="{height - 8:.0f}">one square is a metre; the machine drives to the right</text>']
        for index, (name, outline, colour, opacity) in enumerate(shapes):
            points = " ".join(f"{x:.0f},{y:.0f}" for x, y in (outline - (rear_m, left_m)) * (_PX_PER_M, -_PX_PER_M))
            parts.append(f'<polygon points="{points}" fill="{colour}" fill-opacity="{opacity}" stroke="{colour}"/>')
            labels.append(f'<text x="8" y="{18 * (index + 1)}" fill="{colour}">■ {escape(name)}</text>')
        head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}"'
        return "\n".join([f'{head} font-family="sans-serif" font-size="14">', *parts, *labels, "</svg>\n"])

    def _cameras(self, kind: str) -> list[str]:
        return [name for name in cameras_of(of_kind(self._jobs, kind)) if name in self._views]

    def _in_view(self, kind: str, points: Floats) -> Floats:
        views = [self._views[name] for name in self._cameras(kind)]
        return np.array(
            [any(cv2.pointPolygonTest(view, each, False) >= 0 for view in views) for each in points.tolist()]
        )
