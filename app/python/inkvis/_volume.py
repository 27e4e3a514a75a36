"""Samples with their place in the world: from an array, from another library's image, or from a file."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkvis import _arrays, _core, _keywords
from inkvis._arrays import HOST, Array
from inkvis._keywords import Path
from inkvis._label_names import NamedLabel, labels_in_header
from inkvis._machine import Machine

Space: TypeAlias = Literal["ras", "lps", "las"]

IDENTITY = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)

_NIFTI_UNITS = {"mm": "mm", "micron": "um", "meter": "m"}
_NIFTI_LABEL_INTENT = 1002


def _numbers(name: str, given: Any, *shapes: tuple[int, ...]) -> NDArray[np.float64]:
    array, home = _arrays.recognise(given, name)
    numbers = home.to_numpy(array).astype(np.float64)
    if numbers.shape not in shapes:
        raise ValueError(f"{name} must have the shape {shapes[0]}, not {numbers.shape}")
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} must be finite, but is {numbers.tolist()}")
    return numbers


def affine_rows(affine: ArrayLike | None, spacing: ArrayLike | None, origin: ArrayLike | None) -> tuple[float, ...]:
    """The first three rows of the matrix, one after another."""
    if affine is None and spacing is None and origin is None:
        return IDENTITY
    if affine is None:
        steps = _numbers("spacing", 1 if spacing is None else spacing, (3,), ())
        if not steps.all():
            raise ValueError(f"spacing must not be zero, but is {steps.tolist()}")
        matrix = np.column_stack(
            [np.eye(3) * steps, np.zeros(3) if origin is None else _numbers("origin", origin, (3,))]
        )
    elif spacing is not None or origin is not None:
        raise ValueError("an affine holds the spacing and the origin already; give either it or them")
    else:
        matrix = _numbers("affine", affine, (4, 4), (3, 4))
        if len(matrix) == 4 and not np.allclose(matrix[3], (0, 0, 0, 1)):
            raise ValueError(f"the last row of affine must be 0, 0, 0, 1, not {matrix[3].tolist()}; is it transposed?")
        lengths = np.linalg.norm(matrix[:3, :3], axis=0)
        if not lengths.all() or abs(np.linalg.det(matrix[:3, :3] / lengths)) < 1e-9:
            raise ValueError("affine is singular, so it would flatten the volume")
    return tuple(matrix[:3].ravel().tolist())


class Volume:
    """A three-dimensional array of samples, and where they lie.

    Args:
        array: Of NumPy, PyTorch, CuPy or JAX, with any real type and any strides. It is not copied.
        affine: A 4 x 4 matrix from the array's indices, in the order of its axes, to world positions.
        spacing: In place of `affine`, the distance between samples along each axis, or along all.
        origin: In place of `affine`, the position of the first sample.
        unit: Of lengths, such as "mm". It lets layers in other units be converted.
        space: Which way the world's axes point in a patient: "ras", "lps" or "las".
    """

    #: Those that its image's header lists.
    _labels: Sequence[NamedLabel] = ()
    #: Whether that header says that it holds labels.
    _is_segmentation = False
    #: For integers that it scales, the intercept.
    _intercept: float | None = None

    def __init__(
        self,
        array: Array,
        affine: ArrayLike | None = None,
        spacing: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        *,
        unit: str = "",
        space: Space | None = None,
    ) -> None:
        self._samples, self._home = _arrays.recognise(array, "the volume")
        _arrays.require_three_axes(self._samples.shape, "the volume")
        self._rows = affine_rows(affine, spacing, origin)
        if not isinstance(unit, str):
            raise TypeError(f'unit must be text such as "mm", not {unit!r}')
        if space not in (None, "ras", "lps", "las"):
            raise ValueError(f'space must be "ras", "lps", "las" or None, not {space!r}')
        self._unit, self._space = unit, space

    @staticmethod
    def from_nibabel(image: Any) -> "Volume":
        """Takes the samples as nibabel scales them, with the image's affine, in RAS space, and any names of labels."""
        array = np.asanyarray(image.dataobj)
        if array.shape[3:] == (1,) * (array.ndim - 3):
            array = array.reshape(array.shape[:3])
        unit = image.header.get_xyzt_units()[0] if hasattr(image.header, "get_xyzt_units") else "mm"
        affine = image.header.get_best_affine() if image.affine is None else image.affine
        volume = Volume(array, affine, unit=_NIFTI_UNITS.get(unit, ""), space="ras")
        volume._labels = labels_in_header(image)
        volume._is_segmentation = bool(volume._labels) or (
            hasattr(image.header, "get_intent") and image.header["intent_code"] == _NIFTI_LABEL_INTENT
        )
        if hasattr(image.dataobj, "inter") and image.dataobj.dtype.kind in "iu" and array.dtype.kind == "f":
            volume._intercept = float(image.dataobj.inter)
        return volume

    @staticmethod
    def from_sitk(image: Any) -> "Volume":
        """Copies a SimpleITK image, in LPS space. The array's axes are z, y and x, as SimpleITK gives them."""
        import SimpleITK

        if image.GetDimension() != 3 or image.GetNumberOfComponentsPerPixel() != 1:
            raise ValueError("the image must have three dimensions and one component; extract those from it first")
        axes = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
        affine = np.column_stack([axes[:, ::-1], image.GetOrigin()])
        return Volume(SimpleITK.GetArrayFromImage(image), affine, unit="mm", space="lps")

    @property
    def array(self) -> Array:
        """The samples."""
        return self._samples

    @property
    def shape(self) -> tuple[int, ...]:
        """The array's."""
        return tuple(self._samples.shape)

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix from the array's indices to world positions."""
        return np.reshape([*self._rows, 0, 0, 0, 1], (4, 4))

    @property
    def unit(self) -> str:
        """Of lengths. It is empty if it is not known."""
        return self._unit

    @property
    def space(self) -> Space | None:
        """Which way the world's axes point in a patient, if that is known."""
        return self._space

    def __repr__(self) -> str:
        spacing = " x ".join(f"{length:g}" for length in np.linalg.norm(np.reshape(self._rows, (3, 4))[:, :3], axis=0))
        return (
            f"<inkvis.Volume of {' x '.join(map(str, self.shape))} samples, spaced {spacing} {self._unit}".strip() + ">"
        )

    def _rounded(self, samples: Array) -> Array:
        """For labels. A header rounds its slope and intercept to float32, so that 255 times 1/255 just misses 1."""
        if self._intercept is None:
            return samples
        slack = np.minimum(2**-22 * (np.abs(samples - self._intercept) + abs(self._intercept)), 0.01)
        whole = np.round(samples)
        return np.where(np.abs(samples - whole) <= slack, whole, samples)

    def _source(self, lease: _core.Lease, as_labels: bool = False) -> _core.Source:
        samples, shown = self._rounded(self._samples) if as_labels else self._samples, None
        # Only code that has masked arrays has imported them, which takes a while.
        if type(samples) is not np.ndarray and self._home is _arrays.NUMPY and np.ma.is_masked(samples):
            samples, shown = (samples.filled(0), None) if as_labels else (samples.data, ~samples.mask)
        lent = self._home.lend(np.asarray(samples) if self._home is _arrays.NUMPY else samples, lease)
        source = lease.take(lent, self._rows, self._unit, (self._space or "").upper(), as_labels)
        if shown is not None:
            lease.mask(source, shown)
        for label in self._labels:
            source.name_label(*label)
        return source


class OpenedVolume(Volume):
    """A volume that `inkvis.open` has read. Its array's axes are the file's z, y and x."""

    def __init__(self, path: str, settings: Mapping[str, str], machine: Machine) -> None:
        self._path, self._settings = path, dict(settings)
        self._file = machine.run(HOST, False, lambda lease: lease.open(path, self._settings))
        super().__init__(self._file.stored_samples(), unit=self._file.unit)
        self._rows = tuple(self._file.affine)
        spaces: dict[str, Space] = {"RAS": "ras", "LPS": "lps", "LAS": "las"}
        self._space = spaces.get(self._file.space)

    @cached_property
    def _values(self) -> NDArray[Any]:
        slope, intercept = self._file.rescale
        if (slope, intercept) == (1, 0):
            return np.asarray(self._samples)
        values = np.empty(self.shape, np.promote_types(self._samples.dtype, np.float32))
        for section, stored in zip(values, self._samples, strict=True):
            section[...] = stored * np.float64(slope) + intercept
        values.flags.writeable = False
        return values

    @property
    def array(self) -> NDArray[Any]:
        """The values, scaled as the file says. It is read-only: make a new Volume from a changed copy."""
        return self._values

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix from the array's indices to world positions. It warns if no matrix can say that."""
        if not self._file.is_even:
            warnings.warn(
                f"{self._path} is spaced unevenly, so its affine holds only at the ends of each axis; "
                "surfaces and pictures of this Volume use the true positions",
                stacklevel=2,
            )
        return super().affine

    @property
    def times(self) -> list[float]:
        """The time of each of the file's steps."""
        return self._file.times

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenedVolume, (self._path, self._settings, Machine())

    def _source(self, lease: _core.Lease, as_labels: bool = False) -> _core.Source:
        return lease.take_file(self._file)


def open(path: Path, *, threads: int | None = None, **keywords: Any) -> OpenedVolume:
    """Reads a file, or a folder of slices, into host memory.

    Args:
        path: In any format that the `inkvis` command reads, or a built-in field such as "builtin:gyroid:128".
        threads: The most threads to read with.
        **keywords: The command's data options, such as `time`, `array`, `component`, `series`, `bin`, `denoise`,
            `space` and `unit`, and for raw files `dims` and `type`. `crop` takes three slices of the array.

    Raises:
        OSError: The file is missing or cannot be read.
    """
    _keywords.require_known(keywords, _keywords.READING | _keywords.PLACEMENT | _keywords.FILTERS, "open")
    machine = Machine.of("cpu", None, threads)
    return OpenedVolume(_keywords.existing_path(path), _keywords.file_settings(keywords), machine)


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _library_of(data: object) -> str:
    return type(data).__module__.partition(".")[0]


def is_bare(data: object) -> bool:
    """Whether it is an array alone, with no place in the world."""
    is_image = _library_of(data) == "SimpleITK" or (_library_of(data) == "nibabel" and hasattr(data, "dataobj"))
    return not (is_image or isinstance(data, Volume) or is_path(data))


def as_volume(data: Any, spacing: ArrayLike | None = None) -> Volume:
    """`spacing` is only for a bare array."""
    if is_bare(data):
        return Volume(data, spacing=spacing)
    if spacing is not None:
        raise ValueError("this volume has a spacing already; to change it, make a new inkvis.Volume from its array")
    if isinstance(data, Volume):
        return data
    return Volume.from_sitk(data) if _library_of(data) == "SimpleITK" else Volume.from_nibabel(data)
