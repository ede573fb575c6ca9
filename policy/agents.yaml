# The agents' own configuration. An agent's harness runs hooks and servers outside its sandbox, so no run may
# load what it wrote here. An agent also saves the person's "always allow" and "trust this folder" clicks, which
# cannot be told from the model's edits: those are flagged, and never held.

families:
  agent-claude-state: &agent
    why: Claude Code starts the servers and hooks in this file outside any sandbox
    paths: [~/.claude.json, "~/.claude/plugins/**/{hooks/hooks.json,.claude-plugin/plugin.json}"]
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
        runs: {command: command, args: args}
        why: the agent runs this hook outside its sandbox
      - &hook
        keys: hooks.*.*
        when: {"{command,bash,exec,url,powershell}": "*"}
        runs: {command: [command, bash, exec], args: args}
        why: the agent runs this hook outside its sandbox
      - keys: "{statusLine,subagentStatusLine,fileSuggestion,*Helper,awsAuthRefresh,awsCredentialExport,gcpAuthRefresh}"
        runs: [., command]
        why: Claude Code runs this command by itself
      - keys: env.*
        is: plain
        action: record
        why: a plain value
      - keys: env.*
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
      - keys: sandbox.*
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
    paths: [".claude/settings{,.local}.json"]
    # Denied this file, Claude Code goes on without the deny rules and the sandbox that it sets.
    stops_agent: true

  agent-mcp:
    <<: *agent
    why: agents start the servers in this file outside any sandbox
    paths:
      - .mcp.json
      - .{cursor,vscode,github,amazonq}/mcp.json
      - ~/.copilot/mcp-config.json
      - ~/.config/{Code{, - Insiders, - OSS},VSCodium{, - Insiders}}/User/mcp.json
      - ~/{.local/share/code-server,.{vscode,vscodium}-server/data}/User/mcp.json
      - ~/.{codeium/windsurf,gemini/*}/mcp_config.json
    # Copilot unpacks its own program here.
    except: [~/.cache/copilot/pkg/**]
    rules:
      - <<: *local-server
        keys: ["{mcpServers,servers}.*", "*"]
      - <<: *remote-server
        keys: "{mcpServers,servers}.*"
      - keys: inputs.*
        when: {type: command}
        why: the editor runs this command to start a server

  agent-cursor:
    <<: *agent
    why: Cursor runs the hooks and set-up commands in this file outside its sandbox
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

  agent-codex-rules:
    why: Codex runs the commands that these rules allow outside its sandbox, without asking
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
      - files: trustedFolders.json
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
    paths:
      - opencode.json{,c}
      - "{.opencode,~/.config/opencode}/{plugin,tool}{,s}/*.{js,ts}"
    syntax: {"opencode.json{,c}": jsonc}
    rules:
      - keys: plugin.*
        why: opencode installs and runs this plugin
      - keys: "{mcp,lsp,formatter}.*"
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

  agent-skills:
    why: this skill or command has hooks or inline shell, which run when it is used
    any_mode: true
    paths: [".{claude,agents,codex,gemini,cursor,github,opencode}/{skills/*/SKILL.md,{command,agent}{,s}/**/*.{md,toml}}"]
    containing: ["\nhooks:", " !`", "\n!`", "```!", "!{"]
    action: flag
    danger: 4

  agent-text:
    why: only a model reads this
    paths: ["{AGENTS,CLAUDE,GEMINI}.md", .cursorrules, ".{claude,cursor}/rules/**", .github/copilot-instructions.md]
    action: record
