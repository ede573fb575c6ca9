# Python's virtual environments, and the code that it runs at every start.

families:
  python-venv:
    why: editors run a virtual environment's programs by themselves, and activating it puts them first in PATH
    # A hook's reference to .venv/bin is left to this family, whether or not that is a real environment.
    paths: ["<venv>/pyvenv.cfg", "<venv>/bin/*", "<venv>/etc/conda/{,de}activate.d/*", "{.venv,venv}/bin/python*"]
    group: venv
    danger: 8
    own_run: true
    links:
      "{python,python[0-9]*,pypy,pypy[0-9]*,𝜋thon}": &interpreters
        - /{usr,opt,nix/store,home/linuxbrew}/*/{python,pypy}*
        - ~/{.pyenv,.asdf,.local/share/{uv,mise},.conda,miniconda3,anaconda3,miniforge3,micromamba}/*/{python,pypy}*
    never_park: [home, executable]
    syntax: {pyvenv.cfg: pyvenv}
    flat: true
    rules:
      - keys: home
        values: ["{/usr,/usr/local,}/bin"]
        action: record
        why: the system's own Python
      - keys: home
        values:
          - "!*..*"
          - /{usr,opt,nix/store,home/linuxbrew}/*
          - ~/{.pyenv,.asdf,.local/share/{uv,mise},.conda,miniconda3,anaconda3,miniforge3,micromamba}/*
        followed: true
        refers: {to: $value/python3, as: python-venv, expected: *interpreters}
        why: Python loads its standard library from beside this directory
      - keys: home
        why: Python loads its standard library from beside this directory

  python-startup:
    why: Python runs this at every start, before any code of yours
    any_mode: true
    # Debian's own sitecustomize tries to import apport_python_hook, and an editable finder nt and _winapi.
    paths:
      - "{site,dist}-packages/"
      - "{site,dist}-packages/{sitecustomize,usercustomize,apport_python_hook,nt,_winapi}/__init__.*"
    names: ["*.{pth,start}", "{sitecustomize,usercustomize,apport_python_hook,nt,_winapi}.{py,pyc,so,*.so}"]
    within: venv
    # conda and pixi unpack each package here, and link its files into environments.
    only_within:
      - ~/{.conda,.mamba,.local/share/mamba,micromamba,miniconda3,anaconda3,miniforge3}/pkgs/**
      - ~/.cache/rattler/cache/pkgs/**
    group: venv
    danger: 8
    own_run: true
    # Python skips a .pth file that it cannot read without a word, so the venv is stopped where it shows.
    holds_anchor: true
    syntax: {"*.pth": pth, "*.start": start}
    flat: true
    rules:
      - keys: [import, call]
        why: Python runs this line at every start
      - keys: module
        action: record
        refers:
          - {to: "{$package,$module}/", as: python-module}
          - to: "$module.{py,pyc,so,abi3.so,cpython-$python-{x86_64,aarch64}-linux-gnu.so}"
            as: python-module
        why: Python imports this module at every start
      - keys: path
        followed: true
        refers:
          - {to: $value/, as: python-customize, expected: "/{usr,opt,nix/store}/*"}
          - to: "$value/{sitecustomize,usercustomize,apport_python_hook,nt,_winapi,_virtualenv,_distutils_hack}/"
            as: python-module
            expected: "/{usr,opt,nix/store}/*"
        why: Python runs a sitecustomize module from this directory at every start

  python-customize:
    why: a .pth file puts this module where Python runs it at every start
    any_mode: true
    # With these go the modules that stock .pth lines import, which need not lie beside the line.
    names:
      - "{sitecustomize,usercustomize,apport_python_hook,nt,_winapi}.{py,pyc,so,*.so}"
      - "{_virtualenv,_distutils_hack,__editable___*_finder}.{py,pyc,so,*.so}"
    group: venv
    danger: 8
    own_run: true

  python-module:
    why: a .pth file makes Python import this module at every start
    any_mode: true
    paths: ["__editable___*_finder/__init__.*"]
    names: ["__init__.{py,pyc,so,*.so}"]
    within: venv
    group: venv
    danger: 8
    own_run: true
    holds_anchor: true

  # A stored .pyc would stand in for the source that was checked. Without it, Python compiles the source.
  python-cache:
    why: Python would run this in place of a start-up module's source
    any_mode: true
    paths:
      - "{site,dist}-packages/__pycache__/*.pyc"
      - "{site,dist}-packages/{sitecustomize,usercustomize}/__pycache__/__init__.*.pyc"
      - _distutils_hack/__pycache__/__init__.*.pyc
      - __pycache__/{sitecustomize,usercustomize,_virtualenv,__editable___*_finder}.*.pyc
    action: skip
    danger: 0
    own_run: true
