"""Fits a field to a cloud of points by gradient descent through marching cubes, and saves the surface.

It starts as a sphere, and learns a shape with six lobes from nothing but points on that shape.
"""

import inkvis
import torch

SIDE = 24
STEPS = 120
# The grid spans the cube from -1 to 1.
SPACING = 2 / (SIDE - 1)
ORIGIN = (-1, -1, -1)


def points_on_shape(count: int) -> torch.Tensor:
    directions = torch.nn.functional.normalize(torch.randn(count, 3), dim=1)
    return directions * (0.2 + 0.65 * directions.pow(4).sum(dim=1, keepdim=True))


def chamfer_distance(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    distances = torch.cdist(first, second)
    return (distances.amin(dim=0).mean() + distances.amin(dim=1).mean()) / 2


def blurred(field: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.avg_pool3d(field[None], 3, stride=1, padding=1)[0]


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    points = points_on_shape(3000).to(device)
    axis = torch.linspace(-1, 1, SIDE, device=device)
    sphere = torch.stack(torch.meshgrid(axis, axis, axis, indexing="ij")).norm(dim=0) - 0.3
    # Only the samples beside the surface get a gradient. Blurring spreads it, so that those ahead of it follow.
    change = torch.zeros_like(sphere, requires_grad=True)
    optimiser = torch.optim.Adam([change], lr=0.02)
    for step in range(STEPS + 1):
        field = sphere + blurred(blurred(change))
        vertices, _faces = inkvis.torch.marching_cubes(field, 0, inside="below", spacing=SPACING, origin=ORIGIN)
        loss = chamfer_distance(vertices, points)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % 20 == 0:
            print(f"step {step:3}: the mean distance to the nearest point is {loss.item():.4f}")
    inkvis.isosurface(inkvis.Volume(field, spacing=SPACING, origin=ORIGIN), 0, inside="below").save("fitted.ply")


if __name__ == "__main__":
    main()
