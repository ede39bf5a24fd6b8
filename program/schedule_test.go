//go:build linux

package program_test

import (
	"context"
	crand "crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"
	"maps"
	"math/rand"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/roamcheck/roamcheck"
	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/spec"
)

// counters are ways to add one to a number, all of which can lose an update.
var counters = map[string]func() (add func() int){
	"mutex": func() func() int {
		var mu sync.Mutex
		var n int
		return func() int {
			mu.Lock()
			seen := n
			mu.Unlock()
			mu.Lock()
			defer mu.Unlock()
			n = seen + 1
			return n
		}
	},
	"atomic functions": func() func() int {
		var n int64
		return func() int {
			seen := atomic.LoadInt64(&n)
			atomic.StoreInt64(&n, seen+1)
			return int(seen + 1)
		}
	},
	"context": func() func() int {
		ctx, cancel := context.WithCancel(context.Background())
		return func() int {
			if ctx.Err() != nil {
				return 2
			}
			cancel()
			return 1
		}
	},
	"sync.Map": func() func() int {
		var m sync.Map
		return func() int {
			seen, _ := m.LoadOrStore("n", 0)
			m.Store("n", seen.(int)+1)
			return seen.(int) + 1
		}
	},
}

// distinct is the monitor that no number is handed out twice.
type distinct struct{ seen []int }

func (m *distinct) Observe(o spec.Observation) error {
	if n, ok := o.Event.(int); ok {
		if slices.Contains(m.seen, n) {
			return fmt.Errorf("%d is handed out twice", n)
		}
		m.seen = append(m.seen, n)
	}
	return nil
}

func claimDistinct(s *spec.System) {
	s.Monitor("distinct", func() spec.Monitor { return &distinct{} })
}

func TestLostUpdateBetweenGoroutines(t *testing.T) {
	for name, counter := range counters {
		t.Run(name, func(t *testing.T) {
			breaks(t, model(func(s *spec.System) {
				program.Node(s, "a", func(p *program.Process) {
					add := counter()
					for range 2 {
						go func() { p.Emit(add()) }()
					}
				})
				claimDistinct(s)
			}), "distinct")
		})
	}
}

func TestLostUpdateBetweenRequests(t *testing.T) {
	breaks(t, model(func(s *spec.System) {
		program.Node(s, "server", func(*program.Process) {
			add := counters["mutex"]()
			serveLines(func(string) string { return strconv.Itoa(add()) })
		})
		program.Nodes(s, "client", 2, func(p *program.Process) { p.Emit(must(strconv.Atoi(must(ask("add"))))) })
		claimDistinct(s)
	}), "distinct")
}

// echo is served by a goroutine that belongs to no node.
var echo = func() chan int {
	c := make(chan int)
	go func() {
		for n := range c {
			c <- n
		}
	}()
	return c
}()

var (
	drawnInInit = rand.Int()
	pidInInit   = os.Getpid()
)

func TestStandardLibraryRunsOnVirtualTime(t *testing.T) {
	passes(t, finishes(func(p *program.Process) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		defer cancel()
		<-ctx.Done()
		expect("the wait", time.Since(began).Truncate(time.Second), "1h0m0s")
		expect("two readings", time.Now().Equal(time.Now()), "false")
		echo <- 7
		expect("a goroutine of init", <-echo, "7")
		next, stop := iter.Pull(slices.Values([]int{4}))
		defer stop()
		first, _ := next()
		expect("a coroutine", first, "4")
		expect("the host name", must(os.Hostname()), p.Name())
		var locked sync.WaitGroup
		locked.Go(runtime.LockOSThread) // its thread would end with it
		locked.Wait()
		r, w, err := os.Pipe()
		check(err)
		time.AfterFunc(time.Second, func() { w.Close() })
		_, err = r.Read(make([]byte, 1))
		expect("a pipe", err, "EOF")
	}), 3)
}

// chaotic shows every source of chance that a program has, and then fails.
var chaotic = alone(func(*program.Process) {
	var seen []any
	var mu sync.Mutex
	var wg sync.WaitGroup
	byPointer, byInterface := map[*int]int{}, map[any]int{}
	var concurrent sync.Map
	pool := sync.Pool{New: func() any { return rand.Int() }}
	for i := range 50 {
		wg.Go(func() {
			garbage := make([]byte, 1<<17)
			runtime.SetFinalizer(&garbage[0], func(*byte) { rand.Int() })
			pool.Put(pool.Get())
			select {
			case <-time.After(time.Millisecond):
			case <-time.After(time.Millisecond):
			}
			mu.Lock()
			defer mu.Unlock()
			byPointer[new(i)] = i
			byInterface[struct{ err error }{errors.New("")}] = i
			concurrent.Store(new(i), i)
			seen = append(seen, i)
		})
	}
	wg.Wait()
	for _, i := range concurrent.Range {
		seen = append(seen, i)
	}
	fmt.Println(seen, slices.Collect(maps.Values(byPointer)), slices.Collect(maps.Values(byInterface)))
	fmt.Println(drawnInInit, rand.Int(), crand.Text(), time.Now(), must(os.MkdirTemp("", "")), os.Getpid(), runtime.NumCPU())
	fmt.Println(pidInInit, new(int), maphash.Comparable(maphash.MakeSeed(), new(int)), hex.EncodeToString(must(io.ReadAll(io.LimitReader(must(os.Open("/dev/urandom")), 8)))))
	var usage syscall.Rusage
	fmt.Println(syscall.Getrusage(syscall.RUSAGE_SELF, &usage), usage)
	os.Exit(1)
})

func TestSeedDecidesAll(t *testing.T) {
	story := func(gogc string, options ...roamcheck.Option) string {
		t.Setenv("GOGC", gogc)
		result := roamcheck.Fuzz(t, chaotic, append(options, roamcheck.Breaks(checker.WellBehaved), roamcheck.Runs(1))...)
		return result.Finding(checker.WellBehaved).Trace.Story()
	}
	first, second := story("off"), story("1")
	if first != second {
		t.Errorf("two runs of one seed differ:\n%s\n%s", first, second)
	}
	if story("off", roamcheck.Seed(2)) == first {
		t.Error("another seed gives the same run")
	}
}

func TestAddressesDecideNoTieBetweenTimers(t *testing.T) {
	passes(t, finishes(func(*program.Process) {
		lowerWins := 0
		for range 100 {
			lower, higher := time.After(time.Millisecond), time.After(time.Millisecond)
			if reflect.ValueOf(lower).Pointer() > reflect.ValueOf(higher).Pointer() {
				lower, higher = higher, lower
			}
			select {
			case <-lower:
				lowerWins++
			case <-higher:
			}
		}
		expect("each wins at times", lowerWins > 10 && lowerWins < 90, "true")
	}), 1)
}
