"""What a file's own bytes tell of damage, where FFmpeg would read on or give no reason."""

import io
import re
from typing import BinaryIO

HEAD = 4096
STREAMED_SIZE = 0x7E000000
"""Programs that write to a pipe cannot know the size, so state 0, or at least this."""
SLACK = 256
"""Bytes by which programs miscount a header."""
LONGEST_OGG_PAGE = 65307


class DamagedFile(Exception):
    pass


def refuse_cut_off(file: BinaryIO) -> None:
    """For the formats whose length FFmpeg takes from what is left of them."""
    size = file.seek(0, io.SEEK_END)
    if not size:
        raise DamagedFile("it is empty")
    if size + SLACK < _stated_size(file) < STREAMED_SIZE or _ends_within_a_page(file, size):
        raise DamagedFile("it is cut off")


def undecodable(file: BinaryIO) -> DamagedFile:
    if re.match(rb"(?s)NIST_1A.*embedded-", _read(file, 0)):
        return DamagedFile(
            "FFmpeg cannot decode this compressed SPHERE: "
            "convert it with `sph2pipe -f wav -p`, which may be a command in a wav.scp"
        )
    return DamagedFile("it is corrupt, or holds no audio in a known format: convert it to WAV")


def _stated_size(file: BinaryIO) -> int:
    """In the header of WAV or CAF, or in the first frame of some MP3 files."""
    head = _read(file, 0)
    if head.startswith(b"RIFF"):
        return int.from_bytes(head[4:8], "little")
    if head.startswith(b"ID3"):  # whose size has seven bits to a byte
        head = _read(file, 10 + sum(byte << 7 * n for n, byte in enumerate(head[9:5:-1])))
    caf = re.match(rb"(?s)caff.*?data\0{4}(.{4})", head)
    mp3 = re.match(rb"(?s)\xff.{12,37}(?:Xing|Info)\0{3}[\x03\x07\x0b\x0f].{4}(.{4})", head)
    return int.from_bytes(found[1], "big") if (found := caf or mp3) else 0


def _ends_within_a_page(file: BinaryIO, size: int) -> bool:
    """An Ogg page has 27 bytes of header, the last of which counts the sizes that follow."""
    if _read(file, 0, 4) != b"OggS":
        return False
    tail = _read(file, max(size - LONGEST_OGG_PAGE, 0), LONGEST_OGG_PAGE)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])


def _read(file: BinaryIO, position: int, count: int = HEAD) -> bytes:
    file.seek(position)
    return file.read(count)
