"""Takes the arrays of NumPy, PyTorch, CuPy and whatever else has DLPack, and makes results of the same kind."""

import importlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkvis._core import Lease

#: An array of any of the libraries.
Array: TypeAlias = Any
#: What the engine can read or write in place: a NumPy array, or a DLPack capsule.
Lent: TypeAlias = Any
#: An array's shape, and the name of its type.
Form: TypeAlias = tuple[tuple[int, ...], str]

#: In place of a GPU's number.
HOST = -1

_DLPACK_HOST = (1, 3)  # Ordinary and pinned memory.
_DLPACK_CUDA = (2, 13)  # A device's own and managed memory.


@dataclass(frozen=True)
class Home:
    """Whose an array is, and where it lies. This is NumPy's; the other libraries derive theirs from it."""

    gpu: int = HOST

    def lend(self, array: Array, lease: Lease) -> Lent:
        """The lease's stream waits for the work that the library has enqueued."""
        if array.dtype.kind == "b":
            samples = array.view(np.uint8)
            # Pillow, for one, stores true as 255.
            return samples if samples.max() <= 1 else samples != 0
        dtype = np.dtype(np.float64) if array.itemsize > 8 else array.dtype.newbyteorder("=")
        return array if dtype == array.dtype and array.flags.aligned else array.astype(dtype)

    def allocate(self, forms: Iterable[Form], lease: Lease) -> tuple[list[Any], list[Lent]]:
        """Returns what `adopt` turns into results once they are written, and the same memory for the engine."""
        arrays = [np.empty(*form) for form in forms]
        return arrays, arrays

    def adopt(self, allocated: Any) -> Array:
        return allocated

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return array


class TorchHome(Home):
    def lend(self, array: Array, lease: Lease) -> Lent:
        torch = sys.modules["torch"]
        tensor = array.detach().resolve_neg()
        if tensor.dtype == torch.bool:
            tensor = tensor.view(torch.uint8)
        return tensor.__dlpack__(stream=None if self.gpu == HOST else lease.stream)

    def allocate(self, forms: Iterable[Form], lease: Lease) -> tuple[list[Any], list[Lent]]:
        if self.gpu == HOST:  # NumPy asks for huge pages, which are much quicker to fill.
            return super().allocate(forms, lease)
        torch = importlib.import_module("torch")
        tensors = [torch.empty(shape, dtype=getattr(torch, name), device=self.gpu) for shape, name in forms]
        # The memory may still be in use by work on PyTorch's stream. One wait covers all that was allocated before it.
        capsules = [torch.utils.dlpack.to_dlpack(tensor) for tensor in tensors[:-1]]
        return tensors, [*capsules, tensors[-1].__dlpack__(stream=lease.stream)]

    def adopt(self, allocated: Any) -> Array:
        return self.from_numpy(allocated) if self.gpu == HOST else allocated

    def to_numpy(self, array: Array) -> NDArray[Any]:
        tensor = array.detach().cpu().resolve_neg()
        return np.asarray(tensor.float() if tensor.dtype == sys.modules["torch"].bfloat16 else tensor)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        tensor = importlib.import_module("torch").from_numpy(array)
        return tensor if self.gpu == HOST else tensor.to(self.gpu)


class CuPyHome(Home):
    def lend(self, array: Array, lease: Lease) -> Lent:
        return array.__dlpack__(stream=lease.stream)

    def allocate(self, forms: Iterable[Form], lease: Lease) -> tuple[list[Any], list[Lent]]:
        cupy = importlib.import_module("cupy")
        arrays = [cupy.empty(*form) for form in forms]  # The lease has made our GPU the current one.
        return arrays, [self.lend(array, lease) for array in arrays]

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.get())

    def from_numpy(self, array: NDArray[Any]) -> Array:
        cupy = importlib.import_module("cupy")
        with cupy.cuda.Device(self.gpu):
            return cupy.asarray(array)


@dataclass(frozen=True)
class StandardHome(Home):
    """For JAX, and any other library that follows the array API standard. Their arrays cannot be written in place."""

    namespace: str = "numpy"

    def lend(self, array: Array, lease: Lease) -> Lent:
        return array.__dlpack__(stream=None if self.gpu == HOST else lease.stream)

    def allocate(self, forms: Iterable[Form], lease: Lease) -> tuple[list[Any], list[Lent]]:
        if self.gpu == HOST:
            return super().allocate(forms, lease)
        arrays = [lease.allocate(*form) for form in forms]
        return arrays, arrays

    def adopt(self, allocated: Any) -> Array:
        return importlib.import_module(self.namespace).from_dlpack(allocated)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        if self.gpu == HOST:
            return self.adopt(array)
        lease = Lease(self.gpu, 0)
        try:
            device = self.adopt(lease.allocate((1,), "uint8")).device
        finally:
            lease.end()
        return importlib.import_module(self.namespace).asarray(array, device=device)


NUMPY = Home()
_TORCH_ON_HOST = TorchHome()


def _is_of(library: str, kind: str, array: object) -> bool:
    return library in sys.modules and isinstance(array, getattr(sys.modules[library], kind, ()))


def _home_of_tensor(tensor: Array, name: str) -> Home:
    if tensor.layout != sys.modules["torch"].strided or tensor.is_quantized or tensor.is_complex():
        raise TypeError(f"{name} must be a dense tensor of real numbers, not {tensor.layout} of {tensor.dtype}")
    if tensor.is_cuda:
        return TorchHome(tensor.get_device())
    if tensor.device.type != "cpu":
        raise TypeError(f"{name} is on {tensor.device}; move it to the CPU or to a CUDA device")
    return _TORCH_ON_HOST


def _home_by_dlpack(array: Array, name: str) -> Home:
    try:
        kind, number = array.__dlpack_device__()
    except BufferError as error:
        raise TypeError(f"{name} cannot be shared: {error}") from error
    if kind not in _DLPACK_HOST + _DLPACK_CUDA:
        raise TypeError(f"{name} is neither on the CPU nor on a CUDA device; move it to one of them")
    return StandardHome(number if kind in _DLPACK_CUDA else HOST, array.__array_namespace__().__name__)


def recognise(given: object, name: str) -> tuple[Array, Home]:
    """What belongs to none of the libraries becomes a NumPy array. `name` is for messages."""
    if not isinstance(given, np.ndarray):
        if _is_of("torch", "Tensor", given):
            return given, _home_of_tensor(given, name)
        if _is_of("cupy", "ndarray", given):
            return given, CuPyHome(given.device.id)  # type: ignore[attr-defined]
        if hasattr(given, "__dlpack_device__") and hasattr(given, "__array_namespace__"):
            return given, _home_by_dlpack(given, name)
    is_bare_dlpack = hasattr(given, "__dlpack__") and not hasattr(given, "__array__")
    array = np.from_dlpack(given) if is_bare_dlpack else np.asanyarray(given)  # type: ignore[arg-type]
    if array.dtype.kind not in "biuf":
        found = f"an array of {array.dtype}" if array.ndim > 0 else type(given).__name__
        raise TypeError(f"{name} must be an array of real numbers, not {found}")
    return array, NUMPY


def require_three_axes(shape: Sequence[int], name: str) -> None:
    if len(shape) != 3:
        advice = "; choose one channel or step by indexing it" if len(shape) > 3 else ""
        raise ValueError(f"{name} must have three axes, but its shape is {tuple(shape)}{advice}")
    if 0 in shape:
        raise ValueError(f"{name} is empty: its shape is {tuple(shape)}")


def checked_mask(mask: object, shape: Sequence[int], home: Home) -> tuple[Array, Home]:
    """As booleans, for a volume of that shape and home."""
    array, own = recognise(mask, "mask")
    if tuple(array.shape) != tuple(shape):
        raise ValueError(f"volume and mask must have the same shape, not {tuple(shape)} and {tuple(array.shape)}")
    if own.gpu not in (HOST, home.gpu):
        raise ValueError(f"the mask is on GPU {own.gpu}, and the volume is not; move them to one device")
    return array if str(array.dtype).endswith("bool") else array != 0, own
