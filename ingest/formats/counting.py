"""Counts a character in a file's bytes."""

_LEAST_BYTES_FOR_NUMPY = 128 * 1024
_COUNTED_AT_ONCE = 512 * 1024
"""So many bytes stay in the processor's cache while they are compared and counted."""


def occurrences(data: bytes, character: str | bytes) -> int:
    """Return how often an ASCII character occurs."""
    if ord(character) not in data:
        return 0
    if len(data) < _LEAST_BYTES_FOR_NUMPY:
        return data.count(ord(character))
    import numpy as np  # It counts several times as fast, but a small file is read before it could be imported.

    values = np.frombuffer(data, np.uint8)
    slices = (values[start : start + _COUNTED_AT_ONCE] for start in range(0, len(data), _COUNTED_AT_ONCE))
    return sum(int(np.count_nonzero(each == ord(character))) for each in slices)
