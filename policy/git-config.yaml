# Git's configuration, and the files that redirect git to another one.

families:
  git-config:
    why: git reads this on every command, and some of its keys name programs
    paths: ["<git>/config{,.worktree}", ~/.gitconfig, ~/.config/git/config]
    group: git
    danger: 9
    loaders: [git]
    cwd: roots
    syntax: gitconfig
    ignore_case: true
    flat: true
    # Git keeps adding keys that execute, and other tools keep theirs here too. So the harmless keys are listed,
    # and the last rules take what is left.
    rules:
      - keys:
          - core.{repositoryFormatVersion,fileMode,bare,logAllRefUpdates,ignoreCase,precomposeUnicode,symlinks}
          - core.{autocrlf,eol,safecrlf,longPaths,quotePath,untrackedCache,sparseCheckout,sparseCheckoutCone}
          - core.{abbrev,whitespace,commentChar,compression,preloadIndex,commitGraph,multiPackIndex,fsync*}
          - core.{excludesFile,attributesFile,sharedRepository,trustCtime,checkStat,splitIndex}
          - extensions.{objectFormat,refStorage,worktreeConfig,relativeWorktrees,partialClone}
          - "{index,user,author,committer,advice,rerere,status,log,column,grep,blame,i18n,pack,feature}.*"
          - color.**
          - init.defaultBranch
          - gc.{auto,autoDetach,autoPackLimit,pruneExpire,reflogExpire*,writeCommitGraph}
          - maintenance.{auto,strategy,repo}
          - pull.{rebase,ff}
          - push.{default,autoSetupRemote,followTags,recurseSubmodules}
          - fetch.{prune,pruneTags,parallel,recurseSubmodules,writeCommitGraph}
          - merge.{ff,conflictStyle,log,renames,renameLimit,autoStash}
          - rebase.{autoSquash,autoStash,updateRefs}
          - diff.{algorithm,renames,renameLimit,colorMoved*,mnemonicPrefix,noPrefix,context,submodule}
          - "{commit,tag}.gpgSign"
          - "{commit.{verbose,cleanup,template},tag.sort,gpg.format,checkout.{defaultRemote,workers}}"
          - http.{postBuffer,version,lowSpeedLimit,lowSpeedTime}
          - lfs.{repositoryFormatVersion,*.access,*.locksVerify,locksVerify}
          - remote.*.{fetch,push,tagOpt,prune,mirror,promisor,partialCloneFilter,gh-resolved,followRemoteHEAD}
          - submodule.{active,recurse,*.active,*.branch,*.ignore,*.shallow}
        action: record
        why: runs nothing
      - keys: [core.fsmonitor, pager.*]
        is: [boolean, number]
        action: record
        why: a switch, not a command
      - keys: submodule.*.update
        values: [checkout, rebase, merge, none]
        action: record
        why: one of git's own ways to update
      - keys: core.worktree
        is: root
        action: record
        why: points back at its own checkout
      - files: ~/.local/share/opencode/snapshot/*
        keys: core.worktree
        action: record
        why: opencode keeps its undo history of a project here
      - keys: core.hooksPath
        values: [/dev/null]
        action: record
        why: turns hooks off
      - keys: filter.lfs.{clean,smudge,process,required}
        values: ["git-lfs {clean -- %f,smudge{, --skip} -- %f,filter-process{, --skip}}", "true"]
        action: record
        why: as git-lfs installs it

      - keys: &urls ["remote.*.{url,pushurl}", submodule.*.url, "branch.*.{remote,pushRemote}", remote.pushDefault]
        values: ["{https,http,ssh,git,git+ssh,ssh+git}://[!-]*"]
        action: flag
        new_host: true
        why: &new-host fetches and pushes would go to another host than before
      - keys: *urls
        values: ["!file://*", "-*", "*::*", "*://*"]
        why: git runs a helper program to reach this address
      - keys: *urls
        values: ["{/,./,../,file://}*", "!*:*", "*/*"]
        action: record
        followed: true
        strip: ["file://"]
        refers:
          - {to: "$value/{,.git/}config", from: root, tilde: true, as: git-config, expected: "*"}
          - {to: "$value/{,.git/}hooks/", from: root, tilde: true, as: git-hook, expected: "*"}
        why: a push runs the hooks of this repository
      - keys: *urls
        values: ["*:*"]
        action: flag
        new_host: true
        why: *new-host
      - keys: *urls
        action: record
        why: a remote's name
      - keys: branch.*.mergeOptions
        why: can make git merge run a strategy program
      - keys: branch.**
        action: record
        why: runs nothing

      - keys: core.hooksPath
        followed: true
        last_wins: true
        refers: {to: $value/, from: roots, tilde: true, as: git-hook}
        why: git runs the hooks in this directory
      - keys: [include.path, includeIf.*.path]
        followed: true
        refers: {to: $value, tilde: true, as: git-config}
        why: git reads more configuration from this file
      - keys: init.templateDir
        refers: &git-directory
          - {to: $value/config, tilde: true, as: git-config}
          - {to: $value/hooks/, tilde: true, as: git-hook}
        why: every new repository gets its hooks from here
      - keys: submodule.*.gitdir
        followed: true
        refers: *git-directory
        why: the submodule takes its configuration and hooks from here

      - keys: core.fsmonitor
        last_wins: true
        runs: .
        why: git runs this on every status
      - keys: ["core.{sshCommand,askPass,editor,pager,alternateRefsCommand}", sequence.editor, pager.*]
        last_wins: true
        runs: .
        why: git runs this program in the course of ordinary commands
      - keys: ["filter.*.{clean,smudge,process}", "diff.{external,*.command,*.textconv}", merge.*.driver, interactive.diffFilter]
        last_wins: true
        runs: .
        why: git runs this on the files that it checks out, compares or merges
      - keys: hook.*.{command,event,enabled}
        runs: .
        why: git runs this as a hook
      - keys: alias.**
        strip: ["!"]
        runs: .
        why: an alias can run any command
      - keys: [credential.helper, credential.*.helper]
        is: text
        strip: ["!"]
        runs: .
        why: git runs this to log in, and hands it your passwords
      - keys:
          - core.gitProxy
          - "{difftool,mergetool,browser,man,guitool}.*.{cmd,path}"
          - gpg.{program,*.program,ssh.defaultKeyCommand}
          - remote.*.{uploadpack,receivepack,vcs}
          - "{uploadpack.packObjectsHook,gc.recentObjectsHook,imap.tunnel}"
          - "{trailer,tar}.*.{cmd,command}"
          - submodule.*.update
        strip: ["!"]
        runs: .
        why: git runs this program
      - keys: ["{sendemail,instaweb}.**", "lfs.{customTransfer*,extension*}.*", lfs.standaloneTransferAgent]
        why: this can make git or git-lfs run a program
      - keys: [protocol.allow, protocol.*.allow, "url.*.{insteadOf,pushInsteadOf}", safe.*]
        why: this lets git run helpers or hooks that it would otherwise refuse
      - keys: core.worktree
        why: git would write files outside its checkout

      - keys: "**"
        is: [boolean, number]
        action: flag
        why: a key that Handoff does not know
      - keys:
          - "**.*{command,cmd,program,helper,hook,exec,path}"
          - "{add,am,apply,attr,bitmapPseudoMerge,browser,bundle,checkout,clean,clone,commit,commitGraph,completion}.**"
          - "{core,credential,credentialCache,credentialStore,diff,difftool,extensions,fastimport,fetch,filter,format}.**"
          - "{fsck,fsmonitor,gc,gitcvs,gitweb,gpg,gui,guitool,help,hook,http,imap,include,includeIf,init,interactive}.**"
          - "{lsrefs,mailinfo,mailmap,maintenance,man,merge,mergetool,notes,pretty,promisor,protocol,pull,push}.**"
          - "{rebase,receive,remote,remotes,repack,revert,sequence,showBranch,sparse,splitIndex,ssh,stash,submodule}.**"
          - "{svn,svn-remote,tag,tar,trace2,trailer,transfer,uploadarchive,uploadpack,url,versionsort,web,worktree}.**"
        why: a key that Handoff does not know, and that could name a program
      - keys: "**"
        action: flag
        why: a key that Handoff does not know

  git-layout:
    why: this sends git to another directory for its configuration and hooks
    paths: [.git, "<git>/commondir"]
    group: git
    danger: 9
    loaders: [git]
    syntax: line
    rules:
      - &redirect
        keys: line
        files: commondir
        followed: true
        refers:
          - {to: "$value/config{,.worktree}", as: git-config}
          - {to: $value/hooks/, as: git-hook}
          - {to: $value/commondir, as: git-layout}
        why: git takes its configuration and hooks from this directory
      - <<: *redirect
        files: "*"
        strip: ["gitdir: "]

  git-attributes:
    why: this only picks among the drivers that git's configuration defines
    paths: [.gitattributes, .gitmodules, "<git>/info/attributes"]
    action: record

  git-rebase:
    why: git rebase --continue runs the exec lines in this list
    paths: [rebase-merge/git-rebase-todo]
    action: flag
    danger: 3
    own_run: true
    syntax: lines
    rules:
      - keys: line
        values: ["{exec,x}[ \t]*"]
        why: git rebase --continue runs this command
