"""A model pack on one core, through its commands and the Python API. These have no peer."""

import sys
from pathlib import Path

from timing import Row, row, time_command, time_function

from voxcue import Pack
from voxcue.corpus.intake import read_data, write_data

SIDES = {"cepstral": 160, "sri1": 20}
"""How many sides each named set scores against each other, if the pack has it."""


def race(work: Path) -> list[Row]:
    folder, model = work / "races/pack", ("--model", work / "model")
    sides = [r for r in read_data(work / "data/eval") if r.end is None]
    pack, first, second = Pack.load(work / "model"), sides[0].source, sides[-1].source
    rows = [row("help", time_command(["voxcue", "--help"])[0])]
    for name in [name for name in SIDES if name in pack.systems]:
        own = sides[: SIDES[name]]
        write_data(folder / name, own)
        (folder / "trials").write_text("".join(f"{a.id} {b.id}\n" for a in own for b in own))
        files = ("--data", folder / name, "--trials", folder / "trials", "--out", folder / "scores")
        timing, _ = time_command(
            ["voxcue", "score", *model, *files, "--systems", name, "--nj", "1"]
        )
        seconds = sum(side.seconds or 0 for side in own)
        print(f"{name}: {seconds / timing.seconds:.0f} times real time", file=sys.stderr)
        rows.append(row(f"score {name} ({seconds:.0f} s of audio)", timing))
        timing, _ = time_command(["voxcue", "compare", *model, first, second, "--system", name])
        rows.append(row(f"compare {name}", timing))

    speaker = pack.enrol(first, system="cepstral")
    pack.score(speaker, first)
    rows.append(row("Pack.score cepstral", time_function(lambda: pack.score(speaker, second))[0]))
    out = ("--label", "channel", "--out", folder / "channel.tsv", "--nj", "1")
    timing, _ = time_command(["voxcue", "classify", *model, "--data", folder / "cepstral", *out])
    return [*rows, row("classify channel", timing)]
