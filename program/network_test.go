//go:build linux

package program_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

func server(main func()) func(*spec.System) {
	return func(s *spec.System) { program.Node(s, "server", func(*program.Process) { main() }) }
}

func TestTCPBetweenHosts(t *testing.T) {
	large := bytes.Repeat([]byte("0123456789"), 30_000)
	passes(t, finishes(func(*program.Process) {
		conn := must(net.Dial("tcp", "server:7000")).(*net.TCPConn)
		expect("the addresses", []any{conn.LocalAddr(), conn.RemoteAddr()}, "[10.0.0.1:32769 10.0.0.2:7000]")
		check(conn.SetReadDeadline(time.Now().Add(time.Minute)))
		_, err := conn.Read(make([]byte, 1))
		expect("a deadline", errors.Is(err, os.ErrDeadlineExceeded), "true")
		check(conn.SetReadDeadline(time.Time{}))
		must((&net.Buffers{large[:7], large[7:]}).WriteTo(conn))
		check(conn.CloseWrite())
		expect("the echo after a half-close", bytes.Equal(must(io.ReadAll(conn)), large), "true")
		check(conn.Close())
		_, err = conn.Write(large)
		expect("a closed connection", errors.Is(err, net.ErrClosed), "true")

		deaf := must(net.Dial("tcp", "server:7001"))
		check(deaf.SetWriteDeadline(time.Now().Add(time.Second)))
		_, err = deaf.Write(make([]byte, 5<<20))
		expect("a full buffer", err, "i/o timeout")

		_, err = net.Dial("tcp", "server:1")
		expect("a closed port", err, "dial tcp 10.0.0.2:1: connect: connection refused")
		_, err = net.Dial("tcp", "localhost:7000")
		expect("its own loopback", err, "connection refused")
		_, err = net.DialTimeout("tcp", "10.0.9.9:7000", time.Second)
		expect("a free address", err, "i/o timeout")
		_, err = net.Dial("tcp", "nobody:7000")
		expect("an unknown name", err, "lookup nobody: no such host")
		began := time.Now()
		_, err = net.LookupTXT("server")
		expect("other records", []any{err, time.Since(began) < time.Second}, "no such host true")
		expect("a reverse lookup", must(net.LookupAddr("10.0.0.2")), "server.")
		expect("its interfaces", must(net.InterfaceAddrs()), "[127.0.0.1/8 ::1/128 10.0.0.1/16 fd00::a00:1/64]")
		expect("the addresses of a name", [][]string{must(net.LookupHost("server")), must(net.LookupHost("localhost"))}, "[[10.0.0.2] [127.0.0.1 ::1]]")
		over6 := must(net.Dial("tcp6", "server:7001"))
		expect("IPv6", []any{over6.LocalAddr().(*net.TCPAddr).IP, over6.RemoteAddr()}, "[fd00::a00:1 [fd00::a00:2]:7001]")
	}, server(func() {
		must(net.Listen("tcp", ":7001"))
		conn := must(must(net.Listen("tcp", ":7000")).Accept())
		must(io.Copy(conn, conn))
		check(conn.Close())
	})), 4)
}

func TestDualStackSocketAnswersDatagramsOfBothVersions(t *testing.T) {
	passes(t, finishes(func(*program.Process) {
		for network, want := range map[string]string{"udp4": "[::ffff:10.0.0.1]", "udp6": "[fd00::a00:1]"} {
			conn, answer := must(net.Dial(network, "server:53")), make([]byte, 64)
			must(conn.Write([]byte("?")))
			expect(network, string(answer[:must(conn.Read(answer))]), want)
		}
	}, server(func() {
		conn := must(net.ListenUDP("udp", &net.UDPAddr{Port: 53}))
		for {
			_, _, _, from, err := conn.ReadMsgUDPAddrPort(make([]byte, 1), nil)
			check(err)
			_, _, err = conn.WriteMsgUDPAddrPort([]byte(from.String()), nil, from)
			check(err)
		}
	})), 2)
}

func TestUnixSocketsBelongToTheirHost(t *testing.T) {
	passes(t, model(func(s *spec.System) {
		program.Nodes(s, "n", 2, func(p *program.Process) {
			for _, address := range []string{"/run/admin.sock", "@admin"} {
				_ = os.Remove(address)
				ln := must(net.Listen("unix", address))
				go func() { fmt.Fprintln(must(ln.Accept()), p.Name()) }()
				var answer string
				must(fmt.Fscan(must(net.Dial("unix", address)), &answer))
				expect(address, answer, p.Name())
			}
			check(os.Chmod("/run/admin.sock", 0o600))
			expect("its file", must(os.Stat("/run/admin.sock")).Mode(), "Srw-------")
			pair := must(syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0))
			time.AfterFunc(time.Second, func() { must(syscall.Write(pair[0], []byte("x"))) })
			expect("a blocking read", must(syscall.Read(pair[1], make([]byte, 8))), "1")
		})
		program.Allow(s, program.Kill, 2)
	}), 8)
}

// Go turns keep-alive on only once it has accepted a connection, and the peer may be gone by then.
func TestKeepAliveFindsPeerThatCrashedEarly(t *testing.T) {
	passes(t, finishes(func(*program.Process) {
		ln := must(net.Listen("tcp", ":7000")).(*net.TCPListener)
		time.Sleep(11 * time.Second)
		check(ln.SetDeadline(time.Now().Add(time.Second)))
		if conn, err := ln.Accept(); err == nil {
			_, _ = conn.Read(make([]byte, 1))
		}
	}, func(s *spec.System) {
		client := program.Node(s, "client", func(*program.Process) {
			conn := must(net.Dial("tcp", "a:7000"))
			time.Sleep(10 * time.Second)
			conn.Close()
		})
		s.Allow(spec.NodeFail, 0, 1, client)
		s.CrashForGood(client)
	}), 8)
}

func TestHTTP2OverTLS(t *testing.T) {
	passes(t, finishes(func(*program.Process) {
		s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
		s.EnableHTTP2 = true
		s.StartTLS()
		defer s.Close()
		expect("the protocol", string(must(io.ReadAll(must(s.Client().Get(s.URL)).Body))), "HTTP/2.0")
	}), 2)
}

// If nodes shared the default client's connections, one would wait for the goroutines of another that has crashed.
func TestDefaultClientIsNotShared(t *testing.T) {
	passes(t, model(func(s *spec.System) {
		server(func() {
			check(http.ListenAndServe(":80", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RemoteAddr) })))
		})(s)
		clients := program.Nodes(s, "c", 2, func(p *program.Process) {
			for range 3 {
				seen := must(io.ReadAll(must(http.Get("http://server/")).Body))
				expect("the client's address", string(seen), must(net.LookupHost(p.Name()))[0]+":")
				time.Sleep(time.Second)
			}
		})
		s.Allow(spec.NodeFail, 0, 2, clients...)
	}), 12)
}

func TestNoRealSocketIsReached(t *testing.T) {
	outer := must(net.Listen("tcp", "127.0.0.1:0")).(*net.TCPListener)
	defer outer.Close()
	if os.Getenv("REAL_ADDRESS") == "" { // a child keeps its parent's
		t.Setenv("REAL_ADDRESS", outer.Addr().String())
	}
	passes(t, finishes(func(*program.Process) {
		_, err := net.Dial("tcp", os.Getenv("REAL_ADDRESS"))
		expect("the test's own listener", err, "connection refused")
	}), 1)
	check(outer.SetDeadline(time.Now().Add(10 * time.Millisecond)))
	if _, err := outer.Accept(); err == nil {
		t.Error("a node has reached a real socket")
	}
}

// inOrder is the monitor that the numbers 1, 2, 3 and so on are emitted, each once.
type inOrder struct{ last int }

func (m *inOrder) Observe(o spec.Observation) error {
	n, ok := o.Event.(int)
	if !ok {
		return nil
	}
	if n != m.last+1 {
		return fmt.Errorf("%d comes after %d", n, m.last)
	}
	m.last = n
	return nil
}

func datagrams(gap time.Duration, declare func(*spec.System)) spec.Model {
	return model(func(s *spec.System) {
		program.Node(s, "a", func(*program.Process) {
			conn := must(net.Dial("udp", "b:53"))
			for i := range 20 {
				time.Sleep(gap)
				fmt.Fprint(conn, i+1)
			}
		})
		program.Node(s, "b", func(p *program.Process) {
			conn, buffer := must(net.ListenPacket("udp", ":53")), make([]byte, 16)
			for {
				n, _, err := conn.ReadFrom(buffer)
				check(err)
				p.Emit(must(strconv.Atoi(string(buffer[:n]))))
			}
		})
		s.Monitor("in-order", func() spec.Monitor { return &inOrder{} })
		declare(s)
	})
}

func allow(kind spec.Kind) func(*spec.System) {
	return func(s *spec.System) { s.Allow(kind, 0, 3) }
}

// slowly is a gap in which no datagram overtakes another.
const slowly = 400 * time.Millisecond

func TestDatagrams(t *testing.T) {
	t.Run("no faults", func(t *testing.T) { passes(t, datagrams(slowly, func(*spec.System) {}), 10) })
	t.Run("FIFO", func(t *testing.T) { passes(t, datagrams(0, func(s *spec.System) { s.Datagram(spec.FIFO) }), 10) })
	t.Run("reordered", func(t *testing.T) { breaks(t, datagrams(0, func(*spec.System) {}), "in-order") })
}

// Whatever strikes, a stream has no gap and no repeat, and its reader is not left waiting.
func TestStreamsSurviveFaults(t *testing.T) {
	passes(t, model(func(s *spec.System) {
		server(func() { serveLines(func(line string) string { return line }) })(s)
		s.Register([]spec.ID{program.Node(s, "client", func(p *program.Process) {
			var conn net.Conn
			for range p.Calls() {
				var err error
				if conn == nil {
					conn, err = new(net.Dialer).DialContext(context.Background(), "tcp", "server:7000")
				}
				sent := strconv.FormatInt(time.Now().UnixNano(), 10) + "\n"
				echo := make([]byte, len(sent))
				if err == nil {
					fmt.Fprint(conn, sent)
					_, err = io.ReadFull(conn, echo)
				}
				if err != nil {
					conn = nil
					p.Emit(spec.Refused{})
					continue
				}
				expect("the echo", string(echo), sent)
				p.Emit(spec.Reply{})
			}
		})})
		for _, kind := range []spec.Kind{spec.NodeFail, spec.Pause, spec.LinkFail, spec.Drop, spec.Move, spec.Disconnect} {
			s.Allow(kind, 0, 2)
		}
		program.Patience(s, 20*time.Minute) // TCP gives up on an address after 15
	}), 40, roamcheck.Only("progress"))
}
