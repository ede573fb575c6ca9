# The shape rule: configuration that no other family knows. It is read by its syntax, and a key that by name and value
# starts a program is a directive. So is a start-up script.

families:
  unknown-config: &config
    why: it looks like some tool's configuration, and seems to start a program
    general: shape
    paths: ["~/.*", "~/.*/{,*/,*/*/}", "~/.config/*/*/*/"]
    names:
      - "*.{json,jsonc,yaml,yml,toml,ini,cfg,conf,cnf,config,properties,env,rc,service,desktop}"
      - "{*rc,*conf,*config,*cfg,settings,options,preferences,credentials,alias,aliases,env,environment}"
    except:
      # Caches, logs and state
      - &state
        - "{*[Cc]ache*,{,.}{log,logs,tmp,temp},{,.}state,*[Ss]torage,sessions,history,backups,[Tt]rash}/**"
        - "{.git,.hg,.svn,.jj,{,.}worktrees,{,.}venv,{,.}venvs,.virtualenvs,.tox,.nox,.direnv,.terraform,.next,.nuxt}/**"
        - "{*[Cc]ache*,*history*,*hist,*hst,*hsts,*[-_.]state*,state.*,*[-.]lock*,*.log,*.pid,*.sock,*.db,*.sqlite,*.sqlite3}"
        - "{*.bak*,*.backup*,*.old,*.orig,*.tmp*,*.sw?,*~,.#*}"
      # Data, installed programs and their manifests
      - &installed
        - "~/.{local,var,npm,nvm,pyenv,rbenv,asdf,sdkman,rustup,conda,mamba,m2/repository,nuget/packages}/**"
        - "{extensions,packages,pkgs,versions,toolchains,installs,share,lib,examples,test,tests,doc,docs}/**"
        - "{package,composer,*.schema,schema}.json"
      # Agents' notes on their conversations
      - &notes ["~/.claude/{projects,todos,tasks,plans,statsig,telemetry,shell-snapshots,file-history}/**"]
      # Files of secrets alone, of which the ledger should have no copy
      - "~/.{netrc,pgpass,git-credentials,*authority}"
      - "{.credentials.json,auth.json,*token*,*secret*,*_creds.json}"
      - "~/.{viminfo,zcompdump*,xsession-errors*,*ignore*}"
      # These are unknown-startup's.
      - &scripts
        - "*.{sh,bash,zsh,ksh,csh,fish,nu,elv,xsh,ps1,lua,vim,el,py,rb,pl,php,tcl,scm,lisp,clj,jl,R,hs,exs,kak}"
        - "*.{js,mjs,cjs,ts,mts,gradle,groovy,kts}"
        - "{.*profile,.*init,*[._]{login,logout},init,autostart,startup}"
    project_only: true
    mixed: flag
    danger: 6
    own_run: true
    # These have settings of their own here, so they are viewers only of a file that is named in their arguments.
    loaders: &viewers ["{less,most,bat,batcat,vi,vim,vim.*,nvim,nano,micro,hx,kak,joe,mcedit,emacs,emacs-*}"]
    syntax: {"*.json{,c}": jsonc, "*.y{,a}ml": yaml, "*.toml": toml, "*": settings}
    ignore_case: true
    flat: true
    rules:
      - &script
        keys: "[#]!"
        why: it is a script among a tool's settings
      - &harmless
        - keys: "**"
          is: [boolean, number]
          action: record
          why: only turns something on or off
        - keys: "**"
          any_case: true
          values:
            - "!*[ \t\n;|&$`<>()]*"
            - "{none,null,nil,auto,default,always,never,ask,prompt,enabled,disabled,builtin,internal,inherit,system}"
            - "{,/bin/,/usr/bin/}{less,more,most,cat,delta,vi,vim,nvim,nano,emacs,sh,bash,zsh,fish,xdg-open}"
            - "{http,https}://*"
            - "{[0-9]*[0-9ms%],[#]??????,[#]???}"
          action: record
          why: names no program, or a well-known one with no arguments
        - keys:
            - "**.{name,title,label,description,help,comment,message,version,$schema}"
            - "**.{{java,type,post,tran}script,*[-_]{symbol,icon,style,color,colour,font}}"
          values: ["!*[`$|]*", "*"]
          action: record
          why: only a label
      - &commands
        keys:
          # All that lies below one of these
          - "**.{*command*,*cmd*,exec*,*exec,*executable*,*hook,*hooks,hook[-_]*,script*,*[-_]script,*[-_]scripts}.**"
          # One value, or a list
          - "**.{*script,*program,*programs,*prog,*binary,bin,*[-_]bin,*{bin,binary,program}{path,_path,-path}}{,.[0-9]*}"
          - "**.{*editor,visual,*pager,*browser,*shell,terminal,*viewer,opener,*launcher,*helper,*askpass,*wrapper}{,.[0-9]*}"
          - "**.{*handler,*interpreter,compiler,linker,runner,*tool,*process,ssh,rsh,sendmail,entrypoint}{,.[0-9]*}"
          - "**.{run,run[-_]*,*[-_]run,spawn*,launch,*eval,*system,*popen,notify,args,argv,arguments}{,.[0-9]*}"
          - "**.{startup,autostart,{on,pre,post,before,after}[-_]*,on{start,exit,load,save,change}*}{,.[0-9]*}"
          - "**.{ld_*,*preload,bash_env,node_options,python{path,startup},perl5{opt,lib},rubyopt}"
        runs: .
        why: by its name, this key starts a program
      - &values
        - keys: "**"
          values:
            - "{,*[ /]}{sh,bash,zsh} -c *"
            - "{sh,bash,zsh,env,python,python3,perl,ruby,node,npx,curl,wget,nc,sudo,nohup,touch,cp,mv,rm,chmod} *[-/]*"
            - ["exec[ ,:]*", "*[ ,]exec[ ,:]*"]
          why: this value looks like a command line
        - keys: "**.*alias*.**"
          values: ['\!*']
          why: an alias that starts with "!" runs a shell command
      - &lines
        - files: &plain ["!*.{json,jsonc,yaml,yml,toml}", "*"]
          keys: "**"
          values: ["*$(*", "*`*`*", "|*", "*system(*", '*%sh\{*']
          why: this value has a command in it
        - files: *plain
          keys:
            - "**.{source,source-file,include,load,require,import,alias}"
            - "**.{sh,bash,zsh,python,python3,perl,ruby,node,curl,wget,nc,sudo,nohup,echo,printf,touch,cp,mv,rm,chmod}"
            - "{[~/]*,?/*}"
          why: this line looks like a command, or loads another file
        - files: ["!.X{resources,defaults}", *plain]
          keys: ['**.{\!*,\\!*,$?*,&?*,|?*}']
          why: in many tools a word that starts like this escapes to the shell, or is code
      - keys: "**.{*plugin*,*module*,*extension*,*librar*,*provider,require*,load*,import*,include*}.**"
        values: ["*.{so,sh,py,rb,pl,lua,js,mjs,cjs}"]
        why: this names code to load
      # Tools note the system's own programs among their settings.
      - keys: "**"
        values: ["/{usr,bin}/* *", "!/{usr,bin}/*", "{,~,*[!a-zA-Z0-9./]}/[!/]*"]
        if_program: true
        why: this value has the path of a program

  # The same, without following commands to their scripts, which here are the project's code.
  unknown-project-config:
    <<: *config
    paths: [".*.{json,jsonc,yaml,yml,toml,ini,cfg,conf}", ".*{rc,conf,config}", ".*/{,*/}"]
    at_top: true
    except:
      - *state
      - *installed
      - *scripts
      # Services run these on their own machines.
      - &services
        - ".{github,gitlab,gitea,forgejo,circleci,buildkite,woodpecker,semaphore,azure*,tekton,ci,builds}/**"
        - ".{gitlab-ci,travis,cirrus,drone,woodpecker,appveyor,readthedocs,gitpod,codecov,packit,mergify,build}.*"
      # Like a Makefile, these run only when you ask for a release.
      - ".{goreleaser,releaserc,release-it}*"
    rules:
      - *script
      - *harmless
      - <<: *commands
        runs: []
      - *values
      - *lines

  # The code that it names is not followed: that would make the directory of each of your own plugins loud.
  unknown-manifest:
    why: it looks like the manifest of some tool's plugin, and names code to load
    general: shape
    paths: ["~/.{*/{,*/},local/share/*/}{extensions,plugins,addons}/*/{package,manifest,plugin,extension}.json"]
    except: [*state, node_modules/**, ~/.claude/plugins/**]
    # Editors install and update their plugins by themselves.
    mixed: record
    danger: 6
    own_run: true
    syntax: jsonc
    rules:
      - keys: "{main,browser,module,entry,entry{point,Point,_point},exec,executable,command}"
        why: the tool loads or runs this when it starts the plugin
      - keys: "scripts.{{pre,,post}install,{pre,,post}prepare,prepublish}"
        action: flag
        why: npm install runs this

  unknown-startup: &startup
    why: it looks like a script that some tool runs when it starts
    general: shape
    paths:
      - "~/.*/{,{,*/}{startup,init,autoload,plugin,plugins,scripts,hooks,*.d}/}"
      - "~/.config/*/{,*/,*/*/}"
      - "~/.*/{,*/,*/*/}hooks/*"
      - "~/.*{init,profile,login,logout}"
      - "~/.*.{sh,bash,zsh,ksh,csh,fish,lua,vim,el,py,rb,pl,tcl,scm,lisp,js,exs}"
    names: *scripts
    except: [*state, *installed, *notes, "*.{json,yaml,yml,toml,md,txt,sample}"]
    project_only: true
    any_mode: true
    mixed: flag
    danger: 6
    own_run: true
    loaders: *viewers
    plain: ["*.{sh,bash,zsh}"]

  unknown-project-startup:
    <<: *startup
    paths: [".*{init,profile}", ".*rc.{sh,lua,vim,py,rb,pl}", ".*/{init,startup}.{sh,lua,vim,el,py,rb,pl}"]
    at_top: true
    except: [*state, *services]
