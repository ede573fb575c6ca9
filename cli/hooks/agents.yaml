# Each agent's machine-wide hook. This file is compiled into the command; docs/agent-hooks.md describes the result.
#
#   conversation  The key of the conversation's id in what the hook reads.
#   reply         What the hook prints. @TEXT@ and @EVENT@ become JSON strings.
#   files         What is installed, in this order. @PROGRAM@ and @SOCKET@ become paths, and @TELL@ a shell command.
#     format      whole: the file is ours. json: `text` is an element of the array `at`. toml: `text` is appended.
#     empty       What a shared file starts as. It is deleted when only that is left, so the layout is an unusual one.
#     marker      What tells our text from an administrator's, if not "agent-hooks tell".
#   switches      Settings that turn the hook off. `files` are patterns, and `value` is "true" unless it is given.
#
# Some agents hide a tool's result if a hook fails, so no command may fail even when the program is gone.

claude:
  conversation: session_id
  reply: '{"hookSpecificOutput": {"hookEventName": @EVENT@, "additionalContext": @TEXT@}}'
  files:
    - path: /etc/claude-code/managed-settings.d/50-handoff.json
      format: whole
      text: |
        {
          "hooks": {
            "PostToolUse": [
              {"hooks": [{"type": "command", "command": "@TELL@ PostToolUse || true", "timeout": 10}]}
            ],
            "PostToolUseFailure": [
              {"hooks": [{"type": "command", "command": "@TELL@ PostToolUseFailure || true", "timeout": 10}]}
            ]
          }
        }
  switches:
    - files: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d/*.json]
      syntax: jsonc
      key: disableAllHooks

codex:
  conversation: session_id
  reply: '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": @TEXT@}}'
  files:
    - path: /etc/codex/requirements.toml
      format: toml
      empty: "# Created by Handoff.\n"
      text: |
        [[hooks.PostToolUse]]
        [[hooks.PostToolUse.hooks]]
        type = "command"
        command = "@TELL@ || true"
        timeout = 10
  switches:
    - files: [/etc/codex/requirements.toml, /etc/codex/config.toml, ~/.codex/config.toml]
      syntax: toml
      key: features.hooks
      value: "false"

gemini:
  conversation: session_id
  reply: '{"hookSpecificOutput": {"hookEventName": "AfterTool", "additionalContext": @TEXT@}}'
  files:
    - path: /etc/gemini-cli/settings.json
      format: json
      empty: "{ \n}\n"
      at: [hooks, AfterTool]
      text: '{"hooks": [{"name": "handoff", "type": "command", "command": "@TELL@ || true", "timeout": 10000}]}'
  switches:
    - files: [/etc/gemini-cli/settings.json, /etc/gemini-cli/system-defaults.json, ~/.gemini/settings.json]
      syntax: jsonc
      key: hooksConfig.enabled
      value: "false"
    - files: [/etc/gemini-cli/settings.json, /etc/gemini-cli/system-defaults.json, ~/.gemini/settings.json]
      syntax: jsonc
      key: hooksConfig.disabled
      value: handoff

copilot:
  conversation: sessionId
  reply: '{"additionalContext": @TEXT@}'
  files:
    - path: /etc/github-copilot/policy.d/50-handoff.json
      format: whole
      text: |
        {
          "version": 1,
          "hooks": {
            "postToolUse": [{"type": "command", "bash": "@TELL@ || true", "timeoutSec": 10}]
          }
        }

cursor:
  conversation: conversation_id
  reply: '{"additional_context": @TEXT@}'
  files:
    - path: /etc/cursor/hooks.json
      format: json
      empty: "{ \"version\": 1\n}\n"
      at: [hooks, postToolUse]
      text: '{"command": "@TELL@ || true", "timeout": 10}'

opencode:
  conversation: sessionID
  reply: '{"text": @TEXT@}'
  files:
    - path: /etc/opencode/handoff-plugin.js
      format: whole
      text: |
        // After each tool call, adds what `handoff agent-hooks tell` says to the tool's result.
        import { execFile } from "node:child_process";

        const tell = (sessionID) =>
          new Promise((resolve) => {
            const args = ["--socket", "@SOCKET@", "agent-hooks", "tell", "opencode"];
            const child = execFile("@PROGRAM@", args, { timeout: 10000 }, (_, output) => resolve(output));
            child.stdin.on("error", () => {});
            child.stdin.end(JSON.stringify({ sessionID }));
          });

        export const Handoff = async () => ({
          "tool.execute.after": async ({ sessionID }, result) => {
            try {
              const { text } = JSON.parse(await tell(sessionID));
              if (Array.isArray(result.content)) result.content.push({ type: "text", text });
              else result.output += `\n\n${text}`;
            } catch {
              // There was nothing to tell. An exception would fail the tool call.
            }
          },
        });
    - path: /etc/opencode/opencode.json
      format: json
      empty: "{ \n}\n"
      at: [plugin]
      marker: /etc/opencode/handoff-plugin.js
      text: '"file:///etc/opencode/handoff-plugin.js"'
