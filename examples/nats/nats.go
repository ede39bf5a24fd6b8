// Package streams checks three unmodified NATS servers with JetStream, through their own client.
package streams

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// Publish is the clients' one call. Its reply is the place that the stream gave the message.
type Publish struct{}

// stream says that places rise. If one is given out again, the message that had it is lost.
var stream = porcupine.Model{
	Init: func() any { return 0 },
	Step: func(last, _, reply any) (bool, any) {
		place, acknowledged := reply.(int)
		if !acknowledged {
			return true, last
		}
		return place > last.(int), place
	},
}

// Model claims that no acknowledged message is lost.
var Model = spec.Model{Name: "nats", Summary: "NATS JetStream with three replicas", Build: func(s *spec.System) {
	always := s.Choice("sync", "default", "default", "always") == "always"
	if s.Choice("disk", "ext4", "ext4", "posix") == "ext4" {
		program.Disks(s, program.Ext4)
	}
	program.Nodes(s, "n", 3, func(p *program.Process) { serve(p, always) })
	clients := program.Nodes(s, "c", 1, publish)
	s.Service(clients, stream, func(int) []spec.Event { return []spec.Event{Publish{}} })
	s.Allow(spec.NodeFail, 0, 3, 0, 1, 2)
}}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func serve(p *program.Process, syncAlways bool) {
	s := must(server.NewServer(&server.Options{
		ServerName: p.Name(), JetStream: true, StoreDir: p.Dir(), SyncAlways: syncAlways, NoSigs: true,
		JetStreamMaxMemory: 1 << 30, JetStreamMaxStore: 1 << 30,
		Cluster: server.ClusterOpts{Name: "c", Port: 6222, PoolSize: -1},
		Routes:  server.RoutesFromStr("nats://n0:6222,nats://n1:6222,nats://n2:6222"),
	}))
	s.ConfigureLogger()
	s.Start()
}

func publish(p *program.Process) {
	conn := must(nats.Connect("nats://n0,nats://n1,nats://n2", nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1),
		nats.ReconnectWait(200*time.Millisecond), nats.PingInterval(time.Second)))
	js := must(jetstream.New(conn, jetstream.WithDefaultTimeout(time.Second)))
	ctx, exists := context.Background(), false
	for range p.Calls() {
		// As applications do, it makes the stream unless that is known to be there.
		for !exists {
			_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "s", Replicas: 3})
			exists = err == nil
			time.Sleep(100 * time.Millisecond)
		}
		ack, err := js.Publish(ctx, "s", nil)
		exists = err == nil
		if err != nil {
			p.Emit(spec.Unknown{Reason: fmt.Sprint(err)})
		} else {
			p.Emit(spec.Reply{Value: int(ack.Sequence)})
		}
	}
}
