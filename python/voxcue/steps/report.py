"""Write report.html from what the work folder holds, and print the headline results."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.files import write_text
from voxcue.report.headline import headline
from voxcue.report.page import page
from voxcue.report.run import Run


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("report.html"))


def run(args: Namespace) -> None:
    finished = Run(Path())
    write_text(args.out, page(finished))
    print(headline(finished))
    print(f"\nReport:     {args.out.absolute()}")
    if Path("model").exists():
        print(f"Model pack: {Path('model').absolute()}")
