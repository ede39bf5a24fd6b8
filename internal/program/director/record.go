//go:build linux && (amd64 || arm64)

package director

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"hash"
	"hash/crc64"
	"syscall"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/kernel"
	"github.com/roamcheck/roamcheck/internal/program/seeded"
	"github.com/roamcheck/roamcheck/internal/program/wire"
	"github.com/roamcheck/roamcheck/spec/step"
)

// A recorder writes the record of a run. It leaves errors to the parent, which finds the record cut short.
type recorder struct {
	out        *bufio.Writer
	unbuffered bool
	scratch    []byte
	digest     hash.Hash64
	lines      int
	report     wire.Report
}

// descriptor writes without the locks of an os.File, which a stopped goroutine might hold.
type descriptor int

func (fd descriptor) Write(data []byte) (int, error) { return syscall.Write(int(fd), data) }

func (r *recorder) open(order *wire.Order) {
	r.out = bufio.NewWriterSize(descriptor(create(order.Record)), 64<<10)
	r.unbuffered = order.Unbuffered
	r.digest = crc64.New(crc64.MakeTable(crc64.ISO))
	_, _ = r.out.WriteString(wire.Began)
	_ = r.out.Flush()
}

func (d *director) write(l wire.Line) {
	l.Time = d.now()
	d.scratch = l.Append(d.scratch[:0])
	_, _ = d.out.Write(d.scratch)
	if d.unbuffered {
		_ = d.out.Flush()
	}
	if l.Note != step.Logged { // a log may show an address, or the use of memory
		_, _ = d.digest.Write(d.scratch)
	}
	d.report.Events[l.Kind]++
	d.lines++
}

// say records something that a node does, as a step of the given kind.
func (d *director) say(kind step.Kind, n *node, text string) {
	d.write(wire.Line{Kind: kind, Node: n.name, Note: step.Did, Text: text})
}

// writeCalls records the calls and outputs of the stand-ins' last step.
func (d *director) writeCalls(kind step.Kind) {
	for _, note := range d.world.Step.Notes {
		switch note.Kind {
		case step.Called:
			d.write(wire.Line{Kind: kind, Node: note.Node, What: note.Text, Note: note.Kind, Text: note.Text})
		case step.Emitted:
			d.write(wire.Line{Kind: step.Run, Node: note.Node, Note: note.Kind, Text: note.Text})
		}
	}
}

// Did implements [kernel.Observer].
func (d *director) Did(h *kernel.Host, text string) {
	if h.Node >= 0 && !d.floods() {
		d.say(step.Run, d.nodes[h.Node], text)
	}
}

// Logged implements [kernel.Observer].
func (d *director) Logged(h *kernel.Host, line string) {
	if !d.floods() {
		d.write(wire.Line{Kind: step.Run, Node: h.Name, Note: step.Logged, Text: line})
	}
}

// floods counts a line of the calling process, and reports whether it is to be left
// out. A loop that logs an error and never waits would otherwise fill gigabytes.
func (d *director) floods() bool {
	const mostLines = 1000
	process := seeded.Runtime.Process()
	u, n := d.usageOf(process), d.nodeOf(process)
	if n == nil || u.overtimes < costly || u.hasRested(d.now()) {
		return false
	}
	u.told++
	if u.told == mostLines {
		d.say(step.Run, n, "has worked for long with no rest, and the story leaves out what it does until it waits")
	}
	return u.told >= mostLines
}

// Received implements [kernel.Observer].
func (d *director) Received(h *kernel.Host, data []byte) {
	d.scratch = binary.AppendVarint(binary.AppendVarint(d.scratch[:0], int64(d.now())), int64(h.Node))
	_, _ = d.digest.Write(d.scratch)
	_, _ = d.digest.Write(data)
}

// Misbehaves implements [kernel.Observer].
func (d *director) Misbehaves(text string) {
	n := d.nodeOf(seeded.Runtime.Process())
	d.fail(&wire.Failure{Property: semantics.WellBehaved, Reason: n.name + " " + text + "\n" + d.whereCallerIs(), Subjects: []string{n.name}})
}

// defect ends the run, which has shown a defect in the user's code.
func (d *director) defect(reason string) {
	d.fail(&wire.Failure{Property: semantics.WellBehaved, Reason: reason})
}

func (d *director) check(defect *semantics.Defect) {
	switch {
	case defect == nil:
	case defect.Refused:
		d.refuse(defect.Text)
	default:
		d.defect(defect.Text)
	}
}

// refuse ends the process, since the model cannot be run at all.
func (d *director) refuse(reason string) {
	d.report.Error = reason
	d.exit()
}

func (d *director) fail(f *wire.Failure) {
	d.report.Failure = f
	d.finish()
}

// These estimate what a run costs, in microseconds. Real time would differ from run to run.
const (
	workToStart     = 4000
	ticksInUnitWork = 16
)

func (d *director) work() int64 {
	return workToStart + int64(seeded.Runtime.Switches()+seeded.Runtime.Ticks()/ticksInUnitWork) + int64(d.lines)
}

func (d *director) finish() {
	for _, n := range d.nodes {
		n.host.FlushLog()
	}
	d.report.Time = d.now()
	d.report.Work = d.work()
	d.report.Digest = d.digest.Sum64()
	d.report.Unmet = d.world.System.Unmet()
	d.exit()
}

func (r *recorder) exit() {
	text, _ := json.Marshal(r.report) // it holds only plain values
	_, _ = r.out.Write(text)
	_ = r.out.Flush()
	syscall.Exit(0)
}
