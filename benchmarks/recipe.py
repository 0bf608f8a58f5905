"""From audio to scores, training included: conf/quick.conf against Kaldi's i-vector/PLDA."""

import shutil
from pathlib import Path

from timing import Row, row, time_command

from voxcue.corpus.scores import read_scores
from voxcue.corpus.trials import read_key
from voxcue.evaluation.metrics import eer

ROOT = Path(__file__).resolve().parents[1]
TRIALS = "eval-core"


def race(work: Path) -> Row:
    folder = work / "races/recipe"
    shutil.rmtree(folder, ignore_errors=True)
    conf, corpus = ROOT / "conf/quick.conf", work / "races/corpus"
    ours, _ = time_command([ROOT / "run.sh", "--conf", conf, "--corpus", corpus, "--work", folder])
    theirs, _ = time_command([ROOT / "benchmarks/ivector_plda.sh", "data", "ivector"], folder)

    trials, is_target = read_key(folder / f"data/trials/{TRIALS}.trials")
    our_eer, their_eer = (
        eer(read_scores(folder / name, trials), is_target)
        for name in (f"scores/{TRIALS}/fused.scores", f"ivector/{TRIALS}.scores")
    )
    # The times compare only if the error is halved, so the row carries both errors.
    peer = f"Kaldi i-vector/PLDA ({TRIALS} EER {their_eer:.1f}%, against {our_eer:.1f}%)"
    return row("recipe", ours, peer, theirs)
