import numpy as np
from made_up import aligned, batch_of

from voxcue.streams.constraints import Constraints


def masks_of(phones, vad):
    batch = batch_of(phones={"a": phones}, vad={"a": vad})
    return dict(Constraints("phones", "vad").extract(batch, None))["a"]


def test_each_mask_holds_the_speech_frames_of_its_phones():
    words = ["N OW", "B EH T ER", "SIL", "AE T"]
    said = np.array([*["N", "OW", "B", "EH", "T", "ER"], *["SIL"] * 10, "AE", "T"]).repeat(3)
    vad = (said != "EH").astype(np.float32)
    masks = masks_of(aligned(words, lambda phone: (1, 1, 1)), vad)
    assert all(mask.sum() % 3 == 0 for mask in masks.values())
    assert {name: " ".join(said[mask > 0][::3]) for name, mask in masks.items()} == {
        "nuclei": "OW ER AE",
        "onsets": "N B T",
        "codas": "T",
        "with_n": "N OW",
        "with_t": "T ER AE T",
        "with_labial": "B",
        "monosyllables": "N OW AE T",
        "after_pause": "N OW AE T",
    }


def test_silence_meets_no_constraint():
    assert not any(mask.any() for mask in masks_of(aligned(["SIL"]), np.ones(30)).values())
