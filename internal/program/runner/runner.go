// Package runner is the parent's side of programs. It starts a child process for
// each run, shrinks the runs that fail, and turns them into traces.
package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/cover"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/internal/program/rebuild"
	"github.com/roamcheck/roamcheck/internal/program/reentry"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
)

// A Case is all that decides a run.
type Case struct {
	System     *semantics.System
	Properties []string
	Plan       plan.Plan
}

// A Run is a case that was played.
type Run struct {
	Case
	*wire.Report
	// Counters says which blocks of the user's code it ran, and how often.
	Counters cover.Counters
	record   []byte
	// died says that the process ended with no report, so that its record may lack the last lines.
	died bool
}

// Breaks reports whether the run violates a property.
func (r *Run) Breaks(property string) bool { return r.Failure != nil && r.Failure.Property == property }

// built is this process's binary on the seeded runtime, once there is one.
var built struct {
	sync.Mutex
	binary *rebuild.Binary
	// request is nil unless this process was built with -cover.
	request *cover.Request
}

func binaryOf(ctx context.Context, entry reentry.Entry) (_ *rebuild.Binary, err error) {
	built.Lock()
	defer built.Unlock()
	if built.binary != nil {
		return built.binary, nil
	}
	built.request, err = cover.Requested(ctx, entry.Folder, reentry.ArgsWith)
	if err != nil {
		return nil, err
	}
	built.binary, err = rebuild.Build(ctx, entry.Source, built.request)
	return built.binary, err
}

// Play makes a run. An error means that the context has ended, or that the model cannot be run at all.
func (c Case) Play(ctx context.Context) (*Run, error) { return c.play(ctx, false) }

func (c Case) play(ctx context.Context, unbuffered bool) (run *Run, err error) {
	err = c.inChild(ctx, wire.Order{Unbuffered: unbuffered}, func(child exited) error {
		record, _ := os.ReadFile(child.order.Record) // it is missing if the child never began
		run, err = c.outcome(record, child.output, child.err)
		if err != nil {
			return err
		}
		counters, err := os.ReadFile(child.order.Counters)
		run.Counters = cover.Decode(counters)
		return err
	})
	return run, err
}

// An exited is a child that has ended.
type exited struct {
	order          wire.Order
	folder, output string
	err            error
}

// inChild completes an order, and has a child carry it out. It calls collect before it removes the child's folder.
func (c Case) inChild(ctx context.Context, order wire.Order, collect func(exited) error) error {
	var entry reentry.Entry
	if err := json.Unmarshal(c.System.Programs.Entry, &entry); err != nil {
		return errors.New("programs cannot be run from here: use roamcheck.Fuzz, fuzz.Run or cli.Main")
	}
	binary, err := binaryOf(ctx, entry)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "roamcheck-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	order.Entry = c.System.Programs.Entry
	order.Settings = c.System.Settings()
	order.Properties = c.Properties
	order.Plan = c.Plan
	order.Record = filepath.Join(folder, "record")
	order.Counters = filepath.Join(folder, "counters")
	text, _ := json.Marshal(order) // it holds only plain values
	if err := os.WriteFile(filepath.Join(folder, "order"), text, 0o600); err != nil {
		return err
	}

	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, binary.Path(), entry.Args...)
	cmd.Args[0] = binary.Name()
	cmd.Dir = entry.Folder
	cmd.Env = append(cmd.Environ(), c.environment(folder)...)
	cmd.Stdout = &output
	cmd.Stderr = &output
	dieWithParent(cmd)
	runtime.LockOSThread() // the child dies with the thread that started it
	ended := cmd.Run()
	runtime.UnlockOSThread()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return collect(exited{order, folder, output.String(), ended})
}

func (c Case) environment(folder string) []string {
	env := []string{
		wire.OrderVariable + "=" + filepath.Join(folder, "order"), seeded.SeedVariable + "=" + strconv.FormatUint(c.Plan.Seed, 10),
		"TMPDIR=" + folder, "GOTMPDIR=" + folder, "GOMAXPROCS=1", "GOTRACEBACK=single", "TZ=UTC", "GORACE=atexit_sleep_ms=0",
		"GODEBUG=" + os.Getenv("GODEBUG") + ",netdns=go",
		// The real machine's proxy is not on the simulated network.
		"HTTP_PROXY=", "HTTPS_PROXY=", "ALL_PROXY=", "http_proxy=", "https_proxy=", "all_proxy=",
	}
	if os.Getenv("GOGC") == "" { // a run is short, and most never need to collect
		env = append(env, "GOGC=800")
	}
	return env
}

func (c Case) outcome(record []byte, output string, ended error) (*Run, error) {
	if !bytes.HasPrefix(record, []byte(wire.Began)) {
		if ended == nil {
			ended = errors.New("it ended first")
		}
		return nil, fmt.Errorf("each run of programs starts the test or command again, and this time it did not come to the model (%w); "+
			"it must do the same each time, and need no other test to have run\n%s", ended, lastLines(output))
	}
	run := &Run{Case: c, Report: wire.ReportOf(record), record: record}
	if run.Report == nil {
		failure := c.causeOfDeath(output)
		if failure == nil {
			return nil, fmt.Errorf("the process of a run ended with no report (%v)\n%s", ended, lastLines(output)) //nolint:errorlint // it may be nil
		}
		run.Report = &wire.Report{Failure: failure, Work: workOfDeath}
		run.died = true
	}
	if race := dataRace(output); race != nil {
		run.Failure = race
	}
	if run.Error != "" {
		return nil, errors.New(run.Error)
	}
	return run, nil
}
