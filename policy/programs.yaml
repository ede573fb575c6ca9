# The programs that Handoff knows. A marker is an environment variable that an agent sets for its commands, and
# nothing else does.

agents:
  claude:
    executables: [claude, claude/versions/*, "@anthropic-ai/claude-code*/**"]
    scripts: [claude, "@anthropic-ai/claude-code*/**"]
    markers: [CLAUDE_CODE_CHILD_SESSION]
    state: [~/.claude/, ~/.claude.json, ~/.cache/claude-cli-nodejs/, ~/.local/state/claude/]
  codex:
    executables: [codex, "codex-{x86_64,aarch64}-*"]
    scripts: ["@openai/codex/**"]
    markers: [CODEX_THREAD_ID]
    state: [~/.codex/]
  gemini:
    scripts: ["@google/gemini-cli/**"]
    markers: [GEMINI_CLI]
    state: [~/.gemini/]
  cursor:
    executables: [cursor-agent, cursor-agent/versions/**]
    scripts: [cursor-agent/versions/**]
    markers: [CURSOR_AGENT]
    state: [~/.cursor/, ~/.config/cursor/]
  antigravity:
    executables: [agy]
    markers: [ANTIGRAVITY_AGENT]
    state: [~/.gemini/]
  copilot:
    executables: ["@github/copilot{,-linux*}/**"]
    scripts: ["@github/copilot/**"]
    markers: [COPILOT_CLI, COPILOT_AGENT_SESSION_ID, COPILOT_AGENT]
    state: [~/.copilot/, ~/.cache/copilot/]
  opencode:
    executables: ["{,.}opencode", opencode-ai/**, "node_modules/opencode-linux-*/**"]
    scripts: [opencode-ai/**]
    markers: [OPENCODE]
    state: ["~/.{config,cache,local/share,local/state}/opencode/"]
  aider:
    scripts: [aider, aider/__main__.py]
    state: [~/.aider/]
  # A database tool is called goose too, so the command is known by its marker alone.
  goose:
    executables: [goosed]
    markers: [GOOSE_TERMINAL]
    state: ["~/.{config,local/share,local/state}/goose/"]
  amp:
    executables: [.amp/bin/amp]
    scripts: ["@{sourcegraph/amp,ampcode/cli}/**"]
    markers: [AMP_CURRENT_THREAD_ID]
    state: ["~/.{config,cache,local/share}/amp/"]
  cline:
    executables: [cline, node_modules/cline/**]
    scripts: [node_modules/cline/**]
    markers: [CLINE_ACTIVE]
    state: [~/.cline/]
  # The convention that several agents share, and what `handoff run` sets.
  agent:
    markers: [AI_AGENT, HANDOFF_RUN]

# Editors whose own processes save files for both the person and a built-in agent.
editors:
  vscode:
    executables:
      - "{code,code-insiders,code-oss,codium,codium-insiders}"
      - ".{vscode,vscodium}-server{,-insiders}/{bin,cli}/**"
    # Under a distribution's shared Electron. The main process names the application, and the others its URL scheme.
    command_lines:
      - "*/electron* /usr/{lib,share}/{code,code-oss,vscodium,codium}/*"
      - "*/electron* --standard-schemes=vscode-webview*"
  code-server:
    executables: ["code-server{,-[0-9]*}/lib/node"]
    scripts: ["code-server{,-[0-9]*}/{out/node,lib/vscode/out}/**", "{lib,share,node_modules}/code-server"]
  cursor-editor:
    executables: [cursor, .cursor-server/bin/**]
    command_lines: ["*/electron* --app=/usr/share/cursor/*"]
  antigravity-editor:
    executables: [antigravity, .antigravity-server/bin/**]
  windsurf:
    executables: [windsurf, .windsurf-server/bin/**]
    command_lines: ["*/electron* --app=/usr/{lib,share}/windsurf*"]
  zed:
    executables: [zed-editor, .zed_server/*]
  jetbrains:
    executables: ["bin/{idea,pycharm,webstorm,goland,clion,rider,rubymine,phpstorm,rustrover}", jbr/bin/java]

# The process in which an editor runs its extensions. It may approve, and all that it starts is mixed and may not.
extension_hosts:
  # On a server, and on the desktop.
  command_lines: ["* --type=extensionHost*", "* --inspect-port=0*"]
  # Source Control's git, and the command with which Handoff's extension rejects. These write as the host if it starts
  # them itself, with one of the markers.
  tools: [git, handoff]
  markers: [VSCODE_GIT_COMMAND, HANDOFF_EXTENSION]

# Programs that write on request, outside the lineage of whoever asked.
deputies:
  docker:
    executables: [dockerd, rootlesskit]
    descendants: true
  containerd:
    executables: [containerd, containerd-shim*]
    descendants: true
    clients: [docker, docker-compose]
    sockets: [docker.sock]
  podman:
    executables: [podman]
  conmon:
    executables: [conmon]
    descendants: true
    clients: [podman]
    sockets: [podman.sock]
  virtiofsd:
    executables: [virtiofsd]
  systemd:
    executables: [systemd]
    units: [run-*]
  tmux:
    executables: [tmux]
  screen:
    executables: [screen, "screen-[0-9]*"]
  cron:
    executables: [cron, crond]
    descendants: true
  at:
    executables: [atd]
    descendants: true

# How to read the command line of one of those clients. Compose gives a terminal unasked.
container_words:
  groups: [container, compose]
  run: [run]
  exec: [exec]
  start: [start, restart, up]
  terminal: ["--tty{,=true}", "-{,[diP],[diP][diP]}t*", compose]
  detach: ["--detach{,=true}", "-{,[itP],[itP][itP]}d*"]

# These are known by the script that they run.
interpreters: [node, nodejs, bun, deno, python, "python[0-9]*", electron, "electron[0-9]*"]

# These write out files that others made.
checkout_tools: [git]

# These two lists only say which files are reviewed together. They grant no trust.
copy_tools: [mkdir, cp, mv, rsync, scp, tar, bsdtar, unzip, 7z, 7zz, cpio]
installers: [python, "python[0-9]*", pypy*, uv, conda, mamba, micromamba, pixi]

# These show or copy a held file and run nothing of it. They count only where root owns them.
viewers:
  - handoff
  - "{cat,tac,head,tail,less,more,most,bat,batcat,nl,wc,file,strings,od,xxd,hexdump,jq}"
  - "{grep,rg,ag,diff,cmp,md5sum,sha1sum,sha256sum,sha512sum,b2sum}"
  - "{cp,mv,tar,bsdtar,zip,rsync,restic,rclone,kopia,syncthing}"
  - "{vi,vim,vim.*,nvim,nano,micro,hx,kak,joe,mcedit,emacs,emacs-*}"
  - git
