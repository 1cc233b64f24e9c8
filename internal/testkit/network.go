package testkit

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
)

// FreeAddress returns an address on loopback that stays the test's own, for a server that binds it later or more than once.
//
// Its port lies below those that the kernel hands out by itself. The UDP port of the same number is held meanwhile,
// which keeps the tests of other processes off it.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	for port := 20_000; port < 30_000; port++ {
		address := fmt.Sprint("127.0.0.1:", port)
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			Must(tb, listener.Close())
			tb.Cleanup(func() { _ = claim.Close() })
			return address
		}
		Must(tb, claim.Close())
	}
	tb.Fatal("no port is free")
	return ""
}

// HoldAfter serves so many requests, and makes the rest wait for release. A run on such a judge cannot end before the test has acted on it.
func HoldAfter(count int64, handler http.Handler) (held http.Handler, release func()) {
	var seen atomic.Int64
	released := make(chan struct{})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) > count {
			<-released
		}
		handler.ServeHTTP(w, r)
	}), sync.OnceFunc(func() { close(released) })
}
