"""Training state on disk, as safetensors: nothing in a run folder is a pickle."""

import json
from collections import defaultdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, empty_like, nn
from torch.optim import Optimizer

from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing

FORMAT_VERSION = "1"
History = list[dict[str, float]]


def save_checkpoint(path: Path, network: nn.Module, history: History, optimiser: Optimizer | None = None) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in (optimiser.state_dict()["state"] if optimiser else {}).items():
        tensors |= {f"{index}/{name}": value for name, value in state.items() if value is not None}
    metadata = {"format_version": FORMAT_VERSION, "history": json.dumps(history)}
    with replacing(path) as draft:
        save_file({name: value.contiguous() for name, value in tensors.items()}, draft, metadata)


def load_checkpoint(path: Path, network: nn.Module, optimiser: Optimizer | None = None) -> History:
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            history: History = json.loads(file.metadata()["history"])
            for key in file.keys():  # noqa: SIM118 - not a dict
                group, name = key.split("/")
                groups[group][name] = file.get_tensor(key)
    except (SafetensorError, OSError) as error:
        raise InputError(f"cannot read the checkpoint {path}: {error}") from error
    network.load_state_dict(groups.pop("network"))
    if optimiser:
        state = {int(index): values for index, values in groups.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        # The fused optimiser reads raw memory, so its state must be laid out as the weights are.
        for weight, values in optimiser.state.items():
            values.update({name: empty_like(weight).copy_(value) for name, value in values.items() if value.ndim > 1})
    return history
