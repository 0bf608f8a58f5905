"""A voice as a store's columns: JSON of its sides and shapes, a checksum, and float32 numbers."""

import json
import math
from dataclasses import asdict

import numpy as np
import xxhash

from voxcue.arrays import Array
from voxcue.pack.matcher import Voice
from voxcue.verification.sides import Side


def encoded(voice: Voice) -> tuple[str, str, bytes]:
    shapes = {system: {n: a.shape for n, a in own.items()} for system, own in voice.arrays.items()}
    description = json.dumps({"sides": [asdict(side) for side in voice.sides], "shapes": shapes})
    arrays = (array for own in voice.arrays.values() for array in own.values())
    numbers = b"".join(np.asarray(array, "<f4").tobytes() for array in arrays)
    return description, checksum_of(description, numbers), numbers


def decoded(name: str, description: str, numbers: bytes) -> Voice:
    described, rest = json.loads(description), np.frombuffer(numbers, "<f4")
    arrays: dict[str, dict[str, Array]] = {system: {} for system in described["shapes"]}
    for system, shapes in described["shapes"].items():
        for part, shape in shapes.items():
            size = math.prod(shape)
            arrays[system][part], rest = rest[:size].reshape(shape), rest[size:]
    return Voice(name, [Side(**side) for side in described["sides"]], arrays)


def checksum_of(description: str, numbers: bytes) -> str:
    """Damage may change a column's type too."""
    is_sound = isinstance(description, str) and isinstance(numbers, bytes)
    return xxhash.xxh3_64_hexdigest(description.encode() + numbers) if is_sound else ""
