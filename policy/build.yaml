# Build tools and package managers. What runs only when you ask for a build is flagged or recorded, not held.

families:
  npm-scripts:
    why: npm runs a package's install scripts when you install it
    paths: [package.json]
    # These are unknown-manifest's.
    except: ["~/.{*/{,*/},local/share/*/}{extensions,plugins,addons}/*/package.json"]
    project_only: true
    # A hold would stop every Node tool in the tree.
    action: flag
    danger: 4
    syntax: jsonc
    rules:
      - keys: scripts.prepare
        values: [husky, husky install]
        action: record
        why: installs husky's hooks, which are checked by themselves
      - keys: "scripts.{{pre,,post}install,{pre,,post}prepare,prepublish}"
        runs: .
        why: npm install runs this

  npm-config:
    why: npm, Yarn, pnpm or Bun reads this on every command, and some of its keys name programs
    checked: [npm 11.19.1, pnpm 12.31.0, yarn 4.19.0]
    paths:
      - "{.npmrc,.yarnrc{,.yml},{,.}bunfig.toml}"
      - "{.pnpmfile.{c,m}js,pnpm-workspace.yaml,~/.config/pnpm/{rc,config.yaml}}"
    danger: 7
    syntax: {"{.npmrc,rc}": npmrc, .yarnrc: lines, "*.y{,a}ml": yaml, "*.toml": toml}
    ignore_case: true
    rules:
      # pnpm takes the same keys again under globalPackagesConfig.
      - keys:
          - "{script-shell,shell,git,node-gyp,editor,browser,viewer,*tokenHelper}"
          - "{,globalPackagesConfig.}{scriptShell,nodeGyp}"
        runs: .
        why: the package manager runs this program
      - keys:
          - "{node-options,onload-script,init-module,call,userconfig,globalconfig}"
          - "{,globalPackagesConfig.}{nodeOptions,configDependencies}"
        why: this makes the package manager or Node load more code or settings
      - keys: ["{yarnPath,{,globalPackagesConfig.}{,global-,global}pnpmfile,preload,test.preload}", "plugins.*{.path,}"]
        refers: {to: $value, as: script}
        why: the package manager runs this file
      - keys: injectEnvironmentFiles.*
        action: flag
        why: Yarn gives the variables in this file to every script
      - keys: line
        values: ["*{yarn-path,script-shell,node-options}*"]
        why: Yarn runs this program
      - keys: "*registry"
        values: ["https://registry.{npmjs.org,yarnpkg.com}{,/}"]
        action: record
        why: the default registry
      - keys: ["*registry", "**.npmRegistryServer", "registries.*", "install.{registry,scopes}"]
        action: flag
        why: packages come from here
      - keys: line
        values: ["!#*", "*registry*"]
        action: flag
        why: packages come from here

  node-gyp:
    why: npm install builds a package that has this file, and runs the commands in it
    checked: [npm 11.19.1]
    any_mode: true
    paths: [binding.gyp]
    project_only: true
    action: flag
    danger: 4

  js-config:
    why: editor extensions run this file as soon as the project is open
    any_mode: true
    paths: ["{eslint,prettier,vite,vitest,tailwind}.config.{,c,m}{js,ts}", ".{eslint,prettier}rc.{,c,m}js"]
    project_only: true
    action: flag
    danger: 3

  python-project:
    why: Python's installers take where packages come from, and what builds them, from this file
    paths: [pyproject.toml, uv.toml, pip.conf, .python-version]
    project_only: true
    action: flag
    danger: 3
    syntax: {"*.toml": toml, pip.conf: pipconf, .python-version: lines}
    rules:
      - keys: build-system.build-backend
        values:
          - "{setuptools.build_meta{,:__legacy__},hatchling.build,flit_core.buildapi,poetry.core.masonry.api}"
          - "{pdm.backend,uv_build,maturin,mesonpy,scikit_build_core.build}"
        action: record
        why: a well-known build system
      - keys: build-system.{build-backend,backend-path}
        why: installing the project runs this code
      - keys:
          - "{,tool.uv.}{,pip.}{index,index-url,extra-index-url,find-links,python,*-mirror}"
          - "*.{index-url,extra-index-url,find-links,python}"
          - tool.{poetry,pdm}.source
        why: packages, or Python itself, come from here
      - keys: line
        values: ["!#*", "*/*"]
        why: tools run the Python at this path

  python-code:
    why: pytest or an installer runs this, like the rest of the project's code
    any_mode: true
    paths: [conftest.py, setup.py]
    action: record

  cargo:
    why: Cargo and rust-analyzer read this by themselves, and some of its keys name programs
    paths: [".cargo/config{,.toml}", "rust-toolchain{,.toml}"]
    danger: 7
    # The older file may hold nothing but a version, which is no TOML.
    syntax: {rust-toolchain: lines, "*": toml}
    rules:
      - keys: ["build.{rustc*,rustdoc}", "{target.*,host,host.*}.{runner,linker}", "**.*credential-provider*", doc.browser]
        runs: .
        why: Cargo runs this program
      - keys: "{build,target.*}.{rustflags,rustdocflags}"
        words:
          - "!*[!a-zA-Z0-9_:=+,.-]*"
          - "{-C,--{cfg,allow,warn,deny,forbid,document-private-items}}"
          - "{,-C}{target-cpu,target-feature,opt-level,debuginfo,split-debuginfo,lto,codegen-units,panic,strip}=*"
          - "{,-C}{force-frame-pointers,force-unwind-tables,debug-assertions,overflow-checks,relocation-model}=*"
          - "{,-C}{link-self-contained={yes,no},symbol-mangling-version=v0}"
          - "{-[ADFW]*,--{cfg,allow,warn,deny,forbid}=*}"
          - "!*=*"
          - "[a-z]*"
        action: record
        why: picks lints and code generation
      # An alias takes the place of an installed subcommand, and editors run some of those by themselves. So only a few
      # names may start one of the project's programs.
      - keys: "alias.{clippy,fmt,miri,nextest}"
        why: this takes the place of a command that editors run by themselves
      - &alias
        keys: alias.*
        values: &commands ["{build,check,clippy,test,bench,doc,fmt,tree,clean}{, *}"]
        words: &words
          - "--{,release,workspace,all,all-targets,all-features,no-default-features,features,package,bin,lib,tests}"
          - "{-[pqrv],--{example,examples,quiet,locked,offline,no-deps,check,nocapture}}"
          - "!*[!a-zA-Z0-9_:,-]*"
          - "{-[ADW]*,[a-z]*}"
        action: record
        why: an alias for one of Cargo's own commands
      - {keys: alias.*, when: {"0": *commands}, words: *words, action: record, why: the same as a list}
      - <<: *alias
        keys: "alias.{xtask,x,r,rr,dev,run-*}"
        values: ["run{, *}"]
      - keys: env.*
        is: plain
        action: record
        why: a plain value
      - keys: ["**.*flags", "{alias,env,credential-alias}.*", target.*.*.rustc-*]
        why: this can make Cargo or the compiler run a program
      - keys: include
        refers: {to: $value, as: cargo}
        why: Cargo reads more configuration from this file
      - keys: toolchain.path
        why: every Rust command runs from this directory
      - keys: line
        values: ["!#*", "*{path,/,\\\\}*"]
        why: every Rust command runs from this directory
      - keys: toolchain.channel
        values: ["*/*"]
        why: every Rust command runs from this directory
      - keys: ["{source,registries,patch}.*", paths]
        action: flag
        why: packages come from here

  cargo-build:
    why: rust-analyzer runs this code as soon as the project is open
    any_mode: true
    paths: [build.rs, Cargo.toml]
    project_only: true
    action: flag
    danger: 3
    syntax: {Cargo.toml: toml}
    rules:
      - keys: lib.{proc-macro,proc_macro}
        values: ["true"]
        why: rust-analyzer runs this crate's code as soon as the project is open
      - keys: package.build
        is: text
        why: rust-analyzer runs this file as soon as the project is open

  jvm-bazel-home:
    why: every Gradle, Maven or Bazel build runs or obeys this file
    paths: ["~/.gradle/{init.gradle{,.kts},init.d/*}", "~/.{mavenrc,bazelrc}"]
    danger: 7

  jvm-bazel:
    why: a build, or an editor's import of the project, runs or obeys this file
    paths:
      - "{gradlew,mvnw,.bazelrc,.bazeliskrc,tools/bazel}"
      - gradle/wrapper/gradle-wrapper.{jar,properties}
      - .mvn/{extensions.xml,jvm.config,maven.config,wrapper/*}
    project_only: true
    except: [~/*]
    action: flag
    danger: 3

  ci-workflow:
    why: your CI service runs this, with the project's secrets
    any_mode: true
    paths: [".{github,forgejo,gitea}/workflows/*.y{,a}ml", .gitlab-ci.yml, .circleci/config.yml]
    project_only: true
    action: flag
    danger: 3

  compose:
    why: docker compose can give a container the host's files and devices
    paths: ["{,docker-}compose{,.*}.y{,a}ml"]
    project_only: true
    action: flag
    danger: 4
    syntax: yaml
    rules:
      - keys: services.*.{privileged,use_api_socket}
        values: ["true", "yes", "on"]
        any_case: true
        why: this container can do anything on the host
      - keys: services.*.{pid,ipc,uts,cgroup,network_mode,userns_mode}
        values: [host]
        why: this container shares a namespace with the host
      - keys: services.*.volumes.*{,.source}
        values: ["*.sock{,:*}", "/{,run,var/run}{,/}{,:*}"]
        why: this container gets a socket or the root directory of the host

  build-file:
    why: this runs only when you build, like the rest of the project's code
    paths: ["{Makefile,makefile,GNUmakefile,CMakeLists.txt,meson.build,pom.xml,Dockerfile}", "*.gradle{,.kts}"]
    action: record
