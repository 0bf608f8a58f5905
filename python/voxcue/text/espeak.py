"""Pronunciations and synthetic speech from the espeak-ng library in the espeakng-loader wheel."""

import _ctypes
import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import espeakng_loader
import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError

RATE = 22050

# From espeak-ng's speak_lib.h.
_SYNCHRONOUS = 2
_UTF8 = 1
_IPA_SPLIT_BY_TABS = 2 | ord("\t") << 8
_Listener = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p
)

_NOT_A_PHONE = re.compile(r"[\u02c8\u02cc-]|\([^)]*\)")  # stress, links, changes of language


def pronounce(text: str, language: str) -> list[list[str]]:
    """The IPA phones of each word of `text.split()`; none for a word that is not spoken.

    `language` is a code such as `en-us` or `de`. Each call starts the library: give many words.
    """
    with _espeak() as espeak:
        wanted = (ctypes.c_char_p * 8)(None, language.lower().encode())  # an espeak_VOICE
        if espeak.espeak_ng_SetVoiceByProperties(wanted):
            raise VoxcueError(f"espeak-ng does not speak '{language}': give a code such as en-us")
        espeak.espeak_TextToPhonemes.restype = ctypes.c_char_p
        # In capitals, short words would be spelled out.
        return [_phones(espeak, word.lower()) for word in text.split()]


def synthesize(sentences: Sequence[str], voice: str) -> list[Array]:
    """Each sentence as float32 samples at `RATE`. `voice` is the text of an espeak voice file."""
    chunks: list[bytes] = []

    @_Listener  # type: ignore[untyped-decorator]
    def listen(samples: ctypes._Pointer[ctypes.c_short], count: int, _events: int) -> int:
        chunks.append(ctypes.string_at(samples, 2 * count))
        return 0

    spoken = []
    with _espeak() as espeak:
        Path("voice").write_text(voice, encoding="utf-8")
        if espeak.espeak_ng_SetVoiceByFile(b"voice"):
            raise VoxcueError(f"espeak-ng cannot load this voice:\n{voice}")
        espeak.espeak_SetSynthCallback(listen)
        for sentence in sentences:
            text = sentence.encode()
            espeak.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, 0, 0, _UTF8, None, None)
            spoken.append(np.frombuffer(b"".join(chunks), np.int16) / np.float32(32768))
            chunks.clear()
    return spoken


def _phones(espeak: ctypes.CDLL, word: str) -> list[str]:
    rest = ctypes.c_char_p(word.encode())
    phones: list[str] = []
    while rest.value:
        clause = espeak.espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA_SPLIT_BY_TABS)
        phones += _NOT_A_PHONE.sub("", (clause or b"").decode()).split()
    return phones


@contextmanager
def _espeak() -> Iterator[ctypes.CDLL]:
    """A freshly loaded library, since its oscillators carry over from one utterance to the next.

    It cuts long paths short, so it works in a scratch folder, on relative names.
    """
    with TemporaryDirectory(prefix="voxcue.") as folder, chdir(folder):
        Path("espeak-ng-data").symlink_to(espeakng_loader.get_data_path())
        espeak = ctypes.CDLL(espeakng_loader.get_library_path())
        try:
            espeak.espeak_Initialize(_SYNCHRONOUS, 2000, b".", 0)
            espeak.espeak_ng_SetRandSeed(ctypes.c_long(1))
            yield espeak
        finally:
            espeak.espeak_Terminate()
            _ctypes.dlclose(espeak._handle)
