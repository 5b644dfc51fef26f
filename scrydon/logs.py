"""The format of the server's log: one JSON object on each line, with no cell values and no secrets."""

import json
import logging
import traceback
from datetime import UTC, datetime


class JsonFormatter(logging.Formatter):
    """A formatter that writes each record as JSON. An error's own text is left out unless `error_text` is set."""

    def __init__(self, error_text: bool = False) -> None:
        super().__init__()
        self.error_text = error_text

    def format(self, record: logging.LogRecord) -> str:
        """Return the record as one line of JSON."""
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            line["stack"] = [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)]
            if self.error_text:  # Off by default: parsers and databases quote the value that they choked on.
                line["error_text"] = str(error)
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    request = getattr(record, "request", None)
    if match := getattr(request, "resolver_match", None):  # A path can hold the secret of a link; its route cannot.
        return f"{getattr(record, 'status_code', '')} /{match.route}"
    if record.name == "django.request":  # It failed before its route was known, and Django's message quotes the path.
        return str(getattr(record, "status_code", ""))
    return record.getMessage()
