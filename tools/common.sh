# What the scripts in tools/ share. They source it, and then stand in the root of the checkout.
# shellcheck shell=bash

set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$ROOT"

say() {
    echo "dev: $*" >&2
}

die() {
    say "$@"
    exit 1
}

usage() {
    echo "usage: $*" >&2
    exit 2
}

need_root() {
    ((EUID == 0)) || die "this needs root: sudo ./dev $1"
}

# The packages in these groups of tools/packages, one a line.
packages() {
    awk -v groups=" $* " 'NF && index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        "$ROOT/tools/packages" | sort -u
}

installed_packages() {
    dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u
}

apt_get() {
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 -o Acquire::Retries=2 "$@" </dev/null >&2
}

# Installs what is missing of these groups. Other distributions name packages differently, so there it is left to
# Meson and the tests to say what they lack.
install_packages() {
    local missing
    command -v dpkg-query >/dev/null || return 0
    mapfile -t missing < <(comm -23 <(packages "$@") <(installed_packages))
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        say "missing packages: sudo apt-get install ${missing[*]}"
        return 1
    fi
    say "installing ${missing[*]}"
    # One stale third-party source fails the update, and need not stop the install.
    apt_get update || true
    apt_get install --yes --no-install-recommends "${missing[@]}"
}

install_build_packages() {
    install_packages build "$@"
    install_packages bpf || say "going on without them"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || echo "$output" >&2
    return "$status"
}

# Under sudo, hands what was built back to the owner of the checkout.
give_back() {
    if ((EUID == 0)) && [[ -e $1 && ! -O $ROOT ]]; then
        chown -R --no-dereference --reference="$ROOT" "$1"
    fi
}

# configure DIR [MESON-OPTION...]
configure() {
    [[ -f $1/build.ninja ]] || quietly meson setup "$@"
}

# compile DIR [TARGET...]
compile() {
    local status=0
    say "building in $1"
    quietly ninja -C "$@" || status=$?
    give_back "$1"
    return "$status"
}

# Where the command stands in a coding agent's terminal, the agent's variables would make it an agent too.
clean_env() {
    env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 \
        HOME="${HOME:-/}" TERM="${TERM:-dumb}" "$@"
}
