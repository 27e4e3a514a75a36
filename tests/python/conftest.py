"""The installed package, on arrays that the tests make themselves."""

import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]

CENTRE = np.array([11.3, 14.6, 18.2])
RADIUS = 8.0


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ball(shape=(24, 30, 37), centre=CENTRE, radius=RADIUS):
    """Positive inside, and zero on the sphere."""
    return (radius - np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) - centre, axis=-1)).astype(np.float32)


def noise(shape=(9, 12, 14), seed=1):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def gyroid(side, periods=1):
    angles = np.linspace(0, 2 * np.pi * periods, side, dtype=np.float32)
    sin, cos = np.sin(angles), np.cos(angles)
    return sin[:, None, None] * cos[:, None] + sin[:, None] * cos + sin * cos[:, None, None]


def signed_volume(vertices, faces):
    corners = np.asarray(vertices, float)[np.asarray(faces)]
    return np.linalg.det(corners - corners.mean(axis=(0, 1))).sum() / 6


def matching(ours, theirs, tolerance=1e-4):
    """For each of our points, the number of theirs that is at the same place. Both must be the same set."""
    from scipy.spatial import KDTree

    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape and len(ours) > 0
    distances, numbers = KDTree(theirs).query(ours)
    assert max(distances.max(), KDTree(ours).query(theirs)[0].max()) <= tolerance
    return numbers


def in_new_process(code, *, status=0, **options):
    """Returns what it prints. It has these helpers, NumPy, and a time limit."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); from conftest import *\n"
    done = subprocess.run(
        [sys.executable, "-B", "-c", start + textwrap.dedent(code)],
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
    assert done.returncode == status, done.stderr
    return done.stdout.strip()
