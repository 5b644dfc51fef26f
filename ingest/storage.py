"""What Scrydon may ask of a path in its storage, which is either a folder or a bucket."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import BinaryIO, Literal, Protocol, Self


class FileStatus(Protocol):
    """The part of `os.stat_result` that a file in a bucket has too."""

    @property
    def st_size(self) -> int: ...


class StoragePath(Protocol):
    """The part of `pathlib.Path` that `ingest.s3.S3Path` has too. Whatever differs between them is in `ingest.disk`.

    `str(path)` is a name under which Polars can read the file.
    """

    @property
    def name(self) -> str: ...

    @property
    def suffix(self) -> str: ...

    @property
    def parent(self) -> Self: ...

    def __truediv__(self, name: str, /) -> Self: ...

    def exists(self) -> bool: ...

    def is_dir(self) -> bool: ...

    def iterdir(self) -> Iterator[Self]: ...

    def stat(self) -> FileStatus: ...

    def open(self, mode: Literal["rb", "wb"], buffering: int = -1) -> AbstractContextManager[BinaryIO]: ...

    def read_bytes(self) -> bytes: ...

    def write_bytes(self, content: bytes, /) -> object: ...

    def mkdir(self, *, parents: bool = False, exist_ok: bool = False) -> None: ...

    def touch(self) -> None: ...

    def unlink(self, missing_ok: bool = False) -> None: ...
