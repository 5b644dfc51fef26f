"""One vectorised parser for each family of types. Inferring, checking an edit and loading all run it."""

from ingest.column_types.dtypes import dtype
from ingest.column_types.families import FAMILIES, family_of
from ingest.column_types.parsing import NULL_WORDS, Parsed, null_words_in, parse, parse_all
from ingest.column_types.text import as_text

__all__ = ["FAMILIES", "NULL_WORDS", "Parsed", "as_text", "dtype", "family_of", "null_words_in", "parse", "parse_all"]
