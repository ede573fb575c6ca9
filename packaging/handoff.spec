# It calls Meson and systemctl itself, because each distribution has other macros for them, and Debian's rpm has none.
Name:           handoff
Version:        0.2.0
Release:        1%{?dist}
Summary:        Hold files planted by coding agents until their user approves
License:        MIT
Source:         %{name}-%{version}.tar.gz

BuildRequires:  bpftool clang gcc meson >= 1.0 scdoc
BuildRequires:  pkgconfig(jansson) pkgconfig(libbpf) pkgconfig(libcap) pkgconfig(libgit2) pkgconfig(libseccomp)
BuildRequires:  pkgconfig(libsodium) pkgconfig(libsystemd) pkgconfig(minizip) pkgconfig(mount) pkgconfig(nettle)
BuildRequires:  pkgconfig(sqlite3) pkgconfig(yaml-0.1) pkgconfig(zlib)
# libgit2 is loaded only when it is needed, where rpm cannot see it. Diffs, parking and checkpoints use it.
Requires:       libgit2.so.%(pkgconf --modversion libgit2 | cut -d. -f1,2)()(64bit)
Requires:       /usr/bin/kill systemd
Recommends:     bubblewrap

%description
A sandboxed coding agent can write a git hook, a git configuration key, a
Python start-up file or an editor task that a trusted tool later runs outside
the sandbox. Handoff records which agent wrote each file, and stops such a
file from being loaded until its user has seen the change and approved it.

%prep
%setup -q

%build
meson setup build --buildtype=plain --prefix=%{_prefix} --sbindir=%{_sbindir} -Dtests=false -Dbpf=enabled
meson compile -C build

%install
meson install -C build --no-rebuild --destdir %{buildroot}
install -d %{buildroot}%{_sysconfdir}/handoff/policy.d

%post
journalctl --update-catalog || :
if [ "$1" = 1 ]; then
    systemctl --quiet preset handoff.service || :
    systemctl --quiet --global preset handoff-notify.service || :
fi

%preun
if [ "$1" = 0 ]; then
    if handoff status 2>/dev/null | grep -q '^Parked:'; then
        echo "handoff: some changes are parked, and only the ledger has them: see parking.md" >&2
    fi
    handoff agent-hooks remove >/dev/null || :
    systemctl --quiet disable --now handoff.service || :
    systemctl --quiet --global disable handoff-notify.service || :
fi

# On an upgrade, a stop and a start would lose the descriptor store, and be a gap.
%postun
systemctl daemon-reload || :
if [ "$1" != 0 ]; then
    systemctl try-restart handoff.service || :
fi

%files
%license LICENSE
%doc docs/*.md docs/editor.png
%dir %{_sysconfdir}/handoff
%dir %{_sysconfdir}/handoff/policy.d
%{_bindir}/handoff
%{_sbindir}/handoffd
%{_prefix}/lib/systemd/*/handoff*
%{_prefix}/lib/systemd/system/sleep.target.wants/handoff-sleep.service
%{_datadir}/handoff
%{_datadir}/bash-completion/completions/handoff
%{_datadir}/fish/vendor_completions.d/handoff.fish
%{_datadir}/zsh/*/_handoff
%{_mandir}/man*/handoff*

%changelog
* Thu Dec 31 2026 The Handoff authors <handoff@handoff.invalid> - 0.2.0-1
- First package.
