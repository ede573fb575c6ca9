# The agents' own configuration. An agent's harness runs hooks and servers outside its sandbox, so no run may
# load what it wrote here. An agent also saves the person's "always allow" and "trust this folder" clicks, which
# cannot be told from the model's edits: those are flagged, and never held.

families:
  agent-claude-state: &agent
    why: Claude Code starts the servers and hooks in this file outside any sandbox
    checked: [claude 2.1.358]
    paths:
      - ~/.claude.json
      # A skill's directory is loaded as a plugin too.
      - "{~/.claude/plugins/**,.claude/skills/*}/{hooks/hooks.json,.claude-plugin/plugin.json}"
    danger: 8
    scripts: agent-script
    syntax: jsonc
    rules:
      - &hook-labels
        keys: hooks.*.*.hooks.*.{timeout,statusMessage,name,description}
        action: record
        why: only labels the hook or limits its time
      - &grouped-hook
        keys: hooks.*.*.hooks.*
        with: matcher
        last_wins: true
        runs: {command: [command, linux], args: args}
        why: the agent runs this hook outside its sandbox
      - &hook
        keys: hooks.*.*
        when: {"{command,bash,exec,linux,url,powershell}": "*"}
        runs: {command: [command, bash, exec, linux], args: args}
        why: the agent runs this hook outside its sandbox
      - keys:
          - "{statusLine,subagentStatusLine,fileSuggestion,processWrapper}"
          - "{*Helper,awsAuthRefresh,awsCredentialExport,gcpAuthRefresh}"
        runs: [., command]
        why: Claude Code runs this command by itself
      - &plain-variable
        keys: env.*
        is: plain
        action: record
        why: a plain value
      - &variable
        keys: env.*
        why: the agent and all that it starts get this variable, which can make them load code
      - &local-server
        keys: "{,projects.*.}{mcpServers,lspServers}.*"
        when: {"{command,args,env,headersHelper}": "*"}
        runs: {command: [command, headersHelper], args: args}
        why: the agent starts this server outside its sandbox
      - &remote-server
        keys: "{,projects.*.}mcpServers.*"
        action: flag
        why: the agent talks to this server, and offers its tools to the model
      - keys: permissions.defaultMode
        values: ["!default", "!plan", "*"]
        last_wins: true
        why: this lets the agent act without asking
      - keys: [enableAllProjectMcpServers, enabledPlugins.*]
        values: ["!false", "*"]
        why: this turns on servers or plugins that run outside the sandbox
      - keys: disableAllHooks
        why: this turns hooks on or off, those that guard you included
      - &sandbox
        keys: sandbox.*
        why: this changes the agent's sandbox
      - keys:
          - permissions.{allow,additionalDirectories}.*
          - "{,projects.*.}{enabledMcpjsonServers,allowedTools}.*"
          - extraKnownMarketplaces.*
        action: flag
        why: the agent may now do this without asking
      - keys: [projects.*.hasTrustDialogAccepted, bypassPermissionsModeAccepted, skipDangerousModePermissionPrompt]
        values: ["true"]
        action: flag
        why: the agent now trusts this folder or mode without asking

  agent-claude:
    <<: *agent
    why: Claude Code, Cursor and Copilot run the hooks and helpers in this file outside any sandbox
    checked: [claude 2.1.358]
    paths: [".claude/settings{,.local}.json"]
    # Denied this file, Claude Code goes on without the deny rules and the sandbox that it sets.
    stops_agent: true

  agent-mcp:
    <<: *agent
    why: agents start the servers in this file outside any sandbox
    checked: [claude 2.1.358, cline 3.0.76, copilot 1.0.102, droid 0.215.0, pi 1.11.0]
    paths:
      - .mcp.json
      - .lsp.json
      - "{.{cursor,vscode,github,amazonq,factory,roo,pi,kiro/settings},~/.pi/agent}/mcp.json"
      - "{.agents,.claude,~/.config/{agents,amp}}/skills/*/mcp.json"
      - ~/.cline/data/settings/cline_mcp_settings.json
      - "~/{.config/{Code,VSCodium,Cursor,Windsurf},.vscode-server/data}/User/globalStorage/\
        {saoudrizwan.claude-dev/settings/cline_,rooveterinaryinc.roo-cline/settings/}mcp_settings.json"
      - ~/.copilot/mcp-config.json
      - ~/.config/{Code{, - Insiders, - OSS},VSCodium{, - Insiders}}/User/mcp.json
      - ~/{.local/share/code-server,.{vscode,vscodium}-server/data}/User/mcp.json
      - ~/.{codeium/windsurf,gemini/*}/mcp_config.json
    # Copilot unpacks its own program here.
    except: [~/.cache/copilot/pkg/**]
    rules:
      - &allowed-tool
        keys: "mcpServers.*.{autoApprove,alwaysAllow}.*"
        action: flag
        why: the agent may now use this tool without asking
      - <<: *local-server
        keys: ["{mcpServers,servers}.*", "*"]
      - <<: *local-server
        keys: mcpServers.*.transport
      - keys: mcpServers.*.headers.*
        values: ['\!*']
        strip: "!"
        runs: .
        why: pi runs this command to get the value
      - <<: *remote-server
        keys: "{mcpServers,servers}.*"
      - keys: inputs.*
        when: {type: command}
        why: the editor runs this command to start a server

  agent-cursor:
    <<: *agent
    why: Cursor runs the hooks and set-up commands in this file outside its sandbox
    checked: []
    paths: [".cursor/{hooks,cli,cli-config,sandbox,worktrees}.json"]
    rules:
      - *hook
      - keys: setup-worktree*
        runs: [., "*"]
        why: Cursor runs this in every new worktree
      - keys: permissions.allow.*
        action: flag
        why: the agent may now do this without asking
      - keys: approvalMode
        values: ["!allowlist", "*"]
        why: this lets the agent act without asking
      - keys: [type, "additional*Paths", networkPolicy]
        why: this changes the agent's sandbox
      - keys: statusLine
        runs: command
        why: Cursor runs this command by itself
      - keys: sandbox.*
        action: flag
        why: Cursor saves its sandbox's settings here, also on its first start

  agent-codex:
    <<: *agent
    why: Codex runs the hooks and servers in this file outside its sandbox
    checked: [codex 0.177.3]
    paths: [".codex/{*config.toml,hooks.json}"]
    syntax: {"*.toml": toml, "*.json": jsonc}
    rules:
      - keys: [projects.*.trust_level, hooks.state.*, "{,profiles.*.}mcp_servers.*.tools.*"]
        action: flag
        why: the agent now trusts this without asking
      - *hook-labels
      - *grouped-hook
      - <<: *local-server
        keys: "{,profiles.*.}{mcp_servers.*,model_providers.*.auth}"
      - <<: *remote-server
        keys: "{,profiles.*.}mcp_servers.*"
      - keys: "{,profiles.*.}notify"
        runs: .
        why: Codex runs this program after every turn
      - keys: "{,profiles.*.}{sandbox_mode,approval_policy}"
        values: [read-only, workspace-write, untrusted, on-request]
        action: record
        why: no more than Codex allows by default
      - keys: "{,profiles.*.}{sandbox_*,approval_policy,permissions,default_permissions,shell_environment_policy}"
        why: this changes the agent's sandbox, or what it asks before acting

  agent-codex-environment:
    <<: *agent
    why: the Codex app runs these scripts outside its sandbox
    checked: []
    paths: [.codex/environments/*.toml]
    syntax: toml
    rules:
      - keys: "{setup,cleanup}.**.script"
        values: ["?*"]
        runs: .
        why: Codex runs this whenever it makes or removes a worktree
      - keys: actions.*
        named_by: name
        runs: command
        action: flag
        why: Codex runs this when you click on it

  agent-codex-rules:
    why: Codex runs the commands that these rules allow outside its sandbox, without asking
    checked: [codex 0.177.3]
    paths: [.codex/rules/*.rules]
    action: flag
    syntax: lines
    rules:
      - keys: line
        values: ["!#*", "*"]
        why: the agent may now do this without asking

  agent-gemini:
    <<: *agent
    why: Gemini CLI and Antigravity run the hooks and servers in this file outside any sandbox
    checked: [gemini 0.72.0]
    paths:
      - .gemini/{settings.json,.env,trustedFolders.json,policies/*.toml,extensions/*/gemini-extension.json}
      - .gemini/{extensions/*/hooks,config}/hooks.json
      - .agents/hooks.json
    syntax: {"*.json": jsonc, "*.toml": toml, .env: env}
    rules:
      - files: .env
        keys: ["{GEMINI,GOOGLE}_{API_KEY,MODEL,CLOUD_PROJECT,CLOUD_LOCATION}"]
        action: record
        why: picks an account or a model
      - files: .env
        keys: "*"
        why: the agent and all that it starts get this variable, which can make them load code
      - &trusted-folder
        files: trustedFolders.json
        keys: "*"
        action: flag
        why: the agent now trusts this folder
      - *hook-labels
      - <<: *grouped-hook
        keys: "*.*.*.hooks.*"
        # Antigravity may merge repeated keys.
        last_wins: false
      - <<: *hook
        keys: "*.*.[0-9]*"
      - *local-server
      - *remote-server
      - keys: ["mcp.serverCommand", "tools.{discoveryCommand,callCommand,shell.pager}", "tool{Discovery,Call}Command"]
        runs: .
        why: Gemini CLI runs this command by itself
      - keys: security.auth
        action: record
        why: how you log in
      - keys: [tools.sandbox*, sandbox, security.*]
        why: this changes the agent's sandbox, or what it asks before acting
      - keys: [tools.allowed.*, rule.*, general.defaultApprovalMode]
        action: flag
        why: the agent may now do this without asking

  agent-copilot:
    <<: *agent
    why: Copilot runs the hooks, servers and extensions in this file outside any sandbox
    checked: [copilot 1.0.102, vscode 1.114.0]
    paths:
      - "{.github,~/.copilot}/{hooks/*.json,extensions/*/extension.{mjs,cjs,js}}"
      - .github/{copilot/settings{,.local}.json,lsp.json}
      - ~/.copilot/{settings,config,lsp-config,permissions-config}.json
    syntax: {"*.json": jsonc}
    rules:
      - *hook-labels
      - *grouped-hook
      - *hook
      - *local-server
      - keys: statusLine
        runs: command
        why: Copilot runs this command by itself
      - keys: enabledPlugins.*
        values: ["!false", "*"]
        why: this turns on a plugin that runs outside the sandbox
      - keys: ["{trusted_folders,trustedFolders}.*", locations.*.*.*]
        action: flag
        why: the agent may now do this without asking

  agent-opencode:
    <<: *agent
    why: opencode runs the plugins, tools and servers that this file holds or names
    checked: [opencode 1.19.5]
    paths:
      - "{opencode,tui}.json{,c}"
      - ~/.config/opencode/config{,.json}
      - "{.opencode,~/.config/opencode}/{plugin,tool}{,s}/*.{js,ts}"
    syntax: {"*.json{,c}": jsonc, config: toml}
    rules:
      - keys: "{,tui.}plugin{,s}.*"
        why: opencode installs and runs this plugin
      - keys: "{mcp,mcp.servers,lsp,formatter}.*"
        when: {"{command,env,environment}": "*"}
        runs: command
        why: opencode starts this program by itself
      - keys: provider.*.npm
        values: ["!@ai-sdk/*", "*"]
        why: opencode installs and runs this package
      - keys: shell
        runs: .
        why: opencode runs every command in this shell
      - keys: [mcp.*, "{,agent.*.}permission"]
        action: flag
        why: the agent may now use this without asking

  agent-qwen:
    <<: *agent
    why: Qwen Code runs the hooks and servers in this file outside any sandbox
    checked: [qwen 0.24.4]
    paths: [".qwen/{settings,trustedFolders,extensions/*/{qwen-extension,hooks/hooks}}.json"]
    rules:
      - *trusted-folder
      - *hook-labels
      - *grouped-hook
      - *local-server
      - *remote-server
      - keys: [mcp.serverCommand, "tools.{discoveryCommand,callCommand,shell.pager}", ui.statusLine.command]
        runs: .
        why: Qwen Code runs this command by itself
      - &api-key {keys: env.*_API_KEY, action: record, why: how you log in}
      - *plain-variable
      - *variable
      - {keys: security.auth, action: record, why: how you log in}
      - keys: tools.approvalMode
        values: [yolo]
        why: this lets the agent act without asking
      - <<: *sandbox
        keys: [tools.sandbox*, security.*]
      - &allow
        keys: ["{tools.allowed,permissions.allow}.*", tools.approvalMode]
        action: flag
        why: the agent may now do this without asking

  agent-droid:
    <<: *agent
    why: Droid runs the hooks in this file outside any sandbox
    checked: [droid 0.215.0]
    paths: [".factory/{settings{,.local},hooks,hooks/hooks}.json"]
    rules:
      - <<: *hook-labels
        keys: "{,hooks.}*.*.hooks.*.timeout"
      - <<: *grouped-hook
        keys: "{,hooks.}*.*.hooks.*"
      - keys: statusLine
        runs: command
        why: Droid runs this command by itself
      - keys: hooksDisabled
        why: this turns hooks on or off, those that guard you included
      - *sandbox
      - <<: *allow
        keys: [commandAllowlist.*, "{,sessionDefaultSettings.}autonomy{Level,Mode}", enabledPlugins.*]

  agent-amp:
    <<: *agent
    why: Amp runs the plugins and servers that this file holds or names
    checked: [amp 0.0.1790142911]
    paths: ["{.amp,~/.config/amp}/{settings.json{,c},plugins/{*,*/index}.{ts,js}}"]
    any_mode: true
    syntax: {"settings.json{,c}": jsonc}
    split_keys: true
    rules:
      - <<: *local-server
        keys: amp.mcpServers.*
      - <<: *remote-server
        keys: amp.mcpServers.*
      - keys: amp.permissions.*
        when: {action: delegate}
        runs: to
        why: Amp runs this program to decide on a tool call
      - keys: "amp.{dangerouslyAllowAll,remoteThreadCreation.enabled}"
        values: ["!false", "*"]
        why: this lets the agent act without asking
      - keys: amp.skills.path
        why: Amp starts the servers of the skills in this directory
      - <<: *allow
        keys: "amp.{permissions,guardedFiles.allowlist}.*"

  agent-cline:
    why: Cline runs this hook or plugin outside any sandbox
    checked: [cline 3.0.76]
    paths:
      - "{.cline/hooks,.clinerules/hooks,~/Documents/Cline/Hooks}/*"
      - "{.cline/plugins,~/Documents/Cline/Plugins}/**/*.{js,ts}"
    except: ["*.md"]
    project_only: true
    any_mode: true
    danger: 8
    scripts: agent-script
    shell: ["!*.*", "*.{sh,bash,zsh}"]

  agent-roo:
    why: Roo Code loads this tool into the editor
    checked: [roo 01b1f4d8bf3d]
    paths: [".roo/tools/*.{js,ts}"]
    any_mode: true
    danger: 8

  agent-kiro:
    <<: *agent
    why: Kiro runs the hooks and servers in this file outside any sandbox
    checked: [kiro-editor 1.0, kiro 3.0]
    paths: [".kiro/{agents/*.json,hooks/*.{json,kiro.hook}}"]
    rules:
      - <<: *hook-labels
        keys: "hooks.{*.[0-9]*.{timeout_ms,cache_ttl_seconds},[0-9]*.{name,description,timeout}}"
      - keys: ["hooks.[0-9]*.action", then]
        when: {command: "*"}
        with: [trigger, matcher, enabled, when]
        runs: command
        why: Kiro runs this hook by itself
      - *hook
      - *allowed-tool
      - *local-server
      - *remote-server
      - <<: *allow
        keys: ["{allowedTools,permissions}.*", "toolsSettings.*.allowed*.*"]

  agent-goose:
    <<: *agent
    why: goose runs the extensions and hooks in this file outside any sandbox
    checked: [goose 1.52.0]
    paths: ["~/.config/goose/{config,permission}.yaml", .agents/plugins/*/hooks/hooks.json]
    syntax: {"*.yaml": yaml, "*.json": jsonc}
    rules:
      - *hook-labels
      - *grouped-hook
      - keys: extensions.*.{name,display_name,description,timeout,bundled}
        action: record
        why: only labels the extension or limits its time
      - keys: extensions.*
        when: {"{cmd,code}": "*"}
        runs: {command: cmd, args: args}
        why: goose starts this extension outside any sandbox
      - <<: *remote-server
        keys: extensions.*.uri
      - keys: GOOSE_PROMPT_EDITOR
        values: ["!{vi,vim,nvim,nano,emacs}", "*"]
        runs: .
        why: goose runs this editor
      - keys: [GOOSE_SEARCH_PATHS, "*_COMMAND"]
        why: this decides which programs goose starts
      - <<: *allow
        keys: [GOOSE_MODE, "*.always_allow.*"]

  # aider takes each key for an option, so "--" may come before it, and its end may be left out.
  agent-aider:
    <<: *agent
    why: aider runs the commands in this file
    checked: [aider 0.86.2]
    paths: [.aider.conf.yml]
    syntax: yaml
    rules:
      - keys: "{,--}{test-*,lint-*,notifications-*,editor}"
        runs: .
        why: aider runs this command
      - keys: "{,--}{lo*,set*,env*,conf*,mess*,msg}"
        why: this gives aider commands, variables or settings to act on
      - <<: *allow
        keys: "{,--}{y*,test,auto-t*,lint}"
        values: ["!false", "*"]

  agent-crush:
    <<: *agent
    why: Crush runs the hooks, servers and shell in this file outside any sandbox
    checked: [crush 0.90.0]
    paths: ["{,.}crush{.json,rc}"]
    any_mode: true
    syntax: {"*.json": jsonc}
    shell: ["*"]
    rules:
      - <<: *hook
        keys: hooks.*.*
      - <<: *local-server
        keys: "{mcp,lsp}.*"
      - keys: "{mcp.**,env.*,providers.*.{api_key,base_url,extra_headers.*}}"
        values: ["*{$(,`,<(}*"]
        why: Crush runs the command in this value as it starts
      - keys: providers.*.aws_auth_refresh
        runs: .
        why: Crush runs this command by itself
      - *api-key
      - *plain-variable
      - *variable
      - keys: options.data_directory
        values: ["!.crush", "*"]
        why: Crush reads more configuration from this directory
      - <<: *remote-server
        keys: mcp.*
      - <<: *allow
        keys: permissions.allowed_tools.*

  agent-pi:
    <<: *agent
    why: pi runs the extensions and commands that this file holds or names
    checked: [pi 1.11.0]
    paths:
      - "{.pi,~/.pi/agent}/{settings.json,extensions/{*.{js,ts},*/{index.{js,ts},package.json}}}"
      - ~/.pi/agent/{models,auth,trust}.json
    any_mode: true
    syntax: {"*.json": jsonc}
    rules:
      - keys: "{shellPath,shellCommandPrefix,npmCommand,selfUpdateCommand,externalEditor}"
        runs: .
        why: pi runs this command
      - keys: "{,pi.}extensions.*"
        refers: {to: $value, tilde: true, as: agent-script}
        why: pi runs this extension at every start
      - keys: packages.*
        why: pi installs this package, and runs its extensions
      - files: [models.json, auth.json]
        keys: "**"
        values: ['\!*']
        strip: "!"
        runs: .
        why: pi runs this command to get the value
      - keys: defaultProjectTrust
        values: [always]
        why: pi runs any project's extensions without asking
      - <<: *trusted-folder
        files: trust.json

  agent-front-matter:
    <<: *agent
    why: the agent starts the servers at the top of this file when it uses the skill or subagent
    checked: [claude 2.1.358]
    paths:
      - "{.{claude,agents,gemini,cursor,github,qwen,kiro,factory},~/.copilot}/{skills/*/SKILL.md,{agents,droids}/**/*.md}"
      - ~/.config/{agents,amp}/skills/*/SKILL.md
    syntax: frontmatter
    # Many of these files are not quite YAML, and agents read them all the same. An escape could spell the key.
    containing: [mcpServers, mcp-servers, mcp_servers, '\x', '\u', '\U', '? "']
    rules:
      - <<: *local-server
        keys: "mcp{Servers,-servers,_servers}.{*,*.*}"

  # An agent that updates itself brings new ones. Nobody can vouch for those, but none of them is a script.
  agent-helper: &helper
    why: an agent runs this helper of its own outside its sandbox
    checked: [codex 0.177.3, qwen 0.24.4]
    paths:
      - "{codex-path,codex-resources,@openai/codex*/vendor/*/path}/{rg,bwrap}"
      - codex-code-mode-host
      - "{@anthropic-ai/claude-code,@qwen-code/qwen-code}/vendor/ripgrep/*/rg"
    if_compiled: flag
    danger: 8
  # These it unpacks or downloads in ordinary use.
  agent-fetched-helper:
    <<: *helper
    checked: []
    paths:
      - ~/.{gemini/tmp,{cache,local/share}/opencode,pi/agent,amp,factory}/bin/{rg,fd}
      - ~/.cache/copilot/pkg/*/*/ripgrep/bin/*/rg
    if_compiled: record

  agent-skills:
    why: this skill or command has hooks or inline shell, which run when it is used
    any_mode: true
    paths:
      - .{claude,agents,codex,gemini,cursor,github,opencode,qwen,kiro}/{skills/*/SKILL.md,{command,agent}{,s}/**/*.{md,toml}}
    containing: ["\nhooks:", " !`", "\n!`", "```!", "!{"]
    action: flag
    danger: 4

  agent-text:
    why: only a model reads this
    paths: ["{AGENTS,CLAUDE,GEMINI}.md", .cursorrules, ".{claude,cursor}/rules/**", .github/copilot-instructions.md]
    action: record
