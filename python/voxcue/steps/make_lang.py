"""Make a Kaldi language directory from a lexicon. Silence is added as phone 1, SIL."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.kaldi.lang import read_lexicon, write_lang


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lexicon", type=Path, help="lines of a word and its phones")
    parser.add_argument("lang", type=Path, help="the folder to write")


def run(args: Namespace) -> None:
    write_lang(args.lang, read_lexicon(args.lexicon))
