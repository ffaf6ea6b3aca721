"""What the processor can do, and how a bundle runs fastest on it."""

import os
import platform
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from fieldbot_perception.bundle import Manifest

Precision = Literal["int8", "bfloat16", "float32"]
_CPU_INFO = Path("/proc/cpuinfo")
_TRIED_IN_OPENVINO = ("small", "quarter-unet", "half-unet", "unet", "fcn")
"""Other networks may have operators that it lacks, or decode their boxes in too few bits."""


@dataclass(frozen=True)
class Processor:
    machine: str
    """As `uname -m` gives it."""
    flags: frozenset[str] = frozenset()
    """As Linux names them."""

    def runtime_for(self, manifest: Manifest) -> Literal["openvino", "cpu"]:
        """On Arm, OpenVINO would run an eight-bit model in floating point."""
        is_x86 = self.machine.lower() in ("x86_64", "amd64")
        return "openvino" if is_x86 and manifest.network in _TRIED_IN_OPENVINO else "cpu"

    def precision_for(self, manifest: Manifest) -> Precision:
        """In OpenVINO. Never float16, its default on Arm: corners would be off by a quarter of a pixel or more."""
        if manifest.int8_sha256:
            return "int8"
        return "bfloat16" if self.flags & {"avx512_bf16", "amx_bf16"} else "float32"


@cache
def this_processor() -> Processor:
    """OpenVINO obeys oneDNN's variable that holds it to AVX2, and then cannot compile for bfloat16."""
    lines = _CPU_INFO.read_text().splitlines() if _CPU_INFO.exists() else []
    flags = next((line.split() for line in lines if line.startswith(("flags", "Features"))), [])
    if os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() == "AVX2":
        flags = ["avx2"]
    return Processor(platform.machine(), frozenset(flags))
