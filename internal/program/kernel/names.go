//go:build linux && (amd64 || arm64)

package kernel

import (
	"fmt"
	"net/netip"
	"strings"
)

// resolve returns the addresses of a host name, with spaces between them. The
// version of IP is '4', '6' or 0 for any.
//
// A host gives its IPv6 address only to those who ask for that version. Otherwise
// Go would dial each host twice, and a program that lists its peers would see two.
func (k *Kernel) resolve(name string, version byte) string {
	name = strings.TrimSuffix(name, ".")
	if strings.EqualFold(name, "localhost") {
		return map[byte]string{'4': "127.0.0.1", '6': "::1", 0: "127.0.0.1 ::1"}[version]
	}
	for _, h := range k.hosts {
		switch {
		case !strings.EqualFold(h.Name, name):
		case version == '6':
			return toIPv6(h.address).String()
		default:
			return h.address.String()
		}
	}
	return ""
}

// nameOf returns the name of the host at an address, or "".
func (k *Kernel) nameOf(text string) string {
	address, _ := netip.ParseAddr(text) // no host has the zero address
	if address.IsLoopback() {
		return "localhost"
	}
	if h := k.hostAt(address.Unmap()); h != nil {
		return h.Name + "."
	}
	return ""
}

// prefixes returns the host's addresses on the network, each with the length of its mask.
func (h *Host) prefixes() string {
	if !h.address.IsValid() {
		return ""
	}
	return fmt.Sprintf("%v/16 %v/64", h.address, toIPv6(h.address))
}

// describe names an endpoint for the story, by its host if it has one.
func (k *Kernel) describe(endpoint netip.AddrPort) string {
	if h := k.hostAt(endpoint.Addr()); h != nil {
		return fmt.Sprint(h.Name, ":", endpoint.Port())
	}
	return endpoint.String()
}
