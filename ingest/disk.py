"""All that differs between a folder and a bucket. Other modules treat both alike, as a `StoragePath`."""

import errno
import os
import shutil
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from ingest import outages
from ingest.part_sizes import piece_rows
from ingest.problems import Refusal
from ingest.storage import StoragePath

if TYPE_CHECKING:
    from ingest.s3 import S3Path

_FLUSHES_AT_ONCE = 16  # A journal serves all the flushes that are waiting with one write.


def is_local(path: StoragePath) -> bool:
    """Tell whether the path is on this machine's file system, and not in a bucket."""
    return isinstance(path, Path)


def _in_bucket(path: StoragePath) -> "S3Path":
    from ingest.s3 import S3Path  # Its client is installed only where a bucket is used.

    assert isinstance(path, S3Path)
    return path


def scan_parquet(paths: Iterable[StoragePath], **settings: Any) -> pl.LazyFrame:
    """Return the rows of Parquet files as a lazy frame.

    Left to itself, Polars would look for credentials in other places than `S3Path` does.
    """
    names = list(map(str, paths))
    return pl.scan_parquet(names, glob=False, hive_partitioning=False, credential_provider=None, **settings)


def require_files(folder: StoragePath, names: Iterable[str]) -> None:
    """Raise FileNotFoundError unless the folder has all of these files. A bucket is asked once, and not for each."""
    listed = None if is_local(folder) else {path.name for path in folder.iterdir()}
    for name in names:
        if not ((folder / name).exists() if listed is None else name in listed):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(folder / name))


def write_parquet(rows: pl.DataFrame, path: StoragePath) -> int:
    """Write rows to a Parquet file, without flushing it, and return its size."""
    with path.open("wb") as file:
        encode_parquet(rows, file)
    return path.stat().st_size


def encode_parquet(rows: pl.DataFrame, file: IO[bytes]) -> None:
    """Write rows as Parquet. It is compressed with Snappy, since not every engine reads the faster LZ4.

    Each row group has the size of a part of a table with a primary key, so it can become one without being decoded.
    """
    rows.write_parquet(file, compression="snappy", statistics=False, row_group_size=piece_rows(rows.height))


def write_at(path: StoragePath, offset: int, piece: bytes) -> None:
    """Make a file, or add to it. A piece that a crash left at the same offset is written over."""
    if not isinstance(path, Path):
        _in_bucket(path).write_piece(offset, piece)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("r+b" if offset else "wb") as out:
        out.seek(offset)
        out.write(piece)


def share(original: StoragePath, target: StoragePath) -> None:
    """Give a file that never changes a second name, or copy it where a hard link is not possible."""
    if isinstance(original, Path) and isinstance(target, Path):
        try:
            os.link(original, target)
        except OSError:
            shutil.copyfile(original, target)
    elif isinstance(original, Path) or isinstance(target, Path):
        target.write_bytes(original.read_bytes())
    else:
        _in_bucket(original).copy_to(_in_bucket(target))


def flush(paths: Iterable[StoragePath]) -> None:
    """Make files, or the names in folders, outlast a power cut."""
    with flushing() as begin:
        begin(paths)


@contextmanager
def flushing() -> Iterator[Callable[[Iterable[StoragePath]], None]]:
    """Provide a function that starts flushing files in the background. All flushes have ended when the block ends."""
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE, thread_name_prefix="flush") as pool:
        begun: deque[Future[None]] = deque()

        def begin(paths: Iterable[StoragePath]) -> None:
            while begun and begun[0].done():  # Kept, they would pin the heap between blocks, and memory would grow.
                begun.popleft().result()
            begun.extend(pool.submit(_flush, path) for path in paths)

        yield begin
        for each in begun:
            each.result()


def _flush(path: StoragePath) -> None:
    if not isinstance(path, Path):
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_once(path: StoragePath, content: bytes) -> None:
    """Create a file that appears whole or not at all. Raise FileExistsError for all but the first writer."""
    if not isinstance(path, Path):
        return _in_bucket(path).write_once(content)
    draft = path.with_name(f".{path.stem}-{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        _flush(draft)
        with outages.needing_hard_links(path.parent):
            os.link(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    return _flush(path.parent)


def remove(path: StoragePath) -> None:
    """Remove a file, or a folder with all that it holds. It is no error if there is none."""
    if not path.is_dir():
        path.unlink(missing_ok=True)
    elif isinstance(path, Path):
        shutil.rmtree(path)
    else:
        _in_bucket(path).remove_below()


@contextmanager
def refusing_when_full() -> Iterator[None]:
    """Turn an error about a full disk into a Refusal."""
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        if not outages.is_disk_full(error):
            raise
        raise Refusal(outages.DISK_FULL) from error
