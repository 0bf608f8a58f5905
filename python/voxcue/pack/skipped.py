"""Recordings that a stream could make nothing of."""

import logging

from voxcue.errors import examples

Skipped = list[tuple[str, str, str]]
"""Id, stream and reason."""

log = logging.getLogger(__name__)


def mention(skipped: Skipped) -> None:
    if skipped:
        reasons = [f"{key} ({stream}: {reason})" for key, stream, reason in skipped]
        count = len({key for key, _, _ in skipped})
        log.warning("%d recordings give some systems no evidence: %s", count, examples(reasons))
