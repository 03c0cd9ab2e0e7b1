package e2e

// pairFailsOver kills a master whose standby has never been given a setting of the fabric.
func pairFailsOver(r *rig) {
	r.needsIsrsh()
	const (
		programmed = "dump_fts -C soft2 -n | grep -v '^Unicast' ; cat /sys/class/infiniband/soft*/ports/1/lid /sys/class/infiniband/soft*/ports/1/pkeys/[01]"
		standby    = "isrsh --state standby --connect -c "
	)
	r.sh(`isrsh --fabric umad:soft0:1 --state state serve --ssh 127.0.0.1:2201 >isrsh.log 2>&1 & echo $! >manager.pid
		isrsh --fabric umad:soft1:1 --state standby serve --ssh 127.0.0.1:2202 >standby.log 2>&1 & echo $! >standby.pid`)
	r.shows("grep -c ^ready isrsh.log standby.log", "isrsh.log:1", "standby.log:1")
	r.sh(sm("config sm; sm-info priority set 9; sm-info takeover; exit; partition; partition add tenant 0x12; member add tenant node005 full; exit; exit;" +
		"utilities port drain leaf03 3; config ha; key set " + pairKey + "; peer add 127.0.0.1:2202"))
	r.sh(standby + "'enable; config ha; key set " + pairKey + "; peer add 127.0.0.1:2201'")
	r.shows(standby+"'enable; config ha show'", "in step")
	r.sh(standby + "'enable; config sm; sm-info polling-retries set 3; sm-info takeover'")
	r.shows(sm("config ha show"), "the same fabric settings, LIDs")
	r.works()
	before := r.sh(programmed)
	wantAll(r.t, before, "0x8012")

	r.sh("kill -9 $(cat manager.pid); wait $(cat manager.pid); rm manager.pid")
	r.shows(standby+"'events show'", "the subnet is up")
	r.hasAllMembers()
	r.shows(allPing)
	wantSameLines(r.t, r.sh(programmed), before)
	r.mustFail(standby + "'alarms show' | grep critical")
}
