//go:build linux && (amd64 || arm64)

package kernel

import (
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"

	"github.com/roamcheck/roamcheck/internal/program/seeded"
)

// A Host is the machine of one node.
type Host struct {
	Name string
	// Node is the number that the host was added with, or -1.
	Node int
	// Offline counts the reasons why the host is on no network.
	Offline int
	Disk    *Disk

	kernel   *Kernel
	address  netip.Addr
	process  *process // nil while none runs
	silent   bool     // it has no power, and so answers nothing
	links    map[*Host]*Link
	bound    []*socket
	streams  []*stream
	lastPort uint16
	// unixNames holds the names of Unix sockets by their ports, even after they are closed.
	unixNames map[uint16]string
}

// A Link carries packets from one host to another.
type Link struct {
	// Cuts counts the reasons why it carries nothing.
	Cuts int
	// Extra adds to the delay of each packet.
	Extra time.Duration

	rng         *rand.Rand
	lastArrival int64 // of a datagram
}

func (k *Kernel) newHost(name string, node int) *Host {
	h := &Host{Name: name, Node: node, kernel: k, links: map[*Host]*Link{}, unixNames: map[uint16]string{}}
	h.Disk = newDisk(h)
	return h
}

// AddHost adds a host with the next address, from 10.0.0.1 on.
func (k *Kernel) AddHost(name string, node int) *Host {
	h := k.newHost(name, node)
	k.hosts = append(k.hosts, h)
	h.take(k.freshAddress())
	return h
}

func (k *Kernel) freshAddress() netip.Addr {
	address := firstAddress
	for range len(k.addresses) {
		address = address.Next()
	}
	return address
}

func (h *Host) take(address netip.Addr) {
	h.address = address
	h.kernel.addresses[address] = h
}

// Move gives the host another address: a new one, or one that some host has left.
func (h *Host) Move(pick uint64) netip.Addr {
	k := h.kernel
	free := []netip.Addr{k.freshAddress()}
	for _, address := range slices.SortedFunc(maps.Keys(k.addresses), netip.Addr.Compare) {
		if k.addresses[address] == nil {
			free = append(free, address)
		}
	}
	k.addresses[h.address] = nil
	h.take(free[pick%uint64(len(free))])
	for _, s := range h.streams {
		s.suspect()
		s.peer.suspect()
	}
	return h.address
}

// Start notes that a process of the seeded runtime now runs on the host.
func (h *Host) Start(id int) {
	h.process = &process{id: id, host: h}
	h.silent = false
	h.kernel.processes[id] = h.process
}

// Kill ends the host's process, and closes what it had open, as Linux would.
func (h *Host) Kill() {
	k := h.kernel
	seeded.Runtime.Kill(h.process.id)
	h.FlushLog()
	for _, fd := range slices.Sorted(maps.Keys(k.descriptors)) {
		if k.descriptors[fd].owner == h.process {
			k.close(fd)
		}
	}
	h.Disk.release()
	h.process = nil
}

// CutPower ends the host's process. What was not synced may be lost, as the pick
// decides. Unless the loss is noticed, peers find out only when they next hear
// from the host. If it is, they get a reset, and new connections are refused.
func (h *Host) CutPower(pick uint64, noticed bool) {
	for _, s := range slices.Clone(h.streams) {
		if noticed && s.peer != nil {
			s.abort()
		}
		s.vanish()
	}
	h.streams = nil
	h.Kill()
	h.silent = !noticed
	h.Disk.losePower(pick)
}

// Reset breaks the host's connections with a peer.
func (h *Host) Reset(peer *Host) {
	for _, s := range slices.Clone(h.streams) {
		if s.peer != nil && s.peer.host == peer {
			s.peer.reset()
			s.reset()
		}
	}
}

// Connected reports whether the host has a connection with a peer.
func (h *Host) Connected(peer *Host) bool {
	return slices.ContainsFunc(h.streams, func(s *stream) bool { return s.peer != nil && s.peer.host == peer })
}

// To returns the link to another host.
func (h *Host) To(peer *Host) *Link {
	if h.links[peer] == nil {
		h.links[peer] = &Link{rng: h.kernel.Stream("link", h.Name, peer.Name)}
	}
	return h.links[peer]
}

// owns reports whether packets for an address stay inside the host.
func (h *Host) owns(address netip.Addr) bool {
	return address.IsLoopback() || toIPv4(address) == h.address
}

// source returns the address from which the host sends to another.
func (h *Host) source(to netip.Addr) netip.Addr {
	switch {
	case to.IsLoopback():
		return loopbackLike(to)
	case to.Is6():
		return toIPv6(h.address)
	}
	return h.address
}

// hostAt returns the host that has an address now, or nil.
func (k *Kernel) hostAt(address netip.Addr) *Host { return k.addresses[toIPv4(address)] }

// routes reports whether the host can send to an address at all. One that is offline does not know it.
func (h *Host) routes(to netip.Addr) bool {
	return h.owns(to) || h.address.IsValid()
}

// reach returns the host at which a packet would arrive now, or nil.
func (h *Host) reach(from, to netip.Addr) *Host {
	if h.owns(to) {
		return h
	}
	peer := h.kernel.hostAt(to)
	if peer == nil || peer.silent || peer.Offline > 0 || h.Offline > 0 || toIPv4(from) != h.address || h.To(peer).Cuts > 0 {
		return nil
	}
	return peer
}

// linkFor returns the link whose chance and delay apply to a packet for an address.
func (h *Host) linkFor(to netip.Addr) *Link {
	if peer := h.kernel.hostAt(to); peer != nil {
		return h.To(peer)
	}
	return h.To(h)
}

func (h *Host) delay(to netip.Addr) time.Duration {
	link, network := h.linkFor(to), h.kernel.network
	return link.Extra + network.MinDelay + time.Duration(link.rng.Int64N(int64(network.MaxDelay-network.MinDelay)+1))
}

// send calls arrive once a packet has had the time to reach an address. Inside one host that is at once.
func (h *Host) send(to netip.Addr, arrive func()) {
	if h.owns(to) {
		arrive()
	} else {
		h.kernel.After(h.delay(to), arrive)
	}
}
