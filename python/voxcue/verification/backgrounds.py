"""The training recordings of each system, which are chosen before anything is extracted."""

from collections.abc import Mapping, Sequence

from voxcue.audio.recording import Recording
from voxcue.engine.settings import SystemSettings
from voxcue.verification.system import System

Sets = Mapping[str, Sequence[Recording]]


def backgrounds(tables: Mapping[str, SystemSettings], sets: Sets) -> dict[str, Sets]:
    """By system, its part of each set that it reads. Sets after the first are augmented copies."""
    found: dict[object, Sets] = {}
    chosen = {}
    for name, table in tables.items():
        system, names = System.of(name, table), list(sets)[: None if table.augmented else 1]
        alike = table.background, table.augmented, *system.streams
        if alike not in found:
            rows = [recording for each in names for recording in sets[each]]
            ids = {r.id for owner in system.streams for r in system.background(owner, rows)}
            found[alike] = {each: [r for r in sets[each] if r.id in ids] for each in names}
        chosen[name] = found[alike]
    return chosen
