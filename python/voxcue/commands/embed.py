"""Write a system's vector of each recording as a Kaldi archive, FILE.ark, with FILE.scp."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile

from voxcue.arrays import Array
from voxcue.commands.options import add_pack_arguments, job_count, open_with_data
from voxcue.errors import VoxcueError
from voxcue.files import whole_file
from voxcue.kaldi.archives import read_value, write_entries
from voxcue.ownership import claimed, is_stream


def add_arguments(parser: ArgumentParser) -> None:
    add_pack_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.ark")
    parser.add_argument("--system", help="default: embedding, or else the pack's first")
    parser.add_argument(
        "--compensated", action="store_true", help="as its back end scores them, not as extracted"
    )


def run(args: Namespace) -> None:
    if args.out.suffix == ".scp" or args.out.is_dir():
        raise VoxcueError(f"{args.out}: name the archive, FILE.ark; FILE.scp is written beside it")
    pack, recordings = open_with_data(args)
    embedder = pack.embedder(args.system, args.compensated)
    vectors = embedder.vectors(recordings, job_count(args))
    if is_stream(args.out):
        with whole_file(args.out) as archive:
            _write_sorted(archive, vectors)
        return
    index = args.out.with_name(args.out.name.removesuffix(".ark") + ".scp")
    with (
        claimed(index, "voxcue embed", [args.data, *filter(None, [args.embeddings])]),
        whole_file(index) as lines,
        whole_file(args.out) as archive,
    ):
        offsets, place = _write_sorted(archive, vectors), args.out.resolve()
        write_entries(lines, ((key, f"{place}:{offset}") for key, offset in offsets.items()))


def _write_sorted(path: Path, vectors: Iterable[tuple[str, Array]]) -> dict[str, int]:
    """Kaldi's programs often need the ids in order, and the vectors may not fit in memory."""
    with NamedTemporaryFile(prefix="voxcue.") as spool:
        at = write_entries(Path(spool.name), vectors)
        return write_entries(path, ((k, read_value(f"{spool.name}:{at[k]}")) for k in sorted(at)))
