"""From archives of a million synthetic vectors to calibrated scores, against Kaldi's PLDA.

Neither side is given the trials' labels. Kaldi's scores are not calibrated, and ours are.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from synthetic_vectors import write_setup
from timing import Row, row, time_command

from voxcue.corpus.scores import read_scores
from voxcue.corpus.trials import read_key
from voxcue.evaluation.metrics import eer

ROOT = Path(__file__).resolve().parents[1]


def race(work: Path, share: float = 1.0) -> Row:
    with TemporaryDirectory(dir=work) as scratch:  # the archives take 2 GB
        folder = Path(scratch)
        write_setup(folder / "setup", share)
        options = ["--conf", "conf/vectors.conf", "--corpus", "setup", "--work", "ours"]
        ours, _ = time_command([ROOT / "run.sh", *options, "--stop-stage", "8"], folder)
        theirs, _ = time_command([ROOT / "benchmarks/kaldi_plda.sh", "setup", "kaldi"], folder)

        trials, is_target = read_key(folder / "setup/key")
        our_eer, their_eer = (
            eer(read_scores(folder / name, trials), is_target)
            for name in ("ours/scores/eval-core/fused.scores", "kaldi/scores")
        )
    peer = (
        f"Kaldi LDA and PLDA ({theirs.peak_mb:.0f} MB; "
        f"synthetic EER {their_eer:.3f}%, against {our_eer:.3f}%)"
    )
    return row("vectors", ours, peer, theirs)
