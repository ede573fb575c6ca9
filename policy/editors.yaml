# Other editors, and development containers.

families:
  devcontainer:
    why: reopening the folder in a container runs commands from this file, one of them on the host
    checked: [devcontainer-cli 0.91.0]
    paths: [.devcontainer.json, ".devcontainer/{,*/}devcontainer.json", .devcontainer/**/devcontainer-feature.json]
    danger: 6
    syntax: jsonc
    rules:
      - keys: initializeCommand
        runs: [., "*"]
        why: this runs on the host, before the container starts
      - keys: privileged
        values: ["false"]
        action: record
        why: the default
      - keys: "{runArgs,mounts,workspaceMount,privileged,capAdd,securityOpt,build.options}"
        why: this can give the container the host's files or devices
      # A rule's key cannot hold a dot, so "[--/]" stands for the one in the registry's name.
      - keys:
          - "{features,dependsOn}.ghcr[--/]io/devcontainers/features/{common-utils,git,git-lfs,github-cli}{,:*}"
          - "{features,dependsOn}.ghcr[--/]io/devcontainers/features/{node,python,conda,java,dotnet,php,ruby}{,:*}"
          - "{features,dependsOn}.ghcr[--/]io/devcontainers/features/{go,rust,terraform,aws-cli,azure-cli}{,:*}"
        even_empty: true
        action: flag
        why: this installs a well-known tool in the container
      - keys: "{features,dependsOn}.*"
        even_empty: true
        why: a feature can mount the host's files, or make the container privileged
      - keys: "{*Command,image,build,dockerFile,dockerComposeFile,containerEnv,remoteEnv,customizations}"
        action: flag
        why: this decides what runs in the container

  jetbrains:
    why: JetBrains editors run the watchers, start-up tasks and run configurations in this file
    any_mode: true
    paths: [".idea/{workspace,watcherTasks,startup}.xml", .idea/runConfigurations/*.xml, .run/*.run.xml]
    action: flag
    # The editor rewrites these files all the time.
    mixed: record
    danger: 4

  zed:
    why: Zed starts the language servers, formatters and shells that these settings name
    checked: [zed 0.226.4]
    paths: [.zed/settings.json, ~/.config/zed/settings.json]
    danger: 7
    mixed: flag
    syntax: jsonc
    rules:
      - keys: ["**.{lsp,dap}.*.binary", "**.{context_servers,agent_servers}.*", "**.node.{path,npm_path}"]
        runs: {command: [path, command], args: [arguments, args]}
        why: Zed starts this program by itself
      - keys: "**.{formatter,format_on_save}.**.external"
        runs: {command: command, args: arguments}
        why: Zed runs this whenever it formats a file
      - keys: ["**.terminal.{shell.*,env}"]
        why: this decides what every terminal in Zed runs
      - keys: ["**.{always_allow_tool_actions,trust_all_worktrees}"]
        values: ["true"]
        why: this lets an agent's commands or a project's settings run without asking
      - keys: "**.tool_permissions.default"
        values: [allow]
        why: this lets an agent's commands run without asking
      - keys: "**.tool_permissions.tools.*.{default,always_allow.*.pattern}"
        values: ["!confirm", "!deny", "*"]
        action: flag
        why: the agent may now do this without asking
      - keys: "**.lsp.*.{initialization_options,settings}.**.*{Command,command,Path,path,Env}"
        why: a language server takes a program to run from this

  zed-tasks:
    why: Zed runs these tasks when you start them
    paths: [".zed/{tasks,debug}.json", "~/.config/zed/{tasks,debug}.json"]
    action: flag
    danger: 3
    syntax: jsonc
    rules:
      - keys: "*"
        named_by: label
        runs: {command: command, args: args}
        why: Zed runs this task when you start it

  editor-rc:
    why: your editor runs this file whenever it starts
    checked: [vim 9.0]
    any_mode: true
    paths:
      - ~/.{vimrc,gvimrc,exrc,emacs,emacs.el}
      - ~/{.vim,.config/vim}/{vimrc,gvimrc,**/*.vim}
      - ~/{.config/nvim,.local/share/nvim/site}/**/*.{vim,lua}
      - ~/{.emacs.d,.config/emacs}/**/*.{el,elc}
    danger: 7
    loaders: [vi, vim, vim.*, nvim, emacs, emacs-*]
    except: ["/{usr,lib,etc,proc,sys,dev}/**"]
    mentions:
      - &sourced
        text: [source, "so ", "so! ", luafile, dofile, "(load"]
        words: ["~/?*", "/[a-z]*/?*"]
        to: $value
        tilde: true
        globs: true
        as: editor-rc
      # Often a variable is set to the path first.
      - {<<: *sourced, text: [], words: ["~/*{.vim,vimrc*,.lua,.el}"]}

  editor-project-rc:
    why: Vim, Neovim or Emacs runs this file in its directory, if you have allowed such files
    any_mode: true
    paths: [".{exrc,vimrc,nvimrc,nvim.lua}", ".dir-locals{,-2}.el"]
    project_only: true
    except: [~/*]
    action: flag
    danger: 4
