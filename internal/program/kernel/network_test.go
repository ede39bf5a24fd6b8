//go:build linux && (amd64 || arm64)

package kernel

import (
	"net/netip"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// bareClock is all of the seeded runtime that the network needs: a time that jumps when it is told to.
type bareClock struct {
	seeded.Controls
	now int64
}

func (c *bareClock) Now() int64       { return c.now }
func (c *bareClock) Idle(until int64) { c.now = max(c.now, until) }
func (*bareClock) WakeBy(int64)       {}
func (*bareClock) Kill(int)           {}

// A testbed has two hosts, and a connection from the first to the second.
type testbed struct {
	*testing.T
	*Kernel
	a, b           *Host
	client, server *socket
}

func newTestbed(t *testing.T) *testbed {
	seeded.Runtime = &bareClock{}
	t.Cleanup(func() { seeded.Runtime = nil })
	bed := &testbed{T: t, Kernel: newKernel()}
	bed.Begin(1, Network{MinDelay: time.Millisecond, MaxDelay: 2 * time.Millisecond}, unobserved{})
	bed.a = bed.AddHost("a", 0)
	bed.b = bed.AddHost("b", 1)
	bed.a.Start(1)
	bed.b.Start(2)
	listener := bed.b.newSocket(syscall.AF_INET6, true)
	bed.want("bind", listener.bind(netip.MustParseAddrPort("[::]:80")), 0)
	bed.want("listen", listener.listen(), 0)
	bed.client = bed.a.newSocket(syscall.AF_INET, true)
	bed.want("connect", bed.client.connect(netip.MustParseAddrPort("10.0.0.2:80")), syscall.EINPROGRESS)
	bed.pass(time.Second)
	bed.server = listener.backlog[0]
	return bed
}

func (bed *testbed) pass(d time.Duration) {
	for until := seeded.Runtime.Now() + int64(d); seeded.Runtime.Now() < until; {
		bed.Advance(until)
	}
}

func (bed *testbed) want(what string, got, want syscall.Errno) {
	bed.Helper()
	if got != want {
		bed.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (bed *testbed) write(text string) {
	bed.Helper()
	_, err := bed.client.send([]byte(text), bed.client.remote)
	bed.want("write", err, 0)
}

// reads lets some time pass, and checks what a socket then gives.
func (bed *testbed) reads(s *socket, after time.Duration, want string, wantErr syscall.Errno) {
	bed.Helper()
	bed.pass(after)
	buffer := make([]byte, 64)
	n, _, err := s.receive(buffer, 0)
	bed.want("read", err, wantErr)
	if got := string(buffer[:n]); got != want {
		bed.Errorf("read %q, want %q", got, want)
	}
}

func TestStreamWaitsOutAPartition(t *testing.T) {
	bed := newTestbed(t)
	bed.a.To(bed.b).Cuts++
	bed.write("one ")
	bed.write("two")
	bed.reads(bed.server, time.Minute, "", syscall.EAGAIN)
	bed.a.To(bed.b).Cuts--
	bed.reads(bed.server, lastTimeout, "one two", 0)
}

func TestStreamGivesUpInTheEnd(t *testing.T) {
	bed := newTestbed(t)
	bed.b.Offline++
	bed.write("lost")
	bed.reads(bed.client, giveUpAfter-time.Second, "", syscall.EAGAIN)
	bed.reads(bed.client, time.Minute, "", syscall.ETIMEDOUT)
}

func TestSilentCrashShowsOnlyWhenTheHostIsReached(t *testing.T) {
	bed := newTestbed(t)
	bed.b.CutPower(0, false)
	bed.b.Start(3)
	bed.reads(bed.client, 24*time.Hour, "", syscall.EAGAIN)
	bed.write("hello?")
	bed.reads(bed.client, time.Second, "", syscall.ECONNRESET)
}

func TestKeepAliveEndsAWaitForADeadHost(t *testing.T) {
	bed := newTestbed(t)
	bed.b.CutPower(0, false)
	bed.pass(time.Second)
	for _, o := range []option{keepAlive, keepIdle, keepInterval, keepCount} { // in the order in which Go sets them
		bed.want("setsockopt", bed.client.setOption(o, []byte{5}), 0)
	}
	bed.reads(bed.client, 29*time.Second, "", syscall.EAGAIN)
	bed.reads(bed.client, 2*time.Second, "", syscall.ETIMEDOUT)
}

func TestHostThatTakesAnAddressResetsItsOldConnections(t *testing.T) {
	bed := newTestbed(t)
	other := bed.AddHost("c", 2)
	bed.b.Move(0)
	if got := other.Move(1).String(); got != "10.0.0.2" || bed.resolve("B.", 0) != "10.0.0.4" || bed.nameOf("fd00::a00:2") != "c." {
		t.Fatalf("c has moved to %s, and b to %s", got, bed.resolve("b", 0))
	}
	bed.write("for b")
	bed.reads(bed.client, time.Second, "", syscall.ECONNRESET)
}

func TestAddressesSurviveTheirEncoding(t *testing.T) {
	for text, families := range map[string][]int{"10.0.0.1:80": {syscall.AF_INET, syscall.AF_INET6}, "[fd00::1]:65535": {syscall.AF_INET6}} {
		for _, family := range families {
			encoded := ipSockaddr(family, netip.MustParseAddrPort(text))
			if got := encoded.endpoint().String(); got != text || encoded[:len(encoded)-1].endpoint().IsValid() {
				t.Errorf("%s becomes %s in family %d, or is read although it is cut short", text, got, family)
			}
		}
	}
	for _, name := range []string{"", "/a/path", abstract + "a\x00name"} {
		if got := unixSockaddr(name).unixName(); got != name {
			t.Errorf("%q becomes %q", name, got)
		}
	}
}

func TestSignalGoesToThoseThatAskedForIt(t *testing.T) {
	const term, all = 1 << (syscall.SIGTERM - 1), ^signalSet(0)
	var s signals
	channel := make(chan os.Signal, 4)
	for i, step := range []struct {
		letter   int
		channel  chan os.Signal
		set      signalSet
		survives bool
		received int
	}{
		{'n', channel, ^signalSet(term), false, 0},
		{'n', channel, term, true, 1},
		{'n', channel, all, true, 2},
		{'i', nil, term, true, 2},
		{'r', nil, term, false, 2},
		{'n', channel, term, true, 3},
		{'s', channel, all, false, 3},
	} {
		s.request(step.letter, step.channel, step.set)
		if survives := s.deliver(syscall.SIGTERM); survives != step.survives || len(channel) != step.received {
			t.Errorf("after request %d, survival is %v and the channel has %d", i, survives, len(channel))
		}
	}
}
