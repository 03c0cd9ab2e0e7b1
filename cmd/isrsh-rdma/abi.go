package main

// The structs of rdma_cma.h and verbs.h on 64-bit Linux. A test holds each tagged field and each constant against the
// headers. Those that the libraries allocate end with the last field in use.

type eventChannel struct {
	fd int32 `c:"fd"`
}

type cmID struct {
	verbs *verbsContext `c:"verbs"`
	_     [2]uintptr
	qp    uintptr `c:"qp"`
	_     [128]byte
	peer  sockaddr `c:"route.addr.dst_sin6"`
}

// sockaddr is a sockaddr_in6. A sockaddr_in has its address in the place of flow.
type sockaddr struct {
	family  uint16   `c:"sin6_family"`
	port    [2]byte  `c:"sin6_port"`
	flow    [4]byte  `c:"sin6_flowinfo"`
	address [16]byte `c:"sin6_addr"`
	scope   uint32   `c:"sin6_scope_id"`
}

type cmEvent struct {
	id     *cmID `c:"id"`
	_      uintptr
	kind   int32 `c:"event"`
	status int32 `c:"status"`
}

type connParam struct {
	_                  uintptr
	_                  uint8
	responderResources uint8 `c:"responder_resources"`
	initiatorDepth     uint8 `c:"initiator_depth"`
	_                  uint8
	retries            uint8 `c:"retry_count"`
	rnrRetries         uint8 `c:"rnr_retry_count"`
	_                  [10]byte
}

// verbsContext has the functions that are inline in C, and so have no symbol.
type verbsContext struct {
	_        [12]uintptr
	pollCQ   uintptr `c:"ops.poll_cq"`
	notifyCQ uintptr `c:"ops.req_notify_cq"`
	_        [12]uintptr
	postSend uintptr `c:"ops.post_send"`
	postRecv uintptr `c:"ops.post_recv"`
}

type completionChannel struct {
	_  uintptr
	fd int32 `c:"fd"`
}

type qpAttributes struct {
	_         uintptr
	sendCQ    uintptr `c:"send_cq"`
	recvCQ    uintptr `c:"recv_cq"`
	_         uintptr
	sends     uint32 `c:"cap.max_send_wr"`
	receives  uint32 `c:"cap.max_recv_wr"`
	sendSGEs  uint32 `c:"cap.max_send_sge"`
	recvSGEs  uint32 `c:"cap.max_recv_sge"`
	_         uint32
	kind      int32 `c:"qp_type"`
	signalAll int32 `c:"sq_sig_all"`
}

type memoryRegion struct {
	_       [2]uintptr
	address uint64 `c:"addr"`
	_       uint64
	_       uint32
	lkey    uint32 `c:"lkey"`
	rkey    uint32 `c:"rkey"`
}

type segment struct {
	address uint64 `c:"addr"`
	length  uint32 `c:"length"`
	lkey    uint32 `c:"lkey"`
}

type sendRequest struct {
	id       uint64 `c:"wr_id"`
	_        uintptr
	segments *segment `c:"sg_list"`
	count    int32    `c:"num_sge"`
	opcode   int32    `c:"opcode"`
	_        [2]uint32
	address  uint64 `c:"wr.rdma.remote_addr"`
	rkey     uint32 `c:"wr.rdma.rkey"`
	_        [76]byte
}

type receiveRequest struct {
	id       uint64 `c:"wr_id"`
	_        uintptr
	segments *segment `c:"sg_list"`
	count    int32    `c:"num_sge"`
}

type completion struct {
	id     uint64 `c:"wr_id"`
	status int32  `c:"status"`
	_      [2]uint32
	length uint32 `c:"byte_len"`
	_      [24]byte
}

const (
	portSpace          = 0x106 // named TCP in C, for its kind of port numbers; no TCP is involved
	reliableConnection = 2

	addressResolved, addressError, routeResolved, routeError = 0, 1, 2, 3
	connectRequest, unreachable, rejected, established       = 4, 7, 8, 9
	disconnected, deviceRemoved                              = 10, 11

	localWrite, remoteWrite, remoteRead = 1, 2, 4
	opWrite, opSend, opRead             = 0, 2, 4
	statusFlushed, statusNoAnswer       = 5, 12
)
