package sched

import (
	"strings"
	"unicode"

	"github.com/roamcheck/roamcheck/internal/engine/semantics"
	"github.com/roamcheck/roamcheck/spec/step"
)

// Follow makes the run that is most like a schedule without a cycle, which need not fit the system.
//
// A shrinker needs that: to take out one request changes the sequence numbers in
// all later messages, and no step that names one of those would fit any more.
func (s *Scheduler) Follow(schedule semantics.Schedule) *Summary {
	r := s.run
	return r.summarize(func() {
		r.reset(0)
		r.follow(schedule, false)
		r.judge(true)
	})
}

// follow boots the system, and takes for each action the step that is most like it, if any is.
// With anyCall, a client makes a request at random in place of the given one. It panics with any defect.
func (r *Run) follow(schedule semantics.Schedule, anyCall bool) {
	r.boot(semantics.Replaying(schedule.Boot), false)
	for _, action := range schedule.Actions {
		t, ok := r.World.Find(action)
		if !ok {
			t, ok = r.nearest(action)
		}
		if ok && anyCall && t.Kind == step.Request {
			t, ok = r.drawAmong(t.Automaton, func(label semantics.Label) bool { return label.Kind == step.Request })
		}
		if ok && !r.take(t, semantics.Replaying(action.Choices)) {
			return
		}
	}
}

// nearest finds a step of the same kind, node and peer as an action, whose message, timer or
// call begins with the same word. Of several, it takes the one with most words in common.
func (r *Run) nearest(wanted step.Action) (best semantics.Task, found bool) {
	if wanted.What == "" {
		return best, false
	}
	words := wordsOf(wanted.What)
	highest := 0
	for automaton, labels := range r.enabled.labels {
		if r.system.Name(automaton) != wanted.Node {
			continue
		}
		for _, label := range labels {
			t := semantics.Task{Automaton: automaton, Label: label}
			if label.Kind != wanted.Kind || label.Whole().Kind != wanted.Whole() || r.system.Name(int(label.Peer)) != wanted.Peer {
				continue
			}
			if score := likeness(words, wordsOf(label.Value.Text(r.system))); score > highest && r.Allows(t) {
				best, found = t, true
				highest = score
			}
		}
	}
	return best, found
}

// wordsOf splits a text into words. A number that stands first is no name, so it is put behind an empty word.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	if len(words) == 0 || unicode.IsDigit([]rune(words[0])[0]) {
		return append([]string{""}, words...)
	}
	return words
}

// likeness counts the places at which two lists have the same word. It is 0 if the first words differ.
func likeness(a, b []string) (same int) {
	if a[0] != b[0] {
		return 0
	}
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			same++
		}
	}
	return same
}
