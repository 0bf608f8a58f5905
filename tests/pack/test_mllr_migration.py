import pytest

from voxcue.pack.migration import migrate


@pytest.mark.parametrize(
    ("stored", "now"),
    [
        ({"batched": False, "backoff": 200}, {"batched": False, "backoff": 200}),
        ({}, {"batched": False}),
        ({"batched": True, "backoff": 1000}, {"batched": True, "backoff": 0, "prior_frames": 1000}),
        ({"batched": True}, {"batched": True, "backoff": 0, "prior_frames": 200}),
    ],
)
def test_format_1_keeps_its_estimator_and_its_smoothing(stored, now):
    streams = {"mllr": {"extractor": "representations.mllr.Mllr", **stored}}
    settings = {"stream": streams, "system": {}, "verification": {}}
    migrate({"pack.json": {"format": 1, "settings": settings}})
    assert streams["mllr"] == {"extractor": "mllr", **now}
