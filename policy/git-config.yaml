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
    # Without these, git would commit what a filter encrypts, or take the repository for another kind.
    never_park: ["{filter,extensions}.*", lfs.extension*, core.worktree]
    # Git keeps adding keys that execute, and other tools keep theirs here too. So the harmless keys are listed,
    # and the last rules take what is left.
    rules:
      - keys:
          - core.{repositoryFormatVersion,fileMode,bare,logAllRefUpdates,ignoreCase,precomposeUnicode,symlinks}
          - core.{autocrlf,eol,safecrlf,longPaths,quotePath,untrackedCache,sparseCheckout,sparseCheckoutCone}
          - core.{abbrev,whitespace,commentChar,compression,preloadIndex,commitGraph,multiPackIndex,fsync*}
          - core.{excludesFile,attributesFile,sharedRepository,trustCtime,checkStat,splitIndex,commentString}
          - core.{bigFileThreshold,checkRoundtripEncoding,createObject,deltaBaseCacheLimit,looseCompression,notesRef}
          - core.{{filesRefLock,packedRefs,configLock}Timeout,packedGit{Limit,WindowSize},hideDotFiles,ignoreStat}
          - core.{fsmonitorHookVersion,preferSymlinkRefs,useReplaceRefs,warnAmbiguousRefs,maxTreeDepth,lockfilePid}
          - core.{alternateRefsPrefixes,restrictInheritedHandles,unsetEnvVars}
          - extensions.{objectFormat,refStorage,worktreeConfig,relativeWorktrees,partialClone}
          - "{index,user,author,committer,advice,rerere,status,log,column,grep,blame,i18n,pack,feature}.*"
          - "{pretty,reftable,commitGraph,splitIndex,versionsort,gitweb}.*"
          - "{color,uploadpackfilter}.**"
          - "{,fetch.,receive.}fsck.*"
          - "{add.{ignoreErrors,interactive.useBuiltin},am.{keepCr,threeWay,messageId},apply.{,ignore}whitespace,attr.tree}"
          - bitmapPseudoMerge.*.{decay,maxMerges,pattern,sampleRate,stableSize,stableThreshold,threshold}
          - init.{defaultBranch,defaultObjectFormat,defaultRefFormat,defaultSubmodulePathConfig}
          - gc.{auto,autoDetach,autoPackLimit,pruneExpire,reflogExpire*,*.reflogExpire*,writeCommitGraph,logExpiry}
          - gc.{aggressive{Depth,Window},bigPackThreshold,cruftPacks,maxCruftSize,packRefs,rerere{,Un}resolved}
          - gc.{worktreePruneExpire,repackFilter}
          - maintenance.{auto,autoDetach,strategy,repo,*.{auto,enabled,schedule,batchSize,splitFactor}}
          - repack.{cruft{Depth,Threads,Window,WindowMemory},packKeptObjects,updateServerInfo,useDelta*,writeBitmaps,midx*}
          - pull.{rebase,ff,autoStash}
          - push.{default,autoSetupRemote,followTags,recurseSubmodules,gpgSign,negotiate,useBitmaps,useForceIfIncludes}
          - fetch.{prune,pruneTags,parallel,recurseSubmodules,writeCommitGraph,all,followRemoteHEAD,fsckObjects,output}
          - fetch.{negotiationAlgorithm,showForcedUpdates,unpackLimit,bundleCreationToken}
          - merge.{ff,conflictStyle,log,renames,renameLimit,autoStash,branchDesc,defaultToUpstream,directoryRenames}
          - merge.{renormalize,stat,suppressDest,verbosity,verifySignatures,*.name}
          - mergetool.{hideResolved,keepBackup,keepTemporaries,prompt,writeToTemp,guiDefault}
          - mergetool.*.{hideResolved,trustExitCode,hasOutput,useAutoMerge}
          - difftool.{prompt,trustExitCode,guiDefault}
          - rebase.{autoSquash,autoStash,updateRefs,abbreviateCommands,backend,forkPoint,missingCommitsCheck,stat}
          - rebase.{rescheduleFailedExec,rebaseMerges,maxLabelLength}
          - diff.{algorithm,renames,renameLimit,colorMoved*,{mnemonic,no,src,dst}Prefix,context,submodule,dirstat}
          - diff.{autoRefreshIndex,ignoreSubmodules,indentHeuristic,interHunkContext,orderFile,relative,stat*Width}
          - diff.{suppressBlankEmpty,wsErrorHighlight,{,*.}{wordRegex,trustExitCode},*.{binary,cacheTextconv,xfuncname}}
          - "{commit,tag}.gpgSign"
          - "{commit.{verbose,cleanup,template,status},tag.{sort,forceSignAnnotated},gpg.format,revert.reference}"
          - checkout.{defaultRemote,workers,guess,thresholdForParallelism}
          - "{clean.requireForce,clone.{defaultRemoteName,filterSubmodules,rejectShallow},completion.commands}"
          - credential.{,*.}{username,useHttpPath,interactive}
          - "{credentialCache.ignoreSIGHUP,credentialStore.lockTimeoutMS,fastimport.unpackLimit,fsmonitor.allowRemote}"
          - format.{attach,coverFromDescription,coverLetter,encodeEmailHeaders,filenameMaxLength,forceInBodyFrom,from}
          - format.{commitListFormat,notes,numbered,pretty,signOff,signature,subjectPrefix,thread,useAutoBase,mboxrd,noPrefix}
          - gui.{blameHistoryCtx,commitMsgWidth,copyBlameThreshold,diffContext,displayUntracked,encoding,fastCopyBlame}
          - gui.{matchTrackingBranch,newBranchTemplate,pruneDuringFetch,trustMtime,gcWarning}
          - guitool.*.{argPrompt,confirm,needsFile,noConsole,noRescan,prompt,revPrompt,revUnmerged,title}
          - http.{postBuffer,version,lowSpeedLimit,lowSpeedTime,maxRequests,minSessions,noEPSV,userAgent,keepAlive*}
          - http.{maxRetries,maxRetryTime,retryAfter}
          - "{interactive.singleKey,lsrefs.unborn,mailinfo.scissors,mailmap.{blob,file},protocol.version,replay.refAction}"
          - notes.{displayRef,{,*.}mergeStrategy,rewrite.*,rewriteMode,rewriteRef}
          - receive.{advertise{Atomic,PushOptions},autoGc,certNonce{Seed,Slop},deny*,fsckObjects,hideRefs,keepAlive}
          - receive.{maxInputSize,shallowUpdate,unpackLimit,updateServerInfo}
          - sendemail.{annotate,chainReplyTo,confirm,from,multiEdit,signedOffByCc,suppress{From,Cc},thread,xmailer}
          - sendemail.{transferEncoding,validate,smtp{BatchSize,Domain,ReloginDelay,User},forbidSendmailVariables}
          - "{showBranch.default,sparse.expectFilesOutsideOfPatterns,ssh.variant,stash.{show*,index},tar.umask}"
          - trace2.{{event,normal,perf}Brief,eventNesting,maxFiles,destinationDebug}
          - trailer.{separators,{,*.}{where,ifExists,ifMissing},*.key}
          - transfer.{advertise{SID,ObjectInfo},credentialsInUrl,fsckObjects,hideRefs,unpackLimit}
          - "{uploadpack.{allow*,hideRefs,keepAlive},uploadarchive.allowUnreachable,worktree.{guessRemote,useRelativePaths}}"
          - "{bundle.{mode,version,heuristic},imap.preformattedHTML,instaweb.{local,port},sendemail.aliasFileType}"
          - "{gitcvs.{allBinary,commitMsgAnnotation,useCrlfAttr},http.{ssl,proxySSL}CertPasswordProtected}"
          - lfs.{repositoryFormatVersion,*.access,*.locksVerify,locksVerify}
          - remote.*.{fetch,push,tagOpt,prune,pruneTags,mirror,promisor,partialCloneFilter,followRemoteHEAD}
          - remote.*.{skipDefaultUpdate,skipFetchAll,negotiation{Include,Restrict},{gh,glab}-resolved,glab-resolved-*}
          - submodule.{active,recurse,fetchJobs,propagateBranches,alternate{ErrorStrategy,Location}}
          - submodule.*.{active,branch,ignore,shallow,fetchRecurseSubmodules}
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
      - keys:
          - http.{,*.}{proxy,proxyAuthMethod,extraHeader,cookieFile,curloptResolve,delegation,emptyAuth,followRedirects}
          - http.{,*.}{pinnedPubkey,proactiveAuth,schannel*,ssl{Verify,Version,Try,Backend,CipherList},{ssl,proxySSL}CA*}
          - "{remote.*.{proxy,proxyAuthMethod,serverOption},push.pushOption,imap.{authMethod,folder,host,port,user,pass}}"
          - "{format.{to,cc,headers,signatureFile},sendemail.{to,cc,bcc,smtp{Encryption,Pass,ServerPort,SSLCertPath}}}"
          - "{imap.sslVerify,sendemail.envelopeSender}"
          - gpg.{minTrustLevel,ssh.{allowedSignersFile,revocationFile}}
        action: flag
        why: this runs nothing, but changes what git sends, where to, or whom it believes

      - keys: "{diff,merge}.{tool,guitool}"
        values: ["{,g,n}vimdiff{,[1-3]}", "{meld,kdiff3,kompare,opendiff,tkdiff,xxdiff,diffuse,p4merge,bc,smerge,emerge}"]
        action: record
        why: one of the tools that git would try by itself
      - keys: pull.{twohead,octopus}
        values: [ort, recursive, resolve, octopus]
        action: record
        why: one of git's own strategies
      - keys: help.{format,autoCorrect}
        values: [man, never, prompt, show, "0"]
        action: record
        why: starts nothing new
      # Each of these programs is the system's, git's, or in the top-level `commands`, so that an agent's own is held.
      - keys: [core.pager, pager.*]
        values: [cat, less, more, most, delta, diff-so-fancy]
        action: record
        why: a well-known pager
      - keys: "{core,sequence}.editor"
        values: ["true", ":", vi, vim, nvim, nano, emacs]
        action: record
        why: a well-known editor
      - keys: &helpers [credential.helper, credential.*.helper]
        values: [cache, libsecret, manager, oauth]
        action: record
        why: a well-known helper
      - keys: *helpers
        values: [store]
        action: flag
        why: git would keep your passwords in a plain file

      # One letter means different things to different commands: -s is short for status, and a program for merge.
      - keys: alias.*
        values: ["{status,log,shortlog,show,diff,blame,reflog,describe,ls-files,rev-parse}{, *}"]
        words:
          - "{status,log,shortlog,show,diff,blame,reflog,describe,ls-files,rev-parse,HEAD,HEAD[~^],HEAD~[0-9],--,.}"
          - "{-[0-9],-[0-9][0-9],[0-9],[0-9][0-9],-[bnpsuvw],-sb,-sn,-uno}"
          - --{short,branch,oneline,graph,all,decorate,color,stat,shortstat,numstat,patch,cached,staged,summary,tags}
          - --{name-only,name-status,word-diff,color-words,abbrev-commit,abbrev-ref,show-toplevel,follow,reverse}
          - --{merges,no-merges,first-parent,date-order,topo-order,relative-date,branches,remotes}
          - --{pretty,format,date,decorate,color,since,author,max-count,diff-filter}=*
        action: record
        why: an alias for one of git's own commands
      - keys: alias.*
        values: ["{add,branch,checkout,switch,restore,reset,commit,stash,tag,remote,worktree,mv,rm}{, *}"]
        words:
          - "{add,branch,checkout,switch,restore,reset,commit,stash,tag,remote,worktree,mv,rm,list,pop,apply,push,show}"
          - "{HEAD,HEAD[~^],HEAD~[0-9],main,master,develop,-,--,.,-[AaBbcdlmprsuv],-am,-vv,-av,-avv}"
          - --{all,amend,message,no-edit,patch,staged,cached,soft,mixed,verbose,signoff,fixup,list,merged,show-current,sort=*}
        action: record
        why: an alias for one of git's own commands
      - keys: alias.*
        values: ["{fetch,pull,push,merge,rebase,cherry-pick,revert}{, *}"]
        words:
          - "{fetch,pull,push,merge,rebase,cherry-pick,revert,origin,HEAD,main,master,-i,-p,-u}"
          - --{all,prune,tags,rebase,ff-only,no-ff,autostash,autosquash,interactive,continue,abort,skip}
          - --{set-upstream,force-with-lease}
        action: record
        why: an alias for one of git's own commands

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
      - keys: *helpers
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
          - "**.*{command,cmd,program,helper,hook,exec,path,pager,editor}"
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
    never_park: "*"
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
