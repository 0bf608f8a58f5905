"""The options of every command that takes DATA."""

from argparse import ArgumentParser, Namespace

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data

DATA_HELP = "a data directory, a table, a folder of audio or one audio file"


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--track", default="", help="the audio channel where DATA names none: A, B or a number"
    )
    parser.add_argument(
        "--speaker-level",
        type=int,
        default=1,
        metavar="N",
        help="which level of a folder's subfolders names the speakers (default: 1)",
    )
    parser.add_argument(
        "--columns", default="", help="which column holds what, such as 'path=file, speaker=who'"
    )
    parser.add_argument(
        "--audio", default="", metavar="DIR", help="where a table's files are (default: beside it)"
    )


def given_data(args: Namespace) -> list[Recording]:
    return read_data(args.data, args.track, args.speaker_level, args.columns, args.audio)
