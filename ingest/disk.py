"""All that differs between a folder and a bucket. Elsewhere an `S3Path` passes for a `Path`."""

import os
import shutil
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ingest import room
from ingest.problems import Refusal

if TYPE_CHECKING:
    from ingest.s3 import S3Path

_FLUSHES_AT_ONCE = 16  # A journal serves all the flushes that are waiting with one write.


def is_local(path: "Path | S3Path") -> bool:
    return isinstance(path, Path)


def scan_parquet(paths: Iterable[Path], **settings: Any) -> pl.LazyFrame:
    """Left to itself, Polars would look for credentials in other places than `S3Path` does."""
    names = list(map(str, paths))
    return pl.scan_parquet(names, glob=False, hive_partitioning=False, credential_provider=None, **settings)


def write_parquet(rows: pl.DataFrame, path: Path) -> int:
    """Gives the file's size, and leaves it to be flushed. Snappy, since not every engine reads the faster LZ4."""
    with path.open("wb") as file:
        rows.write_parquet(file, compression="snappy", statistics=False)
    return path.stat().st_size


def write_at(path: "Path | S3Path", offset: int, piece: bytes) -> None:
    """Make a file, or add to it. A piece that a crash left at the same offset is written over."""
    if not isinstance(path, Path):
        path.write_piece(offset, piece)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("r+b" if offset else "wb") as out:
        out.seek(offset)
        out.write(piece)


def share(source: "Path | S3Path", target: "Path | S3Path") -> None:
    """Give a file that never changes a second name, or a copy where it cannot have one."""
    if isinstance(source, Path) and isinstance(target, Path):
        try:
            os.link(source, target)
        except OSError:
            shutil.copyfile(source, target)
    elif isinstance(source, Path) or isinstance(target, Path):
        target.write_bytes(source.read_bytes())
    else:
        source.copy_to(target)


def flush(paths: Iterable[Path]) -> None:
    """Make files, or the names in folders, outlast a power cut."""
    with flushing() as begin:
        begin(paths)


@contextmanager
def flushing() -> Iterator[Callable[[Iterable[Path]], None]]:
    """Gives a way to begin flushes, so that no core waits for the disk. All have ended when the block has."""
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE, thread_name_prefix="flush") as pool:
        begun: deque[Future[None]] = deque()

        def begin(paths: Iterable[Path]) -> None:
            while begun and begun[0].done():  # Kept, they would pin the heap between blocks, and memory would grow.
                begun.popleft().result()
            begun.extend(pool.submit(_flush, path) for path in paths)

        yield begin
        for each in begun:
            each.result()


def _flush(path: Path) -> None:
    if not is_local(path):
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_once(path: "Path | S3Path", content: bytes) -> None:
    """The file appears whole or not at all. Raises FileExistsError for all but the first writer."""
    if not isinstance(path, Path):
        return path.write_once(content)
    draft = path.with_name(f".{path.stem}-{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        _flush(draft)
        os.link(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    return _flush(path.parent)


def remove(path: "Path | S3Path") -> None:
    if not path.is_dir():
        path.unlink(missing_ok=True)
    elif isinstance(path, Path):
        shutil.rmtree(path)
    else:
        path.remove_below()


@contextmanager
def refusing_when_full() -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        if not room.is_lacking(error):
            raise
        raise Refusal(room.DISK_FULL) from error
