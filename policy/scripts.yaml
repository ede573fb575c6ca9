# Scripts that a trigger runs or sources. They have no place of their own: references lead to them.

families:
  script: &script
    why: a hook, task or start-up file runs this script
    danger: 7
    # An agent has to be able to try the scripts that it edits.
    own_run: true
    milder: project-script
    variables: dotenv-loaded
    shell: ["!*.{py,js,mjs,cjs,ts,mts,rb,pl,php,lua,go,jar,awk,json,yaml,yml,toml}", "*"]
    plain: ["*.{sh,bash,zsh}", "{,.}{{bash,zsh}rc,{,z}profile,zshenv,bash_{profile,aliases},aliases,envrc,envrc.local}"]
    cwd: roots
    # Installed packages and the system's own files are no triggers, whoever runs them.
    except:
      - "{node_modules,site-packages}/**"
      - "{.venv,venv}/bin/*"
      - /{usr,bin,sbin,lib,lib64,etc,proc,sys}/**
      - /dev/{*,fd/*}

  project-script:
    <<: *script
    why: a task or install step runs this script when you ask for it
    action: flag
    danger: 2

  agent-script:
    <<: *script
    why: an agent's hook or server runs this script, outside the agent's sandbox
    own_run: false

  package-script:
    why: a hook, task or start-up file runs this script of the package
    checked: [npm 11.19.1]
    danger: 7
    own_run: true
    any_mode: true
    except: [node_modules/**]
    cwd: file
    syntax: jsonc
    picks: [scripts., scripts.pre, scripts.post]
    rules:
      - &package-script
        keys: scripts.*
        values: ["*lint-staged*"]
        runs: .
        refers: {to: ./, as: lint-staged-hook}
        why: a hook, task or start-up file runs this by its name
      - {<<: *package-script, values: ["*"], refers: []}

  nix-shell:
    why: direnv builds this environment, and runs its shellHook, when you enter the directory
    checked: [direnv 2.32.1]
    danger: 7
    own_run: true
    any_mode: true
