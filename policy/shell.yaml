# What the reader of shell scripts knows about other programs, so that it can follow a script to the files that it runs.
# In each list the first entry that fits decides.

shell:
  # Their first operand, or the text after -c, is read as shell too.
  shells: [sh, ash, bash, dash, ksh, mksh, zsh, fish]

  # These run the command in their arguments.
  wrappers:
    - {names: [nohup, setsid]}
    - {names: env, with_value: [-u, -C]}
    - {names: nice, with_value: -n}
    - {names: sudo, with_value: [-u, -g]}
    - {names: timeout, with_value: [-k, -s], operands: 1}
    - {names: xargs, with_value: [-I, -L, -n, -P, -d]}
    - {names: [bunx, npx, uvx], with_value: -p}
    - {names: npm, verbs: exec, with_value: -p}
    - {names: uv, verbs: run, with_value: -p}
    - {names: bundle, verbs: exec}
    - {names: poetry, verbs: run}
    - {names: pnpm, verbs: [exec, dlx]}
    - {names: yarn, verbs: [exec, run]}
    - {names: [pnpm, yarn]}

  # These run the file that is their first operand.
  interpreters:
    - names: [node, nodejs, tsx, ts-node, bun, deno, perl, ruby, php, lua]
      versioned: python
      verbs: run
      with_value: [-W, -X, -r, --require, --import]
      no_script: ["-", -c, -m, -e, -p, --eval, --print, --test]

  # direnv's functions that load a file.
  functions:
    - {names: [source_env, source_env_if_exists], does: source}
    - {names: [source_up, source_up_if_exists], does: source, default: ../.envrc, only_default: true}
    - {names: [dotenv, dotenv_if_exists], does: read, default: .env}

  # These find the files that they run by themselves.
  loaders:
    - &package
      names: [npm, pnpm, yarn, bun]
      verbs: [run, run-script]
      directory: [--prefix, -C, --dir, --cwd]
      files: package.json
      takes: key
      as: package-script
    - {<<: *package, verbs: []}
    - {<<: *package, names: node, verbs: --run}
    - {<<: *package, names: [npm-run-all, run-s, run-p], verbs: [], takes: keys}
    - &nix {names: use, verbs: nix, files: [shell.nix, default.nix], as: nix-shell}
    - {<<: *nix, names: use_nix, verbs: []}
    - &flake {names: use, verbs: flake, files: [flake.nix, flake.lock], as: nix-shell}
    - {<<: *flake, names: use_flake, verbs: []}

  # Scripts build paths from what these print.
  outputs:
    - {names: git, with: [rev-parse, --show-toplevel], prints: root}
    - {names: dirname, prints: parent}
    - {names: [realpath, readlink], prints: path}
    - {names: ls, prints: names}
    - {names: find, prints: files}

  # The session, an editor or an agent sets these.
  variables:
    XDG_CONFIG_HOME: ~/.config
    XDG_DATA_HOME: ~/.local/share
    userHome: "~"
    workspaceFolder: <root>
    workspaceRoot: <root>
    CLAUDE_PROJECT_DIR: <root>
    CURSOR_PROJECT_DIR: <root>
    GEMINI_PROJECT_DIR: <root>
    QWEN_PROJECT_DIR: <root>
    FACTORY_PROJECT_DIR: <root>
