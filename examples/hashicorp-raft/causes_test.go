//go:build linux

package register

import (
	"regexp"
	"strings"

	"github.com/roamcheck/roamcheck/traces"
)

// This file tells from a trace whether it has the cause that an issue of the library reports.

// firstGroup returns what the pattern's group matches in the text, or "nothing".
func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return "nothing"
}

// told counts the steps of a trace that match a pattern.
func told(trace *traces.Trace, pattern string) (count int) {
	wanted := regexp.MustCompile(pattern)
	for _, s := range trace.Steps {
		if wanted.MatchString(s.Notes[0].String()) {
			count++
		}
	}
	return count
}

func leads(node string, trace *traces.Trace) bool {
	return strings.Contains(trace.Summary, node+": select in raft.(*Raft).leaderLoop")
}

// The nodes disagree on the very entry that a deposed leader made in its successor's term.
func divergesAtUsurpedEntry(trace *traces.Trace) bool {
	return told(trace, "dispatchLogs makes entry "+firstGroup(`at index (\d+)`, trace.Summary)+" in term") > 0
}

// The node whose transfer waits for a replication that has ended leads again, and refuses calls.
func refusesForStuckTransfer(trace *traces.Trace) bool {
	node := firstGroup(`(n\d): chan send in raft.\(\*Raft\).leadershipTransfer`, trace.Summary)
	return leads(node, trace) && told(trace, node+" reports Refused.*transfer in progress") > 0
}

// A leader's pipeline can take no request, since it waits to hand over a response that nobody reads.
func pipelineIsDeadlocked(trace *traces.Trace) bool {
	node := firstGroup(`(n\d): select in raft.\(\*netPipeline\).AppendEntries`, trace.Summary)
	return strings.Contains(trace.Summary, node+": select in raft.(*netPipeline).decodeResponses (net_transport.go:852)") && leads(node, trace)
}

// The follower keeps its stale entries when it installs a snapshot, and so rejects what comes next.
// The one at the snapshot's index has another term, or has been compacted while later ones remain.
func installsSnapshotsInVain(trace *traces.Trace) bool {
	node := firstGroup(`^(n\d)`, trace.Summary)
	return told(trace, node+" logs.*Installed remote snapshot") > 10 && told(trace, node+" logs.*(previous log term mis-match|failed to get previous log)") > 10
}
