//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"strings"
	"syscall"
	"unsafe"
)

var (
	firstAddress = netip.MustParseAddr("10.0.0.1")
	loopback     = netip.MustParseAddr("127.0.0.1")
	// A host's IPv6 address is its IPv4 address in the last four bytes of this prefix.
	prefix6 = netip.MustParsePrefix("fd00::/96")
)

func toIPv6(address netip.Addr) netip.Addr {
	raw, short := prefix6.Addr().As16(), address.As4()
	copy(raw[12:], short[:])
	return netip.AddrFrom16(raw)
}

// toIPv4 undoes toIPv6, and leaves any other address as it is.
func toIPv4(address netip.Addr) netip.Addr {
	if !prefix6.Contains(address) {
		return address
	}
	raw := address.As16()
	return netip.AddrFrom4([4]byte(raw[12:]))
}

func loopbackLike(address netip.Addr) netip.Addr {
	if address.Is4() {
		return loopback
	}
	return netip.IPv6Loopback()
}

// isGroup reports whether an address is for multicast or broadcast.
func isGroup(address netip.Addr) bool {
	return address.IsMulticast() || address == netip.AddrFrom4([4]byte{255, 255, 255, 255}) || address == netip.AddrFrom4([4]byte{10, 0, 255, 255})
}

// A sockaddr is an address in the form in which system calls take and give it.
type sockaddr []byte

// These are the offsets of a sockaddr's fields. Its family comes first.
const portAt, pathAt, ipv4At, ipv6At = 2, 2, 4, 8

func sockaddrAt(start *byte, length int) sockaddr {
	if start == nil {
		return nil
	}
	return unsafe.Slice(start, length)
}

func newSockaddr(family, length int) sockaddr {
	a := make(sockaddr, length)
	binary.NativeEndian.PutUint16(a, uint16(family))
	return a
}

// ipSockaddr encodes an endpoint. A socket of IPv6 sees one of IPv4 as a mapped address.
func ipSockaddr(family int, endpoint netip.AddrPort) (a sockaddr) {
	if family == syscall.AF_INET {
		a = newSockaddr(family, syscall.SizeofSockaddrInet4)
		copy(a[ipv4At:], endpoint.Addr().AsSlice())
	} else {
		a = newSockaddr(family, syscall.SizeofSockaddrInet6)
		raw := endpoint.Addr().As16()
		copy(a[ipv6At:], raw[:])
	}
	binary.BigEndian.PutUint16(a[portAt:], endpoint.Port())
	return a
}

// endpoint decodes an address of IP. The result is never a mapped address, and is invalid if the bytes are.
func (a sockaddr) endpoint() netip.AddrPort {
	var ip netip.Addr
	switch {
	case len(a) >= syscall.SizeofSockaddrInet4 && binary.NativeEndian.Uint16(a) == syscall.AF_INET:
		ip = netip.AddrFrom4([4]byte(a[ipv4At:]))
	case len(a) >= syscall.SizeofSockaddrInet6 && binary.NativeEndian.Uint16(a) == syscall.AF_INET6:
		ip = netip.AddrFrom16([16]byte(a[ipv6At:])).Unmap()
	default:
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(a[portAt:]))
}

// abstract starts the name of a Unix socket that has no file.
const abstract = "\x00"

func unixSockaddr(name string) sockaddr {
	if name != "" && !strings.HasPrefix(name, abstract) {
		name += "\x00"
	}
	return append(newSockaddr(syscall.AF_UNIX, pathAt), name...)
}

// unixName decodes the address of a Unix socket: a path, an abstract name, or "".
func (a sockaddr) unixName() string {
	name := a[min(pathAt, len(a)):]
	if end := bytes.IndexByte(name, 0); end > 0 {
		name = name[:end]
	}
	return string(name)
}

// put gives the address to a caller, who has said how much room there is, if the caller wants it.
func (a sockaddr) put(start *byte, length *uint32) {
	if start != nil {
		copy(unsafe.Slice(start, *length), a)
		*length = uint32(len(a))
	}
}
