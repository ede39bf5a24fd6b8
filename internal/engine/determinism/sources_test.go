package determinism_test

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck/spec"
)

// Each of these models behaves the same in every run that a test can make.

type (
	clock      interface{ Now() time.Time }
	realClock  struct{}
	fakeClock  struct{ now time.Time }
	stamp      struct{ Year int }
	box[T any] struct{ held T }
)

func (realClock) Now() time.Time   { return time.Now() }
func (c fakeClock) Now() time.Time { return c.now }

func (b *box[T]) put(v T) { b.held = v }

func year() int { return time.Now().Year() }

func yearOf[C clock]() int {
	var c C
	return c.Now().Year()
}

func fill(into []int) { into[0] = year() }

func years(yield func(int) bool) { yield(year()) }

func double(n int) int { return 2 * n }

var readers = map[string]func() int{}

func init() { readers["year"] = year }

type dated struct{}

func (d dated) Text() string { return d.String() }
func (dated) String() string { return fmt.Sprint(year()) }

// A received is a field that its own hook stamps as it is decoded.
type received struct{ year int }

func (r *received) UnmarshalJSON([]byte) error {
	r.year = year()
	return nil
}

func TestTheClockIsFoundHoweverItGetsThere(t *testing.T) {
	for name, build := range map[string]func(*spec.System){
		// This shows that the cases are told apart, so that each is blamed for its own code.
		"none":      acting(func(_ spec.Context, n *node) { n.x = double(n.ticks) }),
		"assigned":  acting(func(_ spec.Context, n *node) { n.x = year() }),
		"condition": acting(func(_ spec.Context, n *node) { n.flag = time.Since(time.Unix(0, 0)) < 0 }),
		"branch": acting(func(_ spec.Context, n *node) {
			if year() > 9000 {
				n.x++
			}
		}),
		"early return": acting(func(_ spec.Context, n *node) {
			if year() > 9000 {
				return
			}
			n.x++
		}),
		"break": acting(func(_ spec.Context, n *node) {
			for range 2 {
				n.x++
				if year() > 9000 {
					break
				}
			}
		}),
		"panic": acting(func(spec.Context, *node) {
			if year() > 9000 {
				panic("late")
			}
		}),
		"output":       acting(func(ctx spec.Context, _ *node) { ctx.Emit(stamp{year()}) }),
		"interface":    acting(func(_ spec.Context, n *node) { n.x = clock(realClock{}).Now().Year() }),
		"generic":      acting(func(_ spec.Context, n *node) { n.x = yearOf[realClock]() }),
		"func value":   acting(func(_ spec.Context, n *node) { now := time.Now; n.x = now().Year() }),
		"method value": acting(func(_ spec.Context, n *node) { now := realClock{}.Now; n.x = now().Year() }),
		"generic struct": acting(func(_ spec.Context, n *node) {
			var b box[int]
			b.put(year())
			n.x = b.held
		}),
		"out parameter": acting(func(_ spec.Context, n *node) {
			into := make([]int, 1)
			fill(into)
			n.x = into[0]
		}),
		"pointer": acting(func(_ spec.Context, n *node) { p := &n.x; *p = year() }),
		"alias":   acting(func(_ spec.Context, n *node) { m := n.peers; m[1] = year() }),
		"closure": acting(func(_ spec.Context, n *node) {
			y := 0
			func() { y = year() }()
			n.x = y
		}),
		"deferred": acting(func(_ spec.Context, n *node) { defer func() { n.x = year() }() }),
		"iterator": acting(func(_ spec.Context, n *node) {
			for y := range years {
				n.x = y
			}
		}),
		"collected": acting(func(_ spec.Context, n *node) { n.x = slices.Collect(years)[0] }),
		"callback": acting(func(_ spec.Context, n *node) {
			n.flag = slices.ContainsFunc([]int{1}, func(y int) bool { return y > year() })
		}),
		"stringer": acting(func(_ spec.Context, n *node) { n.x = len(fmt.Sprint(dated{})) }),
		"stringer in a field": acting(func(_ spec.Context, n *node) {
			n.x = len(fmt.Sprint(struct{ Inner []struct{ At dated } }{make([]struct{ At dated }, 1)}))
		}),
		"decoder in a field": acting(func(_ spec.Context, n *node) {
			var back struct{ At received }
			_ = json.Unmarshal([]byte(`{"At": 0}`), &back)
			n.x = back.At.year
		}),
		"buffer": acting(func(_ spec.Context, n *node) {
			var b bytes.Buffer
			fmt.Fprint(&b, year())
			n.x = b.Len()
		}),
		"json": acting(func(_ spec.Context, n *node) {
			var back struct{ Year int }
			text, _ := json.Marshal(stamp{year()})
			_ = json.Unmarshal(text, &back)
			n.x = back.Year
		}),
		"left out, then read": acting(func(_ spec.Context, n *node) {
			n.flag = n.unseen > 9000
			n.unseen = int64(year())
		}),
		"through a struct": acting(func(_ spec.Context, n *node) {
			holder := struct{ m map[int]int }{n.peers}
			holder.m[1] = year()
		}),
		"through a slice": acting(func(_ spec.Context, n *node) { *[]*int{&n.x}[0] = year() }),
		"encoder": acting(func(_ spec.Context, n *node) {
			var b bytes.Buffer
			_ = json.NewEncoder(&b).Encode(year())
			n.x = b.Len()
		}),
		"storage":         acting(func(ctx spec.Context, _ *node) { *spec.Storage(ctx, 0) = year() }),
		"wrapped context": acting(func(ctx spec.Context, _ *node) { spec.Context(struct{ spec.Context }{ctx}).Emit(year()) }),
		"registered":      acting(func(_ spec.Context, n *node) { n.x = readers["year"]() }),
		"reflection": acting(func(_ spec.Context, n *node) {
			n.x = reflect.ValueOf(dated{}).MethodByName("Text").Call(nil)[0].Len()
		}),
		"goto": acting(func(_ spec.Context, n *node) {
		again:
			n.x++
			if year() > 9000 {
				goto again
			}
		}),
		"timer": acting(func(_ spec.Context, n *node) { time.AfterFunc(time.Hour, func() { n.flag = true }) }),
		"deadline": acting(func(_ spec.Context, n *node) {
			ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
			defer cancel()
			n.flag = ctx.Err() != nil
		}),
	} {
		t.Run(name, func(t *testing.T) {
			if name == "none" {
				proved(t, build)
			} else {
				blamed(t, build, "the real clock", "sources_test.go:")
			}
		})
	}
}

func TestOtherSourcesAreNamed(t *testing.T) {
	blamed(t, acting(func(_ spec.Context, n *node) { n.flag = rand.Int64() == 7 }), "unseeded randomness (math/rand/v2.Int64 at sources_test.go:")
	blamed(t, acting(func(_ spec.Context, n *node) {
		var b [8]byte
		_, _ = cryptorand.Read(b[:])
		n.flag = b == [8]byte{}
	}), "crypto/rand.Read")
	entropy := cryptorand.Reader
	blamed(t, acting(func(_ spec.Context, n *node) {
		var b [8]byte
		_, _ = io.ReadFull(entropy, b[:])
		n.flag = b == [8]byte{}
	}), "crypto/rand.Reader")
	blamed(t, acting(func(_ spec.Context, n *node) { n.flag = os.Getenv("NO_SUCH_VARIABLE") != "" }), "os.Getenv")
	blamed(t, acting(func(_ spec.Context, n *node) {
		var group sync.WaitGroup
		group.Go(func() { n.x = 1 })
		group.Wait()
	}), "goroutine")
}

// A journal is a logger that somebody wrote by hand.
type journal struct {
	out  io.Writer
	last time.Time
}

func (j *journal) printf(format string, args ...any) {
	if time.Since(j.last) < time.Millisecond {
		return
	}
	j.last = time.Now()
	fmt.Fprintf(j.out, "%s %d %s\n", j.last, double(year()), fmt.Sprintf(format, args...))
}

func summary(n *node) *stamp {
	s := &stamp{}
	s.Year = n.ticks
	return s
}

func TestWhatBehaviourDoesNotDependOnIsProvable(t *testing.T) {
	logger, structured := log.New(io.Discard, "", log.LstdFlags), slog.New(slog.NewTextHandler(io.Discard, nil))
	notes := &journal{out: io.Discard}
	for name, build := range map[string]func(*spec.System){
		"log":  acting(func(_ spec.Context, n *node) { logger.Println(time.Now(), n.x) }),
		"slog": acting(func(_ spec.Context, n *node) { structured.With("at", time.Now()).Info("tick", "x", n.x) }),
		"own logger": acting(func(_ spec.Context, n *node) {
			notes.printf("%d", n.x)
			n.x = double(n.ticks)
		}),
		"slow step": acting(func(_ spec.Context, n *node) {
			began := time.Now()
			defer func() {
				if took := time.Since(began); took > time.Hour {
					t.Log("slow", took)
				}
			}()
			n.x++
		}),
		"error of a log": acting(func(spec.Context, *node) {
			if _, err := fmt.Fprintln(io.Discard, time.Now()); err != nil {
				panic(err)
			}
		}),
		"sampled log": acting(func(_ spec.Context, n *node) {
			if rand.N(10) == 0 {
				logger.Println(summary(n))
			}
			n.x = summary(n).Year
		}),
		"debugging": acting(func(_ spec.Context, n *node) {
			if os.Getenv("NO_SUCH_VARIABLE") != "" {
				fmt.Println(n.x)
			}
			n.x++
		}),
		"left out":    acting(func(_ spec.Context, n *node) { n.unseen = time.Now().UnixNano() }),
		"seeded":      acting(func(_ spec.Context, n *node) { n.x = rand.New(rand.NewPCG(1, uint64(n.ticks))).IntN(9) }),
		"fake clock":  acting(func(_ spec.Context, n *node) { n.x = clock(fakeClock{}).Now().Year() }),
		"fake, typed": acting(func(_ spec.Context, n *node) { n.x = fakeClock{}.Now().Add(time.Hour).Hour() }),
		"jitter": acting(func(ctx spec.Context, _ *node) {
			ctx.SetTimer(rand.N(time.Second), tick{})
			ctx.CancelTimer(tick{})
		}),
		"one case": acting(func(_ spec.Context, n *node) {
			ready := make(chan int, 1)
			ready <- 1
			select {
			case n.x = <-ready:
			default:
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			proved(t, build)
		})
	}
}

func TestJitterMattersOnlyWithTime(t *testing.T) {
	blamed(t, func(s *spec.System) {
		s.Timed(spec.Timing{Tick: time.Second})
		acting(func(ctx spec.Context, _ *node) {
			ctx.SetTimer(time.Second+time.Duration(rand.Int64()>>62>>1), tick{})
			ctx.CancelTimer(tick{})
		})(s)
	}, "unseeded randomness")
}

func TestCommentExcusesALine(t *testing.T) {
	r := check(t, acting(func(_ spec.Context, n *node) {
		n.flag = year() > 1970 //roamcheck:deterministic
	}))
	if !r.Verdict.Holds() || !strings.Contains(strings.Join(r.Assumptions, ""), "time.Now at sources_test.go:") {
		t.Errorf("want a proof that states the assumption:\n%v", r)
	}
	blamed(t, acting(func(_ spec.Context, n *node) {
		n.flag = year() > 1970 //roamcheck:deterministic
		n.x = year()
	}), "the real clock")
}

func TestClockInTheOtherFunctionsOfAModel(t *testing.T) {
	late := func(spec.State, spec.Occasion) bool { return year() > 0 }
	idle := acting(func(spec.Context, *node) {})
	blamed(t, func(s *spec.System) { idle(s); s.Restrict("r", late, spec.Timer) }, "the real clock")
	blamed(t, func(s *spec.System) { idle(s); s.Conserve("c", 0, func(spec.Local) int { return year() / 9000 }) }, "the real clock")

	// The text of an error only explains a violation.
	proved(t, func(s *spec.System) {
		idle(s)
		s.AtEveryNode("calm", func(l spec.Local) error {
			if !l.Up() {
				return fmt.Errorf("down at %v", time.Now())
			}
			return nil
		})
	})
}

func TestLoggerThatWritesTheDateIntoItsNode(t *testing.T) {
	blamed(t, acting(func(_ spec.Context, n *node) {
		var b bytes.Buffer
		log.New(&b, "", log.Ldate).Print()
		n.x = int(b.Bytes()[0])
	}), "log.New")
}
