# The editors that can have Handoff's extension.
#
# command     a name in PATH, or a glob in the home, of which the newest match counts
# extensions  where it may list those that it has; "../" starts from the command's directory

editors:
  VS Code: {command: code, extensions: [~/.vscode/extensions]}
  VS Code Insiders: {command: code-insiders, extensions: [~/.vscode-insiders/extensions]}
  Code - OSS: {command: code-oss, extensions: [~/.vscode-oss/extensions]}
  VSCodium: {command: codium, extensions: [~/.vscode-oss/extensions]}
  Cursor: {command: cursor, extensions: [~/.cursor/extensions]}
  Windsurf: {command: windsurf, extensions: [~/.windsurf/extensions]}
  Antigravity: {command: antigravity, extensions: [~/.antigravity/extensions]}
  code-server:
    command: code-server
    extensions: [~/.local/share/code-server/extensions, ../share/code-server/extensions]
  VS Code's remote server:
    command: ~/.vscode-server/{bin/*,cli/servers/*/server}/bin/code-server
    extensions: [~/.vscode-server/extensions]
  VSCodium's remote server:
    command: ~/.vscodium-server/bin/*/bin/codium-server
    extensions: [~/.vscodium-server/extensions]
  Cursor's remote server:
    command: ~/.cursor-server/{bin/*,bin/*/*,cli/servers/*/server}/bin/cursor-server
    extensions: [~/.cursor-server/extensions]

# A command here only passes its arguments on, to a remote window or from WSL to Windows.
not_in: ["*/remote-cli/*", "/mnt/?/*"]
