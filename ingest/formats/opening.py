"""Detects a file's format and encoding, and opens the reader of that format."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module

from ingest.blocks import SAMPLE_BYTES, Block, Reader, Restart
from ingest.formats import detection
from ingest.formats.content import Content
from ingest.formats.decoding import EncodingGuess, OtherEncoding, guess_encoding, known_encoding
from ingest.formats.wrapping import noted, read_noted, restarting_within
from ingest.options import SETTINGS, Options

# Imported on first use, since some bring heavy libraries.
MODULES = {
    "csv": "delimited",
    "text": "delimited",
    "json": "json",
    "xml": "xml",
    "excel": "excel",
    "parquet": "parquet",
    "avro": "avro",
}


def open_file(content: Content, options: Options) -> Reader:
    """Return the reader of one file, detecting every setting that `options` leaves open."""
    head = content.head(SAMPLE_BYTES)
    format = options.format or detection.binary_format(content, head)
    if format and format not in SETTINGS["encoding"].formats:
        return _reader(content, replace(options, format=format))
    guess = EncodingGuess(known_encoding(options.encoding)) if options.encoding else guess_encoding(head)
    format = detection.text_format(content, head, guess.encoding, options)
    if format not in SETTINGS["encoding"].formats:
        return _reader(content, replace(options, format=format))
    return _text_reader(content, replace(options, format=format), guess)


def _reader(content: Content, options: Options) -> Reader:
    """Import the module of the format that `options` names, and open its reader."""
    reader: Reader = import_module(f"ingest.formats.{MODULES[options.format or '']}").open_reader(content, options)
    return reader


def _text_reader(content: Content, options: Options, guess: EncodingGuess) -> Reader:
    """Open a text file in the guessed encoding, or in another if its sample turns out to need one."""
    try:
        reader = _reader(replace(content, encoding=guess.encoding), options)
    except OtherEncoding as other:
        return _text_reader(content, options, other.guess)
    return _with_encoding(reader, guess, partial(_text_reader, content, options))


def _with_encoding(reader: Reader, guess: EncodingGuess, reopen: Callable[[EncodingGuess], Reader]) -> Reader:
    """Return the reader with its encoding in its settings. It restarts if later bytes show another encoding."""
    again = partial(_with_encoding, guess=guess, reopen=reopen)

    def blocks() -> Iterator[Block]:
        try:
            with restarting_within(again):
                for number, block in enumerate(reader.blocks()):
                    yield replace(block, read=partial(read_noted, block.read, () if number else guess.notices, again))
        except OtherEncoding as other:
            raise Restart(reopen(other.guess)) from None

    options = replace(reader.options, encoding=guess.encoding or "utf-8")
    choices = {**reader.choices, "encoding": guess.choices} if guess.choices else reader.choices
    return replace(reader, options=options, sample=noted(guess.notices, reader.sample), blocks=blocks, choices=choices)
