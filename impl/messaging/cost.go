package messaging

import (
	"errors"

	"github.com/roamcheck/roamcheck/spec"
)

// A formula is one of section 4.4, or its correction.
type formula func(setup) int

// A scenario is a row of sections 4.4.1 and 4.4.3. Its times are for a server that multicasts.
type scenario struct {
	name                     string
	play                     func(spec.Model, setup) *scene
	fewest                   int // active members
	printed, corrected       formula
	printedTime, correctTime formula
}

func ceil(a, b int) int { return (a + b - 1) / b }

// notices returns the sends that tell some members of a change.
func (u setup) notices(members int) int {
	if u.multicast {
		return min(members, 1)
	}
	return members
}

// printedNotices is the same by the paper, which multicasts even to nobody.
func (u setup) printedNotices(members int) int {
	if u.multicast {
		return 1
	}
	return members
}

func (u setup) printedAnswers() int { return ceil(u.active+u.queued, u.bundle) }
func (u setup) answers() int        { return ceil(u.members-1+u.queued, u.bundle) }
func (u setup) timeouts() int       { return (1 + u.retries) * timeoutTime }

func constant(n int) formula { return func(setup) int { return n } }

var scenarios = []scenario{{
	"Start-up", startUp, 0,
	func(u setup) int { return 1 + u.printedAnswers() + u.printedNotices(u.active) },
	func(u setup) int { return 1 + u.answers() + u.notices(u.active) },
	func(u setup) int { return serverTime*(1+u.printedAnswers()) + multicastTime },
	func(u setup) int { return serverTime*(1+u.answers()) + multicastTime*u.notices(u.active) },
}, {
	"Start-up at the backup", startUpAtBackup, 0,
	func(u setup) int { return 2 + u.retries + u.printedAnswers() + u.printedNotices(u.active) },
	func(u setup) int { return 2 + u.retries + u.answers() + u.notices(u.active) },
	func(u setup) int { return serverTime*(2+u.retries+u.printedAnswers()) + multicastTime },
	func(u setup) int {
		return u.timeouts() + serverTime*(1+u.answers()) + multicastTime*u.notices(u.active)
	},
}, {
	"Send to an active member", sendToActive, 2,
	constant(2), constant(2), constant(2 * peerTime), constant(2 * peerTime),
}, {
	"Send to a member that vanished", sendToVanished, 2,
	func(u setup) int { return 2 + u.retries + u.printedNotices(u.active-1) },
	func(u setup) int { return 2 + u.retries + u.notices(u.active-1) },
	func(u setup) int { return peerTime*(1+u.retries) + serverTime + multicastTime },
	func(u setup) int { return u.timeouts() + serverTime + multicastTime },
}, {
	"Send to a member that is off", sendToAbsent, 2,
	constant(2), constant(2), constant(2 * serverTime), constant(2 * serverTime),
}, {
	"Quit", quitting, 1,
	func(u setup) int { return 2 + u.printedNotices(u.active-1) },
	func(u setup) int { return 2 + u.notices(u.active-1) },
	constant(2*serverTime + multicastTime),
	func(u setup) int { return 2*serverTime + multicastTime*u.notices(u.active-1) },
}}

// A sweep fills tables from scenes, and keeps their errors.
type sweep struct {
	tables []spec.Table
	err    error
}

func (s *sweep) measure(sc *scene) measurement {
	s.err = errors.Join(s.err, sc.err)
	return sc.measurement
}

// table adds a row for each size of group, in which half are active.
func (s *sweep) table(title, caption string, columns []string, row func(setup) []int) {
	t := spec.Table{Title: title, Caption: caption, Columns: append([]string{"members"}, columns...)}
	for _, n := range []int{4, 8, 12, 16} {
		cells := []float64{float64(n)}
		for _, cell := range row(setup{members: n, active: n / 2, queued: 3, bundle: 1, retries: 2}) {
			cells = append(cells, float64(cell))
		}
		t.Rows = append(t.Rows, cells)
	}
	s.tables = append(s.tables, t)
}

func (u setup) bundled() setup {
	u.bundle, u.multicast = 4, true
	return u
}

func costs() ([]spec.Table, error) {
	s := &sweep{}
	for _, c := range scenarios {
		s.table(c.name+": messages", "The printed protocol, with half the members active, 3 messages queued and 2 retries. Bundled means 4 records a datagram, and multicast.",
			[]string{"measured", "paper", "corrected", "bundled", "bundled, paper", "bundled, corrected"}, func(u setup) []int {
				b := u.bundled()
				return []int{
					s.measure(c.play(Printed, u)).messages, c.printed(u), c.corrected(u),
					s.measure(c.play(Printed, b)).messages, c.printed(b), c.corrected(b),
				}
			})
		s.table(c.name+": response time", "The same, bundled. A datagram takes 2 to or from a server and 3 between members, a multicast 5, and a timeout 7.",
			[]string{"measured", "paper", "corrected"}, func(u setup) []int {
				b := u.bundled()
				return []int{s.measure(c.play(Printed, b)).time, c.printedTime(b), c.correctTime(b)}
			})
	}
	s.table("Space", "Records held in the printed protocol, with 3 messages queued. A server has a row and a queue for each member.",
		[]string{"server rows", "paper (n)", "queues and mail", "paper (n+K)", "members' rows", "paper (n²)", "corrected (n²-n)"}, func(u setup) []int {
			sc := withoutSubject(Printed, u)
			sc.fill()
			s.measure(sc)
			rows, queued, copies, n := sc.space()
			return []int{rows, n, queued, n + u.queued, copies, n * n, n*n - n}
		})
	s.price("Start-up", startUp)
	s.price("Send to an active member", sendToActive)
	s.price("Send to a member that is off", sendToAbsent)
	s.price("Quit", quitting)
	s.price("One idle period", idling)
	return s.tables, s.err
}

// price sets the repaired protocol beside the printed one.
func (s *sweep) price(name string, play func(spec.Model, setup) *scene) {
	s.table(name+": the price of the repair", "All datagrams, those between the servers too.",
		[]string{"printed", "repaired", "printed, bundled", "repaired, bundled"}, func(u setup) (cells []int) {
			for _, v := range []setup{u, u.bundled()} {
				for _, model := range []spec.Model{Printed, {Name: "name-server", Build: repaired.build}} {
					m := s.measure(play(model, v))
					cells = append(cells, m.messages+m.mirrored)
				}
			}
			return cells
		})
}

// space counts the records at the primary, and at all members.
func (sc *scene) space() (rows, queued, copies, members int) {
	if sc.err != nil {
		return 0, 0, 0, 0
	}
	for _, m := range spec.All[*printedMember](sc.run.State()) {
		copies, members = copies+len(m.rows), members+1
	}
	primary := sc.run.State().Node(spec.ID(members)).Node().(*printedServer)
	for _, queue := range primary.queues {
		queued += 1 + len(queue)
	}
	return len(primary.rows), queued, copies, members
}
