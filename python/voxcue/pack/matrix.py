"""Many against many, as a data frame."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from voxcue.errors import VoxcueError
from voxcue.pack.inputs import Audio, Several, as_recordings, shared_ids
from voxcue.pack.matcher import Matcher, blocks
from voxcue.pack.skipped import Skipped, mention
from voxcue.verification.talkers import mention_voices


def ratio_table(
    matcher: Matcher,
    enrolled: Mapping[str, Several] | Iterable[Audio],
    tests: Several,
    jobs: int,
    by_id: bool,
) -> pd.DataFrame:
    if not isinstance(enrolled, Mapping):
        enrolled = {recording.id: recording for recording in as_recordings([enrolled], by_id)}
    if not enrolled:
        raise VoxcueError("give at least one speaker")
    groups = [as_recordings([audio], by_id) for audio in (*enrolled.values(), tests)]
    recordings, keys = shared_ids(groups, by_id)
    skipped: Skipped = []
    voices = {voice.name: voice for voice in matcher.analysed(recordings, jobs, skipped)}
    mention(skipped)
    *of_speakers, of_tests = ([voices[key] for key in own] for own in keys)
    mention_voices({voice.name: voice.talkers for own in of_speakers for voice in own})
    speakers = matcher.voiceprints(dict(zip(enrolled, of_speakers, strict=True)))
    tested = matcher.voiceprints({r.id: [v] for r, v in zip(groups[-1], of_tests, strict=True)})
    ratios = [[matcher.ratios(own, each) for each in blocks(tested)] for own in blocks(speakers)]
    return pd.DataFrame(np.nan_to_num(np.block(ratios)), list(enrolled), [t.name for t in tested])
