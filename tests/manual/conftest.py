from tests.standin.fixtures import maya  # noqa: F401
