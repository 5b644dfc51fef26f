"""Reading and writing a schema as a JSON or YAML document."""

from ingest.documents.describing import describe, describe_schema, to_yaml
from ingest.documents.document import Document
from ingest.documents.parsing import parse, parse_steps

__all__ = ["Document", "describe", "describe_schema", "parse", "parse_steps", "to_yaml"]
