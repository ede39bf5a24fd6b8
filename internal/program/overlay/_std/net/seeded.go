package net

import (
	"internal/stringslite"
	"syscall"
	"unsafe"
)

// seededAsk puts a question to the simulated kernel, and returns the words of its answer.
func seededAsk(trap uintptr, question string, detail uintptr) (words []string) {
	answer := make([]byte, 512)
	n, _, err := syscall.RawSyscall6(trap, uintptr(unsafe.Pointer(unsafe.StringData(question))), uintptr(len(question)),
		uintptr(unsafe.Pointer(&answer[0])), uintptr(len(answer)), detail, 0)
	if err != 0 {
		return nil
	}
	return splitAtBytes(string(answer[:n]), " ")
}

func seededLookup(trap uintptr, name string, detail uintptr) ([]string, error) {
	if words := seededAsk(trap, name, detail); len(words) > 0 {
		return words, nil
	}
	return nil, newDNSError(errNoSuchHost, name, "")
}

func seededLookupHost(network, host string) ([]string, error) {
	return seededLookup(syscall.SeededLookupHost, host, uintptr(ipVersion(network)))
}

func seededLookupAddr(address string) ([]string, error) {
	return seededLookup(syscall.SeededLookupAddr, address, 0)
}

func seededLookupIP(network, host string) (addrs []IPAddr, err error) {
	words, err := seededLookupHost(network, host)
	for _, word := range words {
		ip := ParseIP(word)
		if short := ip.To4(); short != nil { // as in the answer of a name server
			ip = short
		}
		addrs = append(addrs, IPAddr{IP: ip})
	}
	return addrs, err
}

func seededLookupCNAME(host string) (string, error) {
	_, err := seededLookupHost("ip", host)
	return stringslite.TrimSuffix(host, ".") + ".", err
}

func seededNets(prefixes []string) (addrs []Addr) {
	for _, prefix := range prefixes {
		ip, network, _ := ParseCIDR(prefix)
		addrs = append(addrs, &IPNet{IP: ip, Mask: network.Mask})
	}
	return addrs
}

// seededOwnNets returns the addresses of the caller's host on the network, that of IPv4 first.
func seededOwnNets() []Addr { return seededNets(seededAsk(syscall.SeededOwnAddrs, "", 0)) }

func seededInterfaces(index int) (interfaces []Interface, err error) {
	const working = FlagUp | FlagRunning
	if index == 0 || index == 1 {
		interfaces = append(interfaces, Interface{Index: 1, MTU: 65536, Name: "lo", Flags: working | FlagLoopback})
	}
	if own := seededOwnNets(); len(own) > 0 && (index == 0 || index == 2) {
		interfaces = append(interfaces, Interface{
			Index: 2, MTU: 1500, Name: "eth0", Flags: working | FlagBroadcast | FlagMulticast,
			HardwareAddr: append(HardwareAddr{2, 0}, own[0].(*IPNet).IP.To4()...),
		})
	}
	return interfaces, nil
}

func seededInterfaceAddrs(ifi *Interface) (addrs []Addr, err error) {
	if ifi == nil || ifi.Index == 1 {
		addrs = seededNets([]string{"127.0.0.1/8", "::1/128"})
	}
	if ifi == nil || ifi.Index == 2 {
		addrs = append(addrs, seededOwnNets()...)
	}
	return addrs, nil
}
