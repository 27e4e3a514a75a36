"""Marching cubes that PyTorch can differentiate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch
from numpy.typing import ArrayLike
from torch.autograd.function import once_differentiable

from inkvis import _arrays, _core, _keywords
from inkvis._machine import Machine
from inkvis._volume import affine_rows

__all__ = ["marching_cubes"]


@dataclass(frozen=True)
class _Request:
    home: _arrays.Home
    machine: Machine
    rows: tuple[float, ...]
    rule: _core.InsideRule

    def source(self, lease: _core.Lease, field: torch.Tensor) -> _core.Source:
        return lease.take(self.home.lend(field, lease), self.rows, "", "", False)


def _type_name(field: torch.Tensor) -> str:
    return "float64" if field.dtype == torch.float64 else "float32"


class _MarchingCubes(torch.autograd.Function):  # type: ignore[misc]
    """For one contiguous field of float32 or float64."""

    @staticmethod
    def forward(ctx: Any, field: torch.Tensor, level: Any, request: _Request) -> tuple[torch.Tensor, torch.Tensor]:
        value = _keywords.finite_level(level)

        def extract(lease: _core.Lease) -> list[Any]:
            contour = lease.contour(request.source(lease, field), value, request.rule)
            vertices, triangles = contour.size
            forms = [((vertices, 3), _type_name(field)), ((triangles, 3), "int32"), ((vertices,), "int64")]
            allocated, (positions, faces, edges) = request.home.allocate(forms, lease)
            lease.export_contour(contour, positions, faces, None, None, edges, False)
            return allocated

        positions, faces, edges = map(request.home.adopt, request.machine.run(request.home.gpu, False, extract))
        faces = faces.long()
        ctx.save_for_backward(field, edges)
        ctx.mark_non_differentiable(faces)
        ctx.value, ctx.request = value, request
        ctx.level_like = torch.empty_like(level) if ctx.needs_input_grad[1] else None
        return positions, faces

    @staticmethod
    @once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, by_position: torch.Tensor, _by_face: Any) -> tuple[torch.Tensor, torch.Tensor | None, None]:
        field, edges = ctx.saved_tensors
        request: _Request = ctx.request
        home = request.home

        def pull_back(lease: _core.Lease) -> Any:
            source = request.source(lease, field)
            given = home.lend(edges.contiguous(), lease), home.lend(by_position.to(field.dtype).contiguous(), lease)
            (allocated,), (lent,) = home.allocate([(tuple(field.shape), _type_name(field))], lease)
            lease.export_gradient(source, ctx.value, *given, lent)
            return allocated

        by_sample = home.adopt(request.machine.run(home.gpu, False, pull_back))
        # Raising the level moves the surface as lowering every sample would.
        like = ctx.level_like
        return by_sample, None if like is None else -by_sample.sum().to(like).reshape(like.shape), None


def marching_cubes(
    field: torch.Tensor,
    level: float | Sequence[float] | torch.Tensor = 0.0,
    *,
    inside: Literal["above", "below"] = "above",
    spacing: ArrayLike | None = None,
    origin: ArrayLike | None = None,
    threads: int | None = None,
) -> tuple[Any, Any]:
    """Extracts the surface on which a field has one value, with vertices that are differentiable in the field.

    Each vertex lies on an edge of the grid, and its gradient goes to the two samples at the ends of that edge. Which
    edges have vertices has no gradient. Only first derivatives are given.

    Args:
        field: A tensor of shape (D, H, W), or a batch of shape (B, D, H, W), on the CPU or on a CUDA device.
        level: The value to find, or one for each field of a batch. If it is a tensor, it gets a gradient too.
        inside: Which side of the level is the inside. A signed distance has it "below".
        spacing: The distance between samples along each axis, or along all.
        origin: The position of the first sample.
        threads: The most CPU threads to use.

    Returns:
        Vertices (V, 3), in the order of the field's axes, and faces (F, 3) of int64 that point outward. The vertices
        are float64 if the field is, and otherwise float32. Both are empty if there is no surface. A batch gives a list
        of vertices and a list of faces.
    """
    if not isinstance(field, torch.Tensor):
        raise TypeError(f"field must be a tensor, not {type(field).__name__}")
    if field.ndim not in (3, 4):
        raise ValueError(f"field must have the shape (D, H, W) or (B, D, H, W), not {tuple(field.shape)}")
    rule = _core.InsideRule.below if _keywords.is_inside_below(inside) else _core.InsideRule.above
    _arrays.require_three_axes(field.shape[-3:], "field")
    request = _Request(
        _arrays.recognise(field, "field")[1],
        Machine.of("auto", None, threads),
        affine_rows(None, spacing, origin),
        rule,
    )
    field = (field if field.dtype == torch.float64 else field.float()).contiguous()
    if field.ndim == 3:
        return _MarchingCubes.apply(field, level, request)  # type: ignore[no-any-return]
    has_many = isinstance(level, Sequence) or math.prod(getattr(level, "shape", ())) != 1
    levels: Any = level if has_many else [level] * len(field)
    if len(levels) != len(field):
        raise ValueError(f"level must be one number, or one for each of the {len(field)} fields, but has {len(levels)}")
    meshes = [_MarchingCubes.apply(one, own, request) for one, own in zip(field.unbind(), levels, strict=True)]
    return [vertices for vertices, _ in meshes], [faces for _, faces in meshes]
