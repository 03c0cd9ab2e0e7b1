package local

import (
	"context"
	"encoding/gob"
	"errors"
	"net"
)

// errLost reports a server that went away in the middle of a session.
var errLost = errors.New("the running switch went away")

// Run carries a session until it ends, and closes the connection.
func Run(ctx context.Context, conn net.Conn, request Request, streams Streams) (Outcome, error) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	out, in := &sender{encoder: gob.NewEncoder(conn)}, gob.NewDecoder(conn)
	// A failure to send shows as a failure to receive.
	send := func(frame fromClient) {
		frame.Columns, frame.Rows = streams.Size()
		_ = out.send(frame)
	}
	send(fromClient{Version: version, Request: &request})
	for {
		var frame fromServer
		var err error
		switch {
		case in.Decode(&frame) != nil:
			return Outcome{}, errors.Join(ctx.Err(), errLost)
		case frame.Outcome != nil:
			return *frame.Outcome, nil
		case frame.WantInput:
			go func() { send(readInput(streams)) }()
		case len(frame.Out) > 0:
			_, err = streams.Out.Write(frame.Out)
		default:
			_, err = streams.Err.Write(frame.Err)
		}
		if err != nil {
			return Outcome{}, err
		}
	}
}

func readInput(streams Streams) (frame fromClient) {
	buffer := make([]byte, 16<<10)
	n, err := streams.In.Read(buffer)
	if frame.Input = buffer[:n]; err != nil {
		frame.InputError = err.Error()
	}
	return frame
}
