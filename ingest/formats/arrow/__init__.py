"""Reads Arrow arrays.

Parquet and Avro declare their own types and both come this way, so the mapping is written once.
"""

from ingest.formats.arrow.reader import ArrowBatch, ArrowBatches, open_batches, reader_of, rows_per_block

__all__ = ["ArrowBatch", "ArrowBatches", "open_batches", "reader_of", "rows_per_block"]
