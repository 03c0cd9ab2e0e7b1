#!/usr/bin/env bash
# Debian's own InfiniBand stack (ib_core, ib_umad, ib_ipoib) on mock adapters, in QEMU, with no KVM and no network card.
#
#   ib.sh prepare          builds the image; packages are only unpacked, and the module is loaded in the guest alone
#   ib.sh prepared         succeeds if that is done
#   ib.sh run DIR FILE...  boots with each FILE in /bin. Descriptors 3 and 4 are sockets: one for the adapters' frames,
#                          and one for a shell. DIR is for temporary files
#
# It is made for Debian 12 on amd64, with qemu-system-x86, cpio, kmod, xz-utils, gcc and make.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(realpath "$0")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/isrsh-ci
# A change to this file or to the module makes a new image.
image=$cache/ib-guest-$(cat "$0" "$here/softib.c" | cksum | cut -d' ' -f1)
programs=(opensm ibroute ibstat perfquery saquery sminfo smpquery)

# depends PATTERN ARGUMENT... prints the dependencies whose names match.
depends() {
	apt-cache depends --important "${@:2}" | awk -v name="$1" '$1 == "Depends:" && $2 ~ name {print $2}' | sort -u
}

download() {
	local headers direct wanted
	headers=$(depends '^linux-headers' linux-headers-amd64) && [ -n "$headers" ] || return
	mapfile -t direct < <(depends '^lib' opensm infiniband-diags)
	# The C library is this machine's, as is the loader. The kernel's build tools need libelf.
	mapfile -t wanted < <({
		printf '%s\n' "$headers" "${headers/headers/image}" busybox-static opensm infiniband-diags libelf1 "${direct[@]}"
		depends '^linux-(headers|kbuild)' "$headers"
		depends '^lib' --recurse "${direct[@]}"
	} | grep -vE '^lib(c6|gcc)' | sort -u)
	(cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "${wanted[@]}")
}

# add FILE copies a program and the libraries that it needs into the image.
add() {
	local lib
	install "$1" "$root/bin/"
	for lib in $(LD_LIBRARY_PATH=$libs ldd "$1" | grep -o '/[^ ]*'); do
		install -D "$lib" "$root${lib#"$pkgs"}"
	done
}

build_module() {
	local headers=$pkgs/usr/src/linux-headers-$1
	sed -i "s| /usr/src/| $pkgs/usr/src/|" "$headers/Makefile" # they expect to be installed
	install -D -t "$work/module" "$here/softib.c"
	printf '%s\n' 'obj-m := softib.o' 'ccflags-y := -Wall -Werror' >"$work/module/Kbuild"
	LD_LIBRARY_PATH=$libs make -s -C "$headers" M="$work/module" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	cp "$work/module/softib.ko" "$root/mod/"
}

archive() { (cd "$root" && find . | cpio --quiet -o -H newc); }

prepare() {
	local version file
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	pkgs=$work/pkgs root=$work/root
	libs=$pkgs/usr/lib/x86_64-linux-gnu:$pkgs/lib/x86_64-linux-gnu
	download || { apt-get update -qq && download; }
	mkdir -p "$pkgs" "$root"/{bin,etc,proc,sys,dev,tmp,mod} "$image"
	for file in "$work"/*.deb; do
		case ${file##*/} in
		linux-image-*) dpkg --fsys-tarfile "$file" | tar -x -C "$pkgs" --wildcards './boot/vmlinuz-*' '*/modules.*' '*/infiniband/*' '*virtio*' ;;
		*) dpkg -x "$file" "$pkgs" ;;
		esac
	done
	version=$(ls "$pkgs/lib/modules")
	build_module "$version"
	depmod -b "$pkgs" "$version"
	modprobe -d "$pkgs" -S "$version" -a --show-depends virtio_pci virtio_console ib_umad ib_ipoib |
		awk '$1 == "insmod" && !seen[$2]++ {print $2}' | while read -r file; do
		xz -dcf "$file" >"$root/mod/$(basename "$file" .xz)" && basename "$file" .xz
	done >"$root/mod/order"
	cp "$pkgs/bin/busybox" "$root/bin/"
	for file in "${programs[@]}"; do add "$pkgs/usr/sbin/$file"; done
	# pthread_cancel loads libgcc_s, and Go programs name the others.
	install -D -t "$root/lib/x86_64-linux-gnu" /lib/x86_64-linux-gnu/lib{gcc_s.so.1,dl.so.2,pthread.so.0,resolv.so.2}
	echo 'root:x:0:0::/tmp:/bin/sh' >"$root/etc/passwd"
	cp "$pkgs/boot/vmlinuz-$version" "$image/kernel"
	archive >"$image/part" && mv "$image/part" "$image/base.cpio"
}

run() {
	root=$1/root
	install -D -t "$root/bin" "${@:2}"
	install "$here/ib-init.sh" "$root/init"
	{ cat "$image/base.cpio" && archive; } >"$1/initrd"
	exec qemu-system-x86_64 -accel tcg -cpu qemu64 -smp 1 -m 768 -nic none -nodefaults -display none -serial stdio -no-reboot \
		-device virtio-serial-pci \
		-chardev socket,id=frames,fd=3 -device virtserialport,chardev=frames,nr=1 \
		-chardev socket,id=shell,fd=4 -device virtserialport,chardev=shell,nr=2 \
		-kernel "$image/kernel" -initrd "$1/initrd" -append 'console=ttyS0 quiet panic=-1 oops=panic mitigations=off' </dev/null
}

case ${1:-} in
prepare) [ -f "$image/base.cpio" ] || prepare ;;
prepared) [ -f "$image/base.cpio" ] ;;
run) run "${@:2}" ;;
*) echo "usage: $0 prepare | prepared | run DIR FILE..." >&2 && exit 2 ;;
esac
