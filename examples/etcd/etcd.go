// Package etcd checks three embedded, unmodified etcd servers as a register, through their own client.
package etcd

import (
	"context"
	"log"
	"net/url"
	"os"
	"strconv"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// Model claims that one key is a linearizable register.
var Model = spec.Model{Name: "etcd", Summary: "Three etcd servers as a register", Build: func(s *spec.System) {
	noFsync := s.Choice("fsync", "on", "on", "off") == "off"
	oftenSnapshots := s.Choice("snapshots", "default", "default", "often") == "often"
	if s.Choice("disk", "ext4", "ext4", "posix") == "ext4" {
		program.Disks(s, program.Ext4)
	}
	servers := program.Nodes(s, "n", 3, func(p *program.Process) { serve(p, noFsync, oftenSnapshots) })
	s.Register(program.Nodes(s, "c", 2, use))
	program.Length(s, 20*time.Second) // the first election takes up to two
	s.Allow(spec.NodeFail, 0, 6, servers...)
	s.Allow(spec.Pause, 0, 3, servers...)
	s.Allow(spec.LinkFail, 0, 3)
}}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func urls(host, port string) []url.URL { return []url.URL{{Scheme: "http", Host: host + ":" + port}} }

func serve(p *program.Process, noFsync, oftenSnapshots bool) {
	// A crash in the very first start can leave a database that does not open. With no log yet, it is safe to begin again.
	if _, err := os.Stat(p.Dir() + "/member/wal"); err != nil {
		must(0, os.RemoveAll(p.Dir()+"/member"))
	}
	c := embed.NewConfig()
	c.Name = p.Name()
	c.Dir = p.Dir()
	c.InitialCluster = "n0=http://n0:2380,n1=http://n1:2380,n2=http://n2:2380"
	c.ListenPeerUrls = urls("0.0.0.0", "2380")
	c.AdvertisePeerUrls = urls(p.Name(), "2380")
	c.ListenClientUrls = urls("0.0.0.0", "2379")
	c.AdvertiseClientUrls = urls(p.Name(), "2379")
	c.UnsafeNoFsync = noFsync
	if oftenSnapshots { // a run is too short for a follower to fall thousands of entries behind
		c.SnapshotCount = 20
		c.SnapshotCatchUpEntries = 5
	}
	c.LogFormat = "console"
	log.Fatal(<-must(embed.StartEtcd(c)).Err())
}

func use(p *program.Process) {
	client := must(clientv3.New(clientv3.Config{Endpoints: []string{"n0:2379", "n1:2379", "n2:2379"}}))
	for call := range p.Calls() {
		if reply, err := do(client, call); err != nil {
			p.Emit(spec.Unknown{Reason: err.Error()})
		} else {
			p.Emit(spec.Reply{Value: reply})
		}
	}
}

func do(client *clientv3.Client, call spec.Event) (reply any, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if write, ok := call.(spec.Write); ok {
		_, err := client.Put(ctx, "key", strconv.Itoa(write.Value))
		return nil, err
	}
	got, err := client.Get(ctx, "key")
	if err != nil || len(got.Kvs) == 0 {
		return 0, err
	}
	return strconv.Atoi(string(got.Kvs[0].Value))
}
