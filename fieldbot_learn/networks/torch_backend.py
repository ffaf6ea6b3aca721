"""Runs a bundle that Fieldbot trained in torch, on a CUDA device if there is one."""

import torch

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.networks.building import deployed, stored_network
from fieldbot_perception.bundle import Bundle


class EagerTorch:
    def __init__(self, bundle: Bundle, threads: int) -> None:
        manifest = bundle.manifest
        torch.set_num_threads(threads)
        network, self._normalisation = deployed(stored_network(bundle), manifest), manifest.normalisation
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._network = network.to(self._device).eval()
        self.outputs = ["road"] if manifest.task == "road" else ["corners", "scores"]
        self.name = f"torch, {self._device}"

    def __call__(self, bgr: Pixels, steady: bool = False) -> list[Floats]:
        with torch.inference_mode():
            outputs = self._network(torch.from_numpy(self._normalisation.apply(bgr))[None].to(self._device))
        return [output[0].cpu().numpy() for output in (outputs[:2] if isinstance(outputs, tuple) else [outputs])]
