#!/bin/sh
# Usage: install.sh install|uninstall, from the top of the source, after make build.
# PROGRAMS holds the programs to install, which may be for another architecture than those in bin.
set -eu
umask 022
: "${PREFIX:=/usr/local}" "${PROGRAMS:=bin}"
root=${DESTDIR:-}$PREFIX
docs=share/doc/isrsh
zsh=share/zsh/site-functions
if [ "$PREFIX" = /usr ] && [ -n "${DEBIAN:-}" ]; then
	zsh=share/zsh/vendor-completions # the only one under /usr that Debian's zsh searches
fi

# place PATH MODE COMMAND... installs what the command prints. It replaces by renaming, as a program may be running.
place() {
	path=$root/$1 mode=$2
	shift 2
	if [ "$action" = uninstall ]; then
		rm -f "$path"
		return
	fi
	mkdir -p "${path%/*}"
	"$@" >"$path.new"
	chmod "$mode" "$path.new"
	mv -f "$path.new" "$path"
}

link() {
	rm -f "$root/$1"
	[ "$action" = uninstall ] || ln -s "$2" "$root/$1"
}

action=$1
if [ "$action" = install ] && [ ! -x bin/isrsh ]; then
	echo "Go is not on the PATH and nothing is built: run make build first" >&2
	exit 1
fi
place bin/isrsh 755 cat "$PROGRAMS/isrsh"
place bin/isrsh-rdma 755 cat "$PROGRAMS/isrsh-rdma"
link bin/db2ClusterPing isrsh
place share/man/man1/isrsh.1 644 bin/isrsh manual
link share/man/man1/isrsh-rdma.1 isrsh.1
link share/man/man1/db2ClusterPing.1 isrsh.1
place share/bash-completion/completions/isrsh 644 bin/isrsh completion bash
place "$zsh/_isrsh" 644 bin/isrsh completion zsh
place share/snmp/mibs/ISRSH-MIB.txt 644 cat traps/ISRSH-MIB.txt
place lib/systemd/system/isrsh.service 644 sed "s|@PREFIX@|$PREFIX|" internal/packaging/isrsh.service
place lib/sysusers.d/isrsh.conf 644 cat internal/packaging/sysusers.conf

rm -rf "${root:?}/$docs"
if [ "$action" = install ]; then
	mkdir -p "$root/$docs"
	cp -R README.md docs "$root/$docs"
	chmod -R u=rwX,go=rX "$root/$docs"
fi
