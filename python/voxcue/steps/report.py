"""Write report.html from what the work folder holds, and print the headline results."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.files import write_text
from voxcue.report.headline import headline
from voxcue.report.page import page
from voxcue.report.run import Run

NO_DETECTOR = (
    "No detector came of this run, for the reasons above, so its pack can tell nothing. "
    "More speakers, or fewer and larger classes, may help."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("report.html"))


def run(args: Namespace) -> None:
    finished = Run(Path())
    write_text(args.out, page(finished))
    print(headline(finished))
    print(f"\nReport:     {args.out.absolute()}")
    pack = Path("model").absolute()
    packed = [label for label in finished.labels if (pack / "detectors" / label).exists()]
    if finished.labels and not packed:
        print(NO_DETECTOR)
    elif pack.exists():
        print(f"Model pack: {pack}")
    if packed:
        words = shlex.join(["--model", str(pack), "--label", packed[0]])
        print(f"To use it:  voxcue classify {words} --data DATA --out FILE")
