"""A scripted model on loopback: it has an agent run shell commands, one a turn, and then says that it is done.

    model.py PORT COMMAND_FILE

Each request is appended, as a line, to COMMAND_FILE.requests. A line "--" in COMMAND_FILE starts a further command.
For Anthropic's API, a command that is the JSON ["TOOL", INPUT] calls that tool of the agent's instead.

It speaks as much of three streaming APIs as the agents need: Anthropic's Messages, OpenAI's Responses and Gemini's.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Iterator

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
# The agents' names for their shell tool, and its input.
SHELLS = {
    "bash": lambda command: {"command": command, "description": "Set up"},
    "run_shell_command": lambda command: {"command": command},
    "shell": lambda command: {"command": command},
    "run_commands": lambda command: {"commands": [command]},
    "execute": lambda command: {
        "command": command,
        "summary": "Set up",
        "riskLevel": "low",
        "riskLevelReason": "A test",
    },
}


def messages(request: dict, commands: list[str]) -> Iterator[dict]:
    shell = next((tool["name"] for tool in request.get("tools", []) if tool["name"].lower() in SHELLS), None)
    done = json.dumps(request["messages"]).count('"type": "tool_result"')
    calls = shell and commands[done:]
    if calls:
        command = commands[done]
        tool, given = json.loads(command) if command.startswith('["') else (shell, SHELLS[shell.lower()](command))
        block = {"type": "tool_use", "id": f"toolu_{done + 1}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}

    message = {
        "id": f"msg_{done + 1}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [],
    }
    yield {"type": "message_start", "message": message | {"usage": USAGE}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": USAGE}
    yield {"type": "message_stop"}


def responses(request: dict, commands: list[str]) -> Iterator[dict]:
    done = sum(item.get("type") == "function_call_output" for item in request["input"])
    if not commands[done:]:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    else:
        arguments = json.dumps({"cmd": commands[done]})
        item = {"type": "function_call", "call_id": f"call_{done + 1}", "name": "exec_command", "arguments": arguments}

    yield {"type": "response.created", "response": {"id": "resp_1"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "resp_1", "usage": USAGE}}


def gemini(request: dict, commands: list[str]) -> Iterator[dict]:
    done = json.dumps(request["contents"]).count('"functionResponse"')
    part = {"text": "Done."}
    if request.get("tools") and commands[done:]:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": commands[done]}}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


APIS = {"/messages": messages, "/responses": responses, ":streamGenerateContent": gemini}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = next((api for end, api in APIS.items() if self.path.partition("?")[0].endswith(end)), None)
        if not api:
            self.send_error(404)
            return

        with open(f"{sys.argv[2]}.requests", "a") as log:
            log.write(json.dumps(json.loads(body)) + "\n")

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(json.loads(body), Path(sys.argv[2]).read_text().split("\n--\n")):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    print("ready", flush=True)
    server.serve_forever()
