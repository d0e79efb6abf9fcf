"""A seeded set of faces, mixed from the identity and expression shapes of the reference data."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from loading import serialize_ply
from timing import WORK_DIR, get_reference_data_dir


def read_ply(path: Path) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Reads a binary triangle mesh whose vertices have only positions."""
    header, data = path.read_bytes().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex")[1].split()[0])
    points = np.frombuffer(data, "<f8" if b"property double x" in header else "<f4", 3 * count)
    faces = np.frombuffer(data, [("count", "u1"), ("corners", "<i4", 3)], offset=points.nbytes)
    return points.reshape(-1, 3).astype(np.float64), faces["corners"]


def generate_faces(count: int, seed: int = 1) -> Path:
    """Writes the neutral face plus identity modes (Gaussian weights) and three expressions (uniform weights)."""
    directory = WORK_DIR / f"faces-{count}-{seed}"
    if (directory / f"face{count - 1:04}.ply").exists():
        return directory
    source = get_reference_data_dir() / "meshes/faces"
    neutral, triangles = read_ply(source / "neutral.ply")
    identities, expressions = [np.stack([read_ply(path)[0] - neutral for path in sorted((source / kind).glob("*.ply"))])
                               for kind in ["identity", "expression"]]
    random = np.random.default_rng(seed)
    directory.mkdir(parents=True, exist_ok=True)
    for i in range(count):
        face = neutral + np.tensordot(random.normal(size=len(identities)), identities, 1)
        face += np.tensordot(random.uniform(size=3), expressions[random.choice(len(expressions), 3, replace=False)], 1)
        (directory / f"face{i:04}.ply").write_bytes(serialize_ply(face.astype(np.float32), triangles))
    return directory
