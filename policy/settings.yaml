# What Handoff watches and how it behaves. These files are compiled in: to change a key, put it in a file in
# /etc/handoff/policy.d. See handoff-policy(5).

watch: ["~", /tmp, /var/tmp, /dev/shm]
homes: [/home/*, /var/home/*, /root]

mode: enforce
strict: false
approval: user
ask: true
park: true

checkpoints: true
checkpoint_limits:
  age: 14d
  size: 4G
  file_size: 16M

retention:
  age: 90d
  size: 1G

# Other people's packages. A family that is `project_only` has no files there.
installed:
  - "{node_modules,site-packages,dist-packages}"
  - "{.cargo/{registry,git},.rustup,go/pkg/mod,.cache/{uv,pre-commit,copilot/pkg},.bun/install,.npm}"
  - "{.claude/plugins,.codex/.tmp}"
  - ".{vscode,vscodium,cursor,windsurf,devin,kiro,antigravity{,-ide}}{,-server,-insiders}/extensions"
  - "{.vscode-oss,share/code-server}/extensions"
  - &images ".local/share/{containers/storage,docker}" # of rootless container engines

# Packages also ship editor and agent settings, which nothing loads there. They are checked if something does.
dormant:
  paths:
    - node_modules
    - "{.cargo/{registry,git},go/pkg/mod,.cache/uv,.bun/install}"
    - "{.claude/plugins/marketplaces,.codex/.tmp}"
    - *images
  except: [node_modules/.bin]

# A directory that holds one of these is a project's top. Editors load what appears there at once, so every open in it
# is checked.
project_markers: [.git]

# A file that has the name of a command in one of these shadows it.
command_directories: [/usr/bin, /usr/sbin, /usr/local/bin, /usr/local/sbin, /bin, /sbin]
# So does one with any of these names, installed or not, because an agent may pick them without a review: in a stock hook,
# a git key or a variable.
commands:
  - "{git-lfs,git-credential-{libsecret,manager,oauth}}"
  - "{less,more,most,delta,diff-so-fancy,vi,vim,nvim,nano,emacs}"

# Sockets through which a process can act outside its sandbox. $R is /run/user/$UID.
sockets:
  # Containers and virtual machines
  - /run/{docker.sock,podman/podman.sock,containerd/containerd.sock}
  - $R/{docker.sock,podman/podman.sock}
  - ~/.docker/desktop/docker.sock
  - /run/libvirt/{libvirt,virtqemud}-sock
  - /var/{lib/lxd,snap/lxd/common/lxd,lib/incus}/unix.socket
  # The user's service manager
  - $R/{bus,systemd/private}
  # Typing into the user's terminals
  - /tmp/tmux-$UID/*
  - /run/screen/S-*/*
  - /tmp/.X11-unix/X*
  # Editors
  - "{$R,/tmp}/vscode-{ipc,git}-*.sock"
  - $R/vscode-*-main.sock
  # Keys
  - /tmp/ssh-*/agent.*
  - ~/.ssh/agent/s.*
  - $R/{keyring/ssh,gcr/ssh,openssh_agent,gnupg/S.gpg-agent*}
refuse_sockets: false

sandbox:
  write: []
  read: [~/.gitconfig, "~/.config/git/{config,ignore,attributes}"]
  hide: []

shapes:
  git:
    names: [.git]
    contains:
      - all: [HEAD, objects, refs]
      - all: [HEAD, commondir]
    anchor: HEAD
  venv:
    contains: [pyvenv.cfg, conda-meta]
    anchor: pyvenv.cfg
    environment: true
