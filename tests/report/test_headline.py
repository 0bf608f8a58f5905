from voxcue.cli import main
from voxcue.evaluation.results import Result, write_results
from voxcue.files import write_text, write_tsv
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


def test_a_run_for_labels_gives_the_floor_and_says_if_it_packed_nothing(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    write_text(tmp_path / "settings.json", '{"corpus": {"label_columns": ["town"]}}')
    write_results(tmp_path / "results.tsv", [Result("town", "matched", "fused", "accuracy", 0)])
    rows = [["matched", "fused", f"t{n}", f"t{n + 1}", 1 if n else 11] for n in range(40)]
    header = ["set", "system", "truth", "decision", "count"]
    write_tsv(tmp_path / "exp/tasks/town/confusions.tsv", header, rows)
    assert main(["step", "report"]) == 0
    said = capsys.readouterr().out
    assert "50 recordings in 40 classes, and always answering 't0' is 22% right" in said
    assert "No detector came of this run" in said and "Model pack" not in said
    assert "the commonest errors" in (tmp_path / "report.html").read_text()
    (tmp_path / "model/detectors/town").mkdir(parents=True)
    main(["step", "report"])
    assert "--label town --data" in capsys.readouterr().out
