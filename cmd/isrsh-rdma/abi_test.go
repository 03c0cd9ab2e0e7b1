package main

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

func TestStructsAndConstantsMatchTheHeaders(t *testing.T) {
	compiler := testkit.Program(t, "cc")
	compile := func(source string) ([]byte, error) {
		command := exec.CommandContext(t.Context(), compiler, "-fsyntax-only", "-xc", "-")
		command.Stdin = strings.NewReader("#include <stddef.h>\n#include <rdma/rdma_cma.h>\n" + source)
		return command.CombinedOutput()
	}
	if _, err := compile(""); err != nil {
		testkit.Missing(t, "rdma_cma.h (librdmacm-dev)")
	}
	var source strings.Builder
	want := func(expression string, value any) {
		fmt.Fprintf(&source, "_Static_assert(%s == %d, \"\");\n", expression, value)
	}
	ours := map[string]any{
		"sockaddr_in6": sockaddr{}, "rdma_conn_param": connParam{}, "ibv_qp_init_attr": qpAttributes{}, "ibv_sge": segment{},
		"ibv_send_wr": sendRequest{}, "ibv_recv_wr": receiveRequest{}, "ibv_wc": completion{},
	}
	theirs := map[string]any{
		"rdma_event_channel": eventChannel{}, "rdma_cm_id": cmID{}, "rdma_cm_event": cmEvent{}, "ibv_context": verbsContext{},
		"ibv_comp_channel": completionChannel{}, "ibv_mr": memoryRegion{},
	}
	for name, value := range ours {
		want("sizeof(struct "+name+")", reflect.TypeOf(value).Size())
		theirs[name] = value
	}
	for name, value := range theirs {
		for field := range reflect.TypeOf(value).Fields() {
			if field.Name != "_" {
				want(fmt.Sprintf("offsetof(struct %s, %s)", name, field.Tag.Get("c")), field.Offset)
				want(fmt.Sprintf("sizeof(((struct %s *)0)->%s)", name, field.Tag.Get("c")), field.Type.Size())
			}
		}
	}
	want("offsetof(struct sockaddr_in, sin_addr) - offsetof(struct sockaddr_in6, sin6_flowinfo)", 0)
	for name, value := range map[string]int{
		"RDMA_PS_TCP": portSpace, "IBV_QPT_RC": reliableConnection,
		"RDMA_CM_EVENT_ADDR_RESOLVED": addressResolved, "RDMA_CM_EVENT_ADDR_ERROR": addressError,
		"RDMA_CM_EVENT_ROUTE_RESOLVED": routeResolved, "RDMA_CM_EVENT_ROUTE_ERROR": routeError,
		"RDMA_CM_EVENT_CONNECT_REQUEST": connectRequest, "RDMA_CM_EVENT_UNREACHABLE": unreachable,
		"RDMA_CM_EVENT_REJECTED": rejected, "RDMA_CM_EVENT_ESTABLISHED": established,
		"RDMA_CM_EVENT_DISCONNECTED": disconnected, "RDMA_CM_EVENT_DEVICE_REMOVAL": deviceRemoved,
		"IBV_ACCESS_LOCAL_WRITE": localWrite, "IBV_ACCESS_REMOTE_WRITE": remoteWrite, "IBV_ACCESS_REMOTE_READ": remoteRead,
		"IBV_WR_RDMA_WRITE": opWrite, "IBV_WR_SEND": opSend, "IBV_WR_RDMA_READ": opRead,
		"IBV_WC_WR_FLUSH_ERR": statusFlushed, "IBV_WC_RETRY_EXC_ERR": statusNoAnswer,
	} {
		want(name, value)
	}
	if output, err := compile(source.String()); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
