"""The training loop that all models share."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from rich.progress import Progress

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_learn.networks.building import load_weights
from fieldbot_learn.training.checkpoints import History, load_checkpoint, save_checkpoint
from fieldbot_learn.training.hardware import half_precision, is_cpu_only, normalised
from fieldbot_learn.training.parallel import batches_of
from fieldbot_learn.training.recipe import Optimiser, Recipe
from fieldbot_learn.training.task import TrainingTask
from fieldbot_perception.bundle import load_bundle

LAST, BEST = "last.safetensors", "best.safetensors"


def _example(task: TrainingTask, seed: int, index: int) -> tuple[Floats, ...]:
    """Example n depends on the seed and n alone, so a resumed run sees what an unbroken one would."""
    return task.example(np.random.default_rng([seed, index]))


class _Objective(torch.nn.Module):
    """The loss as a module, because distributed training hooks into a module's forward pass."""

    def __init__(self, task: TrainingTask) -> None:
        super().__init__()
        self.network, self._loss = task.network, task.loss

    def forward(self, *batch: torch.Tensor) -> torch.Tensor:
        return self._loss(*batch)


def fit(task: TrainingTask, recipe: Recipe, run: Path, workers: int, on_epoch: Callable[[History], None]) -> None:
    """Trains, from the run folder's last checkpoint if it has one, and leaves the best weights in the network."""
    accelerator = Accelerator(
        cpu=is_cpu_only(),
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=recipe.step_epochs is not None)],
    )
    network = task.network.to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(network, recipe.optimiser)
    history = load_checkpoint(run / LAST, network, optimiser) if (run / LAST).exists() else []
    objective = accelerator.prepare(_Objective(task))
    if recipe.compile:
        network.compile()
    stride = recipe.batch_size * accelerator.num_processes
    steps = math.ceil((recipe.epoch_size or task.size) / stride)

    with Progress(disable=not accelerator.is_main_process, transient=True) as progress:
        bar = progress.add_task("Training", total=steps * recipe.epochs, completed=steps * len(history))
        for epoch in range(len(history), min(recipe.epochs, recipe.stop_after or recipe.epochs)):
            started_s, losses = time.monotonic(), []
            draws = range(epoch * steps * stride, (epoch + 1) * steps * stride)
            own_draws = draws[accelerator.process_index :: accelerator.num_processes]
            torch.manual_seed(recipe.seed + epoch)
            with _inference(task):
                task.begin_epoch(epoch)
            objective.train()
            pinned = workers > 0 and accelerator.device.type == "cuda"
            example = partial(_example, task, recipe.seed)
            batches = batches_of(example, own_draws, recipe.batch_size, workers, pin_memory=pinned)
            for step, batch in enumerate(batches, epoch * steps):
                pictures, *targets = (tensor.to(accelerator.device) for tensor in batch)
                for group in optimiser.param_groups:
                    group["lr"] = group["share"] * recipe.optimiser.rate(step / (steps * recipe.epochs))
                with half_precision(accelerator.device, recipe.half_precision):
                    loss = objective(normalised(pictures), *targets)
                if not loss.isfinite():
                    raise InputError(f"the loss is not finite in epoch {epoch + 1}; lower optimiser.learning_rate")
                optimiser.zero_grad()
                accelerator.backward(loss)
                accelerator.clip_grad_norm_(network.parameters(), 10.0)
                optimiser.step()
                losses.append(loss.item())
                progress.update(bar, advance=1, description=f"Epoch {epoch + 1}, loss {losses[-1]:.3f}")
            if accelerator.is_main_process:
                score = _validate(task)
                elapsed_s = time.monotonic() - started_s
                history.append(
                    {"epoch": epoch + 1, "loss": float(np.mean(losses)), "score": score, "seconds": elapsed_s}
                )
                if recipe.keep_last or score >= max(row["score"] for row in history):
                    save_checkpoint(run / BEST, network, history)
                save_checkpoint(run / LAST, network, history, optimiser)
                on_epoch(history)
    accelerator.wait_for_everyone()
    network._compiled_call_impl = None  # The exporter needs the plain module back.
    load_checkpoint(run / BEST, network)
    if recipe.start_from and recipe.keep_start:
        load_weights(task.deployed(), load_bundle(recipe.start_from), recipe.keep_start, recipe.fresh_layers)
    _validate(task)  # A task may take its thresholds from the held-out pictures.
    network.cpu()


@contextmanager
def _inference(task: TrainingTask) -> Iterator[None]:
    task.network.eval()
    with torch.no_grad(), torch.compiler.set_stance("force_eager"):
        yield


def _validate(task: TrainingTask) -> float:
    with _inference(task):
        return task.validate()


def _optimiser(network: torch.nn.Module, settings: Optimiser) -> torch.optim.Optimizer:
    kinds = defaultdict(list)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            share = settings.trunk_share if name.startswith("trunk.") else 1.0
            kinds[share, settings.weight_decay if parameter.ndim > 1 else 0.0].append(parameter)
    groups = [{"params": group, "share": share, "weight_decay": decay} for (share, decay), group in kinds.items()]
    if settings.kind == "sgd":
        return torch.optim.SGD(groups, settings.learning_rate, settings.momentum)
    return torch.optim.AdamW(groups, settings.learning_rate, (settings.momentum, 0.99), fused=True)
