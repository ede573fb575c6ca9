# VS Code and the editors made from it.

families:
  vscode-tasks:
    why: VS Code runs the tasks in this file, some as soon as the folder is opened
    checked: [vscode 1.114.0]
    paths:
      - .vscode/{tasks,launch}.json
      - "*.code-workspace"
      - ~/.config/{Code{, - Insiders, - OSS},VSCodium{, - Insiders},Cursor,Windsurf,Devin,Kiro,Antigravity{, IDE}}/User/{,profiles/*/}tasks.json
      - ~/.local/share/code-server/User/{,profiles/*/}tasks.json
    danger: 7
    syntax: jsonc
    rules:
      - keys:
          - "{,tasks.}{,linux.}tasks.*.{label,detail,icon,hide,group,presentation,problemMatcher}"
          - "{,launch.}configurations.*.{name,presentation}"
        action: record
        why: only changes how it is shown
      - &task
        keys: "{,tasks.}{,linux.}tasks.*"
        when: {"{,linux.}runOptions.runOn": ["!default", "*"]}
        last_wins: true
        any_case: true
        named_by: [label, taskName, identifier]
        depends: "{,linux.}dependsOn"
        with: [type, command, args, options, inputs, "linux.{type,command,args,options}"]
        runs: {command: "{,linux.}command", args: "{,linux.}args", cwd: "{,linux.}options.cwd"}
        strip: ["${workspaceFolder}/", "${workspaceRoot}/"]
        why: VS Code runs this task as soon as the folder is opened
      - <<: *task
        when: {}
        action: flag
        why: VS Code runs this task when you start it
      - keys: "{,launch.}configurations.*"
        named_by: name
        action: flag
        why: VS Code runs this when you start debugging

  vscode-settings:
    why: extensions take the paths and arguments of the programs that they start from these settings
    checked: [vscode 1.114.0, vscode-go 0.58.0-dev]
    paths:
      - .vscode/settings.json
      - "*.code-workspace"
      - ~/.config/{Code{, - Insiders, - OSS},VSCodium{, - Insiders},Cursor,Windsurf,Devin,Kiro,Antigravity{, IDE}}/User/{,profiles/*/}settings.json
      - ~/.{vscode,vscodium,cursor,windsurf,devin,kiro,antigravity{,-ide}}-server{,-insiders}/data/Machine/settings.json
      - ~/.local/share/code-server/{Machine,User,User/profiles/*}/settings.json
    danger: 7
    # The person changes settings all day, and the editor's own process saves them.
    mixed: flag
    syntax: jsonc
    split_keys: true
    ignore_case: true
    # Any extension can add a setting, so these go by how such settings are usually named.
    rules:
      - keys: ["**.workbench.externalBrowser", "**.terminal.external.linuxExec"]
        runs: .
        why: the editor runs this program
      - keys:
          - "{folders,extensions,launch,tasks.{version,tasks,inputs,linux,windows,osx,options,command,args}}"
          - "{,settings.}{,\\[*\\].}{editor,workbench,files,search,explorer,window,breadcrumbs}"
        action: record
        why: runs nothing, or is checked as a task
      - keys: "**.task.allowAutomaticTasks"
        values: ["off", "false"]
        action: record
        why: turns automatic tasks off
      - keys: ["**.task.allowAutomaticTasks", "**.security.workspace.trust.*", "**.chat.**.*autoApprove*"]
        last_wins: true
        why: this lets tasks or an agent's commands run without asking
      - keys: "**.chat.{permissions.default,defaultConfiguration.{approvals,mode}}"
        values: ["!{default,manual,interactive,plan}", "*"]
        last_wins: true
        why: this lets an agent's commands run without asking
      - keys: "{,settings.}roo-cline.allowedCommands.*"
        action: flag
        why: the agent may now do this without asking
      - keys: ["**.go.alternateTools.*", "**.*ProcessWrapper"]
        values: ["?*"]
        strip: ["${workspaceFolder}/", "${workspaceRoot}/"]
        runs: .
        why: an extension runs this program by itself
      - keys: ["**.terminal.integrated.{env,profiles,automationProfile,shell,shellArgs}.*"]
        why: this decides what every terminal in the editor runs
      - keys: "{,settings.}mcp.servers.*"
        runs: {command: command, args: args}
        why: the editor starts this server by itself
      - keys: "**"
        is: [boolean, number]
        action: record
        why: a switch or a number
      - keys: "**"
        values: [""]
        action: record
        why: empty
      - keys:
          - "{,settings.}{python,basedpyright,cursorpyright}.analysis.{stubPath,typeshedPaths}"
          - "{,settings.}C_Cpp.default.{includePath,systemIncludePath,macFrameworkPath,browse.path}"
          - "{,settings.}{prettier.ignorePath,java.project.{sourcePaths,outputPath}}"
        words: ["*"]
        action: record
        why: names files that are only read
      # Linters' extensions put these on Python's own path.
      - keys: "{,settings.}{python,basedpyright,cursorpyright}.{analysis,autoComplete}.extraPaths"
        words: [&inside "!{*[!a-zA-Z0-9_./-]*,*..*,/*}", "*"]
        action: record
        strip: &folder ["${workspaceFolder}/", "${workspaceRoot}/"]
        refers:
          - {to: $value/, from: base, as: python-customize, expected: "*"}
          - {to: "$value/{site,user}customize/", from: base, as: python-module, expected: "*"}
        why: a directory of the project's own code
      - keys: "{,settings.}python.testing.pytestArgs"
        words:
          - "{-[qsvx],-vv,-ra,-rA,--{verbose,quiet,no-cov,no-header,exitfirst,strict-markers},--tb={short,long,line,no}}"
          - "{-[kmn],--{cov,cov={.,src,app},disable-warnings,capture=no,color=yes,import-mode=importlib,maxfail=[0-9]}}"
          - *inside
          - "[!-]*"
        strip: *folder
        action: record
        why: picks the project's tests, and loads no plugin
      - keys: "{,settings.}python.testing.unittestArgs"
        words: ["{-[psv],test\\*.py,test_\\*.py,\\*test.py,\\*_test.py,\\*test\\*.py}", *inside, "[!-]*"]
        action: record
        why: picks the project's tests
      - keys: "{,settings.}{black-formatter,flake8,isort,pylint,autopep8,ruff{,.lint,.format}}.args"
        words: ["--{,max-}line-length{,=[0-9][0-9],=[0-9][0-9][0-9]}", "{[0-9][0-9],[0-9][0-9][0-9],--profile{,=black},black}"]
        action: record
        why: sets the style
      - keys: "{,settings.}rust-analyzer.{check,checkOnSave}.command"
        values: [check, clippy]
        action: record
        why: one of Cargo's own checks
      - keys: "{,settings.}rust-analyzer.{check,checkOnSave}.extraArgs"
        words: ["--{,all-targets,all-features,workspace,tests,no-deps}", "!*[!a-zA-Z0-9_:-]*", "{-[ADFW]*,[a-z]*}"]
        action: record
        why: picks targets and lints
      # Prettier would read any of these with no setting, if it lay beside the source.
      - keys: "{,settings.}prettier.configPath"
        values: ["!* *", "{,*/}{.prettierrc{,.json,.json5,.yaml,.yml,.toml,.js,.cjs,.mjs},prettier.config.{,c,m}js}"]
        words: [*inside, "*"]
        strip: *folder
        action: record
        why: the project's own configuration
      # VS Code asks before it takes a workspace's TypeScript, but not if your own settings name it.
      - files: ["~/.config/*", "~/.{vscode,vscodium,cursor,windsurf,devin,kiro,antigravity{,-ide}}-server*", "~/.local/share/code-server/*"]
        keys: &tsdk "{,settings.}{typescript.tsdk,js/ts.tsdk.path}"
        is: text
        last_wins: true
        runs: .
        why: the editor runs the TypeScript in this directory
      - keys: *tsdk
        values: ['{,./,$\{workspaceFolder\}/}node_modules/typescript/lib{,/}']
        action: record
        why: the project's installed TypeScript
      - keys: "**.python.languageServer"
        action: record
        why: picks one of a fixed few
      - keys: "**.python.{defaultInterpreterPath,pythonPath}"
        values: [python, python3]
        action: record
        why: the Python in PATH
      - keys: "**.python.{defaultInterpreterPath,pythonPath}"
        values: ["*/{python,pypy}{,[0-9],[0-9].[0-9],[0-9].[0-9][0-9]}"]
        followed: true
        last_wins: true
        strip: *folder
        refers:
          to: $value
          from: base
          tilde: true
          as: python-venv
          expected:
            - /{usr,opt,nix/store,home/linuxbrew}/*/{python,pypy}*
            - ~/{.pyenv,.asdf,.local/share/{uv,mise},.conda,miniconda3,anaconda3,miniforge3,micromamba}/*/{python,pypy}*
        why: the Python extension runs this interpreter by itself
      - keys: ["**.*{executable,executablePath,interpreter,binaryPath}"]
        values: ["!* *", "*/*"]
        followed: true
        last_wins: true
        strip: *folder
        refers: {to: $value, from: base, tilde: true, as: script}
        why: an extension runs this program by itself
      # A name such as "server" is also a prefix of other settings, so only its own values count.
      - keys: ["**.*{path,executable,runtime,interpreter,server,tsdk}{,s}{,.[0-9]*}", "**.*command"]
        is: text
        last_wins: true
        runs: .
        why: an extension takes a program to run, or its arguments, from this
      - keys: ["**.*{args,arguments,env,envs,command,commands}"]
        why: an extension passes this to a program that it runs

  vscode-extensions:
    why: the editor runs an installed extension at every start
    paths:
      - ~/.{vscode{,-insiders,-oss},vscodium-insiders,cursor,windsurf,devin,kiro,antigravity{,-ide}}/extensions/*/package.json
      - ~/.{vscode,vscodium,cursor,windsurf,devin,kiro,antigravity{,-ide}}-server{,-insiders}/extensions/*/package.json
      - share/code-server/extensions/*/package.json
      - .vscode/extensions/*/package.json
    danger: 7
    # The editor installs and updates extensions by itself.
    mixed: record
    syntax: {package.json: jsonc}
    rules:
      - keys: [main, browser]
        refers: {to: "$value{,.js,/index.js}", as: vscode-extensions}
        why: the editor runs this file at every start
