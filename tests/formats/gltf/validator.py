"""What Khronos's glTF Validator finds in a file."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

_PACKAGE = Path(__file__).parents[3] / ".tools/node_modules/gltf-validator"
_SCRIPT = """
const [validator, file] = process.argv.slice(1);
require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file)))
    .then(report => console.log(JSON.stringify(report.issues.messages)));
"""

needs_validator = pytest.mark.skipif(
    not (shutil.which("node") and _PACKAGE.is_dir()), reason="gltf-validator is not installed; .ci/run installs it"
)


def validator_errors(path):
    output = subprocess.run(["node", "-e", _SCRIPT, _PACKAGE, path], check=True, capture_output=True).stdout
    return [message for message in json.loads(output) if message["severity"] == 0]
