"""Detects the encoding of a text file, and gives its text as UTF-8."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ingest.blocks import SAMPLE_BYTES, Choice, Notice
from ingest.formats.content import Content
from ingest.options import wrong_setting
from ingest.problems import Problem, Refusal

ENCODINGS_VARIABLE = "SCRYDON_ENCODINGS"
DEFAULT_ENCODINGS = (
    "utf-8,utf-8-sig,utf-16,utf-16-le,utf-16-be,utf-32,utf-32-le,utf-32-be,"
    "cp1250,cp1251,cp1252,cp1253,cp1254,cp1255,cp1256,cp1257,cp874,iso8859-2,iso8859-7,koi8-r,cp866,"
    "cp932,euc-jp,gb18030,big5hkscs,cp949"
)
UNDECODABLE = Problem(
    "wrong-encoding",
    "The row has characters that cannot be read in the file's encoding.",
    "Correct the row, or choose another encoding.",
    setting="encoding",
)
BAD_BYTE = "\ufdef\ufdec\ufdee"
"""In decoded text, this mark and two hexadecimal digits stand for a byte that did not decode.

No single character would do, since a file may contain any. These are three that Unicode sets aside for a program's own
use, in an order that means nothing.
"""
_MARK_BAD_BYTES = "scrydon.mark"
_WESTERN_WEIGHT = 2
"""Windows-1252 is by far the commonest code page, so it wins a close call, as between `£5` and the Polish `Ł5`."""
_MOST_CHOICES = 6
_MOST_WORDS_COMPARED = 200
_WORD_BYTES = re.compile(rb"[.0-9@-\xff]+")  # The second byte of a Chinese or Japanese character may be any of these.
_WORD = re.compile(r"[\w.]{0,30}[^\x00-\x7f](?:[\w.]|[^\x00-\x7f]){0,30}")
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
    choices: tuple[Choice, ...] = ()
    """The likely encodings, best first, unless the guess is Unicode.

    The note of each is a word of the file as it reads in that encoding, so only the file's uploader may see it.
    """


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
    allowed = os.environ.get(ENCODINGS_VARIABLE, DEFAULT_ENCODINGS).replace(",", " ").split()
    evidence = data[start : start + _EVIDENCE_BYTES]
    if "utf-8" in allowed and _is_surely_utf8(evidence):
        return EncodingGuess("utf-8")
    import chardet  # To start it takes longer than to check a small file.

    try:
        found = chardet.detect_all(
            evidence, ignore_threshold=True, include_encodings=allowed, compat_names=False, no_match_encoding=allowed[0]
        )
    except (ValueError, IndexError):
        raise Refusal(Problem("bad-configuration", f"{ENCODINGS_VARIABLE} must list known encodings.")) from None
    found.sort(key=lambda each: -each["confidence"] * (_WESTERN_WEIGHT if each["encoding"] == "cp1252" else 1))
    ranked = [known_encoding(each["encoding"] or "utf-8") for each in found]
    encoding = ranked[0]
    if encoding.startswith("utf"):
        return EncodingGuess(encoding)
    choices = _choices(evidence, ranked)
    message = f"The file is not Unicode, and was read as {encoding}."
    fix = "If this word looks wrong, choose another encoding."
    problem = Problem("encoding-guessed", message, fix, value=choices[0].note or None, setting="encoding")
    return EncodingGuess(encoding, (Notice(problem),), choices)


def _is_surely_utf8(data: bytes) -> bool:
    """Tell whether the bytes are sound UTF-8 with a character beyond ASCII. They may end inside another."""
    try:
        return 0 not in data and not codecs.utf_8_decode(data, "strict", False)[0].isascii()
    except UnicodeDecodeError:
        return False


def _choices(evidence: bytes, ranked: Sequence[str]) -> tuple[Choice, ...]:
    """Return the likeliest encodings, each with the word that best tells them apart, as `Plzeň` and `Plzeò` do.

    Encodings that give the same text are offered once. UTF-8 is offered if it can read the word, since chardet rules it
    out for a single damaged byte.
    """
    by_text: dict[str, str] = {}
    for encoding in ranked:
        by_text.setdefault(evidence.decode(encoding, "replace"), encoding)
    likely = list(by_text.values())[:_MOST_CHOICES]
    words = [word for word in dict.fromkeys(_WORD_BYTES.findall(evidence)) if not word.isascii()]

    def examples(word: bytes) -> dict[str, str]:
        texts = {encoding: word.decode(encoding, "replace") for encoding in likely}
        if "\ufffd" not in (as_utf8 := word.decode("utf-8", "replace")):
            texts["utf-8"] = as_utf8
        return {encoding: found[0] if (found := _WORD.search(text)) else "" for encoding, text in texts.items()}

    telling = max(map(examples, words[:_MOST_WORDS_COMPARED] or [b""]), key=lambda shown: len(set(shown.values())))
    return tuple(Choice(encoding, note=example) for encoding, example in telling.items())


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    """Return what stands for the bytes that a decoder could not read, and the place where it is to go on."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return "".join(f"{BAD_BYTE}{byte:02X}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARK_BAD_BYTES, _mark_bad_bytes)


def with_bad_bytes_marked(data: bytes) -> bytes:
    """Return valid UTF-8, in which `BAD_BYTE` marks each byte that was not."""
    return data.decode("utf-8", _MARK_BAD_BYTES).encode()


def has_bad_bytes(data: bytes) -> bool:
    """Tell whether `BAD_BYTE` occurs in UTF-8 text. Looking for its first byte alone is many times quicker."""
    mark = BAD_BYTE.encode()
    return mark[:1] in data and mark in data


def show_bad_bytes(text: str) -> str:
    r"""Return the text with each byte that did not decode spelled out, as in `Caf\xE9`."""
    return text.replace(BAD_BYTE, r"\x")


def utf8_chunks(content: Content, size: int, *, checked: bool = True) -> Iterator[Chunk]:
    """Yield the text as UTF-8 without a byte order mark, reading `size` bytes at a time.

    A chunk may end inside a character. Bytes that do not decode are marked with `BAD_BYTE`, and the caller makes bad
    rows of them. One that validates UTF-8 anyway passes `checked=False`, and calls `with_bad_bytes_marked` on a fault.
    """
    encoding, mark = content.encoding, codecs.BOM_UTF8
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")(_MARK_BAD_BYTES)
    with content.open() as stream:
        try:
            while data := stream.read(max(size, 8) if mark else size):
                if not encoding and not data.isascii():
                    data += stream.read(_EVIDENCE_BYTES)
                    guess = guess_encoding(data)
                    if (encoding := guess.encoding) != "utf-8":
                        raise OtherEncoding(guess)
                is_as_wanted = encoding in ("", "utf-8") and (not checked or _is_plain_ascii(data, decoder))
                if not is_as_wanted:
                    data = _as_utf8(data, decoder, is_utf8=encoding in ("", "utf-8"))
                yield Chunk(data.removeprefix(mark) if mark else data, stream.progress)
                mark = b""
            if rest := decoder.decode(b"", final=not content.partial):
                yield Chunk(rest.encode(), stream.progress)
        except UnicodeError:  # The decoder cannot go on at all, as with UTF-16 that lacks its byte order mark.
            fix = "Choose the file's encoding, or save it again as UTF-8."
            message = f"The file is not {encoding} text."
            raise Refusal(Problem("wrong-encoding", message, fix, setting="encoding")) from None


def _is_plain_ascii(data: bytes, decoder: codecs.IncrementalDecoder) -> bool:
    """Tell whether the bytes are ASCII, and do not follow the first half of a character."""
    return data.isascii() and not decoder.getstate()[0]


def _as_utf8(data: bytes, decoder: codecs.IncrementalDecoder, *, is_utf8: bool) -> bytes:
    """Return the whole characters in the next bytes as UTF-8. Sound UTF-8 is checked, but not encoded again."""
    held, _ = state = decoder.getstate()
    if is_utf8 and not any(BAD_BYTE in text for text in _decoded(data, decoder)):
        unfinished, _ = decoder.getstate()
        return (held + data)[: len(held) + len(data) - len(unfinished)]
    if is_utf8:
        decoder.setstate(state)
    return b"".join(text.encode() for text in _decoded(data, decoder))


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
