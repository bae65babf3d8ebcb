import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder with takes/, maya-oracles/ and score/: other people's files, which are not in the repository."""
    folder = os.environ.get("TAKEFORGE_SHARED")
    if not folder:
        pytest.skip("TAKEFORGE_SHARED is not set")
    return Path(folder)
