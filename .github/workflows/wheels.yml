# Wheels for Windows, Linux and macOS, and the Maya module made from them. Checked with actionlint; not yet run.
name: Wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: pypa/cibuildwheel@v3.1.4
        env:
          # 3.10 for Maya 2024; the 3.11 wheel is abi3 and serves every later Maya.
          CIBW_BUILD: cp310-* cp311-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: auto64
          CIBW_ARCHS_MACOS: universal2
          CIBW_TEST_REQUIRES: hypothesis pytest scipy
          CIBW_TEST_SOURCES: tests pyproject.toml
          CIBW_TEST_COMMAND: python -m pytest -q tests/maths tests/anatomy tests/contacts tests/posing tests/tools
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  module:
    needs: wheels
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          pattern: wheels-*
          path: wheelhouse
          merge-multiple: true
      - run: python packaging/build_module.py wheelhouse/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: maya-module
          path: dist/TakeForge-*.zip
