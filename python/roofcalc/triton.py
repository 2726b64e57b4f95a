"""Predicts and ranks the launches of a `@triton.jit` kernel. It compiles for the named GPU, and needs none.

    answer = predict(kernel, device="h100")[grid](x, y, n, BLOCK=1024)
    ranking = rank(kernel, configs, device="h100")[grid](x, y, n)

The arguments are the launch's own. A `Tensor` stands for one that does not exist.
"""
from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, TypeVar

from triton import Config
from triton.compiler.errors import CompilationError
from triton.runtime import Autotuner, driver
from triton.runtime.errors import PTXASError

from ._answer import Answer
from ._native import Error
from ._triton_launch import Launch, Target, Tensor, unwrap

__all__ = ["Ranked", "Tensor", "predict", "prune", "rank"]

T = TypeVar("T")
Device = str | os.PathLike[str]


class _Launcher(Generic[T]):
    """Takes `[grid](arguments)`, as a kernel does."""

    def __init__(self, run: Callable[[Any, tuple[Any, ...], dict[str, Any]], T]) -> None:
        self._run = run

    def __getitem__(self, grid: Any) -> Callable[..., T]:
        return lambda *args, **kwargs: self._run(grid, args, kwargs)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Error("give the grid before the arguments, as in predict(kernel, device)[grid](x, y, n)")


@dataclass(frozen=True)
class Ranked:
    """A configuration's place in a ranking. Without a time, `reason` says why."""

    config: Config
    likely_time: float | None
    answer: Answer | None = None
    reason: str | None = None
    launches: bool = True
    """False if it does not compile, or does not fit the GPU."""

    def __repr__(self) -> str:
        return f"<{self.config}: {self.reason or f'{(self.likely_time or 0) * 1e6:.4g} µs'}>"


def predict(kernel: Any, device: Device, **flags: Any) -> _Launcher[Answer]:
    """`predict(kernel, device)[grid](...)` answers as `roofcalc.predict` does, to which `flags` go."""
    if any(isinstance(layer, Autotuner) for layer in unwrap(kernel)):
        raise Error("this kernel is autotuned, so it has many launches; use rank(), or predict its `.fn`")
    target = Target(device)
    return _Launcher(lambda grid, args, kwargs: Launch(kernel, target, grid, args, kwargs).predict(**flags))


def _judge(config: Config, launch: Launch) -> Ranked:
    try:
        refusal = launch.refusal()
    except (CompilationError, PTXASError) as error:
        refusal = str(error).strip().splitlines()[-1]
    if refusal:
        return Ranked(config, None, reason=refusal, launches=False)
    try:
        answer = launch.predict()
    except Error as error:
        return Ranked(config, None, reason=str(error))
    return Ranked(config, answer.likely_time, answer, None if answer.likely_time else answer.headline)


def rank(kernel: Any, configs: Iterable[Config] | None = None, *, device: Device) -> _Launcher[list[Ranked]]:
    """`rank(kernel, configs, device=...)[grid](...)` gives the configurations, the likely fastest first.

    Those with no time come last. An autotuned kernel brings its own `configs`. The work uses all cores.
    """
    tuners = [layer for layer in unwrap(kernel) if isinstance(layer, Autotuner)]
    if configs is None and not tuners:
        raise Error("give the configurations to rank, or a kernel with @triton.autotune")
    chosen, target = list(tuners[0].configs if configs is None else configs), Target(device)

    def run(grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Ranked]:
        # In turn, since a configuration's pre_hook may change the arguments.
        launches = [Launch(kernel, target, grid, args, kwargs, config) for config in chosen]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            ranking = list(pool.map(_judge, chosen, launches))
        return sorted(ranking, key=lambda entry: (not entry.launches, not entry.likely_time, entry.likely_time or 0))

    return _Launcher(run)


def _current_gpu() -> str:
    gpus = driver.active.get_device_interface()
    return str(gpus.get_device_name(driver.active.get_current_device()))


def prune(keep: int = 3, device: Device | None = None) -> Callable[[T], T]:
    """Goes above `@triton.autotune`, and leaves it only the `keep` likely fastest configurations to time.

    One that launches but gets no prediction is kept too. `device` is the current GPU unless it is named. A pruner
    of the kernel's own runs first.
    """
    if keep < 1:
        raise Error("keep at least one configuration")

    def decorate(kernel: Any) -> Any:
        tuner = next((layer for layer in unwrap(kernel) if isinstance(layer, Autotuner)), None)
        if tuner is None:
            raise Error("put @roofcalc.triton.prune() above @triton.autotune")
        earlier = tuner.early_config_prune

        def pruner(configs: Sequence[Config], named_args: dict[str, Any], **kwargs: Any) -> Sequence[Config]:
            configs = list(earlier(configs, named_args, **kwargs) if earlier else configs)
            grid = kwargs.pop("grid", None)
            kwargs.pop("warmup", None)
            if len(configs) <= keep or grid is None:
                return configs
            try:
                ranking = rank(tuner, configs, device=device or _current_gpu())[grid](*named_args.values(), **kwargs)
            except Error as error:
                warnings.warn(f"roofcalc keeps all the configurations: {error}", stacklevel=2)
                return configs
            timed = [entry.config for entry in ranking if entry.likely_time]
            unknown = [entry.config for entry in ranking if entry.launches and not entry.likely_time]
            return timed[:keep] + unknown or configs

        tuner.early_config_prune = pruner
        return kernel

    return decorate
