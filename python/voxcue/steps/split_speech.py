"""Deal transcribed utterances into pieces for job arrays, and print how many pieces there are.

Their number follows from the amount of speech alone, so a model is the same for any --nj.
"""

import math
import random
from argparse import ArgumentParser, Namespace
from itertools import accumulate
from pathlib import Path

from voxcue.corpus.lines import read_keyed, refuse
from voxcue.errors import VoxcueError
from voxcue.files import whole_folder
from voxcue.kaldi.archives import read_value
from voxcue.kaldi.lang import read_symbols, write_rows

FRAMES_PER_HOUR = 360_000
FRAMES_PER_PIECE = FRAMES_PER_HOUR // 2


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--hours", type=float, default=0, help="the most to take; 0 takes all")
    parser.add_argument("--shortest", action="store_true", help="take the shortest utterances")
    parser.add_argument("data", type=Path, help="holds feats.scp, text and utt2spk")
    parser.add_argument("lang", type=Path)
    parser.add_argument("out", type=Path, help="gets a numbered folder for each piece")


def run(args: Namespace) -> None:
    problems: list[str] = []
    features, texts, speakers = (
        read_keyed(args.data / name, problems) for name in ("feats.scp", "text", "utt2spk")
    )
    refuse(problems)
    word_ids = read_symbols(args.lang / "words.txt")
    frames = {
        key: len(read_value(features[key]))
        for key, text in texts.items()
        if key in features and text and word_ids.keys() >= set(text.split())
    }
    if not frames:
        raise VoxcueError(f"{args.data}: no utterance has features and words that {args.lang} has")

    shuffled = sorted({speakers[key] for key in frames})
    random.Random(0).shuffle(shuffled)
    place = {speaker: index for index, speaker in enumerate(shuffled)}
    keys = sorted(frames, key=lambda key: frames[key] if args.shortest else place[speakers[key]])
    most = args.hours * FRAMES_PER_HOUR or math.inf
    totals = accumulate((frames[key] for key in keys), initial=0)
    chosen = [key for key, before in zip(keys, totals, strict=False) if before < most]

    utterances: dict[str, list[str]] = {}
    for key in sorted(chosen):
        utterances.setdefault(speakers[key], []).append(key)
    pieces = min(math.ceil(sum(frames[key] for key in chosen) / FRAMES_PER_PIECE), len(utterances))
    with whole_folder(args.out, names=()) as out:
        for piece in range(pieces):
            own = list(utterances.items())[piece::pieces]
            keys = [key for _, group in own for key in group]
            folder = out / str(piece + 1)
            folder.mkdir()
            write_rows(folder / "spk2utt", [(speaker, *group) for speaker, group in own])
            write_rows(folder / "utt2spk", [(key, speakers[key]) for key in keys])
            write_rows(folder / "feats.scp", [(key, features[key]) for key in keys])
            write_rows(folder / "text", [(k, *map(word_ids.get, texts[k].split())) for k in keys])
    print(pieces)
