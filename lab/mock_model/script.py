"""The replies that the model is to give, in a form that is the same for every host."""

import itertools
import json
import os
from typing import Any

Json = dict[str, Any]

_serial = itertools.count(1)


def new_id(prefix: str) -> str:
    """An id that is also new to a resumed session."""
    return f"{prefix}_mock{os.getpid()}x{next(_serial)}"


def each(reply: Json, key: str) -> list[Any]:
    """A reply's values for a key that takes one value or a list of them."""
    value = reply.get(key, [])
    return value if isinstance(value, list) else [value]


class Script:
    """Queues of replies: the main one, and one per route for subagents."""

    def __init__(self, data: Json | list[Json]) -> None:
        script: Json = {"replies": data} if isinstance(data, list) else data
        self.main: list[Json] = script.get("replies", [])
        self.routes: dict[str, list[Json]] = {r["when"]: r["replies"] for r in script.get("routes", [])}
        self.default: Json = script.get("default", {"text": "done"})

    def next_reply(self, opening: object, *, offers_tools: bool) -> tuple[str, Json]:
        """The queue's name and its next reply, for a conversation that starts with `opening`."""
        text = json.dumps(opening, ensure_ascii=False)
        for marker, queue in self.routes.items():
            if marker in text:
                return marker, queue.pop(0) if queue else self.default
        if not offers_tools:
            # Titles, summaries and prompt hooks are not part of the conversation.
            return "side", {"text": "ok"}
        return "main", self.main.pop(0) if self.main else self.default
