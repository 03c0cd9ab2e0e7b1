# Runs in the guest. Each case prints its output and status for rdma_guest_test.go to judge.
cd /tmp

try() {
	echo "=== $1" && shift
	timeout 60 "$@" 2>&1
	echo "status $?"
}

# await waits until a command succeeds.
await() {
	for _ in $(seq 300); do
		"$@" && return
		sleep 0.1
	done
	echo "waited in vain for: $*" && exit 1
}
listens() { rdma resource show cm_id | grep -q "LISTEN.*:$1 "; }
connected() { rdma resource show cm_id | grep -q "state CONNECT .*:$1 "; }
# What remains is the device's own queue pair and the server's listener.
only_listener() { rdma resource show | grep -q "cq 1 qp 1 cm_id 1 mr 0"; }
no_helper() { ! pidof isrsh-rdma >/dev/null; }
shell="isrsh --model 9024 -c"

try "no device" isrsh-rdma ping -a 192.0.2.1

# Only d0 gets an RDMA device.
for link in d0:192.0.2.1 d1:198.51.100.1; do
	/bin/ip link add "${link%:*}" type dummy && /bin/ip addr add "${link#*:}/24" dev "${link%:*}" && /bin/ip link set "${link%:*}" up || exit 1
done
rdma link add rxe0 type rxe netdev d0 || exit 1
printf '192.0.2.1 good\n198.51.100.1 plain\n' >/etc/hosts

rping -s -a 192.0.2.1 -p 7001 -S 4000 -v >stock.log 2>&1 &
stock=$!
await listens 7001
try "our client, stock server" $shell 'enable; utilities rdma-ping good count 3 size 4000 port 7001; utilities rdma devices show'
wait $stock
try "stock server's log" grep -o 'server ping data: rdma-ping-.: ...' stock.log

isrsh-rdma serve -a 192.0.2.1 -t 30s >ours.log 2>&1 &
ours=$!
await listens 7174
try "stock client, our server" rping -c -a 192.0.2.1 -C 3 -V -v
try "largest size, twice connected" isrsh-rdma ping -a 192.0.2.1 -I 192.0.2.1 -S 65535 -C 2 --connections 2
try "many at once" sh -c 'for i in 1 2 3 4 5 6; do rping -c -a 192.0.2.1 -C 20 -V 2>/dev/null && echo -n "ok " & done; wait'
try "port in use" isrsh-rdma serve -a 192.0.2.1
try "port in use, by wildcard" isrsh-rdma serve
try "no listener" isrsh-rdma ping -a 192.0.2.1 -p 7002
try "server on a plain interface" isrsh-rdma serve -a 198.51.100.1
try "client by a plain interface" isrsh-rdma ping -a 198.51.100.1
try "no route" isrsh-rdma ping -a 203.0.113.1

# A helper ends with a shell that is killed, and the server frees what all its clients held.
await only_listener
$shell 'enable; utilities rdma-ping 192.0.2.1 count 1000000' >/dev/null 2>&1 &
parent=$!
await connected 7174
kill -9 $parent
await only_listener

kill -STOP $ours
try "hung server" isrsh-rdma ping -a 192.0.2.1 -t 1s
kill -9 $ours
await no_helper

isrsh-rdma serve -a 192.0.2.1 -p 7003 -S 100 --clients 1 -t 4s >strict.log 2>&1 &
strict=$!
await listens 7003
try "too large" isrsh-rdma ping -a 192.0.2.1 -p 7003 -S 101
await grep -q "101 bytes" strict.log # its seat is free again
rping -c -a 192.0.2.1 -p 7003 -v >idle.log 2>&1 &
idle=$!
await test -s idle.log
try "too many" isrsh-rdma ping -a 192.0.2.1 -p 7003
kill -STOP $idle
await grep -q timeout strict.log
kill -9 $idle
try "served again" isrsh-rdma ping -a 192.0.2.1 -p 7003 -C 1
kill $strict
try "strict server's log" cat strict.log
await no_helper

printf '#!/bin/sh\nshift\nexec sh -c "$*"\n' >/bin/here && chmod +x /bin/here
for link in d0 d1; do
	echo "ofa-v2-$link u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"$link 0\" \"\""
done >/etc/dat.conf
printf 'one good ofa-v2-d0\ntwo plain ofa-v2-d1\n' >adapters
try "clusterping" isrsh clusterping -rdma_ping -exec_path /bin/isrsh -adapter_list adapters -remote_shell_cmd /bin/here
try "clusterping's log" cat db2ClusterPing-*.log
try "what clusterping left" pidof isrsh isrsh-rdma
