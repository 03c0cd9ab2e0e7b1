#!/usr/bin/env bash
# A real RDMA device without hardware: Debian's kernel with Soft-RoCE, in QEMU, with no KVM and no network card.
#
#   boot.sh prepare           builds the image; packages are only unpacked, and no kernel is installed
#   boot.sh prepared          succeeds if that is done
#   boot.sh run SCRIPT FILE...  runs SCRIPT under busybox sh, with each FILE in /bin, and exits with its status
#
# It is made for Debian 12 on amd64, with qemu-system-x86, cpio, kmod and xz-utils.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
# A change to this file makes a new image.
image=${XDG_CACHE_HOME:-$HOME/.cache}/isrsh-ci/guest-$(cksum <"$0" | cut -d' ' -f1)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
pkgs=$work/pkgs root=$work/root

download() {
	local kernel
	kernel=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ {print $2}')
	[ -n "$kernel" ] && (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "$kernel" busybox-static iproute2 \
		rdmacm-utils librdmacm1 libibverbs1 ibverbs-providers libnl-3-200 libnl-route-3-200 libmnl0 libbpf1 libelf1 libbsd0 libmd0 libcap2)
}

# add copies an ELF file and the libraries that it needs into the image.
add() {
	local lib
	install -D "$pkgs/$1" "$root/$1"
	for lib in $(LD_LIBRARY_PATH=$pkgs/usr/lib/x86_64-linux-gnu:$pkgs/lib/x86_64-linux-gnu ldd "$pkgs/$1" | grep -o '/[^ ]*'); do
		install -D "$lib" "$root${lib#"$pkgs"}"
	done
}

archive() { (cd "$root" && find . | cpio --quiet -o -H newc); }

prepare() {
	local version file
	download || { apt-get update -qq && download; }
	for file in "$work"/*.deb; do dpkg -x "$file" "$pkgs"; done
	mkdir -p "$root"/{bin,etc,proc,sys,dev,tmp,mod} "$image"
	cp "$pkgs/bin/busybox" "$root/bin/"
	for file in usr/bin/rping usr/bin/rdma bin/ip $(cd "$pkgs" && ls usr/lib/x86_64-linux-gnu/libibverbs/librxe-*.so); do add "$file"; done
	# pthread_cancel loads libgcc_s, and Go programs name the others.
	install -D -t "$root/lib/x86_64-linux-gnu" /lib/x86_64-linux-gnu/lib{gcc_s.so.1,dl.so.2,pthread.so.0,resolv.so.2}
	install -D -t "$root/etc/libibverbs.d" "$pkgs/etc/libibverbs.d/rxe.driver"
	version=$(ls "$pkgs/lib/modules")
	depmod -b "$pkgs" "$version"
	modprobe -d "$pkgs" -S "$version" -a --show-depends crc32_generic crc32c_generic dummy ib_uverbs rdma_ucm rdma_rxe |
		awk '$1 == "insmod" && !seen[$2]++ {print $2}' | while read -r file; do
		xz -dcf "$file" >"$root/mod/$(basename "$file" .xz)" && basename "$file" .xz
	done >"$root/mod/order"
	cat >"$root/init" <<-'INIT'
		#!/bin/busybox sh
		/bin/busybox --install -s /bin
		export PATH=/bin:/usr/bin HOME=/tmp
		mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
		for module in $(cat /mod/order); do insmod "/mod/$module"; done
		/bin/ip link set lo up
		sh /script </dev/null
		echo "guest: exit $?"
		poweroff -f
	INIT
	chmod +x "$root/init"
	cp "$pkgs/boot/vmlinuz-$version" "$image/kernel"
	archive >"$image/part" && mv "$image/part" "$image/base.cpio"
}

run() {
	local status
	install -D "$1" "$root/script" && shift
	install -D -t "$root/bin" "$@"
	{ cat "$image/base.cpio" && archive; } >"$work/initrd"
	timeout 240 qemu-system-x86_64 -accel tcg -cpu qemu64 -smp 1 -m 1024 -nic none -nodefaults -display none -serial stdio \
		-no-reboot -kernel "$image/kernel" -initrd "$work/initrd" -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
		</dev/null | tr -d '\r' | tee "$work/log"
	status=$(sed -n 's/^guest: exit //p' "$work/log")
	exit "${status:-1}"
}

case ${1:-} in
prepare) [ -f "$image/base.cpio" ] || prepare ;;
prepared) [ -f "$image/base.cpio" ] ;;
run) run "${@:2}" ;;
*) echo "usage: $0 prepare | prepared | run SCRIPT FILE..." >&2 && exit 2 ;;
esac
