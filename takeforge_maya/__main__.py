"""python -m takeforge_maya, and mayapy -m takeforge_maya."""

import sys

from takeforge_maya.cli.main import start

if __name__ == "__main__":
    sys.exit(start())
