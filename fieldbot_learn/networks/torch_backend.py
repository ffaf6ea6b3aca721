"""Runs a bundle that Fieldbot trained in torch, on a CUDA device if there is one."""

import torch

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_learn.networks.building import build_network, deployed, load_weights
from fieldbot_perception.bundle import Bundle


class EagerTorch:
    def __init__(self, bundle: Bundle, threads: int) -> None:
        manifest = bundle.manifest
        if manifest.architecture is None:
            raise InputError(f"{bundle.folder} does not state its architecture, which the backend torch needs")
        torch.set_num_threads(threads)
        network = deployed(build_network(manifest, manifest.architecture, pretrained=False), manifest)
        load_weights(network, bundle)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._network = network.to(self._device).eval()
        self.outputs = ["road"] if manifest.task == "road" else ["corners", "scores"]
        self.name = f"torch, {self._device}"

    def __call__(self, planes: Floats) -> list[Floats]:
        with torch.inference_mode():
            outputs = self._network(torch.from_numpy(planes)[None].to(self._device))
        return [output[0].cpu().numpy() for output in (outputs[:2] if isinstance(outputs, tuple) else [outputs])]
