//go:build linux

package register

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"github.com/roamcheck/roamcheck/spec"
)

// switched is [Model] with a parameter for each feature of the library that is behind a known bug.
var switched = spec.Model{Name: Model.Name, Build: func(s *spec.System) {
	on := func(feature string) bool { return s.Choice(feature, "on", "on", "off") == "on" }
	f := features{
		fastPath: on("fast-path"), pipeline: on("pipeline"), snapshots: on("snapshots"),
		tornAppends: on("torn-appends"), farCommits: on("far-commits"),
	}
	build(s, &cluster{newRaft: f.newRaft})
	s.Monitor("replicas-advance", func() spec.Monitor { return &advancing{map[spec.ID]spec.Holds{}, map[spec.ID]int{}} })
}}

// advancing claims that no replica is given the same state again and again. Convergence
// seldom shows that, since the leader's next snapshot ends it.
type advancing struct {
	last    map[spec.ID]spec.Holds
	repeats map[spec.ID]int
}

func (m *advancing) Observe(o spec.Observation) error {
	const mostRepeats = 20
	holds, ok := o.Event.(spec.Holds)
	if !ok {
		return nil
	}
	if holds != m.last[o.Node] {
		m.last[o.Node] = holds
		m.repeats[o.Node] = 0
	}
	m.repeats[o.Node]++
	if m.repeats[o.Node] > mostRepeats {
		return fmt.Errorf("%v restores the same snapshot %d times in a row", o.Node, mostRepeats)
	}
	return nil
}

type features struct {
	fastPath, pipeline, snapshots bool
	// tornAppends lets a write fail just after a follower has cut off the end of its log.
	tornAppends bool
	// farCommits lets a request announce a commit beyond its own last entry.
	farCommits bool
}

func (f features) newRaft(config *raft.Config, fsm raft.FSM, logs raft.LogStore, stable raft.StableStore, snapshots raft.SnapshotStore, t raft.Transport) (*raft.Raft, error) {
	if !f.snapshots {
		config.SnapshotThreshold = math.MaxUint64
	}
	if !f.tornAppends {
		logs = &wholeLog{LogStore: logs}
	}
	heard := new(sync.Map)
	return raft.NewRaft(config, fsm, watchedLog{logs, heard}, stable, snapshots, transport{t.(*raft.NetworkTransport), f, heard})
}

// A transport is the library's own, less the features that are off.
type transport struct {
	*raft.NetworkTransport
	features
	// heard holds the term of each heartbeat that took the fast path.
	heard *sync.Map
}

func (t transport) SetHeartbeatHandler(handle func(raft.RPC)) {
	if !t.fastPath {
		return
	}
	t.NetworkTransport.SetHeartbeatHandler(func(rpc raft.RPC) {
		t.heard.Store(rpc.Command.(*raft.AppendEntriesRequest).Term, true)
		handle(rpc)
	})
}

func (t transport) AppendEntriesPipeline(id raft.ServerID, target raft.ServerAddress) (raft.AppendPipeline, error) {
	if !t.pipeline {
		return nil, raft.ErrPipelineReplicationNotSupported
	}
	opened, err := t.NetworkTransport.AppendEntriesPipeline(id, target)
	return pipeline{opened, t.features}, err
}

func (t transport) AppendEntries(id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	t.limitCommit(request)
	return t.NetworkTransport.AppendEntries(id, target, request, response)
}

type pipeline struct {
	raft.AppendPipeline
	features
}

func (p pipeline) AppendEntries(request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) (raft.AppendFuture, error) {
	p.limitCommit(request)
	return p.AppendPipeline.AppendEntries(request, response)
}

func (f features) limitCommit(request *raft.AppendEntriesRequest) {
	if !f.farCommits {
		request.LeaderCommitIndex = min(request.LeaderCommitIndex, request.PrevLogEntry+uint64(len(request.Entries)))
	}
}

// A watchedLog says in the story when a node makes an entry in a term that another leads. The library's own log does not show that.
type watchedLog struct {
	raft.LogStore
	heard *sync.Map
}

func (l watchedLog) StoreLogs(entries []*raft.Log) error {
	caller, _, _, _ := runtime.Caller(1)
	if _, heard := l.heard.Load(entries[0].Term); heard && strings.HasSuffix(runtime.FuncForPC(caller).Name(), ".dispatchLogs") {
		for _, e := range entries {
			fmt.Printf("dispatchLogs makes entry %d in term %d, which is that of another's heartbeat\n", e.Index, e.Term)
		}
	}
	return l.LogStore.StoreLogs(entries)
}

// A wholeLog repeats the write that follows a truncation until it succeeds.
type wholeLog struct {
	raft.LogStore
	truncated atomic.Bool
}

func (l *wholeLog) DeleteRange(first, last uint64) error {
	l.truncated.Store(true)
	return l.LogStore.DeleteRange(first, last)
}

func (l *wholeLog) StoreLogs(entries []*raft.Log) error {
	insist := l.truncated.Swap(false)
	for {
		if err := l.LogStore.StoreLogs(entries); err == nil || !insist {
			return err
		}
	}
}
