"""Finds the data files inside any compression and archives."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ingest import limits
from ingest.blocks import Choice
from ingest.formats import archives, compression
from ingest.formats.archives import ArchiveEntry
from ingest.formats.content import Content, Layer
from ingest.input_file import InputFile
from ingest.problems import Problem, Refusal

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
ALL_MEMBERS = "*"

_HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_MARKER = re.compile(
    r"(^|/)(_success|_(started|committed)_\w+|_(common_)?metadata|(md5|sha\d*|check)sums?(\.txt)?|manifest)$"
    r"|\.(crc|md5|sha\d*|sha\d+sum|md5sum|cksum|sfv|sig|done|ok)$",
    re.IGNORECASE,
)
_COMPANION = re.compile(
    r"(^|/)(read_?me|licen[cs]e|manifest)(\.\w+)?$|\.(md|pdf|docx?|rtf|png|jpe?g|gif|xsd|asc)$", re.IGNORECASE
)
_NAMES_SHOWN = 10
_HEAD_BYTES = 512
_MOST_LAYERS = 4
"""A file can be made to unpack to itself, without end."""


@dataclass(frozen=True)
class Unpacked:
    """The files to read, and those that the person could choose instead."""

    contents: list[Content]
    choices: tuple[Choice, ...] = ()
    ignored: tuple[str, ...] = ()
    """The files of the data's own type that were taken for a manifest or the like."""


def unpack(source: InputFile, member: str | None = None) -> Content:
    """Return the content of a file: the file itself, or the first data file that is packed in it.

    It is quick, since it does not go through the rest of a tar.
    """
    content, entries = _open(source)
    if entries is None:
        return content
    seen = []
    for entry in entries:
        seen.append(entry)
        if entry.size and _matches(entry, member) and not _is_ignored(entry) and not _COMPANION.search(entry.path):
            seen = [entry]
            break
    first = _chosen(seen, _data_files(seen), member or ALL_MEMBERS)[0]
    if first.problem:
        raise Refusal(first.problem)
    return _decompressed(first.content)


def unpack_all(source: InputFile, member: str | None, same_columns: Callable[[Content, Content], bool]) -> Unpacked:
    """Return the file itself, or the data files in it that `member` names. It must be given if there are several.

    A file that is named like a manifest or a README is data too if it has the `same_columns` as the first data file.
    """
    content, entries = _open(source)
    if entries is None:
        return Unpacked([content])
    entries = _without_old_versions(entries)
    files = _data_files(entries)
    doubtful = [] if any(entry.path == member for entry in entries) else _named_as_companions(entries, files)
    first = _decompressed(files[0].content) if doubtful else content
    alike = [each for each in doubtful if same_columns(first, _decompressed(each.content))]
    files = sorted([*files, *alike], key=lambda entry: entry.path)
    chosen = _chosen(entries, files, member)
    ignored = tuple(each.path for each in doubtful if each not in alike and _matches(each, member))
    for entry in chosen:
        if entry.problem:
            raise Refusal(entry.problem)
    # To reach a file in a compressed tar, all that lies before it is unpacked again.
    passed = sum(entry.content.layers[-1].place for entry in chosen) if content.layers else 0
    limits.UNPACKED_SIZE.enforce(passed + sum(entry.size for entry in chosen))
    return Unpacked([_decompressed(entry.content) for entry in chosen], _choices(files), ignored)


def _open(source: InputFile) -> tuple[Content, Iterable[ArchiveEntry] | None]:
    """Return a file without its compression, and the files in it if it is an archive."""
    source.refuse_if_changed()
    content = Content(source, source.name, source.size)
    limits.FILE_SIZE.enforce(content.size)
    content = _decompressed(content)
    head = content.head(_HEAD_BYTES)
    if archives.is_tar(head):
        return content, archives.tar_entries(content)
    return content, archives.zip_entries(content) if head.startswith(ZIP) and not content.layers else None


def _decompressed(content: Content) -> Content:
    """Return the content inside any compression."""
    while len(content.layers) < _MOST_LAYERS and (found := compression.compression_of(content.head(_HEAD_BYTES))):
        name = compression.EXTENSION.sub("", content.name)
        content = replace(content, name=name, layers=(*content.layers, Layer(found)))
    return content


def _without_old_versions(entries: Iterable[ArchiveEntry]) -> list[ArchiveEntry]:
    """Return the files without those that `tar --update` has replaced. Two of one name in a zip may both be data."""
    files = list(entries)
    latest = {entry.path: entry for entry in files}
    return [entry for entry in files if entry.content.layers[-1].packing != "tar" or entry is latest[entry.path]]


def _is_ignored(entry: ArchiveEntry) -> bool:
    """Tell whether a file is hidden, or is a marker or a checksum."""
    return bool(_HIDDEN.search(entry.path) or _MARKER.search(entry.path))


def _matches(entry: ArchiveEntry, member: str | None) -> bool:
    """Tell whether `member` is the file's name or path, or a pattern that fits its path, or is not given."""
    return not member or member in (entry.content.name, entry.path) or fnmatchcase(entry.path, member)


def _data_files(entries: list[ArchiveEntry]) -> list[ArchiveEntry]:
    """Return the files that hold data, in order of name, and not those such as `_SUCCESS` and `README.md`."""
    files = [entry for entry in entries if not _is_ignored(entry)]
    files = [entry for entry in files if entry.size] or files[:1]
    files = [entry for entry in files if not _COMPANION.search(entry.path)] or files
    return sorted(files, key=lambda entry: entry.path)


def _named_as_companions(entries: list[ArchiveEntry], files: list[ArchiveEntry]) -> list[ArchiveEntry]:
    """Return the files that only their name sets apart from the data files, as `manifest.csv` beside `orders.csv`."""

    def extension(entry: ArchiveEntry) -> str:
        return compression.EXTENSION.sub("", entry.path).rpartition(".")[2].casefold()

    if not files or files[0].problem:
        return []
    paths = {each.path for each in files}
    others = (each for each in entries if each.path not in paths and each.size and not _is_ignored(each))
    return [each for each in others if not each.problem and extension(each) == extension(files[0])]


def _choices(files: list[ArchiveEntry]) -> tuple[Choice, ...]:
    """Return the archive's data files and all of them as one, if there are several."""
    each_file = [Choice(entry.path) for entry in files]
    return (Choice(ALL_MEMBERS, note="all as one table"), *each_file) if len(files) > 1 else ()


def _chosen(entries: list[ArchiveEntry], files: list[ArchiveEntry], member: str | None) -> list[ArchiveEntry]:
    """Return the files that `member` names or matches, or else the only data file, or raise a Refusal."""
    if named := [entry for entry in entries if entry.path == member]:
        return named
    if not files:
        raise Refusal(Problem("empty-archive", "The archive is empty.", "Upload the data file itself."))
    names = ", ".join(entry.path for entry in files[:_NAMES_SHOWN]) + " …" * (len(files) > _NAMES_SHOWN)
    fix = f"Set the file in the archive to one of them, or to {ALL_MEMBERS} to read all as one table."
    if not member and len(files) > 1:
        message = f"The archive holds several data files: {names}."
        raise Refusal(Problem("several-files-in-archive", message, fix, setting="member"))
    matching = [each for each in files if _matches(each, member)]
    if not matching:
        raise Refusal(
            Problem("no-such-member", f"The archive has no such file. It holds {names}.", fix, setting="member")
        )
    return matching
