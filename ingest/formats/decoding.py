"""Detects the encoding of a text file, and gives its text as UTF-8."""

import codecs
import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from ingest.blocks import SAMPLE_BYTES, Notice
from ingest.formats.content import Content
from ingest.options import wrong_setting
from ingest.problems import Problem, Refusal

ENCODINGS_VARIABLE = "SCRYDON_ENCODINGS"
DEFAULT_ENCODINGS = "utf-8,utf-8-sig,utf-16,utf-16-le,utf-16-be,utf-32,utf-32-le,utf-32-be,cp1252,cp932,gb18030,cp949"
"""Other single-byte code pages win wrongly on short Western text: a lone £ becomes Ł."""
_EVIDENCE_BYTES = 16 * 1024
_SLICE_BYTES = 64 * 1024
_LEAD_BYTES = 200
_BYTES_PER_STRAY_ZERO = 10
_NOT_PLAIN = re.compile(rb"[\x00\x80-\xff]")  # UTF-16 spells ASCII with zero bytes.


@dataclass(frozen=True)
class EncodingGuess:
    """An encoding, with the notices that tell the person how it was chosen."""

    encoding: str
    notices: tuple[Notice, ...] = ()


class OtherEncoding(Exception):
    """Raised when the first bytes that are not ASCII come late and are not UTF-8, so the file must be reopened."""

    def __init__(self, guess: EncodingGuess) -> None:
        self.guess = guess


@dataclass(frozen=True)
class Chunk:
    """A piece of a file's text, with the share of the file that ends with it."""

    data: bytes
    progress: float


def known_encoding(name: str) -> str:
    """Return the usual name of an encoding, such as `windows-1252` for `cp1252`, or raise a Refusal."""
    try:
        b"\0\0\0\0".decode(name, "replace")
        codec = codecs.lookup(name).name
    except (LookupError, ValueError):
        raise wrong_setting("encoding", "is not one that is known, such as utf-8 or windows-1252") from None
    return re.sub(r"^cp(?=125\d)", "windows-", codec.removesuffix("-sig"))


def guess_encoding(data: bytes) -> EncodingGuess:
    """Guess the encoding from the first bytes that are not ASCII. The encoding is empty if there are none."""
    if data.count(0, 0, _EVIDENCE_BYTES) * _BYTES_PER_STRAY_ZERO < min(len(data), _EVIDENCE_BYTES):
        data = data.replace(b"\0", b" ")  # A few stray zero bytes are no sign of UTF-16.
    if (data.isascii() and 0 not in data) or not (first := _NOT_PLAIN.search(data)):
        return EncodingGuess("")
    start = max(first.start() - _LEAD_BYTES, 0) // 4 * 4  # On a character's edge, in UTF-16 and UTF-32 too.
    import chardet

    allowed = os.environ.get(ENCODINGS_VARIABLE, DEFAULT_ENCODINGS).replace(",", " ").split()
    evidence = data[start : start + _EVIDENCE_BYTES]
    try:
        found = chardet.detect(evidence, include_encodings=allowed, compat_names=False, no_match_encoding=allowed[0])
    except (ValueError, IndexError):
        raise Refusal(Problem("bad-configuration", f"{ENCODINGS_VARIABLE} must list known encodings.")) from None
    encoding = known_encoding(found["encoding"] or "utf-8")
    if encoding.startswith("utf"):
        return EncodingGuess(encoding)
    word = re.search(r"[\w.]{0,30}[^\x00-\x7f][\w.]{0,30}", evidence.decode(encoding, "ignore"))
    message = f"The file is not Unicode, and was read as {encoding}."
    fix = "If this word looks wrong, choose another encoding."
    problem = Problem("encoding-guessed", message, fix, value=word[0] if word else None, setting="encoding")
    return EncodingGuess(encoding, (Notice(problem),))


def utf8_chunks(content: Content, size: int, *, checked: bool = True) -> Iterator[Chunk]:
    """Yield the text as UTF-8 without a byte order mark, reading `size` bytes at a time.

    A chunk may end inside a character.

    A caller that validates UTF-8 anyway passes `checked=False`, and raises `undecodable(content)` on a fault.
    """
    encoding, mark = content.encoding, codecs.BOM_UTF8
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    with content.open() as stream:
        try:
            while data := stream.read(max(size, 8) if mark else size):
                if not encoding and not data.isascii():
                    data += stream.read(_EVIDENCE_BYTES)
                    guess = guess_encoding(data)
                    if (encoding := guess.encoding) != "utf-8":
                        raise OtherEncoding(guess)
                if encoding not in ("", "utf-8"):
                    data = b"".join(text.encode() for text in _decoded(data, decoder))
                elif checked:
                    deque(_decoded(data, decoder), maxlen=0)
                yield Chunk(data.removeprefix(mark) if mark else data, stream.progress)
                mark = b""
            decoder.decode(b"", final=not content.partial)
        except UnicodeError:
            raise undecodable(content) from None


def _decoded(data: bytes, decoder: codecs.IncrementalDecoder) -> Iterator[str]:
    """Decode the bytes in slices, which stay in the processor's cache and let other threads run in between."""
    return (decoder.decode(data[start : start + _SLICE_BYTES]) for start in range(0, len(data), _SLICE_BYTES))


def utf8_head(content: Content, size: int = SAMPLE_BYTES) -> tuple[bytes, bool]:
    """Return the text of the first `size` bytes, in whole characters, and whether that is the whole file."""
    chunks = utf8_chunks(content, size)
    head = next(chunks, Chunk(b"", 1)).data
    whole = len(content.head(size + 1)) <= size and not content.partial
    if whole:
        head += b"".join(chunk.data for chunk in chunks)
    return head[: codecs.utf_8_decode(head, "strict", False)[1]], whole


def undecodable(content: Content) -> Refusal:
    """Return the Refusal for bytes that do not decode. The file is read again to find their line."""
    encoding = content.encoding or "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with content.open() as stream:
        try:
            while data := stream.read(SAMPLE_BYTES):
                line += decoder.decode(data).count("\n")
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(encoding, "ignore").count("\n")
        except UnicodeError:
            pass  # UTF-16 without its byte order mark: the fault is on the first line.
    message = f"Line {line:,} has bytes that are not {encoding} text."
    fix = "Choose the file's encoding, or save it again as UTF-8."
    return Refusal(Problem("wrong-encoding", message, fix, setting="encoding"))
