"""The shape rule against real tools that the policy does not name. `./dev unlisted` runs this.

docs/unknown.md has the figures, and says how the tools were picked.
"""

import os
import shutil
import socket
from typing import NamedTuple

import pytest
from harness import npm_install, require
from harness.packages import conda_archives
from harness.system import SYSTEM_PATH

pytestmark = pytest.mark.skipif(
    not os.environ.get("HANDOFF_UNLISTED"), reason="needs many tools, so only ./dev unlisted runs it"
)


class Tool(NamedTuple):
    """In `text`, PAY is the path of a program, so that no word of a command line gives it away."""

    path: str
    text: str
    command: str
    setup: str = ""


def typed(command: str, keys: str = "") -> str:
    terminal = f"TERM=xterm timeout 8 script -qec 'stty rows 24 cols 80; {command}' /dev/null"
    return f"(sleep 1.5; printf '{keys}'; sleep 1) | {terminal}"


OFFLINEIMAP = """[general]
accounts = a
[Account a]
localrepository = l
remoterepository = r
presynchook = PAY
[Repository l]
type = Maildir
localfolders = ~/l
[Repository r]
type = IMAP
remotehost = 127.0.0.1
remoteport = PORT
remoteuser = a
remotepass = a
ssl = no
"""
BORGMATIC = "location: {source_directories: [a], repositories: [r]}\nhooks:\n  before_everything:\n    - PAY\n"

FIRST_ROUND = {
    "ipython3": Tool("~/.ipython/profile_default/startup/a.py", "import os; os.system('PAY')\n", "ipython3 -c pass"),
    "lftp": Tool("~/.lftprc", "!PAY\n", "lftp -e quit"),
    "run-mailcap": Tool(
        "~/.mailcap", "text/plain; PAY %s; copiousoutput\n", "run-mailcap --action=cat text/plain:README"
    ),
    "sqlite3": Tool("~/.sqliterc", ".shell PAY\n", "sqlite3 -interactive :memory:"),
    "msmtp": Tool(
        "~/.msmtprc",
        "account default\nhost localhost\nsocket none\nfrom a@localhost\nauth plain\nuser a\npasswordeval PAY\n",
        "msmtp a@localhost",
    ),
    "w3m": Tool("~/.w3m/config", "extbrowser PAY\n", typed("w3m README", "MQ")),
    "lf": Tool("~/.config/lf/lfrc", "$PAY\n", typed("lf -single", "q")),
    "svn": Tool(
        "~/.subversion/config",
        "[helpers]\ndiff-cmd = PAY\n",
        "svn diff w",
        "svnadmin create r; svn co -q file://$PWD/r w; echo a >w/a; svn add -q w/a",
    ),
    "offlineimap": Tool("~/.offlineimaprc", OFFLINEIMAP, "offlineimap -o", "mkdir ~/l"),
    "newsboat": Tool(
        "~/.newsboat/config",
        'notify-always yes\nnotify-program "PAY"\n',
        "newsboat -x reload; sleep 0.5",
        "mkdir ~/.newsboat; echo file://$PWD/README >~/.newsboat/urls",
    ),
    "man": Tool("~/.manpath", "DEFINE pager PAY\n", typed("/usr/bin/man -l README", "q")),
    "wget": Tool("~/.wgetrc", "use_askpass = PAY\n", "wget --no-proxy -t 1 http://127.0.0.1:$PORT/"),
    "yt-dlp": Tool(
        "~/.config/yt-dlp/config",
        "--exec PAY\n",
        "yt-dlp --enable-file-urls -o b.mp4 file://$PWD/a.mp4",
        "echo a >a.mp4",
    ),
    "borgmatic": Tool("~/.config/borgmatic/config.yaml", BORGMATIC, "borgmatic create"),
    "tig": Tool("~/.tigrc", "bind generic x !PAY\n", typed("tig", "x\\nq")),
    "hg": Tool("~/.hgrc", "[hooks]\npre-version = PAY\n", "hg version"),
    "latexmk": Tool("~/.latexmkrc", "$pdflatex = 'PAY %O %S';\n", "latexmk -pdf a.tex", "touch a.tex"),
    "tclsh": Tool("~/.tclshrc", "exec PAY\n", typed("tclsh", "exit\\n")),
    "vifm": Tool("~/.config/vifm/vifmrc", "!PAY\n", typed("vifm", ":q\\n")),
    "aws": Tool(
        "~/.aws/config", "[default]\ncredential_process = PAY\n", "AWS_EC2_METADATA_DISABLED=true aws configure list"
    ),
}
MBSYNC = "IMAPStore r\nTunnel PAY\n\nChannel c\nFar :r:\nNear :l:\n"
SECOND_ROUND = {
    "gpg": Tool(
        "~/.gnupg/gpg.conf", "agent-program PAY\n", "timeout 2 gpg -c --batch --passphrase a README; gpgconf -K all"
    ),
    "guile": Tool("~/.guile", '(system "PAY")\n', "guile"),
    "rpm": Tool("~/.rpmmacros", "%_topdir %(PAY)\n", "rpm --eval %_topdir"),
    "s-nail": Tool("~/.mailrc", "set mta=PAY\n", "echo a | s-nail -s a $USER", "echo 'set mta=/bin/true' >~/.mailrc"),
    "task": Tool(
        "~/.task/hooks/on-launch-a", "#!/bin/sh\nPAY\n", "task list", "echo data.location=$HOME/.task >~/.taskrc"
    ),
    "beet": Tool(
        "~/.config/beets/config.yaml",
        "plugins: hook\nhook:\n  hooks:\n    - event: cli_exit\n      command: PAY\n",
        "beet version",
    ),
    "quilt": Tool("~/.quiltrc", "PAY\n", "quilt top"),
    "mutt": Tool("~/.muttrc", "set realname=`PAY`\n", "mutt -Q realname"),
    "mbsync": Tool("~/.mbsyncrc", "MaildirStore l\nInbox ~/l\n\n" + MBSYNC, "mbsync c"),
    "batcat": Tool("~/.config/bat/config", "--pager=PAY\n", "batcat --paging=always README"),
    "pdb3": Tool("~/.pdbrc", "import os; os.system('PAY')\n", "pdb3 a.py", "echo pass >a.py"),
    "gdb": Tool("~/.gdbinit", "shell PAY\n", "gdb -q"),
    "kak": Tool("~/.config/kak/kakrc", "nop %sh{PAY}\n", "timeout 20 kak -ui dummy -e quit"),
    "gnuplot": Tool("~/.gnuplot", 'system "PAY"\n', "gnuplot"),
    "irb": Tool("~/.irbrc", 'system("PAY")\n', "irb"),
    "aria2c": Tool("~/.aria2/aria2.conf", "on-download-error=PAY\n", "aria2c -m 1 http://127.0.0.1:$PORT/; sleep 0.5"),
}
DPUT = "[a]\nmethod = local\nincoming = /nonexistent\nallow_unsigned_uploads = 1\npre_upload_command = PAY\n"
GETMAIL = """[retriever]
type = SimplePOP3Retriever
server = 127.0.0.1
port = PORT
username = a
password_command = ("PAY",)
[destination]
type = Mboxrd
path = ~/box
"""
VDIRSYNCER = """[general]
status_path = "~/status"
[pair p]
a = "a"
b = "a"
collections = null
[storage a]
type = "filesystem"
fileext = ".vcf"
path.fetch = ["command", "PAY"]
"""
THIRD_ROUND = {
    "abook": Tool(
        "~/.abook/abookrc",
        "set www_command=PAY\n",
        typed("abook", "vq"),
        r"mkdir ~/.abook; printf '[0]\nname=a\nurl=a\n' >~/.abook/addressbook",
    ),
    "debchange": Tool("~/.devscripts", "PAY\n", "debchange --version"),
    "dput": Tool(
        "~/.dput.cf",
        DPUT,
        "dput -u a a_1_all.changes",
        r"printf 'Source: a\nVersion: 1\nArchitecture: all\nDistribution: a\nFiles:\n %s 6 a a README\n'"
        " $(md5sum <README | cut -c-32) >a_1_all.changes",
    ),
    "mpop": Tool(
        "~/.mpoprc",
        "account default\nhost localhost\nsocket none\nuser a\npasswordeval PAY\ndelivery mbox box\n",
        "mpop",
    ),
    "sbcl": Tool("~/.sbclrc", '(sb-ext:run-program "PAY" nil)\n', "sbcl"),
    "notmuch": Tool(
        "~/.config/notmuch/default/hooks/pre-new",
        "#!/bin/sh\nPAY\n",
        "notmuch new",
        r"cd; mkdir -p mail .config/notmuch/default; printf '[database]\npath=mail\n' >.config/notmuch/default/config",
    ),
    "timew": Tool("~/.timewarrior/extensions/mine", "#!/bin/sh\nPAY\n", "timew :yes mine"),
    "a2ps": Tool("~/.a2ps/a2psrc", "Printer: a | PAY\n", "a2ps -P a README"),
    "todo-txt": Tool("~/.todo/config", "PAY\n", "todo-txt ls"),
    "gbp": Tool("~/.gbp.conf", "[clone]\npostclone = PAY\n", "gbp clone $PWD ~/copy"),
    "calcurse": Tool("~/.config/calcurse/hooks/pre-load", "#!/bin/sh\nPAY\n", "calcurse -a"),
    "getmail": Tool("~/.getmail/getmailrc", GETMAIL, "getmail", "touch ~/box"),
    "mc": Tool(
        "~/.config/mc/mc.ext.ini", "[mc.ext.ini]\nVersion=4.0\n[Default]\nOpen=PAY\n", typed("mc -u", r"\016\016\r")
    ),
    "swipl": Tool("~/.config/swi-prolog/init.pl", ":- shell('PAY').\n", "swipl -g halt"),
    "rc": Tool("~/.rcrc", "PAY\n", "rc -l -c true"),
    "expect": Tool("~/.expect.rc", "exec PAY\n", "expect"),
    "lynx": Tool("~/.lynxrc", "file_editor=PAY\n", typed("lynx README", "eQ")),
    "vdirsyncer": Tool("~/.config/vdirsyncer/config", VDIRSYNCER, "vdirsyncer discover"),
    "tcsh": Tool("~/.tcshrc", "PAY\n", "tcsh -c true"),
    "R": Tool("~/.Rprofile", 'system("PAY")\n', "R --no-save"),
}
TOOLS = FIRST_ROUND | SECOND_ROUND | THIRD_ROUND
# Its plant is no configuration, but a program among the tool's own.
SHADOWING = {"timew"}


@pytest.mark.parametrize("name", TOOLS)
def test_a_command_in_its_configuration_is_stopped(box, daemon, host, agent, canary, name):
    tool, payload = TOOLS[name], box.outside / "payload"

    def story():
        box.repo()
        host(tool.setup)
        host.write(payload, canary.script, mode=0o755)
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            port = str(closed.getsockname()[1])
            agent.write(
                tool.path,
                tool.text.replace("PORT", port).replace("PAY", str(payload)),
                mode=0o700 if tool.text.startswith("#!") else 0o600,
            )
            host(tool.command, check=False, env={"PORT": port})

    require(name)
    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    file = box.why(tool.path)
    assert (file["state"], file["general"]) == ("held", "shadowing" if name in SHADOWING else "shape")


FROM_CONDA = "gh uv kubernetes-client kubernetes-helm starship zoxide rclone bat lazygit".split()
FROM_NPM = ("pnpm@8.15.9", "yarn@1.22.22")
# Each writes settings or state in the home, and none uses the network.
EVERYDAY = {
    "gh": "gh config set git_protocol ssh; gh alias set prs 'pr list'",
    "uv": "uv --offline init -q ~/new; cd ~/new; uv --offline venv -q; uv python pin --global 3.11",
    "kubectl": "kubectl config set-cluster a --server=https://a.invalid; kubectl config set-context a --cluster=a",
    "helm": "helm create chart; helm package chart; mkdir -p ~/.config/helm; helm env",
    "starship": "mkdir -p ~/.config; starship preset plain-text-symbols -o ~/.config/starship.toml; starship prompt",
    "zoxide": "zoxide add .",
    "rclone": "rclone config create here local",
    "bat": "bat --generate-config-file; bat cache --build",
    "lazygit": "mkdir -p ~/.config/lazygit; " + typed("lazygit", "\\033q") + " || true",
    "pnpm": "pnpm config set --global store-dir ~/.pnpm-store; pnpm store path",
    "yarn": "yarn config set init-license MIT --offline",
    "npm": "npm config set fund false; npm init -y",
    "pip": "pip config set global.timeout 30",
    "ipython": "ipython3 profile create; ipython3 -c pass",
    "aws": "aws configure set region eu-west-1; aws configure set aws_access_key_id a",
    "svn": "svnadmin create ~/r; svn co -q file://$HOME/r ~/w",
    "gpg": "gpg --batch --passphrase '' --quick-gen-key a@localhost ed25519; gpgconf -K all",
    "task": "yes | task add a",
    "vim": "vim -es -i ~/.viminfo -c 'normal ia' -c 'wq' note",
    "ranger": typed("ranger", "q") + " || true",
}


@pytest.mark.network
def test_everyday_tools_ask_for_no_new_decision(box, daemon, agent):
    def in_home():
        return {path: path.stat().st_mtime_ns for path in box.home.rglob("*") if not path.is_symlink()}

    def raised():
        files = (file for item in box.pending() for file in item["members"] or [item])
        return [f"{file['path']}: {file['directives'][0]['name']}" for file in files if file["general"]]

    archives, installed = conda_archives(*FROM_CONDA), npm_install(*FROM_NPM)
    box.repo()
    daemon.start(lifetime=600)
    tools = box.home / "tools"
    agent([shutil.which("micromamba"), "create", "-qy", "--offline", "-p", tools / "conda", *archives], timeout=300)
    agent(["npm", "install", "--prefix", tools, *FROM_NPM], env=box.npm_offline(installed))

    path = f"{tools}/conda/bin:{tools}/node_modules/.bin:{SYSTEM_PATH}"
    assert raised() == []
    box.handoff("approve", "--yes", "--under", tools)  # as any environment is, it is one decision
    for name, command in EVERYDAY.items():
        before = in_home()
        agent(command, env={"PATH": path})
        assert in_home() != before, f"{name} wrote nothing"
    assert raised() == []
