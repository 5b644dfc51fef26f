"""A place in an S3 bucket, as a `StoragePath`.

Nothing is cached, since other machines write there too. Credentials, region and endpoint come from the AWS_* variables.

Copy tools and consoles write an empty object such as `changes/` to stand for a folder. The client can neither name nor
delete such a folder marker, and lists it as `changes`, as if the folder held itself. The listings here leave them out.
"""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Self

from obstore import exceptions
from obstore.store import S3Store

from ingest.outages import StorageUnavailable
from ingest.problems import Problem, Refusal

if TYPE_CHECKING:
    from obstore import ObjectMeta

_READ_AHEAD_BYTES = 1024 * 1024


@cache
def _bucket(name: str) -> S3Store:
    return S3Store(name, retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=30)})


class Piece(NamedTuple):
    """One object of a file in a bucket, and the range of the file's bytes that it holds."""

    start: int
    end: int
    key: str


class Stat(NamedTuple):
    """The size of a file, under the name that `os.stat_result` has for it."""

    st_size: int


@dataclass(frozen=True, order=True)
class S3Path:
    """A path in a bucket.

    A file is one object or, since objects cannot grow, the objects below its name, each named by its offset.
    """

    bucket: str
    key: PurePosixPath

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.bucket, self.key / name)

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}"

    @property
    def name(self) -> str:
        """The last part of the key."""
        return self.key.name

    @property
    def suffix(self) -> str:
        """The name's extension, with its dot."""
        return self.key.suffix

    @property
    def parent(self) -> Self:
        """The folder that holds this path."""
        return type(self)(self.bucket, self.key.parent)

    @contextmanager
    def store(self) -> Iterator[S3Store]:
        """Provide the bucket's client, and turn its errors into FileExistsError or StorageUnavailable."""
        try:
            yield _bucket(self.bucket)
        except exceptions.AlreadyExistsError:
            raise FileExistsError(str(self)) from None
        except (exceptions.BaseError, FileNotFoundError) as error:
            if isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
                raise
            raise StorageUnavailable(str(self)) from error

    def mkdir(self, parents: bool = False, exist_ok: bool = False) -> None:
        """Do nothing, since a folder exists for as long as it holds a file."""

    def is_dir(self) -> bool:
        """Tell whether there is a file below this name, at any depth."""
        with self.store() as store:
            listed = (each for batch in store.list(str(self.key), chunk_size=1) for each in batch)
            # A folder marker is listed like an empty file, but no object is found under its listed name.
            return any(each["size"] or self._at(each["path"])._is_object() for each in self._below(listed))

    def exists(self) -> bool:
        """Tell whether there is a file or a folder at this path."""
        return self._is_object() or self.is_dir()

    def iterdir(self) -> Iterator[Self]:
        """Yield the files and folders directly below this path, in order."""
        with self.store() as store:
            found = store.list_with_delimiter(str(self.key))
        files = {self._at(each["path"]) for each in self._below(found["objects"])}
        folders = {folder for folder in map(self._at, found["common_prefixes"]) if folder.is_dir()}
        return iter(sorted(files | folders))

    def stat(self) -> Stat:
        """Return the file's size, or raise FileNotFoundError."""
        return Stat(self._pieces()[-1].end)

    @contextmanager
    def open(self, mode: str, buffering: int = -1) -> Iterator[BinaryIO]:
        """Open the file to read or write bytes.

        What is written stays in memory, and appears whole when the block ends.
        """
        if mode == "rb":
            with io.BufferedReader(_BucketReader(self, self._pieces()), _READ_AHEAD_BYTES) as reading:
                yield reading
        else:
            with io.BytesIO() as writing:
                yield writing
                self.write_bytes(writing.getvalue())

    def read_bytes(self) -> bytes:
        """Return the whole file."""
        with self.open("rb") as file:
            return file.read()

    def write_bytes(self, content: bytes) -> None:
        """Write the file as one object, replacing any that is there."""
        with self.store() as store:
            store.put(str(self.key), content, use_multipart=False)

    def write_once(self, content: bytes) -> None:
        """Create the object, or raise FileExistsError if there is one."""
        try:
            with self.store() as store:
                store.put(str(self.key), content, mode="create", use_multipart=False)
        except FileExistsError as error:
            # The client reports 409 as it does 412. But 409 says only that another write is under way, which may be
            # our own earlier attempt, and may yet succeed or fail.
            if not self._is_object():
                raise StorageUnavailable(str(self)) from error
            raise

    def write_piece(self, offset: int, content: bytes) -> None:
        """Store bytes as the piece of this file that begins at the offset."""
        (self / f"{offset:020}").write_bytes(content)

    def touch(self) -> None:
        """Write an empty file."""
        self.write_bytes(b"")

    def copy_to(self, target: Self) -> None:
        """Copy the object within its bucket, without downloading it."""
        with self.store() as store:
            store.copy(str(self.key), str(target.key))

    def unlink(self, missing_ok: bool = True) -> None:
        """Delete the object, if there is one."""
        with suppress(FileNotFoundError), self.store() as store:
            store.delete(str(self.key))

    def remove_below(self) -> None:
        """Delete every object below this path."""
        with self.store() as store:
            for batch in store.list(str(self.key), chunk_size=1000):
                store.delete([each["path"] for each in batch])

    def _at(self, key: str) -> Self:
        return type(self)(self.bucket, PurePosixPath(key))

    def _is_object(self) -> bool:
        with suppress(FileNotFoundError), self.store() as store:
            return bool(store.head(str(self.key)))
        return False

    def _below(self, listed: Iterable["ObjectMeta"]) -> Iterator["ObjectMeta"]:
        """Leave this folder's own marker out of a listing of it."""
        return (each for each in listed if each["path"] != str(self.key))

    def _pieces(self) -> list[Piece]:
        with self.store() as store:
            with suppress(FileNotFoundError):
                return [Piece(0, store.head(str(self.key))["size"], str(self.key))]
            found = list(self._below(store.list(str(self.key)).collect()))
        if not found:
            raise FileNotFoundError(str(self))
        starts = (int(each["path"].rpartition("/")[2]) for each in found)
        return sorted(
            Piece(start, start + each["size"], each["path"]) for start, each in zip(starts, found, strict=True)
        )


class _BucketReader(io.RawIOBase):
    """A file in a bucket as a seekable stream, read with a request for each range."""

    def __init__(self, path: S3Path, pieces: list[Piece]) -> None:
        self._path, self._pieces, self._position = path, pieces, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        position = (0, self._position, self._pieces[-1].end)[whence] + offset
        if position < 0:
            raise OSError("That is before the start of the file.")
        self._position = position
        return position

    def readall(self) -> bytes:
        """Read the rest of the file in large requests. The inherited method would make one for each 8 KB."""
        return b"".join(iter(lambda: self._next(self._pieces[-1].end), b""))

    def readinto(self, buffer: Any, /) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next(self, most: int) -> bytes:
        at = self._position
        if at >= self._pieces[-1].end or not most:
            return b""
        piece = self._pieces[bisect_right(self._pieces, at, key=lambda each: each.start) - 1]
        if not piece.start <= at < piece.end:  # Taken for the end of the file, a gap would lose rows unseen.
            raise Refusal(Problem("piece-missing", "A piece of the stored file is missing.", "Upload it again."))
        with self._path.store() as store:
            data = bytes(store.get_range(piece.key, start=at - piece.start, length=min(most, piece.end - at)))
        self._position += len(data)
        return data
