import base64
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from voxcue.cli import main
from voxcue.report.page import page
from voxcue.report.run import Run


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.rows, self.images = set(), [], [], {}
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag == "img":
            self.images[dict(attrs)["alt"]] = dict(attrs)["src"]

    def handle_data(self, data):
        self.texts.append(data)
        if self.rows and data.strip():
            self.rows[-1].append(data.strip())

    def has_row(self, *cells):
        return any(row[: len(cells)] == list(cells) for row in self.rows)

    def words_in(self, image):
        svg = base64.b64decode(self.images[image].removeprefix("data:image/svg+xml;base64,"))
        return {text.strip() for text in ElementTree.fromstring(svg).itertext()}


@pytest.fixture(scope="module")
def html(work):
    return page(Run(work))


def test_tables_hold_the_figures_of_their_files(html):
    parsed = Parsed(html)
    assert parsed.has_row("WER %", "17.25", "[15.00, 19.00]")
    assert parsed.has_row("mllr_asr", "12.00", "[9.00, 20.00]", "14.00")
    assert parsed.has_row("<b>$x^$", "0.900", "0.350", "0.100", "+0.250")
    assert parsed.has_row("sri1: channel")
    assert parsed.has_row("fused minus that", "-0.50", "[-1.25, 0.25]")
    assert parsed.has_row("2", "prlm + mllr_asr", "10.00")
    assert parsed.has_row("native", "17", "0", "1")
    assert parsed.has_row("native", "21.7")
    assert parsed.has_row("2", "Extract features", "90")
    assert any("synthetic" in text for text in parsed.texts)


def test_plots_show_combinations_and_the_best_system_on_dev(html):
    parsed = Parsed(html)
    curves = parsed.words_in("eval-core")
    assert {"fused", "sri1", "<b>$x^$"} <= curves and "gmm" not in curves
    assert "best threshold" in parsed.words_in("fused on eval-short")
    assert {"far-tel", "tel-tel"} <= parsed.words_in("fused by channel")
    assert "fused by language" not in parsed.images  # it has one category
    assert "narrow-to-broad" in parsed.words_in("nativeness: EER by system and protocol")


def test_names_stay_text_and_nothing_is_fetched(html):
    parsed = Parsed(html)
    assert {"<img src=x>&é", "<script>alert(1)</script> (7)"} <= set(parsed.texts)
    assert not parsed.tags & {"script", "link"}
    assert all(source.startswith("data:") for source in parsed.images.values())


def test_an_empty_work_folder_gets_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["step", "report"]) == 0
    assert "no results yet" in capsys.readouterr().out
    assert "synthetic" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_results_alone_are_enough(work, tmp_path):
    shutil.copy(work / "results.tsv", tmp_path)
    html = page(Run(tmp_path))
    assert Parsed(html).has_row("gmm") and "DET curves" not in html
    assert html == page(Run(tmp_path))


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
def test_a_browser_draws_every_plot(html, tmp_path):
    # The page forbids scripts, so one that holds it in a frame does the looking.
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    (tmp_path / "probe.html").write_text("""
        <iframe src="report.html" width="800" onload="
            const page = this.contentDocument, drawn = [...page.images].filter(i => i.naturalWidth);
            const spill = page.documentElement.scrollWidth > 800;
            document.title = `${drawn.length} drawn, ${page.scripts.length} scripts, spill ${spill}`
        "></iframe>""")
    command = [
        *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *("--dump-dom", (tmp_path / "probe.html").as_uri()),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, check=True, timeout=180).stdout
    seen = re.search("<title>(.*)</title>", shown)[1]
    assert seen == f"{len(Parsed(html).images)} drawn, 0 scripts, spill false"
