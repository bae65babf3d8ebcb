#!/usr/bin/env bash
# Run the tests on a Windows wheel:  packaging/test_under_wine.sh WINDOWS_PYTHON WHEEL [PYTEST_ARGUMENT ...]
set -euo pipefail
python="$(realpath "$1")"
wheel="$(realpath "$2")"
shift 2
source="$(cd "$(dirname "$0")/.." && pwd)"
version=3.11
if [ -e "$python/libs/python310.lib" ]; then version=3.10; fi

# Away from the checkout, so that the package can only come from the wheel.
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cp -r "$source/tests" "$source/pyproject.toml" "$work"
python3 -m pip install --quiet --target "$work" --no-compile --only-binary :all: \
    --platform win_amd64 --python-version "$version" \
    "$wheel" colorama exceptiongroup hypothesis pytest scipy tomli ufbx==0.0.5

# NumPy 2 needs Microsoft's C runtime, which lies beside python.exe; and wine's console needs pipes at both ends.
cd "$work"
export WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b"
export PYTHONPATH="Z:$work"  # for the processes that tests start
echo | wine "$python/python.exe" -m pytest -q "$@" 2>&1 | cat
