# The shadowing rule: a file that takes the place of a system command or module, wherever it lies, or of a tool's own
# helper. It is project code, and raises nothing, until a program of the host's finds it while looking for the
# real one.

# The names in these are listed when the policy is loaded, as are those in `command_directories`.
module_directories:
  - /usr/lib*/python3.*
  - /usr/lib*/python3.*/lib-dynload
  - /usr/lib*/python3*/*-packages
  - /usr/local/lib*/python3*/*-packages
# What hooks commonly run from an environment of their own.
modules:
  - "{pre_commit,cfgv,identify,nodeenv,virtualenv,yaml,pip,setuptools}"
  - "{black,ruff,flake8,isort,mypy,pylint,pytest}"

families:
  shadow-command:
    why: it was found in PATH before the system's command of the same name
    general: command
    paths: ["*"]
    except: [.git/**]
    project_only: true
    mixed: flag
    danger: 7
    own_run: true

  # Tools download and update their helpers while an agent runs them, and those are compiled.
  shadow-helper:
    why: one of your tools started this script from the directory in which it keeps its own programs
    general: helper
    paths: ["~/.*/{,*/,*/*/}{bin,libexec,extensions,plugins,cli-plugins}/*"]
    # Projects, environments, and the languages that a version manager installs
    except: ["{{,.}worktrees,{,.}venv,{,.}venvs,.virtualenvs,envs,versions,toolchains,installs}/**"]
    project_only: true
    if_compiled: record
    mixed: record
    danger: 6
    own_run: true

  shadow-module: &module
    why: Python found it before the standard or installed module of the same name
    general: module
    paths: ["*.{py,pyc,so}", "*/__init__.*"]
    except: [&library "{lib,lib64}/{python,pypy}3*/**", "*.pyi", __pycache__/*]
    project_only: true
    package_markers: [__init__.py]
    loaders: [python, "python[0-9]*", pypy*]
    any_mode: true
    mixed: flag
    danger: 7
    own_run: true

  # Python does not open a source whose .pyc is fresh. Without that, it does.
  shadow-module-cache:
    <<: *module
    why: Python would run this in place of a module that has a standard or installed one's name
    paths: ["__pycache__/*.pyc", "*/__pycache__/__init__.*.pyc"]
    except: [*library]
    action: skip
    danger: 0
