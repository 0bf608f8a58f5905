from voxcue.evaluation.results import Result
from voxcue.report.headline import headline, main_results
from voxcue.report.run import SYNTHETIC, Run


def test_it_gives_the_combinations_the_best_system_and_each_other_task(work):
    verification, others, left_out, warning = headline(Run(work)).split("\n\n")
    header, _, *rows, size = verification.splitlines()
    assert "eval-core" in header and "eval-short" in header and "dev" not in header
    assert [row.split()[0] for row in rows] == ["fused", "sri1", "<b>$x^$"]
    (wanted,) = (
        r for r in Run(work).tasks["verification"] if r[1:4] == ("eval-core", "sri1", "eer")
    )
    assert rows[1].split()[1] == f"{wanted.value:.2f}"
    assert size == "eval-core has 24 speakers, 300 target and 1200 nontarget trials."

    assert [" ".join(line.split()) for line in others.splitlines()[2:]] == [
        "asr eval whisper WER % 17.25 [15.00, 19.00]",
        "nativeness matched fused EER % 9.00 [6.00, 17.00]",
    ]
    assert left_out == "Left out: snerf (no words)."
    assert warning == SYNTHETIC


def test_an_eer_that_the_decisions_belie_is_not_the_headline():
    def main_metric(accuracy):
        figures = {"eer": 0, "accuracy": accuracy}
        results = [Result("gender", "eval", "fused", *figure) for figure in figures.items()]
        return main_results(results)[0].metric

    assert (main_metric(67), main_metric(99)) == ("accuracy", "eer")
