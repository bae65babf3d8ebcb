"""What only a real process shows: pipes, signals, consoles and broken installations."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import takeforge_maya as tf
from tests.library import files_in, put_clip

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits or a pseudo-terminal")


def start(*words, before="", env=(), **options):
    code = f"import sys\n{before}\nfrom takeforge_maya.cli.main import start\nsys.exit(start())"
    environment = {**os.environ, "PYTHONPATH": str(Path(tf.__file__).parents[1]), **dict(env)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code, *map(str, words)], env=environment, **pipes | options)


def finish(process):
    out, err = process.communicate(timeout=120)
    assert b"Traceback" not in (err or b"")
    return process.returncode, out, err


def test_a_closed_pipe_keeps_the_exit_code(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    process = start("check", put_clip(tmp_path / "a.bvh"), stdout=writing)
    os.close(writing)
    assert finish(process) == (1, None, b"")


def test_any_name_survives_an_ascii_console(tmp_path):
    path = put_clip(tmp_path / "歩く😀.bvh", travel=1.0)
    text, data = (start("check", path, *flags, env={"PYTHONIOENCODING": "ascii"}) for flags in ([], ["--json"]))
    assert b"\\u6b69" in finish(text)[1]
    assert json.loads(finish(data)[1])[0]["file"] == str(path)


@pytest.mark.parametrize(("module", "words"), [("takeforge_maya.maths._core", b"compiled core"), ("numpy", b"numpy")])
def test_a_broken_installation_explains_itself(module, words):
    code, _, err = finish(start("check", "a.bvh", before=f"sys.modules['{module}'] = None"))
    assert code == 2
    assert words in err


@posix
def test_a_full_disk_leaves_no_partial_output(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    code, _, err = finish(start("footlock", put_clip(tmp_path / "a.bvh"), "-o", tmp_path / "out", before=limit))
    assert code == 2
    assert b"cannot be written" in err
    assert not list((tmp_path / "out").iterdir())


@posix
@pytest.mark.parametrize(("name", "jobs"), [("SIGINT", 2), ("SIGTERM", 1), ("SIGKILL", 2)])
def test_a_stopped_run_leaves_whole_files_and_no_worker(tmp_path, name, jobs):
    for number in range(300):
        put_clip(tmp_path / "clips" / f"{number}.bvh")
    # A shell's background jobs ignore Ctrl-C, and pass that on.
    as_in_a_terminal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    words = ("footlock", tmp_path / "clips", "-o", tmp_path / "out", "-j", jobs)
    process = start(*words, before=as_in_a_terminal, start_new_session=True)
    process.stderr.readline()
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    code, _, _ = finish(process)  # returns only once no worker holds the pipes open
    assert code == (-signal.SIGKILL if name == "SIGKILL" else 130)
    made = [path.read_bytes() for path in (tmp_path / "out").iterdir()]
    assert 0 < len(made) == len(files_in(tmp_path / "out")) < 300
    assert len(set(made)) == 1


@posix
@pytest.mark.parametrize(("before", "shown"), [("", b"1/2 ["), ("sys.modules['tqdm'] = None", b"[1/2] ")])
def test_a_terminal_gets_a_bar_or_without_tqdm_plain_lines(tmp_path, before, shown):
    import fcntl
    import struct
    import termios

    put_clip(tmp_path / "a.bvh"), put_clip(tmp_path / "b.bvh")
    terminal, console = os.openpty()
    fcntl.ioctl(console, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    finish(start("check", tmp_path, before=before, stderr=console))
    assert shown in os.read(terminal, 4096)
    os.close(console), os.close(terminal)


def test_a_foot_lock_imports_nothing_that_it_does_not_need(tmp_path):
    report = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    _, _, err = finish(start("footlock", put_clip(tmp_path / "a.bvh"), before=report))
    with_numpy = subprocess.check_output([sys.executable, "-c", "import sys, numpy; print(*sys.modules)"])
    unwanted = {"multiprocessing", "concurrent", "tomllib", "tqdm", "csv", "takeforge_maya.formats.fbx"}
    assert "takeforge_maya.tools.foot_lock.tool" in err.decode().split()
    assert not unwanted & set(err.decode().split()) - set(with_numpy.decode().split())
