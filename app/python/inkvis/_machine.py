"""Chooses between the CPU and a GPU, and runs one call's work there."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from inkvis import _core
from inkvis._arrays import HOST
from inkvis._keywords import whole_number

Backend: TypeAlias = Literal["auto", "cuda", "cpu"]
Result = TypeVar("Result")

# Plain extraction on the CPU takes about as long as sending the samples to a GPU, unless the cores are few.
_SAMPLES_A_CORE_FOR_GPU = 2**24

_log = logging.getLogger("inkvis")
_is_gpu_usable = True


def _run_on(lease: _core.Lease, work: Callable[[_core.Lease], Result]) -> Result:
    try:
        return work(lease)
    except BufferError as error:
        raise TypeError(f"the array cannot be shared: {error}") from error
    finally:
        for note in lease.end():
            _log.warning("%s", note)


@dataclass(frozen=True)
class Machine:
    """`threads` of 0 stands for all."""

    backend: Backend = "auto"
    device: int | None = None
    threads: int = 0

    @staticmethod
    def of(backend: Backend, device: int | None, threads: int | None) -> "Machine":
        if backend not in ("auto", "cuda", "cpu"):
            raise ValueError(f'backend must be "auto", "cuda" or "cpu", not {backend!r}')
        if backend == "cpu" and device is not None:
            raise ValueError('device chooses a GPU, so it does not go with backend="cpu"')
        return Machine(
            backend,
            None if device is None else whole_number("device", device, 0, 1023),
            0 if threads is None else whole_number("threads", threads, 1, 4096),
        )

    def extracts_sooner_on_gpu(self, samples: int) -> bool:
        return samples >= _SAMPLES_A_CORE_FOR_GPU * _core.cores()

    def run(self, place: int, is_worth_gpu: bool, work: Callable[[_core.Lease], Result]) -> Result:
        """For data at that place. If the choice is ours and the GPU has no room, `work` runs again on the CPU."""
        global _is_gpu_usable
        if place != HOST and (self.backend == "cpu" or self.device not in (None, place)):
            raise ValueError(f"the array is on GPU {place}, so the work is done there; move it to compute elsewhere")
        if place == HOST and (self.backend == "cuda" or self.device is not None):
            place = self.device or 0
        elif place == HOST and self.backend == "auto" and is_worth_gpu and _is_gpu_usable:
            try:
                lease = _core.Lease(0, self.threads)
            except (OSError, MemoryError, RuntimeError) as error:
                _is_gpu_usable = not isinstance(error, OSError)
                _log.info("the CPU is used, since %s", error)
            else:
                try:
                    return _run_on(lease, work)
                except MemoryError as error:
                    _log.info("the CPU is used, since %s", error)
        return _run_on(_core.Lease(place, self.threads), work)
