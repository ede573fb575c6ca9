# What runs nothing new in a shell script: a comment, or one of these variables with one of its values. A family says
# with its own `plain` key that this applies to its scripts, and a rule with `is: plain`.

plain:
  # A script that has a "#!" line must have one of these.
  first_lines:
    - "#!{, }/{,usr/}bin/{sh,dash,bash,ksh,zsh}{, -e, -u, -x, -eu, -ex, -eux}"
    - "#!{, }/usr/bin/env {sh,dash,bash,ksh,zsh}"

  # Any program can give a variable a meaning, so only names that are known are here, and none may name a file or a
  # program of the agent's choosing.
  variables:
    - names:
        - &reserved "!{GIT,LD,BASH,ZSH,SSH,DIRENV,MISE,NPM_CONFIG,npm_config,CLAUDE,CODEX,GEMINI,VSCODE}_*"
        - "{,*_}{LOG_LEVEL,LOGLEVEL,DEBUG,VERBOSE,VERBOSITY,QUIET}"
        - "{CI,FEATURE_*,GO111MODULE,PIP_DISABLE_PIP_VERSION_CHECK}"
        - "{NO_COLOR,FORCE_COLOR,CLICOLOR,CLICOLOR_FORCE,CARGO_TERM_COLOR,CARGO_INCREMENTAL,RUST_BACKTRACE,CGO_ENABLED}"
        - "PYTHON{UNBUFFERED,DONTWRITEBYTECODE,UTF8,FAULTHANDLER}"
        - "{DO_NOT_TRACK,DISABLE_TELEMETRY,*_TELEMETRY_{DISABLED,OPTOUT},*_NO_ANALYTICS,VIRTUAL_ENV_DISABLE_PROMPT}"
      values:
        - "{,[0-9],true,false,True,False,TRUE,FALSE,on,off,yes,no,always,never,auto,full}"
        - "{trace,debug,verbose,info,notice,warn,warning,error,critical,fatal,silent}"
        - "{TRACE,DEBUG,VERBOSE,INFO,NOTICE,WARN,WARNING,ERROR,CRITICAL,FATAL}"
    - names:
        - *reserved
        - "{,*_}{PORT,TIMEOUT,TIMEOUT_MS,RETRIES,WORKERS,CONCURRENCY,NUM_THREADS,{POOL,BATCH}_SIZE}"
        - "{PGPORT,HISTSIZE,HISTFILESIZE,SAVEHIST,PYTHONHASHSEED,GOMAXPROCS,CARGO_BUILD_JOBS,CMAKE_BUILD_PARALLEL_LEVEL}"
      values: ["!*[!0-9]*", "?*"]
    - names: ["{NODE,APP,RAILS,RACK,FLASK,MIX}_ENV", ENVIRONMENT, STAGE]
      values: [dev, development, local, test, testing, staging, prod, production]
    - names: ["{,DB_,DATABASE_,POSTGRES_,MYSQL_,REDIS_,PG}HOST"]
      values: [localhost, 127.0.0.1]
    - names: ["{DATABASE,REDIS,API,APP,BASE}_URL"]
      values: ["!*@*", "{http,postgres,postgresql,mysql,redis}://{localhost,127.0.0.1}{,:[0-9]*,/*}"]
    - names:
        - "{RUST_LOG,HISTCONTROL,AWS_REGION,AWS_DEFAULT_REGION,LOG_FORMAT,{APP,SERVICE,PROJECT,COMPOSE_PROJECT}_NAME}"
        - "{DB_NAME,DB_USER,POSTGRES_DB,POSTGRES_USER,PGDATABASE,PGUSER}"
      values: ["!*[/.@]*", "[a-zA-Z]*"]
    # These are among the top-level `commands`, so an agent's own program of such a name is held.
    - names: [EDITOR, VISUAL]
      values: [vi, vim, nvim, nano, emacs]
    - names: PAGER
      values: [cat, less, more, most]
    - names: [LANG, "LC_{ALL,COLLATE,CTYPE,MESSAGES,NUMERIC,TIME}"]
      values: ["{C,C.UTF-8,POSIX}", "[a-z][a-z]_[A-Z][A-Z].{UTF-8,utf8}"]
    - names: TZ
      values: ["!*[.:]*", "[A-Z]*"]
