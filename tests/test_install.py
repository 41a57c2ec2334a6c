"""The command that a missing extra names, for each way in which swim may have been installed."""

import json

import pytest

from swim.errors import SwimError, require_extra

WHEEL = "file:///dist/swim_essays-0.2.0-py3-none-any.whl"


@pytest.mark.parametrize(
    ("origin", "installer", "command"),
    [
        (None, "pip", 'In a clone of swim, run: pip install ".[ray]"'),
        ({"url": WHEEL, "archive_info": {}}, "uv", f'Run: uv pip install "swim-essays[ray] @ {WHEEL}"'),
        (
            {"url": "file:///swim", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "pip",
            'Run: pip install "swim-essays[ray] @ git+file:///swim@abc"',
        ),
        ({"url": "file:my%20swim", "dir_info": {"editable": True}}, "pip", 'Run: pip install -e "my swim[ray]"'),
    ],
)
def test_a_missing_extra_comes_from_where_swim_came(tmp_path, monkeypatch, origin, installer, command):
    record = tmp_path / "swim_essays-0.2.0.dist-info"
    record.mkdir()
    (record / "INSTALLER").write_text(f"{installer}\n")
    if origin:
        (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SwimError) as missing:
        require_extra("ray", "json", "not_installed")
    assert str(missing.value) == f"This needs not_installed. {command}"
