"""The `voxcue` program. It imports only the command that is asked for, to start quickly."""

import argparse
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from voxcue import __version__
from voxcue.errors import VoxcueError
from voxcue.ownership import claimed
from voxcue.root import recipe_root

COMMANDS = {
    "run": "run the recipe (run.sh) from anywhere",
    "check": "validate a data directory, table or folder, and name every problem",
    "score": "score a trial list with a model pack",
    "compare": "give the likelihood ratio that two recordings share a speaker",
    "enrol": "add speakers to a store, list them or remove them",
    "identify": "tell which enrolled speaker is talking, or that it is none of them",
    "embed": "write a system's vectors as a Kaldi archive",
    "adapt": "make a new pack for your own kind of recordings",
    "classify": "tell a label (nativeness, language, ...) with a model pack",
    "fuse": "combine and calibrate anyone's score files",
    "eval": "measure and compare score files against a key",
    "step": "run one of the programs behind the recipe's stages",
}
OUTPUTS = ("out", "save")
"""The arguments that name outputs, in every command and step. Other paths are inputs."""


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    parser = _top_parser()
    name = parser.parse_args(words[:1]).command
    module, program, rest = f"voxcue.commands.{name}", f"voxcue {name}", words[1:]
    if name == "step":
        step = rest.pop(0) if rest else ""
        module, program = f"voxcue.steps.{step.replace('-', '_')}", f"voxcue step {step}"
        if not step.replace("-", "_").isidentifier() or find_spec(module) is None:
            parser.error(f"no step is named '{step}': docs/stages.md lists them")

    # Before NumPy loads. Jobs are the parallelism, and a library's idle threads spin.
    threads = os.environ["OMP_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS") or "1"
    os.environ.setdefault("RAYON_NUM_THREADS", threads)  # the tokenizers' pool
    logging.basicConfig(format="%(message)s")
    logging.getLogger("voxcue").setLevel(logging.INFO)
    try:
        command = import_module(module)
        parser = argparse.ArgumentParser(prog=program, description=command.__doc__)
        command.add_arguments(parser)
        args = parser.parse_args(rest)
        with _guarded(args, program):
            return int(command.run(args) or 0)
    except (VoxcueError, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return 1
    except (MemoryError, ImportError) as error:
        if isinstance(error, ImportError) and "failed to map segment" not in str(error):
            raise
        cure = "free some, or give it fewer trials, recordings or jobs at once"
        print(f"{program}: out of memory: {cure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


@contextmanager
def _guarded(args: argparse.Namespace, program: str) -> Iterator[None]:
    others = dict(vars(args))
    outputs = [path for name in OUTPUTS if (path := others.pop(name, None))]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise VoxcueError(f"{outputs[0]} is given for two outputs: choose another for one")
    values = [x for value in others.values() for x in (value if type(value) is list else [value])]
    inputs = [value for value in values if isinstance(value, Path)]
    with ExitStack() as claims:
        for path in outputs:
            claims.enter_context(claimed(path, program.replace("_", "-"), inputs))
        yield


class _ShowRoot(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(recipe_root())
        parser.exit()


def _top_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="voxcue",
        epilog="commands:\n" + "\n".join(f"  {name:10}{text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"voxcue {__version__}")
    about = "show the folder that holds run.sh, steps/ and conf/"
    parser.add_argument("--root", action=_ShowRoot, nargs=0, help=about)
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
    return parser
