// Package register checks github.com/hashicorp/raft, unmodified and on its own TCP transport, as a register.
package register

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"github.com/hashicorp/raft"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// Model is a cluster under crashes, pauses, and faults of the network and of disks.
var Model = spec.Model{Name: "hashicorp-raft", Summary: "hashicorp/raft as a register", Build: func(s *spec.System) {
	build(s, &cluster{newRaft: raft.NewRaft})
}}

const timeout = 200 * time.Millisecond

type cluster struct {
	newRaft   func(*raft.Config, raft.FSM, raft.LogStore, raft.StableStore, raft.SnapshotStore, raft.Transport) (*raft.Raft, error)
	transfers bool
	members   raft.Configuration
	stores    []*raft.InmemStore // They outlive the nodes, as databases would.
}

func build(s *spec.System, c *cluster) {
	c.transfers = s.Choice("transfers", "on", "on", "off") == "on"
	ids := program.Nodes(s, "n", s.Int("nodes", spec.Size{Check: 3, Min: 3, Max: 9}), c.serve)
	for i := range ids {
		name := fmt.Sprint("n", i)
		c.members.Servers = append(c.members.Servers, raft.Server{ID: raft.ServerID(name), Address: raft.ServerAddress(name + ":7000")})
		c.stores = append(c.stores, raft.NewInmemStore())
	}
	s.Register(ids)
	s.Log(nil)
	s.Replicas(ids, nil)
	s.Allow(spec.NodeFail, 0, 2)
	s.Allow(spec.Pause, 0, 8)
	s.Allow(spec.LinkFail, 0, 8)
	program.Allow(s, program.SlowDisk, 4)
	program.Allow(s, program.WriteError, 4)
	program.Disks(s, program.FileSystem(s.Choice("disks", "ext4", "ext4", "posix")))
	program.Patience(s, 20*time.Second) // A leader waits up to 10 s before it tries a follower again.
}

func (c *cluster) serve(p *program.Process) {
	r := c.start(p)
	for call := range p.Calls() {
		go c.addLoad(r)
		future := r.Apply(must(json.Marshal(call)), timeout)
		switch err := future.Error(); {
		case err == nil:
			p.Emit(spec.Reply{Value: future.Response()})
		case errors.Is(err, raft.ErrLeadershipLost):
			p.Emit(spec.Unknown{Reason: err.Error()})
		default:
			p.Emit(spec.Refused{Reason: err.Error()})
		}
	}
}

func (c *cluster) start(p *program.Process) *raft.Raft {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(p.Name())
	config.LogLevel = "info"
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = timeout, timeout, timeout
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = timeout, 32, 2
	advertised := must(net.ResolveTCPAddr("tcp", p.Name()+":7000"))
	transport := must(raft.NewTCPTransport(":7000", advertised, 3, time.Second, os.Stderr))
	snapshots := must(raft.NewFileSnapshotStore(p.Dir(), 1, os.Stderr))
	store := c.stores[p.Self()]
	if !must(raft.HasExistingState(store, store, snapshots)) {
		must(0, raft.BootstrapCluster(config, store, store, snapshots, transport, c.members))
	}
	logs := diskLog{store, must(os.OpenFile(p.Dir()+"/log", os.O_CREATE|os.O_WRONLY|os.O_SYNC, 0o600))}
	return must(c.newRaft(config, &replica{process: p}, logs, store, snapshots, transport))
}

// addLoad plays other users, who read in a burst, and an operator who now and then moves the leadership.
func (c *cluster) addLoad(r *raft.Raft) {
	pace := timeout >> rand.N(8)
	for range rand.N(2 << rand.N(5)) {
		time.Sleep(rand.N(pace))
		r.Apply(must(json.Marshal(spec.Read{})), timeout)
		if to := c.members.Servers[rand.N(len(c.stores))]; c.transfers && r.State() == raft.Leader && rand.N(3) == 0 {
			r.LeadershipTransferToServer(to.ID, to.Address)
		}
	}
}

// A diskLog touches the disk for each write, which then takes time and can fail, as it would in a database.
type diskLog struct {
	raft.LogStore
	file *os.File
}

func (l diskLog) StoreLogs(entries []*raft.Log) error {
	if _, err := fmt.Fprintln(l.file, entries[0].Index); err != nil {
		return err
	}
	return l.LogStore.StoreLogs(entries)
}

// A register has its value as of an index of the log. It is its own snapshot.
type register struct{ Index, Value int }

func (register) Release()                               {}
func (r register) Persist(sink raft.SnapshotSink) error { return json.NewEncoder(sink).Encode(r) }

type replica struct {
	process *program.Process
	state   register
}

func (r *replica) Apply(entry *raft.Log) any {
	for own := r.state.Index + 1; own < int(entry.Index); own++ { // The library keeps its own entries to itself.
		r.process.Emit(spec.Committed{Index: own})
	}
	var write spec.Write // A read leaves it at 0.
	must(0, json.Unmarshal(entry.Data, &write))
	r.state = register{int(entry.Index), cmp.Or(write.Value, r.state.Value)}
	r.process.Emit(spec.Committed{Index: r.state.Index, Value: write.Value})
	r.process.Emit(spec.Holds{Value: r.state})
	return r.state.Value
}

func (r *replica) Snapshot() (raft.FSMSnapshot, error) { return r.state, nil }

func (r *replica) Restore(from io.ReadCloser) error {
	err := json.NewDecoder(from).Decode(&r.state)
	r.process.Emit(spec.Holds{Value: r.state})
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
