# What the scripts in tools/ share. They source it, and then stand in the root of the checkout.
# shellcheck shell=bash

set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
umask 022
export PYTHONDONTWRITEBYTECODE=1
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$ROOT"
# What `./dev install` installed, a path a line.
# shellcheck disable=SC2034
MANIFEST=/usr/local/share/handoff/installed-files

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

# Where there is no apt, says what to install for these groups. Meson decides whether the build can do without.
name_packages() {
    local missing=() name command
    if command -v pacman >/dev/null; then
        command="sudo pacman -S --needed"
        for name in $(packages "${@/#/pacman-}"); do
            pacman --deptest "$name" >/dev/null || missing+=("$name")
        done
    elif command -v rpm >/dev/null; then
        command="sudo dnf install"
        ! command -v zypper >/dev/null || command="sudo zypper install"
        for name in $(packages "${@/#/rpm-}"); do
            rpm --query --quiet --whatprovides "$name" || missing+=("${name@Q}")
        done
    else
        say "this needs what Debian calls: $(packages "$@" | paste -sd ' ')"
    fi
    ((${#missing[@]} == 0)) || say "missing packages: $command ${missing[*]}"
}

# Installs what is missing of these groups.
install_packages() {
    local missing
    if ! command -v apt-get >/dev/null; then
        name_packages "$@"
        return
    fi
    mapfile -t missing < <(comm -23 <(packages "$@") <(installed_packages))
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        say "missing packages: sudo apt-get install ${missing[*]}"
        return 1
    fi
    say "installing ${missing[*]}"
    # One stale third-party source fails the update, and need not stop the install.
    apt_get update || true
    quietly apt_get install --yes --no-install-recommends "${missing[@]}"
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

# build DIR [MESON-OPTION...], with only the targets in $TARGETS if that is set. In CI a warning is an error.
build() {
    local status=0 targets again=()
    read -ra targets <<<"${TARGETS:-}"
    say "building in $1"
    # Meson does not notice by itself that something optional, such as Check or libbpf, has been installed since.
    [[ ! -f $1/build.ninja ]] || again=(--reconfigure)
    quietly meson setup "${again[@]}" "$@" ${CI:+-Dwerror=true}
    quietly ninja -C "$1" "${targets[@]}" || status=$?
    give_back "$1"
    return "$status"
}

# Every file of the project, one a line. This does not ask git, which distrusts another user's checkout under sudo.
source_files() {
    find . \( -name .git -o -path ./build -o -path './build-*' -o -name __pycache__ -o -name .pytest_cache \
        -o -name node_modules \) -prune -o ! -type d -printf '%P\n' | sort
}

copy_sources() {
    mkdir -p "$1"
    source_files | tar --create --verbatim-files-from --files-from=- | tar --extract --no-same-owner -C "$1"
}
