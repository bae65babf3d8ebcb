import json

import pytest

from takeforge_maya import check_take, foot_lock
from takeforge_maya.documents.base import document_text, open_document, save_document
from takeforge_maya.errors import FileError
from tests import figures


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_document_opens_in_any_common_encoding(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('{\r\n"version": 1, "name": "épaule"}'.encode(encoding))
    assert open_document(tmp_path / "a.json", "thing", 1, ["name"])["name"].text() == "épaule"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"version": 1,\n"name": "a",}', "line 2"),
        ('{"name": "a"}', 'needs "version": 1'),
        ('{"version": 2, "name": "a"}', "Update TakeForge"),
        ('{"version": 1, "Name": "a"}', "Did you mean 'name'"),
        ('{"version": 1, "name": "a", "name": "b"}', "twice"),
        ("[" * 100_000, "nests too deeply"),
        ("[]", "must be an object"),
    ],
)
def test_a_wrong_document_names_the_cause(tmp_path, text, complaint):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(FileError, match=complaint):
        open_document(tmp_path / "a.json", "thing", 1, ["name"])


def test_laying_a_document_out_leaves_its_text_alone():
    document = {"names": ["a,\n  b", "[\n c ]"], "windows": [[1, 2], [3, 4]]}
    assert json.loads(document_text(document)) == document
    assert "[1, 2]" in document_text(document)


@pytest.mark.parametrize("seconds", [1.0, 31 / 30, 3.3])
def test_contacts_that_check_saves_give_the_same_windows_back(tmp_path, seconds):
    take, _ = figures.sliding_walk(seconds=seconds, start=0.3)
    checked = check_take(take)
    save_document(checked.documents["contacts"], tmp_path / "contacts.json")
    assert foot_lock(take, contacts=tmp_path / "contacts.json").documents["contacts"] == checked.documents["contacts"]


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        ({"legs": {"Left": []}}, "Did you mean 'left'"),
        ({"legs": {"left": [[5, 500]]}}, r"legs.left\[0\] is 5 to 500"),
        ({"legs": {"left": [[5, 20], [10, 30]]}}, "overlap at frame 10"),
        ({"legs": {"left": [["5", 20]]}}, "must be a number"),
        ({"legs": {}, "frames": 7}, "another take"),
    ],
)
def test_a_wrong_contacts_file_says_where(document, complaint):
    with pytest.raises(FileError, match=complaint):
        foot_lock(figures.walk(seconds=3.3)[0], contacts={"version": 1, **document})
