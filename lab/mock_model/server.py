"""The HTTP side of the scripted model. It logs each request's body, and never a header."""

import contextlib
import json
import threading
import time
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import ModuleType

import gemini_api
import messages_api
import responses_api
from script import Json, Script


class ModelServer(ThreadingHTTPServer):
    def __init__(self, port: int, script: Script, log: Path) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.script = script
        self.log = log
        self.lock = threading.Lock()

    def take_reply(self, request: Json, opening: object) -> Json:
        with self.lock, self.log.open("a", encoding="utf-8") as log:
            queue, reply = self.script.next_reply(opening, offers_tools=bool(request.get("tools")))
            print(json.dumps({"queue": queue, "request": request, "reply": reply}), file=log)
        return reply


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ModelServer

    def log_message(self, *_: object) -> None:
        """Stderr belongs to the host."""

    def handle(self) -> None:
        # A host drops the connection when a turn is interrupted.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self.fail(404, "not mocked")

    def do_HEAD(self) -> None:
        self.fail(404, "not mocked")

    def do_POST(self) -> None:
        try:
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            self.fail(400, "the body is not JSON")
            return
        path = self.path.partition("?")[0]
        if path.endswith(("/count_tokens", ":countTokens")):
            self.send_json({"input_tokens": 10, "totalTokens": 10})
        elif path.endswith("/messages"):
            self.converse(request, messages_api, streams=bool(request.get("stream")))
        elif path.endswith("/responses"):
            self.converse(request, responses_api, streams=True)
        elif path.endswith((":generateContent", ":streamGenerateContent")):
            self.converse(request, gemini_api, streams=":stream" in path)
        else:
            self.fail(404, "not mocked")

    def converse(self, request: Json, api: ModuleType, *, streams: bool) -> None:
        reply = self.server.take_reply(request, api.opening(request))
        time.sleep(reply.get("delay_ms", 0) / 1000)
        if "http_error" in reply:
            self.fail(reply["http_error"], "scripted error")
        elif streams:
            self.send_events(api.events(reply, request))
        else:
            self.send_json(api.message(reply, request))

    def fail(self, status: int, message: str) -> None:
        self.send_json(
            {"type": "error", "error": {"type": "invalid_request_error", "message": message}}, status
        )

    def send_json(self, body: Json, status: int = 200) -> None:
        self.send_body(status, "application/json", json.dumps(body))

    def send_events(self, events: Iterable[Json]) -> None:
        def frame(event: Json) -> str:
            name = f"event: {event['type']}\n" if "type" in event else ""
            return f"{name}data: {json.dumps(event)}\n\n"

        self.send_body(200, "text/event-stream", "".join(map(frame, events)))

    def send_body(self, status: int, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
