#!/bin/sh
# Usage: dist.sh ARCH..., from the top of the source, after make build. Writes a tarball and a .deb for each into DIST.
set -eu
umask 022
: "${GO:=go}" "${DIST:=dist}" "${MAINTAINER:=The isrsh project}"
here=internal/packaging
if ! command -v dpkg-deb >/dev/null; then
	echo "make dist needs dpkg-deb, of the package dpkg" >&2
	exit 1
fi
version=$(bin/isrsh --version | cut -d' ' -f3)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$DIST"

tarball() {
	name=isrsh-$version-linux-$arch
	DESTDIR=$work/$arch/tar PREFIX=/usr/local $here/install.sh install
	mv "$work/$arch/tar/usr/local" "$work/$arch/$name"
	tar -C "$work/$arch" --sort=name --owner=0 --group=0 --numeric-owner -czf "$DIST/$name.tar.gz" "$name"
	echo "$DIST/$name.tar.gz"
}

deb() {
	tree=$work/$arch/deb file=$DIST/isrsh_${version}_$arch.deb
	DESTDIR=$tree PREFIX=/usr DEBIAN=yes $here/install.sh install
	size=$(du -sk "$tree" | cut -f1)
	mkdir "$tree/DEBIAN"
	install -m 755 $here/debian/postinst $here/debian/prerm $here/debian/postrm "$tree/DEBIAN"
	sed "s|@VERSION@|$version|; s|@ARCH@|$arch|; s|@SIZE@|$size|; s|@MAINTAINER@|$MAINTAINER|" $here/debian/control >"$tree/DEBIAN/control"
	(cd "$tree" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$tree" "$file" >/dev/null
	echo "$file"
}

for arch; do
	export PROGRAMS="$work/$arch/bin"
	CGO_ENABLED=0 GOOS=linux GOARCH=$arch $GO build -trimpath -ldflags='-s -w' -o "$PROGRAMS/" ./cmd/...
	tarball
	deb
done
