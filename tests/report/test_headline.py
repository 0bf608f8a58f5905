from voxcue.report.headline import headline
from voxcue.report.run import SYNTHETIC, Run


def test_it_lists_every_verifier_on_eval_and_other_tasks_fused(work):
    verification, others, warning = headline(Run(work)).split("\n\n")
    header, _, *rows = verification.splitlines()
    assert "eval-core" in header and "eval-short" in header and "dev" not in header
    assert [row.split()[0] for row in rows] == ["fused", "sri1", "gmm", "<b>$x^$"]
    (wanted,) = (
        r for r in Run(work).tasks["verification"] if r[1:4] == ("eval-core", "gmm", "eer")
    )
    assert rows[2].split()[1] == f"{wanted.value:.2f}"

    lines = [" ".join(line.split()) for line in others.splitlines()]
    assert "asr eval whisper WER % 17.25 [15.00, 19.00]" in lines
    assert "nativeness matched fused EER % 9.00 [6.00, 17.00]" in lines
    assert "prlm" not in others
    assert warning == SYNTHETIC
