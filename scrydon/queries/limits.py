"""The limits under which a query runs. Each can be changed with an environment variable."""

from ingest.limits import GB, Limit

LENGTH = Limit("SCRYDON_MAX_QUERY_CHARACTERS", 100_000, "The query", "characters")
SECONDS = Limit("SCRYDON_MAX_QUERY_SECONDS", 60, "The query's running time", "seconds")
MEMORY = Limit("SCRYDON_MAX_QUERY_BYTES", 2 * GB, "The memory that the query needs", "bytes")
RESULT_ROWS = Limit("SCRYDON_MAX_RESULT_ROWS", 10_000_000, "The query's result", "rows")
RESULT_SIZE = Limit("SCRYDON_MAX_RESULT_BYTES", 2 * GB, "The query's result", "bytes")
AT_ONCE = Limit("SCRYDON_MAX_RUNNING_QUERIES", 4, "The number of running queries", "queries")
