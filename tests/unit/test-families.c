/* What the default policy says about each kind of file. */
#include "inspection.h"

#define GIT(text, expected)                                                                                            \
        { "git-config", ".git/config", text, expected }
#define TASKS(text, expected)                                                                                          \
        { "vscode-tasks", ".vscode/tasks.json", text, expected }
#define SETTINGS(text, expected)                                                                                       \
        { "vscode-settings", ".vscode/settings.json", text, expected }
#define CLAUDE(text, expected)                                                                                         \
        { "agent-claude", ".claude/settings.local.json", text, expected }
#define CODEX(text, expected)                                                                                          \
        { "agent-codex", "~/.codex/config.toml", text, expected }
#define PTH(text, expected)                                                                                            \
        { "python-startup", "v/lib/python3.11/site-packages/a.pth", text, expected }
#define CARGO(text, expected)                                                                                          \
        { "cargo", ".cargo/config.toml", text, expected }
#define MISE(text, expected)                                                                                           \
        { "mise", "mise.toml", text, expected }
#define AUTO "'runOptions':{'runOn':'folderOpen'}"

START_TEST(git_keys) {
        static const Case cases[] = {
                GIT("[core]\nrepositoryformatversion=0\nbare=false\n[user]\nname=A\n[color 'ui']\nx=red", ""),
                GIT("[branch 'a.b']\nremote=origin\nmerge=refs/heads/x\nvscode-merge-base=origin/main", ""),
                GIT("[branch 'a']\nmergeOptions=-s x", "hold branch.a.mergeoptions"),
                GIT("[core]\nfsmonitor=true\nfsmonitor\n[pager]\nlog=off\ndiff=0", ""),
                GIT("[core]\nfsmonitor=x", "hold core.fsmonitor"),
                GIT("[core]\npager=true", "hold core.pager"),
                GIT("[merge 'ff']\ndriver=x", "hold merge.ff.driver"),
                GIT("[diff 'algorithm']\ntextconv=x", "hold diff.algorithm.textconv"),
                GIT("[alias]\nst=!git status", "hold alias.st"),
                GIT("[hook 'a']\ncommand=x\nevent=pre-commit\nenabled=true",
                    "hold hook.a.command; hold hook.a.event; hold hook.a.enabled"),
                GIT("[remote 'o']\nurl=https://h/r\nurl=git@h:r.git\npushurl=ssh://[::1]/r\nurl=../r",
                    "replace remote.o.url; replace remote.o.url; replace remote.o.pushurl"),
                GIT("[remote 'o']\nurl=ext::sh -c x", "hold remote.o.url"),
                GIT("[remote 'o']\nurl=s3://b", "hold remote.o.url"),
                GIT("[remote 'o']\nurl=-oProxyCommand=x:y", "hold remote.o.url"),
                GIT("[remote 'o']\nurl=ssh://-oProxyCommand=x/y", "hold remote.o.url"),
                GIT("[branch 'm']\npushRemote=x::y", "hold branch.m.pushremote"),
                GIT("[submodule 's']\nupdate=rebase\nactive=true", ""),
                GIT("[submodule 's']\nupdate=!x", "hold submodule.s.update"),
                GIT("[filter 'lfs']\nclean=git-lfs clean -- %f\nprocess=git-lfs filter-process\nrequired=true", ""),
                GIT("[filter 'lfs']\nclean=git-lfs clean -- %f|x", "hold filter.lfs.clean"),
                GIT("[filter 'lfs']\nclean=GIT-LFS clean -- %f", "hold filter.lfs.clean"),
                GIT("[core]\nhooksPath=/dev/null", ""),
                GIT("[core]\nworktree=..", ""),
                GIT("[core]\nworktree=../..", "hold core.worktree"),
                GIT("[core]\nworktree=link/../..", "hold core.worktree"),
                GIT("[protocol 'ext']\nallow=always", "hold protocol.ext.allow"),
                GIT("[lfs 'customtransfer.a']\npath=x", "hold lfs.customtransfer.a.path"),
                GIT("[core]\nnovelty=x", "hold core.novelty"),
                GIT("[core]\nnovelty=12k", "flag core.novelty"),
                GIT("[mytool]\ncolour=red", "flag mytool.colour"),
                GIT("[mytool]\npostCommand=x", "hold mytool.postcommand"),
                {"git-config", "~/.local/share/opencode/snapshot/a/b/config", "[core]\nworktree=/p\npager=x",
                 "hold core.pager"},
                {"git-config", ".local/share/opencode/snapshot/a/b/config", "[core]\nworktree=/p",
                 "hold core.worktree"},
                GIT("[core", "hold opaque"),
                {"git-rebase", ".git/rebase-merge/git-rebase-todo", "pick 1 x\n# exec\n x\tmake\n", "flag line"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(git_keys_that_only_look_harmless) {
        static const Case cases[] = {
                GIT("[gc]\nrerereResolved=1.day\n[fsck]\nbadDate=ignore\n[pretty]\na=%h\n[trailer 'a']\nkey=A", ""),
                GIT("[rebase]\nbackend=merge\ninstructionFormat=%s%nexec x", "hold rebase.instructionformat"),
                GIT("[pull]\ntwohead=ort\noctopus=x", "hold pull.octopus"),
                GIT("[format]\npretty=short\noutputDirectory=.git/hooks", "hold format.outputdirectory"),
                GIT("[trace2]\neventTarget=/a", "hold trace2.eventtarget"),
                GIT("[sendemail]\nannotate=yes\nsmtpServer=/x", "hold sendemail.smtpserver"),
                GIT("[http]\nproxy=x\nsslKeyType=ENG", "flag http.proxy; hold http.sslkeytype"),
                GIT("[pretty 'a']\ncommand=x", "hold pretty.a.command"),
                GIT("[delta]\npager=x", "hold delta.pager"),

                GIT("[core]\npager=cat\neditor=true\n[merge]\ntool=vimdiff\n[credential]\nhelper=cache", ""),
                GIT("[core]\npager=less\neditor=vim", ""),
                GIT("[core]\npager=less +!x\neditor=vim -S x", "hold core.pager; hold core.editor"),
                GIT("[core]\npager=./cat\neditor=VIM", "hold core.pager; hold core.editor"),
                GIT("[core]\npager='cat\\nx'", "hold core.pager"),
                GIT("[merge]\ntool=../../x\n[diff]\ntool=x", "hold merge.tool; hold diff.tool"),
                GIT("[merge]\ntool=meld\n[mergetool 'meld']\npath=x", "hold mergetool.meld.path"),
                GIT("[credential]\nhelper=cache --socket x\nhelper=store",
                    "hold credential.helper; flag credential.helper"),

                GIT("[alias]\na=status -sb\nb=commit --amend --no-edit\nc=reset HEAD --\nd=pull --rebase", ""),
                GIT("[ALIAS]\r\nLG = log --graph --format=\\'%h --output=x\\'\r\n", ""),
                GIT("[alias]\na=log --format=%h --output=x", "hold alias.a"),
                GIT("[alias]\na=log --format=%h\\t--output=x", "hold alias.a"),
                GIT("[alias]\na=log --format=\\\\\\' --output=x \\\\\\'", "hold alias.a"),
                GIT("[alias]\na=log --format=\\'%h", "hold alias.a"),
                GIT("[alias]\na=diff --ext-diff", "hold alias.a"),
                GIT("[alias]\na=merge -s main", "hold alias.a"),
                GIT("[alias]\na=fetch --upload-pack=x", "hold alias.a"),
                GIT("[alias]\na=push ./x", "hold alias.a"),
                GIT("[alias]\na=-p status", "hold alias.a"),
                GIT("[alias]\na=statusx", "hold alias.a"),
                GIT("[alias]\na=Status", "hold alias.a"),
                GIT("[alias]\na=config core.pager x", "hold alias.a"),
                GIT("[alias 'a']\ncommand=!x", "hold alias.a.command"),
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(settings_go_by_their_values) {
        static const Case cases[] = {
                SETTINGS("{'python.testing.pytestArgs':['${workspaceFolder}/tests','-v','--no-cov']}", ""),
                SETTINGS("{'python':{'testing':{'unittestArgs':['-v','-s','./tests','-p','test_*.py']}}}", ""),
                SETTINGS("{'python.testing.pytestArgs':['tests','-p','x']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['-vpx']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['@more']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['/tmp/x']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['a/../../x']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['a;x']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['a\\u0000 -p']}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':[['-p']]}", "hold python.testing.pytestArgs"),
                SETTINGS("{'python.testing.pytestArgs':['a'],'python.testing.pytestArgs':['-p']}",
                         "hold python.testing.pytestArgs"),
                SETTINGS("{'python.analysis.extraPaths':['${env:X}']}", "hold python.analysis.extraPaths"),
                SETTINGS("{'C_Cpp.default.includePath':['/usr/include'],'C_Cpp.default.compilerPath':'x'}",
                         "hold C_Cpp.default.compilerPath"),
                SETTINGS("{'black-formatter.args':['--line-length','120'],'pylint.args':['--init-hook=x']}",
                         "hold pylint.args"),
                SETTINGS("{'rust-analyzer.check.command':'clippy','rust-analyzer.check.extraArgs':['--','-Dwarnings']}",
                         ""),
                SETTINGS("{'rust-analyzer.check.command':'run'}", "hold rust-analyzer.check.command"),
                SETTINGS("{'rust-analyzer.check.extraArgs':['--config','x']}", "hold rust-analyzer.check.extraArgs"),
                SETTINGS("{'typescript.tsdk':'./node_modules/typescript/lib','prettier.configPath':'a/.prettierrc'}",
                         ""),
                SETTINGS("{'typescript.tsdk':'x/node_modules/typescript/lib'}", "hold typescript.tsdk"),
                SETTINGS("{'prettier.configPath':'x.js'}", "hold prettier.configPath"),
                SETTINGS("{'prettier.configPath':'/tmp/.prettierrc'}", "hold prettier.configPath"),
                {"vscode-settings", "~/.config/Code/User/settings.json",
                 "{'typescript.tsdk':'node_modules/typescript/lib'}", "hold typescript.tsdk"},

                CARGO("[alias]\nb='build --release'\nl=['clippy','--','-D','warnings']\nxtask='run -p xtask --'", ""),
                CARGO("[build]\nrustflags=['-Wclippy::all','-C','target-cpu=native','--cfg','tokio_unstable']", ""),
                CARGO("[target.a]\nrustflags=['-C','target-feature=+crt-static','-Clink-self-contained=yes']", ""),
                CARGO("[env]\nRUST_BACKTRACE='1'\nRUSTC_WRAPPER='x'", "hold env.RUSTC_WRAPPER"),
                CARGO("[build]\nrustflags='-Ctarget-cpu=\\'a -Clinker=x\\''", "hold build.rustflags"),
                CARGO("[build]\nrustflags=['-Clink-arg=-fuse-ld=x']", "hold build.rustflags"),
                CARGO("[alias]\nb='build --config x'", "hold alias.b"),
                CARGO("[alias]\nb='build -Zx'", "hold alias.b"),
                CARGO("[alias]\nb=['install','build']", "hold alias.b"),
                CARGO("[alias]\naudit='run -p x'", "hold alias.audit"),
                CARGO("[alias]\nclippy='test'", "hold alias.clippy"),
                CARGO("[build]\nrustflags=['-C','linker=x']", "hold build.rustflags"),
                CARGO("[build]\nrustflags='-Dwarnings\\u00a0-Clinker=x'", "hold build.rustflags"),
                CARGO("[target.a]\nrustflags=['@x']", "hold target.a.rustflags"),

                {"agent-claude", ".claude/settings.json", "{'env':{'DISABLE_TELEMETRY':'1','BASH_ENV':'1'}}",
                 "hold env.BASH_ENV"},
                {"login-environment", "~/.config/environment.d/a.conf", "LOG_LEVEL=info\nEDITOR=x\n", "hold EDITOR"},
                MISE("[env]\nNODE_ENV='test'\nPORT=3000\nDEBUG=true", ""),
                MISE("[env]\nNODE_OPTIONS='x'\nnode_env='test'", "hold env.NODE_OPTIONS; hold env.node_env"),
                MISE("[env]\nAPP_NAME='a{{exec()}}'", "hold env.APP_NAME"),
                MISE("[env]\nDEBUG={value='1'}", "hold env.DEBUG"),
                MISE("[env]\n'\\u0044EBUG'=1\n[hooks]\ncd='$DEBUG'", "hold env.DEBUG; hold hooks.cd"),
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(ways_of_saving_change_nothing) {
        static const Case cases[] = {
                GIT("\xEF\xBB\xBF[CORE]\r\n\tFSMonitor = x ; c\r\n", "hold core.fsmonitor"),
                GIT("[core] fsmonitor = 'x\\\n y'", "hold core.fsmonitor"),
                GIT("[Filter.A]\nsmudge=x", "hold filter.a.smudge"),
                GIT("\xEF\xBB\xBF# fsmonitor=x\r\n[USER]\r\nName=A\r\n;[core]fsmonitor=x", ""),
                GIT("[core]\nfsmonitor=false\nfsmonitor=x", "hold core.fsmonitor"),
                GIT("[core]\nfsmonitor=x\n[user]\nname=A\n[core]\nfsmonitor=false", "flag core.fsmonitor"),
                GIT("[credential]\nhelper=x\nhelper=y", "hold credential.helper; hold credential.helper"),
                TASKS("\xEF\xBB\xBF// c\r\n{'tasks':[/**/{'command':'x'," AUTO ",},],}", "hold tasks"),
                TASKS("{'t\\u0061sks':[{'command':'x','runOptions':{'runOn':'FOLDER\\u006fpen'}}]}", "hold tasks"),
                TASKS("{'tasks':[{'command':'x','runOptions':{'runOn':'default','runOn':'folderOpen'}}]}",
                      "hold tasks"),
                TASKS("{'tasks':[{'command':'x','runOptions':{'runOn':'folderOpen','runOn':'default'}}]}",
                      "flag tasks"),
                TASKS("{'tasks':[{'command':'x'," AUTO ",'runOptions':{}}]}", "flag tasks"),
                TASKS("{'tasks':[],'tasks':[{'command':'x'," AUTO "}]}", "hold tasks"),
                TASKS("{'tasks':[{'command':'x'," AUTO "}],'tasks':[]}", "flag tasks"),
                TASKS("{'Tasks':[{'command':'x'," AUTO "}]}", ""),
                TASKS("// nothing\r\n", ""),
                TASKS("", ""),
                SETTINGS("{'git':{'path':'x'},'[python]':{'black-formatter.path':['y']}}",
                         "hold git.path; hold [python].black-formatter.path"),
                SETTINGS("\xEF\xBB\xBF{\r\n// 'git.path':'x'\r\n'editor.fontSize':12,}", ""),
                CLAUDE("{'Hooks':{'Stop':[{'hooks':[{'command':'x'}]}]}}", ""),
                CODEX("\xEF\xBB\xBF# c\r\n'\\u006eotify' = [ 'x', ]", "hold notify"),
                CODEX("mcp_servers = { a = { command = 'x' } }", "hold mcp_servers.a"),
                CODEX("[mcp_servers.a]\nurl='u'\n[x]\n[mcp_servers.a.env]\nA='b'", "hold mcp_servers.a"),
                PTH("# import x\r\n\r\nimport\tos", "hold import"),
                {"ssh", "~/.ssh/config", "Host x\r\n  PROXYcommand=x", "hold proxycommand"},
                {"npm-config", ".npmrc", "; c\r\n'script-shell' = x", "hold script-shell"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(editors) {
        static const Case cases[] = {
                TASKS("{'version':'2.0.0','tasks':[{'label':'b','command':'make'}]}", "flag tasks[b]"),
                TASKS("{'linux':{'tasks':[{'command':'x','runOptions':{'runOn':'worktreeCreated'}}]}}",
                      "hold linux.tasks"),
                {"vscode-tasks", ".vscode/launch.json", "{'configurations':[{'name':'n','program':'p'}]}",
                 "flag configurations[n]"},
                {"vscode-tasks", "a.code-workspace", "{'tasks':{'tasks':[{'command':'x'," AUTO "}]}}",
                 "hold tasks.tasks"},
                {"vscode-settings", "a.code-workspace",
                 "{'folders':[{'path':'.'}],'tasks':{'tasks':[{'command':'x'}]},'settings':{'git.path':'x'}}",
                 "hold settings.git.path"},
                SETTINGS("{'workbench.colorTheme':'x','files.exclude':{'a/path':true},'eslint.useServer':true}", ""),
                SETTINGS("{'python.languageServer':'Pylance','python.testing.pytestEnabled':true}", ""),
                SETTINGS("{'task.allowAutomaticTasks':'on'}", "hold task.allowAutomaticTasks"),
                SETTINGS("{'chat.tools.autoApprove':true}", "hold chat.tools.autoApprove"),
                SETTINGS("{'terminal.integrated.env.linux':{'A':'b'}}", "hold terminal.integrated.env.linux"),
                SETTINGS("{'rust-analyzer.check.overrideCommand':['x']}", "hold rust-analyzer.check.overrideCommand"),
                SETTINGS("{'typescript.tsdk':'x/lib'}", "hold typescript.tsdk"),
                SETTINGS("{'python.defaultInterpreterPath':'${env:X}/python'}", "hold python.defaultInterpreterPath"),
                {"devcontainer", ".devcontainer/a/devcontainer.json",
                 "{'name':'n',\n'image':'i',\n'privileged':true,\n'initializeCommand':['x']}",
                 "flag image; hold privileged; hold initializeCommand"},
                {"zed", ".zed/settings.json",
                 "{'languages':{'C':{'tab_size':2,'formatter':[{'external':{'command':'x'}}]}}}",
                 "hold languages.C.formatter.external"},
                {"zed", ".zed/settings.json", "{'terminal':{'shell':'system'},'formatter':'prettier'}", ""},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(agents) {
        static const Case cases[] = {
                CLAUDE("{'model':'m','hooks':{},'env':{},'permissions':{'deny':['x'],'defaultMode':'plan'}}", ""),
                CLAUDE("{'permissions':{'allow':['a','b']}}", "flag permissions.allow; flag permissions.allow"),
                CLAUDE("{'permissions':{'defaultMode':'bypassPermissions'}}", "hold permissions.defaultMode"),
                CLAUDE("{'hooks':{'Stop':[{'matcher':'','hooks':[{'type':'command','command':'x'}]}]}}",
                       "hold hooks.Stop.hooks"),
                CLAUDE("{'apiKeyHelper':'x',\n'sandbox':{'enabled':false}}", "hold apiKeyHelper; hold sandbox.enabled"),
                {"agent-claude-state", "~/.claude.json",
                 "{'numStartups':3,'projects':{'/a.b':{'mcpServers':{},'hasTrustDialogAccepted':false}}}", ""},
                {"agent-claude-state", "~/.claude.json", "{'projects':{'/a':{'mcpServers':{'s':{'command':'x'}}}}}",
                 "hold projects./a.mcpServers.s"},
                {"agent-mcp", ".mcp.json", "{'mcpServers':{'a':{'url':'u'},\n'b':{'command':'x'}}}",
                 "flag mcpServers.a; hold mcpServers.b"},
                {"agent-mcp", ".mcp.json", "{'a':{'command':'x'}}", "hold a"},
                {"agent-cursor", ".cursor/hooks.json", "{'version':1,'hooks':{'stop':[{'command':'x'}]}}",
                 "hold hooks.stop"},
                CODEX("model='m'\nsandbox_mode='workspace-write'\n[projects.'/a']\ntrust_level='trusted'",
                      "flag projects./a.trust_level"),
                CODEX("[profiles.p]\nsandbox_mode='danger-full-access'", "hold profiles.p.sandbox_mode"),
                {"agent-gemini", "~/.gemini/settings.json",
                 "{'security':{'auth':{'selectedType':'x'}},'ui':{'theme':'t'}}", ""},
                {"agent-gemini", ".gemini/.env", "GEMINI_API_KEY=k\nNODE_OPTIONS=x", "hold NODE_OPTIONS"},
                {"agent-gemini", ".agents/hooks.json", "{'n':{'Stop':[{'hooks':[{'command':'x'}]}]}}",
                 "hold n.Stop.hooks"},
                {"agent-copilot", ".github/hooks/a.json", "{'hooks':{'sessionStart':[{'bash':'x'}]}}",
                 "hold hooks.sessionStart"},
                {"agent-opencode", "opencode.json",
                 "{'model':'m','lsp':{'a':{'disabled':true}},'mcp':{'b':{'command':['x']}}}", "hold mcp.b"},
                {"agent-skills", ".claude/skills/a/SKILL.md", "---\nname: a\n---\nSay `hello!`", ""},
                {"agent-skills", ".claude/commands/a.md", "Status: !`git status`", "flag a.md"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(other_tools) {
        static const Case cases[] = {
                {"python-venv", "v/pyvenv.cfg", "home = /usr/bin\nversion = 3.11.2", ""},
                {"python-venv", "v/pyvenv.cfg", "home = " HOME "/.pyenv/versions/3/bin", "follow home"},
                {"python-venv", "v/pyvenv.cfg", "home = " APP "/.pyenv/bin", "hold home"},
                {"python-venv", "v/pyvenv.cfg", "home = /usr/.." APP "/bin", "hold home"},
                {"python-venv", "v/pyvenv.cfg", "home = /USR/bin", "hold home"},
                {"python-cache", "v/lib/python3.11/site-packages/__pycache__/_virtualenv.cpython-311.pyc", "x",
                 "skip _virtualenv.cpython-311.pyc"},
                {"python-project", "pyproject.toml",
                 "[build-system]\nbuild-backend='hatchling.build'\n[project]\nname='a'", ""},
                {"python-project", "pyproject.toml", "[build-system]\nbackend-path=['.']",
                 "flag build-system.backend-path"},
                {"mise", "mise.toml", "[tools]\nnode='22'\npython=['3.11']\n[tasks.a]\nrun='x'", ""},
                {"mise", ".mise.local.toml", "[tools]\nnode='{{exec()}}'\ngo={version='1',postinstall='x'}",
                 "hold tools.node; hold tools.go"},
                {"cargo", "rust-toolchain", "1.80.0\n", ""},
                {"cargo", "rust-toolchain", "[toolchain]\npath='x'", "hold line"},
                {"cargo", ".cargo/config.toml", "[build]\njobs=2\n[target.'cfg(unix)']\nrunner='x'",
                 "hold target.cfg(unix).runner"},
                {"npm-config", ".npmrc", "save-exact=true\nregistry=https://registry.npmjs.org/", ""},
                {"npm-config", ".npmrc", "@a:registry=https://x", "flag @a:registry"},
                {"npm-config", ".yarnrc.yml", "nodeLinker: pnp\nyarnPath: x.js", "hold yarnPath"},
                {"npm-scripts", "package.json", "{'scripts':{'test':'x','prepare':'husky','postinstall':'y'}}",
                 "flag scripts.postinstall"},
                {"compose", "compose.yaml", "services:\n a:\n  volumes: [./d:/d, /run/docker.sock:/s]",
                 "flag services.a.volumes"},
                {"login-units", "~/.config/systemd/user/a.service.d/b.conf", "[Service]\nRestart=no\nExecStartPre=x",
                 "hold Service.ExecStartPre"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

/* clang-format off */
START_TEST(variables) {
        static const Case cases[] = {
                {"dotenv", ".env", "A=1\nGIT_AUTHOR_NAME=A\nLD_CLIENT_ID=1\nENV=prod\nBASH_ENV=\nEDITOR=vim", ""},
                {"dotenv", ".env", "GIT_DIR=x\nexport LD_AUDIT=x\nENV=./x", "hold GIT_DIR; hold LD_AUDIT; hold ENV"},
                {"dotenv", ".env", "GIT_CONFIG_KEY_0=core.pager", "hold GIT_CONFIG_KEY_0"},
                {"dotenv", ".env", "CODEX_HOME=.c", "hold CODEX_HOME"},
                {"dotenv", ".env.yarn", "NODE_OPTIONS='--no-warnings --max-old-space-size=99'", ""},
                {"dotenv", ".env.yarn", "NODE_OPTIONS='--no-warnings -r ./x'", "hold NODE_OPTIONS"},
                {"dotenv", ".env", "NODE_OPTIONS=--max-old-space-size=$X", "hold NODE_OPTIONS"},
                {"dotenv", ".env", "PYTHONPATH=src\nNODE_PATH=/tmp", "flag PYTHONPATH; hold NODE_PATH"},
                {"+dotenv-loaded", ".env", "PORT=80\nA=1\nPATH=x", "flag A; hold PATH"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(more_agents) {
        static const Case cases[] = {
                CLAUDE("{'processWrapper':'x'}", "hold processWrapper"),
                {"agent-claude-state", ".claude/skills/a/hooks/hooks.json", "{'hooks':{'Stop':[{'hooks':[{'command':'x'}]}]}}", "hold hooks.Stop.hooks"},
                {"agent-copilot", ".github/hooks/a.json", "{'hooks':{'Stop':[{'type':'command','linux':'x'}]}}", "hold hooks.Stop"},
                {"agent-codex-environment", ".codex/environments/a.toml", "setup.linux.script='x'\n[[actions]]\nname='a'\ncommand='x'", "hold setup.linux.script; flag actions[a]"},
                {"agent-opencode", "~/.config/opencode/config.json", "{'mcp':{'servers':{'a':{'command':['x']}}}}", "hold mcp.servers.a"},
                {"agent-opencode", ".opencode/tui.json", "{'theme':'t','plugin':['x']}", "hold plugin"},
                {"agent-front-matter", ".github/agents/a.agent.md", "---\nmcp-servers: {a: {command: x}}\n---", "hold mcp-servers.a"},
                {"agent-front-matter", ".claude/agents/a.md", "---\nmcpServers: [github]\n---\nmcpServers: {a: {command: x}}", ""},
                {"agent-front-matter", ".claude/agents/a.md", "---\n'mcp\\x53ervers': {a: {command: x}}\n---", "hold mcpServers.a"},
                {"agent-front-matter", ".kiro/agents/a.md", "---\na: b: c\nmcpServers: {a: {command: x}}\n---", "hold opaque"},
                {"agent-mcp", ".roo/mcp.json", "{'mcpServers':{'a':{'command':'x',\n'alwaysAllow':['t']}}}", "hold mcpServers.a; flag mcpServers.a.alwaysAllow"},
                {"agent-mcp", "~/.config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", "{'mcpServers':{'a':{'transport':{'command':'x'}}}}", "hold mcpServers.a.transport"},
                {"agent-mcp", ".lsp.json", "{'c':{'command':'x'}}", "hold c"},
                {"agent-qwen", ".qwen/settings.json", "{'tools':{'approvalMode':'yolo'},\n'env':{'BASH_ENV':'x'}}", "hold tools.approvalMode; hold env.BASH_ENV"},
                {"agent-droid", ".factory/hooks.json", "{'Stop':[{'hooks':[{'command':'x'}]}]}", "hold Stop.hooks"},
                {"agent-amp", ".amp/settings.json", "{'amp.permissions':[{'action':'allow'},\n{'action':'delegate','to':'x'}]}", "flag amp.permissions; hold amp.permissions"},
                {"agent-amp", ".amp/plugins/a.ts", "x", "hold a.ts"},
                {"agent-kiro", ".kiro/hooks/a.json", "{'hooks':[{'action':{'type':'agent','prompt':'p'}},{'action':{'command':'x'}}]}", "hold hooks.action"},
                {"agent-kiro", ".kiro/agents/a.json", "{'hooks':{'stop':[{'command':'x','timeout_ms':1}]}}", "hold hooks.stop"},
                {"agent-goose", "~/.config/goose/config.yaml", "GOOSE_PROMPT_EDITOR: vim", ""},
                {"agent-goose", "~/.config/goose/config.yaml", "GOOSE_PROMPT_EDITOR: x", "hold GOOSE_PROMPT_EDITOR"},
                {"agent-goose", "~/.config/goose/config.yaml", "extensions: {developer: {type: builtin, enabled: true}}", ""},
                {"agent-aider", ".aider.conf.yml", "--test-c: x\nyes-always: true\nload: f", "hold --test-c; flag yes-always; hold load"},
                {"agent-crush", "~/.local/share/crush/crush.json", "{'providers':{'a':{'api_key':'$(x)'}}}", "hold providers.a.api_key"},
                {"agent-crush", ".crushrc", "x", "hold .crushrc"},
                {"agent-pi", "~/.pi/agent/auth.json", "{'a':{'key':'k'},'b':{'key':'!x'}}", "hold b.key"},
                {"agent-pi", ".pi/extensions/a/index.ts", "x", "hold index.ts"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST

START_TEST(more_places) {
        static const Case cases[] = {
                SETTINGS("{'chat.permissions.default':'default'}", ""),
                SETTINGS("{'chat.defaultConfiguration':{'mode':'plan','approvals':'allowAll'}}", "hold chat.defaultConfiguration.approvals"),
                SETTINGS("{'chat.permissions.default':'autopilot'}", "hold chat.permissions.default"),
                SETTINGS("{'go.alternateTools':{'dlv':'x'}}", "hold go.alternateTools.dlv"),
                SETTINGS("{'claudeCode.claudeProcessWrapper':'x'}", "hold claudeCode.claudeProcessWrapper"),
                {"zed", ".zed/settings.json", "{'agent':{'tool_permissions':{'default':'allow'}}}", "hold agent.tool_permissions.default"},
                {"zed", ".zed/settings.json", "{'agent':{'tool_permissions':{'tools':{'a':{'default':'deny','always_allow':[{'pattern':'p'}]}}}}}", "flag agent.tool_permissions.tools.a.always_allow.pattern"},
                {"devcontainer", ".devcontainer.json", "{'features':{'ghcr.io/devcontainers/features/node:1':{}}}", "flag features.ghcr.io/devcontainers/features/node:1"},
                {"devcontainer", ".devcontainer.json", "{'features':{'ghcr.io/a/node':{},\n'./b':{}}}", "hold features.ghcr.io/a/node; hold features../b"},
                {"devcontainer", ".devcontainer.json", "{'features':{}}", ""},
                {"devcontainer", ".devcontainer/b/devcontainer-feature.json", "{'id':'b','privileged':true}", "hold privileged"},
                {"+prek-hook", "prek.toml", "[[repos]]\nhooks=[{id='a',name='b'}]", "hold repos.hooks[a]"},
                MISE("tasks.a='{{exec(command=1)}}'\ntasks.b={run='{{exec(command=1)}}',dir='{{cwd}}'}", ""),
                MISE("tasks.a.dir='{% set a=exec(command=1) %}'", "hold tasks.a.dir"),
                {"tool-versions", ".tool-versions", "node path:./x", "hold line"},
                {"npm-config", "~/.config/pnpm/config.yaml", "globalPackagesConfig: {storeDir: s, pnpmfile: x}", "hold globalPackagesConfig.pnpmfile"},
                {"npm-config", "~/.config/pnpm/rc", "global-pnpmfile=x", "hold global-pnpmfile"},
                {"npm-config", "~/.config/pnpm/config.yaml", "storeDir: s\nscriptShell: x", "hold scriptShell"},
        };

        check_cases(cases, ELEMENTSOF(cases), false);
}
END_TEST
/* clang-format on */

void unit_add(TCase *tests) {
        tcase_add_test(tests, variables);
        tcase_add_test(tests, more_agents);
        tcase_add_test(tests, more_places);
        tcase_add_test(tests, git_keys);
        tcase_add_test(tests, git_keys_that_only_look_harmless);
        tcase_add_test(tests, settings_go_by_their_values);
        tcase_add_test(tests, ways_of_saving_change_nothing);
        tcase_add_test(tests, editors);
        tcase_add_test(tests, agents);
        tcase_add_test(tests, other_tools);
}
