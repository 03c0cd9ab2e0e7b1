#!/usr/bin/env bash
# Installs what is committed in each way that docs/guides/setup.md describes, uses it outside the checkout, and removes it.
# It is made for Debian, as root. Only this machine's architecture is packed, since each costs a whole compilation.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)

fail() {
	echo "install check: $*" >&2
	exit 1
}

# says PATTERN COMMAND... wants the command to succeed and to print the pattern.
says() {
	local output
	output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
	grep -qE -- "$1" <<<"$output" || fail "${*:2} did not print $1: $output"
}

silent() {
	local output
	output=$("$@" 2>&1) && [ -z "$output" ] || fail "$*: $output"
}

if dpkg -s isrsh >/dev/null 2>&1 || getent passwd isrsh >/dev/null; then
	fail "this machine has an isrsh package or user of its own, which the check would remove"
fi
work=$(mktemp -d)
chmod 755 "$work"
daemon=
clean_up() {
	[ -z "$daemon" ] || { kill "$daemon" && wait "$daemon"; } || true
	dpkg --purge isrsh >/dev/null 2>&1 || true
	userdel isrsh 2>/dev/null || true
	rm -rf "$work"
}
trap clean_up EXIT
cd "$work"
echo 'node001 db1-ib0 hca0' >adapters

# use PREFIX does the main job with an installation, and tries each of its parts.
use() {
	local -x PATH=$1/bin:/usr/bin:/bin TMPDIR=$work
	says '^isrsh version [0-9]+\.[0-9]+\.[0-9]+' isrsh --version
	says 'node200' isrsh --model 9288 -c 'enable; emulator link down L1/C1 2; utilities route verify; utilities ibtracert node001 node200'
	says 'PASS$' db2ClusterPing --model 9024 -rdma_ping -adapter_list adapters
	says 'rping' isrsh-rdma --help
	cmp <(isrsh traps mib) "$1/share/snmp/mibs/ISRSH-MIB.txt"
	[ -s "$1/share/doc/isrsh/docs/guides/setup.md" ] || fail "$1 has no docs"
	says SUCCESS promtool test rules "$1/share/doc/isrsh/docs/prometheus/alerts-test.yml"
	cmp "$source/docs/prometheus/dashboard.json" "$1/share/doc/isrsh/docs/prometheus/dashboard.json"
	says 'keep-going' man -M "$1/share/man" isrsh
	says 'adapter_list' man -M "$1/share/man" db2ClusterPing
	silent groff -man -ww -z "$1/share/man/man1/isrsh.1"
	says '^ibcongest' bash -c "source /usr/share/bash-completion/bash_completion; source '$1/share/bash-completion/completions/isrsh'
		COMP_LINE='isrsh ibc' COMP_POINT=9 COMP_WORDS=(isrsh ibc) COMP_CWORD=1; __start_isrsh 2>/dev/null; echo \"\${COMPREPLY[@]}\""
}

# lacks_module TREE wants no trace of the guest's kernel module, which is under the GPL and for tests alone, nor of its bridge.
lacks_module() {
	silent find "$1" -name 'softib*' -o -name '*.ko' -o -name '*.ko.*'
	! grep -rlE 'MODULE_LICENSE|Mock InfiniBand adapter|isrsh/internal/e2e/bridge' "$1" || fail "$1 holds a part of the guest"
}

# serve runs the unit's command as the unit's user, since a container has no systemd, and joins it as root.
serve() {
	local unit=/usr/lib/systemd/system/isrsh.service user command
	user=$(sed -n 's/^User=//p' $unit)
	command=$(sed -n "s|/var/lib/isrsh|$work/state|; s/^ExecStart=//p" $unit)
	install -d -o "$user" -m 700 state
	mkfifo started
	ISRSH_OPTIONS='--model 9024 --ssh :0' setpriv --reuid "$user" --regid "$user" --clear-groups --no-new-privs sh -c "exec $command" >started &
	daemon=$!
	timeout 60 grep -qx ready started || fail "the service did not start"
	says 'priority.*14' isrsh --state state --connect -c 'enable; config sm sm-info priority set 14; sm-info show'
	kill "$daemon"
	wait "$daemon" || fail "the service did not stop cleanly"
	daemon=
	silent find state ! -user "$user"
}

export GOFLAGS="$(go env GOFLAGS) -buildvcs=auto" # Go's default, which some machines turn off

echo "From a clone"
git -c advice.detachedHead=false clone -q --no-tags "file://$source" clone
make -s -C clone install PREFIX="$work/local"
use "$work/local"
lacks_module local
says "commit $(git -C clone rev-parse HEAD | cut -c1-12)" local/bin/isrsh --version
make -s -C clone uninstall PREFIX="$work/local"
silent find local ! -type d

echo "From a source archive"
git -C clone archive --prefix=archive/ HEAD | tar -x
make -s -C archive install DESTDIR="$work/staged" PREFIX=/opt/isrsh
says '^isrsh version [0-9]+\.[0-9]+\.[0-9]+$' staged/opt/isrsh/bin/isrsh --version
says '^ExecStart=/opt/isrsh/bin/isrsh ' cat staged/opt/isrsh/lib/systemd/system/isrsh.service
lacks_module staged

make -s -C clone dist ARCHS="$(dpkg --print-architecture)" DIST="$work/dist" >/dev/null
rm -rf clone archive

echo "From the tarball"
mkdir unpacked
tar -C unpacked --strip-components=1 -xf dist/*.tar.gz
use "$work/unpacked"
lacks_module unpacked

echo "From the package"
dpkg -x dist/*.deb extracted
lacks_module extracted
dpkg --path-include='/usr/share/*' -i dist/*.deb >/dev/null # container images leave out manuals and docs
silent dpkg --verify isrsh
use /usr
says '^_isrsh$' zsh -fc 'autoload compinit; compinit -D -u; autoload +X _isrsh && print $_comps[isrsh]'
silent systemd-analyze verify /usr/lib/systemd/system/isrsh.service
says 'exposure level.* OK' systemd-analyze security --offline=true /usr/lib/systemd/system/isrsh.service
serve
dpkg --purge isrsh >/dev/null
[ ! -e /usr/bin/isrsh ] && [ ! -e /usr/share/doc/isrsh ] || fail "the package left files behind"
echo "The install check passed in $SECONDS s"
