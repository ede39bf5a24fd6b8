// Package wire is what passes between the process that runs a campaign and the
// child that makes one run: an order in one file, and a record in another.
package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/roamcheck/roamcheck/internal/engine/sched"
	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/internal/program/plan"
	"github.com/roamcheck/roamcheck/spec/step"
)

// OrderVariable names the environment variable that holds the path of a child's order.
const OrderVariable = "ROAMCHECK_ORDER"

// An Order asks for one run.
type Order struct {
	// Entry says how to get to the model. Package reentry writes and reads it.
	Entry      json.RawMessage
	Settings   map[string]string
	Properties []string
	Plan       plan.Plan
	// Record and Counters are the paths of the files to write.
	Record, Counters string
	// Profile, if set, asks for no run. It holds counters, of which a profile is to be written beside the record.
	Profile []byte
	// Unbuffered is for replays. It has each line written at once, so that it outlives a panic.
	Unbuffered bool
}

// A Line is one thing that happened. A record has the word [Began], then its lines, and then a [Report] in JSON.
type Line struct {
	Time time.Duration
	Kind step.Kind
	Node string
	// Peer and What complete the name of the step.
	Peer, What string
	Note       step.NoteKind
	Text       string
}

// Began starts a record.
const Began = "began\n"

// Append encodes the line. It avoids package fmt, for speed.
func (l Line) Append(record []byte) []byte {
	record = strconv.AppendInt(record, int64(l.Time), 10)
	record = strconv.AppendInt(append(record, ' '), int64(l.Kind), 10)
	for _, text := range []string{l.Node, l.Peer, l.What, string(l.Note), l.Text} {
		record = strconv.AppendQuote(append(record, ' '), text)
	}
	return append(record, '\n')
}

// Lines decodes the lines of a record.
func Lines(record []byte) (lines []Line) {
	for text := range bytes.Lines(record) {
		var l Line
		if _, err := fmt.Sscanf(string(text), "%d %d %q %q %q %q %q", &l.Time, &l.Kind, &l.Node, &l.Peer, &l.What, &l.Note, &l.Text); err == nil {
			lines = append(lines, l)
		}
	}
	return lines
}

// A Report is what a run found.
type Report struct {
	// Error says why the model cannot be run at all.
	Error   string   `json:",omitempty"`
	Failure *Failure `json:",omitempty"`
	// Scores has an entry for each property of the order.
	Scores []sched.Score
	Unmet  semantics.Unmet
	// Events counts the lines by kind.
	Events [step.NumKinds]int64
	// Struck holds the faults that took effect.
	Struck []Strike
	// Time is how much virtual time passed, and Work about how many microseconds of a processor that takes.
	Time time.Duration
	Work int64
	// Digest sums up every line but those of logs, and all data received, with their times.
	Digest uint64
}

// A Strike says when a fault of the plan took effect, and where.
type Strike struct {
	Index int
	At    time.Duration
	// Site is the place in the code, for a fault that strikes at one.
	Site uint32
}

// A Failure is a violation that ended a run.
type Failure struct {
	Property string
	// Reason starts with one line that says what is wrong.
	Reason   string
	Subjects []string      `json:",omitempty"`
	History  *step.History `json:",omitempty"`
	// Stall says that something has waited too long.
	Stall bool `json:",omitempty"`
	// Slow says that it takes seconds of real time to show.
	Slow bool `json:",omitempty"`
}

// ReportOf decodes the end of a record. It returns nil if the run did not get that far.
func ReportOf(record []byte) *Report {
	var report Report
	if json.Unmarshal(record[bytes.LastIndexByte(record, '\n')+1:], &report) != nil {
		return nil
	}
	return &report
}
