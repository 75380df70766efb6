#!/usr/bin/python3
"""Replaces a byte pattern that occurs exactly once in a program: patch_once.py FILE OLD_HEX NEW_HEX."""

import sys
from pathlib import Path


def patch_once(program: Path, old: bytes, new: bytes) -> None:
    content = program.read_bytes()
    if len(old) != len(new):
        sys.exit(f"{program}: the patterns differ in length")
    if content.count(old) != 1:
        sys.exit(f"{program}: the pattern occurs {content.count(old)} times")
    program.unlink()  # It may be a hard link into a cache.
    program.write_bytes(content.replace(old, new))
    program.chmod(0o755)


if __name__ == "__main__":
    patch_once(Path(sys.argv[1]), bytes.fromhex(sys.argv[2]), bytes.fromhex(sys.argv[3]))
