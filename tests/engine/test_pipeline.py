import pytest

from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import BATCH_SECONDS, deal


@pytest.mark.parametrize("jobs", [1, 2, 3, 6])
def test_every_job_is_dealt_as_much_audio(jobs):
    recordings = [Recording(str(n), seconds=(60, 10)[n % 2]) for n in range(144)]
    batches = deal(recordings, jobs)
    seconds = [sum(recording.seconds for recording in batch) for batch in batches]
    assert sorted(r.id for batch in batches for r in batch) == sorted(r.id for r in recordings)
    assert len(batches) % jobs == 0
    assert max(seconds) <= min(BATCH_SECONDS, min(seconds) + 60)


def test_no_batch_is_empty():
    assert [len(batch) for batch in deal([Recording("a"), Recording("b")], 8)] == [1, 1]
