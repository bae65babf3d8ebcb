"""The module zip and its installer. Each drop is a Maya session of its own, with the stand-in as Maya."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

import takeforge_maya

ROOT = Path(__file__).parents[2]
PACKAGE = Path(takeforge_maya.__file__).parent
PLATFORM_TAG = {"win32": "win_amd64", "darwin": "macosx_11_0_universal2"}.get(sys.platform, "manylinux_2_28_x86_64")

build_module = runpy.run_path(str(ROOT / "packaging" / "build_module.py"))["build_module"]


def wheel(folder, version, binary=True):
    """The package as it is built here, laid out as its wheel is."""
    path = folder / f"takeforge_maya-{version}-cp311-abi3-{PLATFORM_TAG}.whl"
    with ZipFile(path, "w") as archive:
        archive.write(ROOT / "plug-ins" / "takeforge.py", "takeforge_maya/plug-ins/takeforge.py")
        archive.writestr("numpy/__init__.py", "")
        for file in PACKAGE.rglob("*.*"):
            if file.suffix in (".py", ".png") or (binary and file.suffix in (".so", ".pyd")):
                archive.write(file, file.relative_to(PACKAGE.parent))
    return path


def download(folder, version, **how):
    with ZipFile(build_module([wheel(folder, version, **how)], folder)) as archive:
        archive.extractall(folder / "Down loads")
    return folder / "Down loads" / f"TakeForge-{version}" / "install_takeforge.py"


@pytest.fixture(scope="module")
def installer(tmp_path_factory):
    return download(tmp_path_factory.mktemp("download"), "1.0")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "José" / "maya"


def session(home, *drops, **settings):
    """Each drop is an installer and the answers to its questions."""
    orders = {"home": str(home), "drops": [[str(path), answers] for path, *answers in drops], **settings}
    command = [sys.executable, "-I", str(Path(__file__).with_name("session.py")), json.dumps(orders)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def versions(home):
    return sorted(folder.name.partition("-")[0] for folder in (home / "TakeForge-releases").iterdir())


def test_a_drop_installs_at_once_and_for_the_next_session_and_another_uninstalls(installer, home):
    assert not list(installer.parent.rglob("numpy*"))
    first = session(home, [installer])
    assert "1.0 is installed" in first["messages"][0] and first["autoloaded"] and first["buttons"] > 2
    assert Path(first["package"]).is_relative_to(home) and Path(first["plugin"]).is_relative_to(home)
    later = session(home, version="2025")
    assert (later["package"], later["plugin"]) == (first["package"], first["plugin"])
    last = session(home, [installer, "Uninstall"])
    assert not (last["autoloaded"] or last["buttons"] or [path for path in home.rglob("*") if path.is_file()])


def test_an_update_spares_the_running_version_until_the_next(installer, home, tmp_path):
    newer = download(tmp_path, "1.1")
    updated = session(home, [installer], [newer, "Cancel"], [newer, "Update"])
    assert "1.1 is installed. Restart Maya" in updated["messages"][-1] and versions(home) == ["1.0", "1.1"]
    assert "1.1-" in session(home, [newer, "Update"])["package"] and versions(home) == ["1.1", "1.1"]


def test_a_binary_that_does_not_load_explains_itself_and_a_good_one_can_follow(installer, home, tmp_path):
    outcome = session(home, [download(tmp_path, "0.9", binary=False)], [installer])
    assert "compiled core does not load" in outcome["messages"][0] and "1.0 is installed" in outcome["messages"][1]
    assert versions(home) == ["1.0"]


@pytest.mark.parametrize(
    ("settings", "message"), [({"version": "2023"}, "no build for Maya 2023"), ({"numpy": False}, "-m pip install")]
)
def test_a_maya_that_cannot_run_it_is_told_why(installer, home, settings, message):
    assert message in session(home, [installer], **settings)["messages"][0] and not home.exists()


def test_an_installer_dragged_out_of_the_zip_asks_for_the_rest(installer, home, tmp_path):
    alone = tmp_path / installer.name
    alone.write_bytes(installer.read_bytes())
    assert "Unzip the whole archive" in session(home, [alone])["messages"][0]


def test_the_module_reads_shift_jis_with_its_own_chardet_beside_another_tools(installer, tmp_path):
    (scripts,) = installer.parent.glob("TakeForge/*/scripts")
    bundled = scripts / "takeforge_maya" / "_chardet"
    assert [path.name for path in scripts.iterdir()] == ["takeforge_maya"]
    assert "Permission to use" in (bundled / "LICENSE").read_text()
    assert not [path for path in bundled.rglob("*") if path.suffix in (".so", ".pyd")]
    (tmp_path / "chardet.py").write_text("VERSION = 3")
    (tmp_path / "names.txt").write_bytes("センター 左足首 右足首".encode("cp932"))
    program = (
        "import sys; sys.path[:0] = sys.argv[1:3]; import chardet; from takeforge_maya import files;"
        "print(ascii([files.read_text(sys.argv[3]), chardet.VERSION]))"
    )
    command = [sys.executable, "-I", "-S", "-B", "-c", program, tmp_path, scripts, tmp_path / "names.txt"]
    assert subprocess.check_output(command, text=True).strip() == ascii(["センター 左足首 右足首", 3])


def test_wheels_of_two_versions_make_no_module(tmp_path):
    with pytest.raises(SystemExit, match="one version"):
        build_module([wheel(tmp_path, "1.0"), wheel(tmp_path, "1.1")], tmp_path)
