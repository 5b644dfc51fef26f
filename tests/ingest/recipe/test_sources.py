"""Opening a load's files while their source is looked for."""

import json
from unittest.mock import patch

import pytest

import ingest
from ingest import formats


def test_a_file_that_is_refused_is_opened_only_once(tmp_path):
    path = tmp_path / "wide.json"
    path.write_text(json.dumps({f"key{number}": 1 for number in range(5001)}))
    with (
        patch.object(formats, "open_files", wraps=formats.open_files) as opening,
        pytest.raises(ingest.Refusal, match="5,000 columns"),
    ):
        ingest.infer(path)
    assert opening.call_count == 1
