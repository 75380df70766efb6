"""Runs a command beside a scripted model on loopback, and exits as the command does.

One server speaks the APIs of all three hosts. docs/lab.md describes the script.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

from script import Script
from server import ModelServer


def main() -> int:
    parser = argparse.ArgumentParser(prog="mock_model", description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--script", type=Path, help='without one, every reply is "done"')
    parser.add_argument("--log", type=Path, default=Path(os.devnull), help="gets one JSON line per request")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()

    script = Script(json.loads(args.script.read_bytes()) if args.script else [])
    server = ModelServer(args.port, script, args.log)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with subprocess.Popen(args.command) as command:
        # A terminal sends Ctrl-C to the command too, which decides what it means.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: command.terminate())
        code = command.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main())
