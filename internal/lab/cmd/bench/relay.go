package main

import (
	"context"
	"net"
	"strings"
	"time"
)

// startRelay forwards loopback connections to the server, half the round trip late in each direction.
// It returns its own URL, and stops with the context.
func startRelay(ctx context.Context, server string, roundTrip time.Duration) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", strings.TrimPrefix(server, "https://"))
			if err != nil {
				_ = near.Close()
				continue
			}
			go forward(near, far, roundTrip/2)
			go forward(far, near, roundTrip/2)
		}
	}()
	return "https://" + listener.Addr().String(), nil
}

// forward delays each chunk without holding up the next, as distance does.
func forward(from, to net.Conn, delay time.Duration) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	line := make(chan chunk, 4096)
	go func() {
		defer to.Close()
		for c := range line {
			time.Sleep(time.Until(c.due))
			_, _ = to.Write(c.data) // the reader of the other direction notices a broken connection
		}
	}()
	defer close(line)
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		line <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
	}
}
