package messaging

import (
	"cmp"
	"math"
	"strconv"

	"github.com/roamcheck/roamcheck/spec"
)

// An epoch counts a member's attachments. Its extremes say whether it is a member at all.
type epoch int32

const (
	unknown  epoch = -1
	enrolled epoch = 0
	deleted  epoch = math.MaxInt32
)

func (e epoch) String() string {
	switch e {
	case unknown:
		return "unknown"
	case deleted:
		return "deleted"
	}
	return strconv.Itoa(int(e))
}

// A pair is a sender and an addressee. Each pair numbers its mail from 1.
type pair struct{ from, to spec.ID }

func (p pair) compare(q pair) int {
	return cmp.Or(cmp.Compare(p.from, q.from), cmp.Compare(p.to, q.to))
}

// The records. Each states a fact that stays true, so any may come late or twice.
type (
	// An entry is a row of the look-up table. A member that is off is at no address.
	entry struct {
		member spec.ID
		epoch  epoch
		at     spec.ID
	}
	// A mail is one message: sent directly, to be queued, mirrored, or from a queue.
	mail struct {
		pair
		seq  int
		body any
	}
	// An ack says that the addressee has delivered this many.
	ack struct {
		pair
		done int
	}
	// A status tells a sender how many are delivered, and how many both servers answer for.
	status struct {
		pair
		done, safe int
	}
	// A heartbeat tells the other server all that this one holds.
	heartbeat struct {
		boot, yourBoot int
		held           []holding
	}
)

// A holding says that each mail up to a number is queued or delivered.
type holding struct {
	pair
	upTo int
}

func (e entry) active() bool   { return e.at != spec.None }
func (e entry) admitted() bool { return e.epoch != unknown && e.epoch != deleted }
func (e entry) off() entry     { return entry{e.member, e.epoch, spec.None} }

// supersedes orders the entries of one member: by epoch, and then by address, so that off, which is the lowest, wins.
func (e entry) supersedes(old entry) bool {
	return e.epoch > old.epoch || e.epoch == old.epoch && e.at < old.at
}

// The calls.
type (
	send struct {
		to   spec.ID
		body any
	}
	enrol struct{ member spec.ID }
	expel struct{ member spec.ID }
)

// The outputs.
type (
	delivered struct {
		from spec.ID
		body any
	}
	// undeliverable gives back a mail whose sender or addressee was deleted.
	undeliverable struct{ mail mail }
)

// The timers.
type (
	period struct{}
	// silence runs while mail to an active member goes unanswered.
	silence struct{ pair }
)
