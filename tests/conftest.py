import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data. Tests that need it are skipped without it."""
    folder = Path(os.environ.get("MUSEAGENT_DATA", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip("no evaluation data: set MUSEAGENT_DATA")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test out of the user's own data."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MUSEAGENT_HOME", str(folder))
    return folder
