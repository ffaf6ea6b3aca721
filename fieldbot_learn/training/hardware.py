"""What the hardware offers. Emulated, bfloat16 is many times slower than single precision."""

import torch

from fieldbot_perception.bundle import Normalisation


def half_precision(device: torch.device, wanted: bool) -> torch.autocast:
    if device.type == "cuda":
        available = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        available = device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and available)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def normalised(pictures: torch.Tensor) -> torch.Tensor:
    """`Normalisation.apply` for a batch, on the device that holds it."""
    if pictures.dtype == torch.uint8:
        mean, std = 255 * torch.tensor([Normalisation().mean, Normalisation().std], device=pictures.device)
        pictures = ((pictures.flip(3) - mean) / std).permute(0, 3, 1, 2)
    return pictures.contiguous(memory_format=torch.channels_last)


def is_cpu_only() -> bool:
    """Accelerate joins the processes of `torchrun` on CPUs only when it is told that there is nothing else."""
    return not torch.accelerator.is_available()
