package wire

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/spec/step"
)

func TestRecordSurvivesAnyTextAndAnyCut(t *testing.T) {
	lines := []Line{
		{Time: time.Hour, Kind: step.LinkFail, Node: "a b", Peer: "c", What: "one-way", Note: step.Did, Text: "two\nlines"},
		{Kind: step.Run, Node: "é", Note: step.Logged, Text: "\"quoted\" \\ \r\x00\xff %d {}"},
		{Kind: step.Run, Node: "a", Note: step.Logged},
	}
	record := []byte(Began)
	for _, l := range lines {
		record = l.Append(record)
	}
	report, err := json.Marshal(Report{Failure: &Failure{Reason: "one\ntwo"}})
	if err != nil {
		t.Fatal(err)
	}
	record = append(record, report...)
	if got := Lines(record); !slices.Equal(got, lines) {
		t.Errorf("got %v, want %v", got, lines)
	}
	if got := ReportOf(record); got == nil || got.Failure.Reason != "one\ntwo" {
		t.Errorf("the report is %v", got)
	}
	for end := range record { // a process can die in the middle of a write
		got := Lines(record[:end])
		if !slices.Equal(got, lines[:len(got)]) || ReportOf(record[:end]) != nil {
			t.Errorf("the first %d bytes give %v and %v", end, got, ReportOf(record[:end]))
		}
	}
}
