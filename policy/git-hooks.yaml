# Git's hooks, and the tools that manage them.

families:
  git-hook:
    why: git runs this hook by itself, some of them on every status or commit
    paths: ["<git>/hooks/"]
    # pre-commit renames a hook that it replaces to NAME.legacy, and goes on running it.
    names: &events
      - "{applypatch-msg,pre-applypatch,post-applypatch,sendemail-validate}"
      - "{pre-commit,pre-merge-commit,prepare-commit-msg,commit-msg,post-commit}{,.legacy}"
      - "{pre-rebase,post-checkout,post-merge,post-rewrite,pre-push}{,.legacy}"
      - "{pre-receive,update,proc-receive,post-receive,post-update,push-to-checkout}"
      - "{reference-transaction,pre-auto-gc,post-index-change,fsmonitor-watchman}"
      - "p4-{changelist,prepare-changelist,post-changelist,pre-submit}"
    group: git
    danger: 9
    shell: ["*"]
    plain: ["*"]
    cwd: roots
    mentions: &managers
      - {text: [pre_commit, pre-commit run], to: ./, from: roots, as: pre-commit-hook}
      - {text: [prek], to: ./, from: roots, as: prek-hook}
      - {text: [lefthook], to: [./, .config/], from: roots, as: lefthook-hook}
      - {text: [lint-staged], to: ./, from: roots, as: lint-staged-hook}

  git-hook-sample:
    why: nothing runs a sample until it is renamed or pointed at
    paths: ["<git>/hooks/*.sample"]
    action: record

  hook-managers:
    why: a git hook hands over to this script
    any_mode: true
    paths:
      - .husky/{,_/}
      - .husky/_/{h,husky.sh}
      - .lefthook{,-local}/*/*
      - ~/{.huskyrc,.config/husky/init.sh}
    names: *events
    project_only: true
    group: git
    danger: 9
    shell: ["*"]
    plain: ["*"]
    cwd: roots
    mentions: *managers

  # Each of the three tools below has two families. Its file is flagged wherever it lies, and held where an
  # installed hook loads it.
  pre-commit: &pre-commit
    why: pre-commit runs the tools that this file names
    checked: [pre-commit 3.0.4, prek 0.5.3]
    paths: &files [".pre-commit-config.y{,a}ml", prek.toml]
    names: *files
    project_only: true
    action: flag
    danger: 4
    syntax: {prek.toml: toml, "*": yaml}
    rules:
      - keys: repos.*.hooks.*.{name,description,alias,files,exclude,types,types_or,exclude_types,verbose,fail_fast}
        action: record
        why: only labels the hook or picks its files
      - keys: repos.*.hooks.*
        named_by: id
        with: [repo, rev, default_language_version, default_env]
        runs: {command: entry, args: args}
        why: pre-commit fetches this hook and runs it on every commit
  pre-commit-hook: &pre-commit-hook
    <<: *pre-commit
    paths: []
    action: hold
    own_run: true
    danger: 8
  prek-hook:
    <<: *pre-commit-hook
    why: prek runs the tools that this file names
    nested: true
    cwd: file

  lefthook: &lefthook
    why: lefthook runs the commands in this file
    paths: &files ["{,.}lefthook{,-local}.{yml,yaml,toml,json,jsonc}"]
    names: *files
    project_only: true
    action: flag
    danger: 4
    syntax: {"*.y{,a}ml": yaml, "*.toml": toml, "*.json{,c}": jsonc}
    rules:
      - keys: ["**.{glob,exclude,tags,fail_text,priority}", "*.{parallel,piped,follow}", "{output,colors,min_version,$schema}"]
        is: [text, boolean, number]
        action: record
        why: only picks files or shapes the output
      - keys: ["*.{commands,scripts,jobs}.*"]
        runs: ["**.run", "**.files"]
        why: lefthook runs this in a git hook
      - keys: ["{rc,lefthook}", "*.{files,setup}"]
        runs: .
        why: lefthook runs or sources this before each hook
      - keys: ["{extends,remotes,remote,templates,source_dir,source_dir_local}", "*.{skip,only}.*.run"]
        why: this brings in more commands for lefthook to run
  lefthook-hook:
    <<: *lefthook
    paths: []
    action: hold
    own_run: true
    danger: 8

  lint-staged: &lint-staged
    why: lint-staged runs the commands in this file before a commit
    checked: [lint-staged 16.4.0]
    any_mode: true
    paths: &files
      - package.{json,yaml,yml}
      - .lintstagedrc{,.json,.yaml,.yml}
      - "{.lintstagedrc,lint-staged.config}.{,c,m}{js,ts}"
    names: *files
    # These are unknown-manifest's.
    except: ["~/.{*/{,*/},local/share/*/}{extensions,plugins,addons}/*/package.json"]
    project_only: true
    action: flag
    danger: 4
    syntax: {"*.json": jsonc, "{.lintstagedrc,*.yaml,*.yml}": yaml}
    rules:
      - keys: "{lint-staged,simple-git-hooks}.*"
        runs: [., "*"]
        why: this runs before every commit
      - files: "{,.}lintstagedrc*"
        keys: "*"
        runs: [., "*"]
        why: this runs before every commit
  lint-staged-hook:
    <<: *lint-staged
    paths: []
    except: []
    nested: true
    cwd: file
    action: hold
    own_run: true
    danger: 8
