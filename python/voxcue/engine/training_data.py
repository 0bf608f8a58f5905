"""The `TrainingData` that extractors get in a work folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Concatenate

from voxcue.audio.recording import Recording
from voxcue.engine.jobs import Jobs
from voxcue.engine.pipeline import Pipeline
from voxcue.engine.shards import Shard
from voxcue.extractor import Batch, Model

PARTIAL_SUMS = 64
"""At most. It is fixed, so that a sum's rounding does not depend on the number of jobs."""


@dataclass
class StoredTrainingData:
    pipeline: Pipeline
    jobs: Jobs
    stream: str
    shards: Sequence[Shard]
    passes: int = 0

    @property
    def recordings(self) -> Sequence[Recording]:
        return [recording for shard in self.shards for recording in shard.recordings]

    def batches(self) -> Iterator[Batch]:
        return (shard.batch() for shard in self.shards)

    def model_of(self, stream: str) -> Model:
        return self.pipeline.model_of(stream)

    def map[**P, R](
        self, function: Callable[Concatenate[Batch, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> Iterator[R]:
        return self._submit(_summed, [(function, [shard], args, kwargs) for shard in self.shards])

    def sum[**P, R](
        self, function: Callable[Concatenate[Batch, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        groups = filter(None, (self.shards[n::PARTIAL_SUMS] for n in range(PARTIAL_SUMS)))
        return reduce(add, self._submit(_summed, [(function, own, args, kwargs) for own in groups]))

    def run[**P, R](self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        (result,) = self._submit(partial(function, *args, **kwargs), [()])
        return result

    def _submit[R](
        self, function: Callable[..., R], calls: Sequence[Sequence[object]]
    ) -> Iterator[R]:
        self.passes += 1
        accelerated = self.pipeline.settings.extractor(self.stream).accelerated
        return self.jobs.map(f"train_{self.stream}.{self.passes}", function, calls, accelerated)


def _summed[R](
    function: Callable[..., R],
    shards: Iterable[Shard],
    args: Sequence[object],
    kwargs: dict[str, object],
) -> R:
    return reduce(add, (function(shard.batch(), *args, **kwargs) for shard in shards))
