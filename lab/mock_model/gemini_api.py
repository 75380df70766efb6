"""Replies in the form of the Gemini API, which Gemini CLI speaks."""

from collections.abc import Iterator

from script import Json, each


def opening(request: Json) -> object:
    return request.get("contents", [])[:1]


def message(reply: Json, _request: Json) -> Json:
    calls = [{"name": "run_shell_command", "input": {"command": command}} for command in each(reply, "shell")]
    calls += each(reply, "tool_use")
    parts: list[Json] = [
        *({"text": text, "thought": True} for text in each(reply, "thinking")),
        *({"text": text} for text in each(reply, "text")),
        *({"functionCall": {"name": call["name"], "args": call.get("input", {})}} for call in calls),
    ]
    tokens = reply.get("tokens", 10)
    return {
        "candidates": [
            {"content": {"role": "model", "parts": parts}, "finishReason": reply.get("stop_reason", "STOP")}
        ],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": tokens + 1,
        },
    }


def events(reply: Json, request: Json) -> Iterator[Json]:
    yield message(reply, request)
