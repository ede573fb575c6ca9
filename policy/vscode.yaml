# VS Code and the editors made from it.

families:
  vscode-tasks:
    why: VS Code runs the tasks in this file, some as soon as the folder is opened
    paths:
      - .vscode/{tasks,launch}.json
      - "*.code-workspace"
      - ~/.config/{Code,Code - Insiders,Code - OSS,VSCodium,Cursor,Windsurf,Antigravity}/User/tasks.json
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
