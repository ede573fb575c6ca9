# What runs in a new shell, on changing directory, and at login.

families:
  shell-rc:
    why: every new shell or session runs this file
    any_mode: true
    paths:
      - ~/.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,bash_completion,bashrc.d/*,profile}
      - ~/.z{shenv,shrc,profile,login,logout}
      - ~/.config/fish/{config.fish,{conf.d,functions,completions}/*.fish}
      - ~/{.tmux.conf,.config/tmux/tmux.conf}
      - ~/.{xprofile,xsessionrc,xsession,xinitrc,ssh/rc}
    danger: 9
    shell: ["*"]
    plain: ["!*{fish,tmux}*", "*"]

  direnv:
    why: direnv runs this file when you enter the directory, and an agent can run direnv allow too
    checked: [direnv 2.32.1]
    any_mode: true
    paths: [.envrc, ~/.direnvrc, "~/.config/direnv/{direnvrc,lib/*.sh}"]
    danger: 8
    shell: ["*"]
    plain: ["*"]
    approvers: {direnv: [allow, permit, grant]}

  direnv-trust:
    why: this tells direnv to run an .envrc without asking
    any_mode: true
    paths: [~/.local/share/direnv/allow/*, "~/.config/direnv/{direnv,config}.toml"]
    action: flag
    danger: 3

  mise:
    why: mise applies this file when you enter the directory, and goes on trusting it after an edit
    checked: [mise 2026.4.3]
    paths:
      - "{,.}mise{,.*}.toml"
      - "{.mise,mise}/{config{,.*}.toml,conf.d/*.toml}"
    danger: 7
    syntax: toml
    rules:
      - keys: ["tools.*{,.version,.[0-9]*}"]
        values: ['!*[:\{/]*', "*"]
        action: record
        why: a version
      - keys: "tasks.*{,.run,.run.*,.[0-9]*}"
        is: text
        action: record
        why: runs only when you ask for it
      - keys: "{tasks,task_config}.**"
        values: ['*\{[\{%]*exec*']
        why: mise runs the command in this template when it lists the tasks, as for a completion
      - keys: [tasks, task_config, min_version, $schema]
        action: record
        why: runs only when you ask for it
      - keys: hooks.*
        runs: [., run, script, "[0-9]*"]
        why: mise runs this when you enter or leave the directory
      - keys: env._.source
        refers: {to: $value, from: base, tilde: true, as: script}
        why: mise runs this script when you enter the directory
      - keys: env.*
        is: plain
        action: record
        why: a plain value
      - keys: env.*
        why: your shell gets this variable when you enter the directory
      - keys: [tools.*, "*"]
        why: this can make mise fetch or run code

  tool-versions:
    why: mise applies this file when you enter the directory, without asking whether you trust it
    checked: [mise 2026.4.3]
    paths: [.tool-versions]
    danger: 7
    syntax: lines
    rules:
      # Even in a comment.
      - keys: line
        values: ['*\{[\{%]*']
        why: mise runs the commands in a template
      - keys: line
        values: ["!#*", "*path:*"]
        why: your shell takes this tool from that directory

  ssh:
    why: ssh, and so git fetch, runs the commands in this file
    paths: [~/.ssh/config]
    danger: 8
    syntax: sshconfig
    rules:
      - keys: "{proxycommand,pkcs11provider,securitykeyprovider,knownhostscommand}"
        values: [none, internal]
        action: record
        why: turns it off
      - keys: ["{proxy,local,knownhosts}command", match.exec]
        runs: .
        why: ssh runs this on your machine when it connects
      - keys: ["*provider", xauthlocation]
        why: ssh loads or runs this file when it connects
      - keys: include
        values: ["*%*"]
        why: ssh reads more configuration from a path that it works out as it connects
      - &include
        keys: include
        values: ["/*", "~*"]
        followed: true
        refers: {to: $value, tilde: true, globs: true, as: ssh}
        why: ssh reads more configuration from here
      # A relative path starts at ~/.ssh, wherever the file that says it lies.
      - <<: *include
        values: ["*"]
        refers: {to: ~/.ssh/$value, tilde: true, globs: true, as: ssh}

  # Holding this file would lock its owner out.
  ssh-keys:
    why: whoever has one of these keys can log in as you
    paths: ["~/.ssh/authorized_keys{,2}"]
    action: flag
    danger: 6
    syntax: lines
    rules:
      - keys: line
        values: ["!#*", "*"]
        why: whoever has this key can log in as you

  login-units:
    why: systemd starts your user services at login
    paths: ["~/.{config,local/share}/systemd/user{,.control}/**/*.{service,socket,timer,path,target,mount,conf}", ~/.config/systemd/user.conf]
    danger: 8
    syntax: systemd
    rules:
      - keys: "*.Exec*"
        strip: ["-", "@", "+", ":"]
        runs: .
        why: systemd runs this, outside any agent's sandbox
      - keys: ["*.{,Default,Manager}Environment*", "*.{Bind,BindReadOnly}Paths", "*.{RootDirectory,RootImage,StandardInput*}"]
        why: this can change what a service of yours runs

  login-desktop:
    why: your desktop runs this at login, or when the application is asked for
    paths: ["~/.{config/autostart,local/share/applications}/*.desktop", ~/.local/share/dbus-1/services/*.service]
    danger: 8
    syntax: desktop
    rules:
      - keys: "*.Exec"
        runs: .
        why: your desktop runs this, outside any agent's sandbox

  login-environment:
    why: every program in your session gets these variables, and some of them load code
    paths: [~/.config/environment.d/*.conf, ~/.ssh/environment]
    danger: 8
    syntax: env
    rules:
      - keys: "*"
        is: plain
        action: record
        why: a plain value
      - keys: "*"
        why: every program in your session gets this variable

  path-shadow:
    why: this directory comes before the system's in PATH, so typing the name runs this file
    paths: ["~/{.local/,.cargo/,go/,}bin/*"]
    unless_shadowing: flag
    danger: 7
    own_run: true

  # Distributions package many of npm's tools too, so here only the commands that scripts take for granted count.
  path-shadow-npm:
    why: hooks and npm scripts find this before the system's command of the same name
    paths: [node_modules/.bin/]
    names:
      - "{sh,bash,dash,zsh,env,git,ssh,sudo,node,npm,npx,python,python3,perl,make,cc,gcc,curl,wget,tar,gzip,docker}"
      - "{awk,basename,cat,chmod,cp,cut,date,diff,dirname,echo,find,grep,head,id,ln,ls,mkdir,mktemp,mv,pwd}"
      - "{readlink,realpath,rm,sed,sleep,sort,tail,tee,test,touch,tr,true,uname,uniq,wc,xargs}"
    danger: 7
    own_run: true
