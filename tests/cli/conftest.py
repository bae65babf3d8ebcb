from types import SimpleNamespace

import pytest

from takeforge_maya.cli.main import main


@pytest.fixture
def takeforge(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert "Unexpected" not in out + err
        return SimpleNamespace(code=code, out=out, err=err)

    return run
