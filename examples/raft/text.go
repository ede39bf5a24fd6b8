package raft

import (
	"fmt"

	"go.etcd.io/raft/v3"
)

// These String methods only shorten the stories. The whole value is still the state.

type rawNode struct{ *raft.RawNode }

func (n rawNode) String() string {
	status := n.BasicStatus()
	return fmt.Sprintf("%v in term %d", status.RaftState, termOf(status))
}

func (d disk) String() string {
	return fmt.Sprintf("log up to %d", must(d.log.LastIndex()))
}

func (m message) String() string { return raft.DescribeMessage(m.wire, nil) }
