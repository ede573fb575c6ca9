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
                GIT("[alias]\nst=status", "hold alias.st"),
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

void unit_add(TCase *tests) {
        tcase_add_test(tests, git_keys);
        tcase_add_test(tests, ways_of_saving_change_nothing);
        tcase_add_test(tests, editors);
        tcase_add_test(tests, agents);
        tcase_add_test(tests, other_tools);
}
