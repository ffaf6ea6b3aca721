"""Picture to road mask."""

import cv2
import numpy as np

from fieldbot_core.model_settings import ModelSettings
from fieldbot_core.pictures import resize
from fieldbot_core.values import Flags, Mask, Picture, Pixels
from fieldbot_perception.backends.choice import Opener, open_backend
from fieldbot_perception.bundle import load_bundle


class Segmenter:
    def __init__(self, settings: ModelSettings, opener: Opener = open_backend) -> None:
        bundle = load_bundle(settings.model, "road")
        self.manifest = bundle.manifest
        self.backend = opener(bundle, settings.backend, settings.threads)

    def segment(self, picture: Picture) -> Mask:
        """The mask covers the whole picture at the model's resolution."""
        (probability,) = self.backend(self.input_for(picture))
        return Mask(picture.stamp_s, cv2.convertScaleAbs(probability[0], alpha=255))

    def input_for(self, picture: Picture) -> Pixels:
        return resize(picture.pixels, self.manifest.input_size)

    def road_pixels(self, picture: Picture) -> Flags:
        """Road or not, at the picture's size."""
        return np.asarray(cv2.resize(self.segment(picture).pixels, picture.size) > self.manifest.thresholds.score * 255)
