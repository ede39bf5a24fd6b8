//go:build linux && (amd64 || arm64)

package kernel

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// socketFile resolves the path of a Unix socket.
func (c *call) socketFile(text string, follow bool) (name, syscall.Errno) {
	from, located, _ := c.locate(unix.AT_FDCWD, text)
	return c.host.Disk.resolve(from, located, follow, 0)
}

func (c *call) bindUnix(s *socket, text string) syscall.Errno {
	h := s.host
	if err := s.bind(netip.AddrPortFrom(loopback, 0)); err != 0 {
		return err
	}
	text = cmp.Or(text, abstract+strconv.FormatUint(uint64(s.local.Port()), 16))
	if strings.HasPrefix(text, abstract) {
		if _, err := c.findUnix(s, text); err == 0 {
			return syscall.EADDRINUSE
		}
	} else if err := c.createSocketFile(s, text); err != 0 {
		return err
	}
	h.unixNames[s.local.Port()] = text
	return 0
}

func (c *call) createSocketFile(s *socket, text string) syscall.Errno {
	at, err := c.socketFile(text, false)
	switch {
	case err != 0:
		return err
	case at.lookUp() != nil: // as one that a crash has left behind
		return syscall.EADDRINUSE
	}
	s.file = c.host.Disk.newInode(syscall.S_IFSOCK | 0o777&^umask)
	return c.host.Disk.create(at, s.file)
}

// findUnix returns the endpoint of the socket that has a name, if the given one can reach it.
func (c *call) findUnix(s *socket, text string) (none netip.AddrPort, err syscall.Errno) {
	hasName := func(other *socket) bool {
		return other.protocol == s.protocol && s.host.unixNames[other.local.Port()] == text
	}
	if !strings.HasPrefix(text, abstract) {
		at, err := c.socketFile(text, true)
		if err != 0 || at.lookUp() == nil {
			return none, cmp.Or(err, syscall.ENOENT)
		}
		hasName = func(other *socket) bool { return other.file == at.lookUp() }
	}
	i := slices.IndexFunc(s.host.bound, hasName)
	switch {
	case i < 0:
		return none, syscall.ECONNREFUSED
	case s.host.bound[i].protocol != s.protocol:
		return none, syscall.EPROTOTYPE
	}
	return s.host.bound[i].local, 0
}

func (c *call) socketPair() syscall.Errno {
	var ends [2]*socket
	for i := range ends {
		s, err := c.newSocket()
		switch {
		case err != 0:
			return err
		case !s.unix:
			return syscall.EOPNOTSUPP
		}
		ends[i] = s
		pointer[[2]int32](c, 3)[i] = int32(c.hold(s))
		if err := s.bind(netip.AddrPortFrom(loopback, 0)); err != 0 {
			return err
		}
	}
	a, b := ends[0], ends[1]
	a.remote = b.local
	b.remote = a.local
	if a.streams {
		join(a.newStream(), b.newStream())
		a.stream.established = true
	}
	return 0
}

func (h *Host) describeUnix(port uint16) string {
	return strings.Replace(cmp.Or(h.unixNames[port], "a Unix socket"), abstract, "@", 1)
}
