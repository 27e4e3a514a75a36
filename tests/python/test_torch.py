"""Tensors on the CPU, and gradients."""

import runpy

import inkvis
import numpy as np
import pytest
from conftest import CENTRE, RADIUS, ROOT, ball, matching, noise, signed_volume

try:
    import torch
except ImportError:
    pytestmark = pytest.mark.skip(reason="not installed: PyTorch")


def field_of(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "float64", "int64", "uint8", "bool"])
def test_tensors_of_any_type_give_tensors(name):
    values = torch.from_numpy(np.rint(noise()).clip(0)).to(getattr(torch, name)).permute(2, 0, 1)[::2]
    mesh = inkvis.isosurface(values, 0.5, mask=torch.ones(values.shape))
    assert (mesh.vertices.dtype, mesh.faces.dtype) == (torch.float32, torch.int32)
    matching(mesh.vertices, inkvis.isosurface(values.double().numpy(), 0.5).vertices)
    results = inkvis.marching_cubes(values, spacing=(1, 2, 3), allow_degenerate=False)
    assert all(isinstance(result, torch.Tensor) for result in results)


def test_tensors_that_cannot_be_read_are_type_errors():
    for tensor in (torch.eye(3)[None].to_sparse(), torch.ones(2, 2, 2, device="meta"), torch.ones(2, 2, 2) * 1j):
        with pytest.raises(TypeError):
            inkvis.isosurface(tensor)


@pytest.mark.parametrize("options", [{}, {"inside": "below", "spacing": (0.5, -2, 3), "origin": (1, 2, 3)}])
@pytest.mark.parametrize("seed", [1, 2])
def test_gradcheck_passes_in_the_field_and_the_level(options, seed):
    def vertices(field, level):
        return inkvis.torch.marching_cubes(field.permute(1, 2, 0), level, **options)[0]

    assert torch.autograd.gradcheck(vertices, (field_of(noise((3, 4, 5), seed)), field_of(0.1)))


def test_a_batch_gives_each_its_own_mesh_level_and_gradient():
    values = np.stack([noise((3, 3, 4), 1), np.full((3, 3, 4), -1), noise((3, 3, 4), 2)])
    fields, levels = field_of(values), field_of([0.1, 0, -0.2])
    vertices, faces = inkvis.torch.marching_cubes(fields, levels)
    assert vertices[1].shape == faces[1].shape == (0, 3)
    alone = inkvis.torch.marching_cubes(fields[2], -0.2)
    assert torch.equal(vertices[2], alone[0]) and torch.equal(faces[2], alone[1])
    for level in (levels, field_of([0.1])):
        assert torch.autograd.gradcheck(
            lambda *given: torch.cat(inkvis.torch.marching_cubes(*given)[0]), (fields, level)
        )
    with pytest.raises(ValueError, match="3 fields"):
        inkvis.torch.marching_cubes(fields, [0, 1])


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_raising_a_distance_field_adds_its_area_to_the_volume(name):
    field = torch.from_numpy(ball()).to(getattr(torch, name)).requires_grad_()
    vertices, faces = inkvis.torch.marching_cubes(field, 0)
    assert (vertices.dtype, faces.dtype, faces.requires_grad) == (torch.float32, torch.int64, False)
    assert signed_volume(vertices.detach(), faces) == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=0.02)
    first, second, third = (vertices - torch.from_numpy(CENTRE))[faces].unbind(1)
    (torch.sum(first * torch.linalg.cross(second, third)) / 6).backward()
    assert field.grad.float().sum().item() == pytest.approx(4 * np.pi * RADIUS**2, rel=0.02)


def test_samples_at_the_level_or_without_a_value_give_finite_gradients():
    values = np.rint(noise())
    values[4, 4, 4], values[2, 7, 3] = np.nan, np.inf
    field = field_of(values)
    inkvis.torch.marching_cubes(field, 0)[0].sum().backward()
    assert field.grad.isfinite().all() and field.grad.any()


def test_a_field_that_changed_since_is_refused():
    field = field_of(noise()) * 1
    vertices, _ = inkvis.torch.marching_cubes(field, 0)
    field += 1
    with pytest.raises(RuntimeError, match="inplace"):
        vertices.sum().backward()


def test_the_example_fits_its_shape():
    trimesh = pytest.importorskip("trimesh")
    runpy.run_path(str(ROOT / "examples/python/fit_shape.py"), run_name="__main__")
    vertices = trimesh.load("fitted.ply").vertices
    radii = np.linalg.norm(vertices, axis=1)
    assert np.abs(radii - 0.2 - 0.65 * np.sum((vertices / radii[:, None]) ** 4, axis=1)).mean() < 0.02
