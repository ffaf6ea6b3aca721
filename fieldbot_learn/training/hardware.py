"""What the hardware offers. Emulated, bfloat16 is many times slower than single precision."""

import torch


def half_precision(device: torch.device, wanted: bool) -> torch.autocast:
    if device.type == "cuda":
        available = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        available = device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and available)


def is_cpu_only() -> bool:
    """Accelerate joins the processes of `torchrun` on CPUs only when it is told that there is nothing else."""
    return not torch.accelerator.is_available()
