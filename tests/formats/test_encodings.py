"""Names come out right however a file was saved, and go back in the bytes that they came in."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takeforge_maya import check_files, files, load, save, take_names
from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.recipe_file import read_recipe
from takeforge_maya.cli.main import main
from takeforge_maya.errors import FileError, OptionError
from tests.formats.fbx.scenes import Builder, R

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
WESTERN = ("Hüfte", "Füße", "Épaule")
JAPANESE = ("センターボーン", "左足ソール", "右足首マーカー")  # with the second bytes { \ and }
RUSSIAN = ("Таз", "Бедро", "Стопа")
KINDS = ["bvh", "text.fbx", "binary.fbx", "gltf"]


def bvh(names):
    channels = "{\nOFFSET 0 -40 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    joints = "".join(f"{'JOINT' if index else 'ROOT'} {name} {channels}" for index, name in enumerate(names))
    rows = ("0 " * 3 * len(names) + "\n") * 2
    return f"HIERARCHY\n{joints}{'}' * len(names)}\nMOTION\nFrames: 2\nFrame Time: 0.04\n{rows}"


def fbx(spellings, kind):
    """A chain of joints with these bytes for names, in a take that is called as the first is."""
    marks = [chr(ord("Q") + index) * len(name) for index, name in enumerate(spellings)]
    scene, joint = Builder(), 0
    for mark in marks:
        joint = scene.joint(f"@{mark}@", joint, T=(0, -40, 0))
    scene.key(scene.take(f"@{marks[0]}@", span=(0, 1)), joint, R, np.array([0.0, 1.0]), np.eye(3)[:2] * 30)
    data = scene.encode(kind)
    for mark, name in zip(marks, spellings, strict=True):
        data = data.replace(f"@{mark}@".encode(), b"_" + name + b"_")
    return data


def saved(folder, kind, names, encoding):
    """A file whose joints have these names, each between underscores."""
    path, wrapped = folder / f"in.{kind}", [f"_{name}_" for name in names]
    if kind == "bvh":
        path.write_bytes(bvh(wrapped).encode(encoding))
    elif kind == "gltf":
        nodes = [{"name": name, "translation": [0, -0.4, 0], "children": [at + 1]} for at, name in enumerate(wrapped)]
        del nodes[-1]["children"]
        document = {"asset": {"version": "2.0", "copyright": "0" * 300_000}, "nodes": nodes}
        document["skins"] = [{"joints": list(range(len(nodes)))}]
        path.write_bytes(json.dumps(document, ensure_ascii=False).encode(encoding))
    elif kind == "text.fbx" and encoding in UNICODE:
        path.write_bytes(fbx([name.encode() for name in names], "text").decode().encode(encoding))
    else:
        path.write_bytes(fbx([name.encode(encoding) for name in names], kind.removesuffix(".fbx")))
    return path


def names_in(take):
    return tuple(name.strip("_") for name in take.skeleton.names)


def is_noted(take):
    return any(note.code == "encoding" and "--encoding" in note.message for note in take.notes)


def moved(take):
    """With new motion, which in BVH needs new channels and so a new hierarchy."""
    return replace(take, translations=take.translations + np.linspace(0, 5, take.frames)[:, None, None], fps=50.0)


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("kind", ["bvh", "text.fbx", "gltf"])
@pytest.mark.parametrize("names", [("a", "b", "c"), WESTERN, JAPANESE], ids=["plain", "western", "japanese"])
def test_unicode_is_read_without_a_note_whatever_is_named(tmp_path, kind, encoding, names):
    for named in (None, "cp1251"):
        take = load(saved(tmp_path, kind, names, encoding), encoding=named)
        assert names_in(take) == names and not is_noted(take)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("names", "encoding"), [(WESTERN, "cp1252"), (("a", "Pé"), "cp1252"), (JAPANESE, "cp932")])
def test_a_code_page_is_detected_and_reported(tmp_path, kind, names, encoding):
    take = load(saved(tmp_path, kind, names, encoding))
    assert names_in(take) == names and is_noted(take)


@pytest.mark.parametrize("kind", KINDS)
def test_a_named_code_page_is_used_and_a_wrong_or_unknown_one_is_refused(tmp_path, kind):
    path = saved(tmp_path, kind, RUSSIAN, "cp1251")
    take = load(path, encoding="Windows-1251")
    assert names_in(take) == RUSSIAN and not is_noted(take)
    with pytest.raises(FileError, match=r"in\..*is not utf-8 text.*--encoding"):
        load(path, encoding="utf-8")
    for name in ("klingon", "rot13", "hex", "cp037", "", 1251.5, "a\0"):
        with pytest.raises(OptionError, match="is not an encoding"):
            load(path, encoding=name)


@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("names", "encoding"), [(WESTERN, "cp1252"), (JAPANESE, "cp932"), (RUSSIAN, "cp1251"), (("髖亖", "亙腿"), "gbk")]
)
def test_names_keep_their_bytes_even_if_misread(tmp_path, kind, names, encoding, named):
    path, output = saved(tmp_path, kind, names, encoding), tmp_path / f"out.{kind}"
    take = load(path, encoding=encoding if named else None)
    save(moved(take), output)
    data = output.read_bytes()
    assert data != path.read_bytes() and names_in(load(output, encoding=encoding)) == names
    assert take_names(output, encoding=encoding) == (("out",) if kind == "bvh" else (f"_{names[0]}_",))
    assert not any(name.encode() in data for name in (*take.skeleton.names, take.name) if not name.isascii())


def test_a_character_with_two_spellings_keeps_the_one_it_had(tmp_path):
    spelling = b"\xfb\xfc"
    assert spelling.decode("cp932").encode("cp932") != spelling
    (tmp_path / "in.bvh").write_bytes(bvh(["a", "@"]).encode().replace(b"@", spelling))
    save(moved(load(tmp_path / "in.bvh", encoding="cp932")), tmp_path / "out.bvh")
    assert b"JOINT " + spelling + b"\n" in (tmp_path / "out.bvh").read_bytes()


@pytest.mark.parametrize("kind", ["text", "binary"])
def test_an_fbx_may_mix_utf8_with_a_code_page(tmp_path, kind):
    (tmp_path / "in.fbx").write_bytes(fbx(["左足".encode(), "Hüfte".encode("cp1252")], kind))
    assert names_in(load(tmp_path / "in.fbx")) == ("左足", "Hüfte")


@settings(deadline=None, derandomize=True)
@given(st.lists(st.from_regex(r"[A-Z][a-z]{0,5}[à-öø-ÿß][a-z]{0,5}", fullmatch=True), min_size=1, max_size=6))
def test_western_names_are_never_taken_for_japanese(names):
    assert files.detect_encoding(bvh(names).encode("cp1252") + b"\0" * 99) == "cp1252"


@pytest.mark.parametrize("encoding", UNICODE)
def test_a_document_of_little_but_numbers_is_read(tmp_path, encoding):
    text = json.dumps({"version": 1, "points": [[456.75, 9876.5]] * 40}, separators=(",", ":"))
    (tmp_path / "path.json").write_bytes(text.encode(encoding))
    assert files.read_text(tmp_path / "path.json") == text


@pytest.mark.parametrize("names", [("Fémur", "Braço"), ("Ström", "Muñeca"), ("Þór",), ("Größe",)])
def test_western_names_among_numbers_stay_western(tmp_path, names):
    document = {"version": 1} | {name: [[frame, frame + 17] for frame in range(0, 900, 31)] for name in names}
    text = json.dumps(document, separators=(",", ":"), ensure_ascii=False)
    (tmp_path / "contacts.json").write_bytes(text.encode("cp1252"))
    assert files.read_text(tmp_path / "contacts.json") == text


def test_the_flag_a_recipe_and_check_files_take_an_encoding(tmp_path):
    path = saved(tmp_path, "bvh", RUSSIAN, "cp1251")
    assert main(["convert", str(path), "--encoding", "cp1251", "-o", str(tmp_path / "out.glb")]) == 0
    assert names_in(load(tmp_path / "out.glb")) == RUSSIAN
    recipe = {"version": 1, "read": {"encoding": "cp1251"}, "write": {"format": "glb"}}
    assert read_recipe(recipe).reading == {"encoding": "cp1251"}
    assert "is not ascii text" in json.dumps(check_files(path, encoding="ascii"))
    with pytest.raises(OptionError, match="is not an encoding"):
        check_files(path, encoding="klingon")


def test_a_store_names_takes_as_they_are_read(tmp_path):
    path = saved(tmp_path, "binary.fbx", RUSSIAN, "cp1251")
    assert Backend().take_names_as_read(path, {"encoding": "cp1251"}) == (f"_{RUSSIAN[0]}_",)
    assert Backend().name_when_saved(load(path, encoding="cp1251"), path) == f"_{RUSSIAN[0]}_"
