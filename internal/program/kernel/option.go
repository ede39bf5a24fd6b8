//go:build linux && (amd64 || arm64)

package kernel

import (
	"cmp"
	"encoding/binary"
	"syscall"

	"golang.org/x/sys/unix"
)

// An option of a socket is kept as a number. Only those that are named here have any effect.
type option struct{ level, name int }

var (
	reuseAddr = option{unix.SOL_SOCKET, unix.SO_REUSEADDR}
	reusePort = option{unix.SOL_SOCKET, unix.SO_REUSEPORT}
	onlyIPv6  = option{unix.IPPROTO_IPV6, unix.IPV6_V6ONLY}
	// abortive is set by SO_LINGER with a time of 0.
	abortive = option{unix.SOL_SOCKET, unix.SO_LINGER}

	keepAlive    = option{unix.SOL_SOCKET, unix.SO_KEEPALIVE}
	keepIdle     = option{unix.IPPROTO_TCP, unix.TCP_KEEPIDLE}
	keepInterval = option{unix.IPPROTO_TCP, unix.TCP_KEEPINTVL}
	keepCount    = option{unix.IPPROTO_TCP, unix.TCP_KEEPCNT}
)

// usualOptions holds the values that options have until they are set, but for those that start at 0.
var usualOptions = map[option]int32{
	keepIdle: 7200, keepInterval: 75, keepCount: 9,
	{unix.SOL_SOCKET, unix.SO_RCVBUF}: bufferSize, {unix.SOL_SOCKET, unix.SO_SNDBUF}: bufferSize,
}

// isOffload reports whether an option is one of UDP's own, which pack several
// datagrams into one call. Programs that find them missing send one at a time.
func (o option) isOffload() bool { return o.level == unix.IPPROTO_UDP }

func (s *socket) setOption(o option, value []byte) syscall.Errno {
	if o.isOffload() {
		return syscall.ENOPROTOOPT
	}
	var fields [syscall.SizeofLinger]byte // a value may be shorter
	copy(fields[:], value)
	s.options[o] = int32(binary.NativeEndian.Uint32(fields[:]))
	switch {
	case o == abortive && binary.NativeEndian.Uint32(fields[4:]) != 0:
		s.options[o] = 0
	case o == keepAlive && s.stream != nil && s.stream.suspected:
		s.stream.suspect()
	}
	return 0
}

func (s *socket) option(o option) int32 {
	switch o {
	case option{unix.SOL_SOCKET, unix.SO_ERROR}:
		return int32(s.takeError())
	case option{unix.SOL_SOCKET, unix.SO_TYPE}:
		if s.streams {
			return unix.SOCK_STREAM
		}
		return unix.SOCK_DGRAM
	}
	return cmp.Or(s.options[o], usualOptions[o])
}

func (s *socket) getOption(o option, value []byte) syscall.Errno {
	if o.isOffload() {
		return syscall.ENOPROTOOPT
	}
	clear(value)
	copy(value, binary.NativeEndian.AppendUint32(nil, uint32(s.option(o))))
	return 0
}
