#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the InfiniBand guest. It joins /dev/softib to one serial port, and a shell to the other.
# When the test closes them, it ends, and the guest with it.
/bin/busybox --install -s /bin
export PATH=/bin HOME=/tmp
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
while read -r module; do insmod "/mod/$module"; done </mod/order
insmod /mod/softib.ko
ip link set lo up
syslogd -O /tmp/syslog # or OpenSM talks to the console
until [ -e /dev/vport0p1 ] && [ -e /dev/vport0p2 ]; do sleep 0.1; done

frame=316 # the size of softib.c's struct frame
{
	renice -n -20 -p $$
	dd if=/dev/softib bs=$((32 * frame)) >&3 &
	dd of=/dev/softib bs=$frame iflag=fullblock <&3 &
	renice -n 20 -p $$
} 3<>/dev/vport0p1

# Each IPoIB interface gets a network namespace, or a ping would never leave the kernel.
for host in 1 2 3; do
	unshare -n sleep 1d &
	echo $! >"/tmp/net$host.pid"
done

# sm COMMANDS gives privileged commands to the isrsh of this folder.
sm() { isrsh --state state --connect -c "enable; $1"; }

# on HOST COMMAND... runs a command in a host's namespace.
on() {
	local pid
	read -r pid <"/tmp/net$1.pid"
	shift
	nsenter -t "$pid" -n "$@"
}

# reaches HOST ADDRESS pings with no neighbour known, so that it takes both multicast and unicast.
reaches() { on "$1" sh -c "ip link set ib$1 arp off; ip link set ib$1 arp on; ping -c 1 -W 1 $2"; }

# Each line from the test is a script, with \n for its line ends.
exec <>/dev/vport0p2 >&0
echo ready
while read -r script; do eval "$(printf '%b' "$script")" </dev/null 2>&1; echo "guest: status $?"; done
