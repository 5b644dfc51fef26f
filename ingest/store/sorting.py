"""Putting rows in another order, without holding them all in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from ingest import disk

_RANK, _BATCH = "sort rank", "sort batch"  # No physical name has a space.


def reordered(batches: Iterable[pl.DataFrame], ranks: pl.Series, size: int, folder: Path) -> Iterator[pl.DataFrame]:
    """Yield batches of `size` rows, in which the nth row given has the place `ranks[n]`.

    The rows wait in a local file in `folder`. It has no name, so that not even a crash leaves values behind.
    """
    pieces: dict[int, list[tuple[int, int]]] = defaultdict(list)
    with disk.refusing_when_full(), TemporaryFile(dir=folder) as file:
        start = 0
        for batch in batches:
            own = ranks.slice(start, batch.height)
            start += batch.height
            ranked = batch.with_columns(own.alias(_RANK), (own // size).alias(_BATCH))
            for (number,), piece in ranked.partition_by(_BATCH, as_dict=True, include_key=False).items():
                pieces[number].append((file.tell(), file.write(piece.write_ipc(None, compression="lz4").getbuffer())))

        def read(offset: int, length: int) -> pl.DataFrame:
            file.seek(offset)
            return pl.read_ipc(file.read(length))

        for number in sorted(pieces):
            yield pl.concat(read(*piece) for piece in pieces[number]).sort(_RANK).drop(_RANK)
