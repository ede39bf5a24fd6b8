package lamport_test

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/examples/lamport"
	"github.com/roamcheck/roamcheck/spec"
)

func TestHoldsOnOrderedLinks(t *testing.T) {
	roamcheck.Verify(t, lamport.Bare, roamcheck.Set("links", spec.FIFO), roamcheck.Runs(50))
}

func TestFailsOnLinksThatReorder(t *testing.T) {
	roamcheck.Check(t, lamport.Bare, roamcheck.Breaks("mutual-exclusion"), roamcheck.Set("requests", 1))
	roamcheck.Fuzz(t, lamport.Bare, roamcheck.Breaks("mutual-exclusion"))
}

func TestNumberingRepairsIt(t *testing.T) { roamcheck.Verify(t, lamport.Ordered, roamcheck.Runs(50)) }

func TestOnLoopbackSockets(t *testing.T) {
	const nodes, turns = 3, 20
	var sockets []*net.UDPConn
	var peers []netip.AddrPort
	for range nodes {
		socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		sockets, peers = append(sockets, socket), append(peers, netip.MustParseAddrPort(socket.LocalAddr().String()))
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var servers, clients sync.WaitGroup
	var inside, entries atomic.Int32
	for id, socket := range sockets {
		calls, outputs := make(chan spec.Event, 2*turns), make(chan spec.Event)
		servers.Go(func() {
			if id == 0 { // lose a packet, so that only a real timer can get things going again
				_ = socket.SetReadDeadline(time.Now().Add(time.Minute))
				_, _ = socket.Read(make([]byte, 1024))
				_ = socket.SetReadDeadline(time.Time{})
			}
			lamport.Serve(ctx, spec.ID(id), socket, peers, calls, outputs)
		})
		clients.Go(func() {
			for range turns {
				calls <- spec.Acquire{}
				select {
				case <-outputs:
				case <-ctx.Done():
					return
				}
				if inside.Add(1) != 1 {
					t.Errorf("node %d is granted the lock while another holds it", id)
				}
				time.Sleep(time.Millisecond)
				inside.Add(-1)
				entries.Add(1)
				calls <- spec.Release{}
			}
		})
	}
	clients.Wait()
	stop()
	servers.Wait()
	if entries.Load() != nodes*turns {
		t.Errorf("the lock was granted %d times, want %d", entries.Load(), nodes*turns)
	}
}
