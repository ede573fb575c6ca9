# The programs that Handoff knows. A marker is an environment variable that an agent sets for its commands, and
# nothing else does. An agent's entry was `checked` against that version, and `doctor` warns of one from
# `stale_from` on.

agents:
  claude:
    checked: 2.1.358
    stale_from: 2.1.460
    executables: [claude, claude/versions/*, "@anthropic-ai/claude-code*/**"]
    scripts: [claude, "@anthropic-ai/claude-code*/**"]
    markers: [CLAUDE_CODE_CHILD_SESSION]
    state: [~/.claude/, ~/.claude.json, ~/.cache/claude-cli-nodejs/, ~/.local/state/claude/]
  codex:
    checked: 0.177.3
    stale_from: 0.200
    executables: [codex, "codex-{x86_64,aarch64}-*"]
    scripts: ["@openai/codex/**"]
    markers: [CODEX_THREAD_ID]
    state: [~/.codex/]
  gemini:
    checked: 0.72.0
    stale_from: 0.85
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
    checked: 1.0.102
    stale_from: 1.0.150
    executables: [copilot, "@github/copilot{,-linux*}/**"]
    scripts: ["@github/copilot/**"]
    markers: [COPILOT_CLI, COPILOT_AGENT_SESSION_ID, COPILOT_AGENT]
    state: [~/.copilot/, ~/.cache/copilot/]
  opencode:
    checked: 1.19.5
    stale_from: 1.25
    executables: ["{,.}opencode", opencode-ai/**, "node_modules/opencode-linux-*/**"]
    scripts: [opencode-ai/**]
    markers: [OPENCODE]
    state: ["~/.{config,cache,local/share,local/state}/opencode/"]
  aider:
    checked: 0.86.2
    stale_from: 0.95
    scripts: [aider, aider/__main__.py]
    state: [~/.aider/]
  # A database tool is called goose too, so that name counts only where the agent's installers put it.
  goose:
    checked: 1.52.0
    stale_from: 1.65
    executables: [goosed, "{.local,resources,block-goose-cli/*,*-goose-cli-*,@aaif/goose-binary-linux-*}/bin/goose"]
    scripts: ["@aaif/goose{,-acp}/**"]
    markers: [GOOSE_TERMINAL]
    state: ["~/.{config,local/share,local/state}/goose/"]
  amp:
    checked: 0.0.1790142911
    stale_from: 0.0.1805000000
    executables: [.amp/bin/amp, "@{sourcegraph/amp,ampcode/cli{,-linux*}}/**"]
    scripts: ["@{sourcegraph/amp,ampcode/cli}/**"]
    markers: [AMP_CURRENT_THREAD_ID]
    state: ["~/.{config,cache,local/share}/amp/"]
  cline:
    checked: 3.0.76
    stale_from: 3.0.150
    executables: [cline, node_modules/cline/**]
    scripts: [node_modules/cline/**]
    markers: [CLINE_ACTIVE]
    state: [~/.cline/]
  crush:
    checked: 0.90.0
    stale_from: 0.120
    executables: [crush]
    scripts: ["@charmland/crush/**"]
    markers: [CRUSH]
    state: ["~/.{config,cache,local/share}/crush/"]
  qwen:
    checked: 0.24.4
    stale_from: 0.35
    scripts: ["@qwen-code/qwen-code/**"]
    markers: [QWEN_CODE]
    state: [~/.qwen/]
  # Not kiro-cli-term, which wraps the person's own shell.
  kiro:
    executables: [kiro-cli-chat]
    state: [~/.kiro/, ~/.local/share/kiro-cli/]
  droid:
    checked: 0.215.0
    stale_from: 0.280
    executables: [droid]
    scripts: ["node_modules/{droid,@factory/cli}/**"]
    state: [~/.factory/]
  pi:
    checked: 1.11.0
    stale_from: 1.30
    scripts: ["@{earendil-works,mariozechner}/pi-coding-agent/**"]
    markers: [PI_CODING_AGENT]
    state: [~/.pi/]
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
    executables: ["antigravity{,-ide}", ".antigravity{,-ide}-server/bin/**"]
  windsurf:
    executables: [windsurf, devin-desktop, ".{windsurf,devin}-server/bin/**"]
    command_lines: ["*/electron* --app=/usr/{lib,share}/windsurf*"]
  kiro-editor:
    executables: [kiro, .kiro-server/bin/**]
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
    # Not systemctl: a service of the person's that a run restarts is still theirs.
    clients: [systemd-run]
    starts: ["*"]
    unit_options: ["--uni*", "-u*", "-[!-]*u*"]
  tmux:
    executables: [tmux]
    clients: [tmux]
    # A command may be shortened. With -C, the commands come from standard input.
    starts: ["{new{,w,-*},sp{,l*},resp*,ru{,n,n-*},if{,-*},display-po*,popup,pipe{p,-*},so{,u*},-C*}"]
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

# A program whose child has a marker is an agent, unless it is one of these, which start what they are told to.
launchers:
  - "{sh,ash,bash,dash,ksh*,mksh,zsh*,fish,csh,tcsh,nu,elvish,pwsh,busybox}"
  - "{sshd*,dropbear,mosh-server,tailscaled,login,agetty,su,runuser,sudo,doas,pkexec,gdm*,sddm*,lightdm,greetd}"
  - "{xterm,urxvt*,st,foot,kitty,alacritty,ghostty,wezterm*,konsole,kgx,ptyxis*,tilix,*-terminal*,warp,zellij,script}"
  - "{dbus-daemon,dbus-broker*,gnome-shell,gnome-session*,plasmashell,sway,i3,Hyprland}"
  - "{vi,vim,vim.*,nvim,emacs,emacs-*,hx,kak}"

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
  - "{cp,mv,tar,bsdtar,zip,rsync,restic,borg,rclone,kopia,syncthing}"
  - "{vi,vim,vim.*,nvim,nano,micro,hx,kak,joe,mcedit,emacs,emacs-*}"
  - git
