from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import takeforge_maya as tf
from tests.library import put_clip

HEAD = 'version = 1\n[[step]]\ntool = "footlock"\n'


def load(folder, text, encoding="utf-8", **options):
    (folder / "recipe.toml").write_bytes(text.encode(encoding))
    return tf.load_recipe(folder / "recipe.toml", **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[step]]\ntool = "footlock"', "needs 'version = 1'"),
        ("version = 2", "up to version 1"),
        ("version = 1", "nothing to do"),
        ("version = 1\n[[steps]]", "Did you mean 'step'"),
        ("version = 1\n[[step]]", "step 1 needs a tool"),
        ('version = 1\n[[step]]\ntool = "foot_lock"', "Did you mean 'footlock'"),
        ('version = 1\n[[step]]\ntool = "retarget"', "nothing was given"),
        ('version = 1\n[[step]]\ntool = "retarget"\nto = "gone.fbx"', "gone.fbx: no such file"),
        ('version = 1\n[[step]]\ntool = "retarget"\nto = "rigs\\new.fbx"', "single quotes"),
        ('version = 1\n[[step]]\ntool = "check"\n[[step]]\ntool = "smooth"', "Make it the last step"),
        (HEAD + 'ground_snapp = "take"', "step 1 has an unknown key 'ground_snapp'. Did you mean 'ground_snap'"),
        (HEAD + "max_correction = -1", "step 1.max_correction: Max Correction"),
        (HEAD + "max_correction = 1\nmax_correction_cm = 2", "a second time"),
        (HEAD + "max_correction = 1,5", r"line 4.*decimal point"),
        (HEAD + '[[step]]\ntool = "footlock"', "Give it an id"),
        (HEAD + '[read]\nunit = "yard"', "The unit must be"),
        (HEAD + '[[clip]]\nmatch = "a"\nloop.cycles = 2', "clip 1 has an unknown key 'loop'"),
        (HEAD + '[[clip]]\nmatch = "a"\nfootlock.contacts = "gone.json"', "for 'a'.*gone.json"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(tf.TakeForgeError, match=message) as caught:
        load(tmp_path, text)
    assert "recipe.toml" in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_as_people_save_and_spell_it(tmp_path, encoding):
    text = '# café\r\nVersion =\xa01\r\n[Step]\r\nTool = "FootLock"\r\nGround-Snap = "Take"\r\nmax-correction = "5"\r\n'
    assert load(tmp_path, text, encoding) == load(tmp_path, HEAD + 'ground_snap = "take"\nmax_correction_cm = 5.0')


def test_paths_are_relative_to_the_recipe_but_settings_to_the_working_folder(tmp_path, monkeypatch):
    rig = put_clip(tmp_path / "rigs" / "hero.bvh")
    monkeypatch.chdir(rig.parent)
    text = "version = 1\n[[step]]\ntool = 'retarget'\nto = {file = 'rigs\\hero.bvh', unit = 'cm'}"
    assert load(tmp_path, text).steps["retarget"].target() == rig
    changed = load(tmp_path, text, settings={"retarget.to": "hero.bvh", "read.fps": "24"})
    assert (changed.steps["retarget"].target(), changed.reading) == (Path("hero.bvh"), {"fps": 24.0})


WORDS = "tool id enabled to range contacts match exclude read footlock unit fps rest rig file format"
KEYS = st.sampled_from(WORDS.split())
VALUES = st.recursive(
    st.sampled_from(["footlock", "retarget", "check", "", "\0", "~nobody/x", 1, -2.5, 10**400, float("nan"), True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["step", "clip", "read", "write"]), st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_table_gives_a_recipe_or_our_own_error(key, table):
    known = {"step": {"tool": "footlock"}, "clip": {"match": "a"}}.get(key, {})
    try:
        recipe = tf.load_recipe({"version": 1, "step": {"tool": "footlock"}, key: known | table})
    except tf.TakeForgeError as error:
        assert str(error).startswith("The recipe")
    else:
        assert recipe.steps


@pytest.mark.parametrize("path", ["a" * 5000, "~no-such-user/contacts.json"], ids=["long", "tilde"])
def test_a_path_that_the_system_refuses_is_a_missing_file(path):
    with pytest.raises(tf.TakeForgeError, match="no such file"):
        tf.load_recipe({"version": 1, "step": {"tool": "footlock", "contacts": path}})
