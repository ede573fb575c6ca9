# Files of variables. A project's own settings are in them too, so only those that are known to run things count.

families:
  dotenv: &dotenv
    why: several agents load this file at their start, and some variables make the programs that they start run code
    checked: [direnv 2.32.1, yarn 4.19.0]
    paths: [".env{,.local,.yarn}", ~/.aider/oauth-keys.env]
    project_only: true
    any_mode: true
    danger: 7
    syntax: env
    rules:
      - &plain {keys: "*", is: plain, action: record, why: a plain value}
      - &empty {keys: "*", values: [""], action: record, why: empty}
      - &data
        keys:
          - "GIT_{{AUTHOR,COMMITTER}_{NAME,EMAIL,DATE},COMMIT{,_SHA,_HASH}}"
          - "GIT_{SHA,HASH,REV,REVISION,REF,BRANCH,TAG,VERSION}"
          - "GIT_{USER,USERNAME,EMAIL,PASSWORD,PAT,TOKEN,URL,PROVIDER,REPO{,SITORY}{,_URL},TERMINAL_PROMPT}"
          - "{GIT,LD}_*{_KEY,_ID,_SECRET,_TOKEN}"
        action: record
        why: only data
      - &node
        keys: NODE_OPTIONS
        words:
          - "!*[!a-z0-9_=-]*"
          - "--max{-old-space-,_old_space_,-semi-space-,-http-header-}size=*"
          - "--{dns-result-order,unhandled-rejections}=*"
          - "--{no-warnings,no-deprecation,trace-warnings,trace-deprecation,enable-source-maps}"
          - "--{openssl-legacy-provider,experimental-vm-modules}"
        action: record
        why: loads no code
      - &runs
        keys:
          # Any program, and the shells
          - "{PATH,HOME,LD_*,GCONV_PATH,GLIBC_TUNABLES,OPENSSL_{CONF,MODULES,ENGINES},XDG_{CONFIG,DATA}_{HOME,DIRS}}"
          - "{SHELL,BASH_ENV,BASH_FUNC_*,BASHOPTS,SHELLOPTS,ZDOTDIR,FPATH,PROMPT_COMMAND,PS[0124],INPUTRC,DIRENV_*}"
          # Programs that others start
          - "{{,SUDO_}EDITOR,VISUAL,{,MAN,GH_,SYSTEMD_}PAGER,{,GH_}BROWSER,LESS{OPEN,CLOSE},{SSH,SUDO}_ASKPASS}"
          - "{GIT_*,{VIM,EX}INIT,GNUPGHOME,RIPGREP_CONFIG_PATH,TAR_OPTIONS,MAKEFILES,MAKEFLAGS}"
          # Languages
          - "{NODE_{OPTIONS,REPL_EXTERNAL_MODULE},BUN_OPTIONS,YARN_{YARN_PATH,RC_FILENAME},COREPACK_HOME}"
          - "{NPM_CONFIG,npm_config}_{SCRIPT_SHELL,NODE_OPTIONS,USERCONFIG,GIT}"
          - "{NPM_CONFIG,npm_config}_{script_shell,node_options,userconfig,git}"
          - "PYTHON{HOME,STARTUP,USERBASE,WARNINGS,BREAKPOINT,PYCACHEPREFIX}"
          - "{PERL{5OPT,5LIB,LIB,5DB},RUBY{OPT,LIB},LUA_INIT*,PHP{RC,_INI_SCAN_DIR},DOTNET_STARTUP_HOOKS}"
          - "{JAVA_TOOL_OPTIONS,_JAVA_OPTIONS,JDK_JAVA_OPTIONS,GOFLAGS,GOENV}"
          - "{RUST{C,DOC},RUSTC_{,WORKSPACE_}WRAPPER,{CARGO,RUSTUP}_HOME,CARGO_{BUILD_RUSTC*,TARGET_*_{RUNNER,LINKER}}}"
          # Where agents take their hooks and servers from
          - "{{CODEX,COPILOT,GEMINI_CLI,QWEN}_HOME,CLAUDE_{CONFIG_DIR,ENV_FILE}}"
          - CLAUDE_CODE_{SHELL{,_PREFIX},PROCESS_WRAPPER}
          - "{OPENCODE_{CONFIG*,TUI_CONFIG},AMP_SETTINGS_FILE,CLINE_{DIR,DATA_DIR,MCP_SETTINGS_PATH},PI_CODING_AGENT_DIR}"
          - "{{GEMINI,QWEN}_SANDBOX*,SANDBOX_{FLAGS,MOUNTS},{GEMINI_CLI,QWEN_CODE}_SYSTEM_*_PATH,CRUSH_GLOBAL_*}"
          - "AIDER_{{TEST,LINT}_CMD,NOTIFICATIONS_COMMAND,EDITOR,LOAD,SET_ENV,ENV_FILE,MESSAGE{,_FILE},YES_ALWAYS}"
        why: this can make a shell, git, an interpreter or an agent run code
      # Many projects put their own source on these paths.
      - &own-source
        keys: "{PYTHON,NODE_}PATH"
        values: ["{.,./,{,./}{src,app,lib}{,/}}"]
        action: flag
        why: Python or Node looks for modules in the project first
      - &modules {keys: "{PYTHON,NODE_}PATH", why: Python or Node looks for modules here}
      - &start-up {keys: ENV, values: ["*[/.$`]*"], why: sh runs this file}

  dotenv-loaded:
    <<: *dotenv
    why: direnv gives these variables to your shell when you enter the directory
    paths: []
    own_run: true
    rules:
      - [*plain, *empty, *data, *node, *runs, *own-source, *modules, *start-up]
      - {keys: "*", action: flag, why: your shell gets this variable when you enter the directory}
