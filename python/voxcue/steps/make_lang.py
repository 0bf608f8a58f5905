"""Make a Kaldi language directory from a lexicon. Silence is added as phone 1, SIL."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.files import whole_folder
from voxcue.kaldi.lang import read_lexicon, write_lang


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lexicon", type=Path, help="lines of a word and its phones")
    parser.add_argument("out", type=Path, metavar="lang", help="the folder to write")


def run(args: Namespace) -> None:
    with whole_folder(args.out, names=()) as folder:
        write_lang(folder, read_lexicon(args.lexicon))
