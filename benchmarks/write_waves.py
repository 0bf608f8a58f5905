"""Write one job's share of a data directory as a Kaldi archive of 8 kHz waves, to standard output.

Usage: write_waves.py DATA JOB JOBS

One process decodes them all, so that the peer does not pay for starting one per recording.
"""

import io
import sys
from pathlib import Path

import soundfile

from voxcue.audio.loading import load_audio
from voxcue.corpus.intake import read_data

RATE = 8000

if __name__ == "__main__":
    data, job, jobs = sys.argv[1:]
    for recording in read_data(Path(data))[int(job) - 1 :: int(jobs)]:
        wave = io.BytesIO()
        soundfile.write(wave, load_audio(recording, RATE), RATE, format="WAV", subtype="PCM_16")
        sys.stdout.buffer.write(f"{recording.id} ".encode() + wave.getvalue())
