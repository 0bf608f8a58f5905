"""Write any audio as the 16-bit mono WAV that Kaldi reads, to standard output."""

import argparse
import io
import sys

import soundfile

from voxcue.audio.loading import load_with_rate
from voxcue.corpus.cells import parse_recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--track", default="", help="the audio channel: A, B or a number from 1")
    parser.add_argument("--effect", default="", help="a simulated channel, as kind:seed")
    parser.add_argument("--command", action="store_true", help="SOURCE is a shell command")
    parser.add_argument("source", metavar="SOURCE")


def run(args: argparse.Namespace) -> None:
    cells = {"track": args.track, "effect": args.effect}
    samples, rate = load_with_rate(parse_recording("audio", args.source, args.command, cells))
    wav = io.BytesIO()
    soundfile.write(wav, samples, rate, format="WAV", subtype="PCM_16")
    sys.stdout.buffer.write(wav.getvalue())
