"""Refuses a forced push."""

import json
import re
import sys

REASON = "[BLOCK] A forced push rewrites shared history. Use --force-with-lease."


def main() -> int:
    try:
        command = json.load(sys.stdin.buffer)["tool_input"]["command"]
    except (ValueError, KeyError, TypeError):
        return 0
    if not re.search(r" git push.* (--force|-f) ", f" {command} ", re.DOTALL):
        return 0
    print(REASON)
    print(REASON, file=sys.stderr)
    return 2


sys.exit(main())
