"""Files that declare their own types. They all come this way as Arrow arrays, so the mapping is written once."""

from ingest.formats.arrow.reader import ArrowBatch, ArrowBatches, open_batches, reader_of, rows_per_block

__all__ = ["ArrowBatch", "ArrowBatches", "open_batches", "reader_of", "rows_per_block"]
