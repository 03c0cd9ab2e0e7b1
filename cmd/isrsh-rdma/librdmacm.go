package main

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

// verbs has the functions in use of librdmacm and libibverbs.
type verbs struct {
	createChannel  func() *eventChannel
	destroyChannel func(*eventChannel)
	getEvent       func(*eventChannel, **cmEvent) int32
	ackEvent       func(*cmEvent) int32
	eventName      func(kind int32) string
	createID       func(channel *eventChannel, id **cmID, context uintptr, space int32) int32
	destroyID      func(*cmID) int32
	migrateID      func(*cmID, *eventChannel) int32
	bindAddress    func(*cmID, *sockaddr) int32
	resolveAddress func(id *cmID, source, destination *sockaddr, timeoutMs int32) int32
	resolveRoute   func(id *cmID, timeoutMs int32) int32
	listen         func(id *cmID, backlog int32) int32
	connect        func(*cmID, *connParam) int32
	accept         func(*cmID, *connParam) int32
	reject         func(id *cmID, data uintptr, length uint8) int32
	disconnect     func(*cmID) int32
	createQP       func(id *cmID, domain uintptr, attributes *qpAttributes) int32
	destroyQP      func(*cmID)

	createDomain    func(*verbsContext) uintptr
	destroyDomain   func(domain uintptr) int32
	createNotifier  func(*verbsContext) *completionChannel
	destroyNotifier func(*completionChannel) int32
	createCQ        func(device *verbsContext, entries int32, context uintptr, notifier *completionChannel, vector int32) uintptr
	destroyCQ       func(cq uintptr) int32
	getCQEvent      func(notifier *completionChannel, cq, context *uintptr) int32
	ackCQEvents     func(cq uintptr, count uint32)
	registerMemory  func(domain uintptr, start *byte, length uintptr, access int32) *memoryRegion
	releaseMemory   func(*memoryRegion) int32
	statusName      func(status int32) string

	errno func() *int32
}

func loadVerbs(library string) (*verbs, error) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		return nil, errors.New("RDMA pings need a 64-bit system")
	}
	// librdmacm brings libibverbs and the C library with it.
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, fmt.Errorf("librdmacm or libibverbs is missing (on Debian, install librdmacm1 and ibverbs-providers): %w", err)
	}
	v := &verbs{}
	for name, function := range map[string]any{
		"rdma_create_event_channel": &v.createChannel, "rdma_destroy_event_channel": &v.destroyChannel,
		"rdma_get_cm_event": &v.getEvent, "rdma_ack_cm_event": &v.ackEvent, "rdma_event_str": &v.eventName,
		"rdma_create_id": &v.createID, "rdma_destroy_id": &v.destroyID, "rdma_migrate_id": &v.migrateID,
		"rdma_bind_addr": &v.bindAddress, "rdma_resolve_addr": &v.resolveAddress, "rdma_resolve_route": &v.resolveRoute,
		"rdma_listen": &v.listen, "rdma_connect": &v.connect, "rdma_accept": &v.accept, "rdma_reject": &v.reject,
		"rdma_disconnect": &v.disconnect, "rdma_create_qp": &v.createQP, "rdma_destroy_qp": &v.destroyQP,
		"ibv_alloc_pd": &v.createDomain, "ibv_dealloc_pd": &v.destroyDomain,
		"ibv_create_comp_channel": &v.createNotifier, "ibv_destroy_comp_channel": &v.destroyNotifier,
		"ibv_create_cq": &v.createCQ, "ibv_destroy_cq": &v.destroyCQ, "ibv_get_cq_event": &v.getCQEvent, "ibv_ack_cq_events": &v.ackCQEvents,
		"ibv_reg_mr": &v.registerMemory, "ibv_dereg_mr": &v.releaseMemory, "ibv_wc_status_str": &v.statusName,
		"__errno_location": &v.errno,
	} {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(function, address)
	}
	return v, nil
}

// try makes a call that reports whether it worked, and explains a failure by errno, which belongs to the thread.
func (v *verbs) try(what string, call func() bool) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if errno := v.errno(); !call() {
		return fmt.Errorf("cannot %s: %w", what, syscall.Errno(*errno))
	}
	return nil
}
