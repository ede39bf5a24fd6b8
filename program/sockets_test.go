//go:build linux

package program_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"syscall"
	"testing"
)

// readNow reads without waiting, so that the result does not depend on timing.
func readNow(conn syscall.Conn, size int) (text string, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return "", err
	}
	buffer := make([]byte, size)
	closed := raw.Control(func(fd uintptr) {
		var n int
		n, err = syscall.Read(int(fd), buffer)
		text = string(buffer[:max(n, 0)])
	})
	if closed != nil {
		return "", closed
	}
	return text, err
}

// A streamEnd is a connection of TCP or of a Unix socket.
type streamEnd interface {
	net.Conn
	syscall.Conn
	CloseRead() error
	CloseWrite() error
	File() (*os.File, error)
}

// duplicate replaces a connection by one with another descriptor.
func duplicate(end streamEnd) streamEnd {
	f, err := end.File()
	if err != nil {
		return end
	}
	defer f.Close()
	defer end.Close()
	return must(net.FileConn(f)).(streamEnd)
}

// tooMuch is more than any datagram holds.
var tooMuch [16 << 20]byte

// streamsAndDatagrams makes random calls on a connection and on a pair of datagram sockets.
func streamsAndDatagrams(streams, datagrams string, addressIn func(folder, name string) string) script {
	return func(rng *rand.Rand, folder string, note func(...any)) {
		ln := must(net.Listen(streams, addressIn(folder, "stream")))
		_, err := net.Listen(streams, ln.Addr().String())
		note("listen again", err)
		ends := []streamEnd{must(net.Dial(streams, ln.Addr().String())).(streamEnd), must(ln.Accept()).(streamEnd)}
		receiver := must(net.ListenPacket(datagrams, addressIn(folder, "datagram")))
		sender := must(net.Dial(datagrams, receiver.LocalAddr().String()))
		for range 12 {
			i, data := rng.IntN(2), []byte("0123456789"[rng.IntN(10):])
			end := ends[i]
			write := func() { note(i, "write", outcome(end.Write(data))) }
			read := func() { note(i, "read", outcome(readNow(end, len(data)))) }
			pick(rng, write, write, write, read, read, read, read,
				func() { note(i, "close", outcome(0, end.Close())) },
				func() { note(i, "close write", outcome(0, end.CloseWrite())) },
				func() { note(i, "close read", outcome(0, end.CloseRead())) },
				func() { ends[i] = duplicate(end) },
				func() {
					if tcp, ok := end.(*net.TCPConn); ok {
						note(i, "linger", outcome(0, tcp.SetLinger(0)))
					}
				},
				func() { note("send", outcome(sender.Write(data))) },
				func() { note("send too much", outcome(sender.Write(tooMuch[:]))) },
				func() { note("receive", outcome(readNow(receiver.(syscall.Conn), len(data)))) },
				func() { note("close receiver", outcome(0, receiver.Close())) },
			)()
		}
		for _, socket := range []io.Closer{ln, ends[0], ends[1], receiver, sender} {
			socket.Close()
		}
	}
}

// outcome leaves out the addresses in an error.
func outcome(result any, err error) string {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err
	}
	return fmt.Sprint(result, " ", err)
}

func needIPv6(t *testing.T) {
	ln, err := net.Listen("tcp6", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 to compare with: ", err)
	}
	ln.Close()
}

func TestSocketsBehaveAsOnLinux(t *testing.T) {
	always := func(address string) func(_, _ string) string { return func(_, _ string) string { return address } }
	t.Run("IPv4", func(t *testing.T) { sameAsLinux(t, streamsAndDatagrams("tcp4", "udp4", always("127.0.0.1:0")), 200) })
	t.Run("IPv6", func(t *testing.T) {
		needIPv6(t)
		sameAsLinux(t, streamsAndDatagrams("tcp6", "udp6", always("[::1]:0")), 30)
	})
	t.Run("Unix", func(t *testing.T) {
		sameAsLinux(t, streamsAndDatagrams("unix", "unixgram", func(folder, name string) string { return folder + "/" + name }), 200)
	})
}

func TestVersionsOfIPShareTheirPortsAsOnLinux(t *testing.T) {
	needIPv6(t)
	sameAsLinux(t, func(rng *rand.Rand, _ string, note func(...any)) {
		port := "0"
		var listeners []net.Listener
		for range 2 {
			where := pick(rng, [2]string{"tcp", ""}, [2]string{"tcp4", ""}, [2]string{"tcp6", ""}, [2]string{"tcp", "127.0.0.1"}, [2]string{"tcp", "::1"})
			ln, err := net.Listen(where[0], net.JoinHostPort(where[1], port))
			note(outcome(where, err))
			if err == nil {
				listeners = append(listeners, ln)
				note(ln.Addr())
				port = strconv.Itoa(ln.Addr().(*net.TCPAddr).Port)
			}
		}
		for _, host := range []string{"127.0.0.1", "::1"} {
			conn, err := net.Dial("tcp", net.JoinHostPort(host, port))
			note(outcome(host, err))
			if err == nil {
				conn.Close()
			}
		}
		for _, ln := range listeners {
			ln.Close()
		}
	}, 60)
}
