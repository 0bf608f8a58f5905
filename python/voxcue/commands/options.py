"""Options and messages that the commands over a model pack share."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from voxcue.arrays import DEVICES, use_device
from voxcue.audio.recording import Recording
from voxcue.commands.data import DATA_HELP, add_data_options, given_data
from voxcue.errors import VoxcueError
from voxcue.kaldi.index import Index
from voxcue.pack.pack import Pack
from voxcue.threads import usable_cores

log = logging.getLogger(__name__)


def add_pack_arguments(parser: ArgumentParser, with_data: bool = True) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="PACK", help="a run's model/ (default: the built-in pack)"
    )
    parser.add_argument("--embeddings", type=Path, metavar="ARK", help="speaker vectors, by id")
    parser.add_argument(
        "--parts", type=Path, metavar="DIR", help="the folder of your own extractors and back ends"
    )
    parser.add_argument("--device", choices=DEVICES, default="cpu")
    parser.set_defaults(one_talker=False)
    if with_data:
        parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
        add_batch_options(parser)


def add_optional_data(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, help=f"{DATA_HELP}; not needed for vectors alone")
    add_batch_options(parser)


def add_batch_options(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--nj", type=int, help="processes (default: one a core; 1 on a GPU)")


def add_talker_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--one-talker", action="store_true", help="do not look for a second talker in a recording"
    )


def open_pack(args: Namespace) -> Pack:
    use_device(args.device)
    pack = Pack.load(args.model, args.embeddings, args.parts, diarise=not args.one_talker)
    if pack.settings.synthetic:
        log.warning("%s was trained on synthetic speech: it is no judge of real voices", args.model)
    return pack


def open_with_data(args: Namespace) -> tuple[Pack, list[Recording]]:
    """A pack for vectors alone needs only labels, or just the ids of the vectors."""
    pack = open_pack(args)
    if pack.settings.needs_audio:
        if args.data is None:
            raise VoxcueError(
                "this pack listens to the audio too: give --data, or train one on vectors alone "
                "with conf/vectors.conf"
            )
    elif args.data is None:
        return pack, [Recording(key) for key in dict.fromkeys(Index.read(args.embeddings).ids)]
    elif (args.data / "utt2spk").exists():
        from voxcue.corpus.without_audio import Labels

        return pack, Labels((args.data,)).recordings()
    return pack, given_data(args)


def job_count(args: Namespace) -> int:
    return max(1, args.nj or (usable_cores() if args.device == "cpu" else 1))
