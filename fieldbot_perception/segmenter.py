"""Picture to road mask."""

import cv2
import numpy as np

from fieldbot_core.pictures import resize
from fieldbot_core.values import Flags, Mask, Picture
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import load_bundle


class Segmenter:
    def __init__(self, model: str, threads: int = 1) -> None:
        bundle = load_bundle(model, "road")
        self.manifest = bundle.manifest
        self.backend = OnnxRuntime(bundle, threads)

    def segment(self, picture: Picture) -> Mask:
        """The mask covers the whole picture at the model's resolution."""
        small = resize(picture.pixels, self.manifest.input_size)
        (probability,) = self.backend(self.manifest.normalisation.apply(small))
        return Mask(picture.stamp_s, np.round(probability[0] * 255).astype(np.uint8))

    def road_pixels(self, picture: Picture) -> Flags:
        """Road or not, at the picture's size."""
        return np.asarray(cv2.resize(self.segment(picture).pixels, picture.size) > self.manifest.thresholds.score * 255)
