"""The HTTP API. Like the pages, its operations only call services."""
