"""Small JPEG overlays for the cab. It listens by UDP alone, so that it cannot hold up a sender of shared memory."""

import cv2

from fieldbot_core.drawing import draw_boxes, draw_mask
from fieldbot_core.settings import Settings
from fieldbot_core.stamps import Pace
from fieldbot_core.values import Mask
from fieldbot_machine.ros.outgoing import Fields, header
from fieldbot_machine.values import Annotated

_LONGER_SIDE_PX, MAX_HZ, _QUALITY = 512, 5.0, 70


class Previews:
    def __init__(self) -> None:
        self._pace = Pace(MAX_HZ)

    def __call__(self, annotated: Annotated, _: Settings) -> Fields | None:
        picture, result = annotated.picture, annotated.result
        if not self._pace.takes(picture.stamp_s):
            return None
        scale = _LONGER_SIDE_PX / max(picture.size)
        pixels = cv2.resize(picture.pixels, [max(round(side * scale), 1) for side in picture.size])
        if isinstance(result, Mask):
            draw_mask(pixels, result)
        else:
            draw_boxes(pixels, result, annotated.classes, scale)
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].ravel()
        return {"header": header(result.stamp_s, result.frame), "format": "jpeg", "data": jpeg}
