from voxcue.evaluation.results import Result, read_results, write_results


def test_results_read_back(tmp_path):
    results = [
        Result("verification", "eval-core", "gmm", "eer", 7.25, 5.0, 9.5),
        Result("language", 'a "set"', "fused", "count", 12345678),
    ]
    write_results(tmp_path / "results.tsv", results)
    assert read_results(tmp_path / "results.tsv") == results
    header = (tmp_path / "results.tsv").read_text().splitlines()[0]
    assert header == "task\tset\tsystem\tmetric\tvalue\tlow\thigh"
