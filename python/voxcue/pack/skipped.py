"""Recordings that a stream could make nothing of."""

import logging

from voxcue.errors import examples

Skipped = list[tuple[str, str, str]]
COLUMNS = ("id", "stream", "reason")

log = logging.getLogger(__name__)


def mention(skipped: Skipped) -> None:
    if skipped:
        firsts = {key: f"{key} ({stream}: {reason})" for key, stream, reason in reversed(skipped)}
        some = "1 recording gives" if len(firsts) == 1 else f"{len(firsts)} recordings give"
        log.warning("%s some systems no evidence: %s", some, examples(sorted(firsts.values())))
