"""What a miss and a false alarm cost, and the costs that evaluations have named."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from voxcue.arrays import Array
from voxcue.errors import VoxcueError


@dataclass(frozen=True)
class Costs:
    p_target: float = 0.01
    miss: float = 10.0
    false_alarm: float = 1.0
    second_p_target: float | None = None
    """Makes each DCF the mean at two priors: NIST's Cprimary."""

    def __post_init__(self) -> None:
        if not (0 < self.p_target < 1 and self.false_alarm > 0 and 0 < self.odds < math.inf):
            raise VoxcueError(f"{self}: give a prior between 0 and 1, and costs above 0")

    def __str__(self) -> str:
        second = f" and {self.second_p_target:g}" if self.second_p_target else ""
        return f"Ptarget {self.p_target:g}{second}, Cmiss {self.miss:g}, Cfa {self.false_alarm:g}"

    @property
    def points(self) -> list[Costs]:
        """One for each prior."""
        priors = filter(None, (self.p_target, self.second_p_target))
        return [replace(self, p_target=prior, second_p_target=None) for prior in priors]

    @property
    def odds(self) -> float:
        """What the miss rate weighs against the false-alarm rate."""
        return self.p_target * self.miss / ((1 - self.p_target) * self.false_alarm)

    @property
    def threshold(self) -> float:
        return -math.log(self.odds)

    def of[Rate: (float, Array)](self, misses: Rate, false_alarms: Rate) -> Rate:
        """The cost of these rates at the first prior, where deciding without listening costs 1."""
        return (self.odds * misses + false_alarms) / min(self.odds, 1)


@dataclass(frozen=True)
class Rules:
    """How an evaluation scores. The columns count only where a key has them."""

    costs: Costs
    partitions: Sequence[str] = ()
    """Each combination of these columns' values weighs the same, however many trials it has."""
    only: Mapping[str, str] = field(default_factory=dict)
    """The trials that count."""


SRE08 = Costs()
TELEPHONE = Costs(0.01, 1, 1, 0.005)
TELEPHONE_PARTITIONS = ("num_enroll_segs", "gender", "phone_num_match", "source_type")
MATCHES = ("gender", "source_type_match", "language_match")
RULES = {
    "sre08": Rules(SRE08),
    "sre10": Rules(Costs(0.001, 1, 1)),
    "sre16": Rules(TELEPHONE, ("num_enroll_segs", "gender", "phone_num_match", "language")),
    "sre18": Rules(TELEPHONE, TELEPHONE_PARTITIONS, {"data_source": "cmn2"}),
    "sre18-video": Rules(Costs(0.05, 1, 1), only={"data_source": "vast"}),
    "sre19": Rules(TELEPHONE, TELEPHONE_PARTITIONS),
    "sre19-video": Rules(Costs(0.05, 1, 1)),
    "sre21": Rules(
        Costs(0.01, 1, 1, 0.05), (*MATCHES, "phone_num_match"), {"num_enroll_segs": "1"}
    ),
    "sre24": Rules(TELEPHONE, MATCHES),
    "voxceleb": Rules(Costs(0.01, 1, 1)),
    "voxsrc": Rules(Costs(0.05, 1, 1)),
}
