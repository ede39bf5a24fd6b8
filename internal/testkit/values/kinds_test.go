package values

import (
	"bytes"
	"container/heap"
	"container/list"
	"container/ring"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"maps"
	"math"
	"math/big"
	oldrand "math/rand"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"
)

// operations is how many things can be done to a value of any kind.
const operations = 3

// A kind is a type, with ways to change a value and to see all that it means.
type kind struct {
	name   string
	make   func() any
	change func(v any, operation int)
	look   func(v any) string
}

// of makes a kind whose values start as zero.
func of[T any](name string, change func(v *T, operation int), look func(v *T) any) kind {
	return kind{
		name:   name,
		make:   func() any { return new(T) },
		change: func(v any, operation int) { change(v.(*T), operation) },
		look:   func(v any) string { return fmt.Sprint(look(v.(*T))) },
	}
}

// oneOf makes a kind whose value is the last two that were picked.
func oneOf[T any](name string, pick func() [operations]T, look func(last, before T) any) kind {
	return of(name, func(v *[2]T, operation int) { *v = [2]T{pick()[operation], v[0]} }, func(v *[2]T) any { return look(v[0], v[1]) })
}

// equalTo makes a kind whose values are compared with == to each that can be picked.
func equalTo[T comparable](name string, pick func() [operations]T) kind {
	return oneOf(name, pick, func(last, before T) any {
		all := pick()
		return []any{slices.Index(all[:], last), slices.Index(all[:], before)}
	})
}

type codeError struct{ code int }

func (e *codeError) Error() string { return "failed" }

type role struct{ rank int }

type numbers []int

func (h numbers) Len() int           { return len(h) }
func (h numbers) Less(i, j int) bool { return h[i] < h[j] }
func (h numbers) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *numbers) Push(x any)        { *h = append(*h, x.(int)) }

func (h *numbers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

type machine struct {
	count int
	next  func()
}

func (m *machine) raise()  { m.count++ }
func (m *machine) double() { m.count *= 2 }

type contextKey int

var (
	errBusy, errAlsoBusy = errors.New("busy"), errors.New("busy")
	errWrapping          = fmt.Errorf("write: %w", errBusy)
	errStatic            = &codeError{1}
	errComputed          = error(slices.Clone([]*codeError{{len(os.Args) * 0}})[0])

	leader, follower = &role{}, &role{}
	observer         role

	booted   = time.Now()
	eastward = time.FixedZone("", 3600)
)

var kinds = slices.Concat(constantKinds, memoryKinds, libraryKinds)

var constantKinds = []kind{
	equalTo("netip.Addr", func() [operations]netip.Addr {
		return [...]netip.Addr{netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("::ffff:192.0.2.1"), netip.MustParseAddr("fe80::1%eth0")}
	}),
	equalTo("netip.AddrPort", func() [operations]netip.AddrPort {
		return [...]netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:1"), netip.MustParseAddrPort("192.0.2.1:2"), netip.MustParseAddrPort("[::1]:1")}
	}),
	equalTo("unique.Handle", func() [operations]unique.Handle[string] {
		return [...]unique.Handle[string]{unique.Make("a"), unique.Make("b"), unique.Make("")}
	}),
	equalTo("reflect.Type", func() [operations]reflect.Type {
		return [...]reflect.Type{reflect.TypeFor[int](), reflect.TypeFor[contextKey](), reflect.TypeFor[[]role]()}
	}),
	equalTo("sentinels", func() [operations]error { return [...]error{errBusy, errAlsoBusy, errWrapping} }),
	equalTo("sentinels of a user's type", func() [operations]error { return [...]error{errStatic, errComputed, io.EOF} }),
	equalTo("pointers to globals", func() [operations]*role { return [...]*role{leader, follower, &observer} }),
	equalTo("times", func() [operations]time.Time { return [...]time.Time{booted, booted.Round(0), booted.In(eastward)} }),
	oneOf("wrapped errors", func() [operations]error {
		return [...]error{fmt.Errorf("a: %w", errBusy), fmt.Errorf("a: %w", errAlsoBusy), errors.Join(errWrapping, &codeError{7}, errors.New("busy"))}
	}, func(last, _ error) any {
		coded, found := errors.AsType[*codeError](last)
		return []any{last, errors.Is(last, errBusy), errors.Is(last, errAlsoBusy), errors.Is(last, errWrapping), found && coded.code == 7}
	}),
	oneOf("time zones", func() [operations]time.Time {
		noon := time.Unix(12*3600, 0)
		return [...]time.Time{noon.In(time.FixedZone("", 3600)), noon.In(time.FixedZone("", 7200)), noon}
	}, func(last, before time.Time) any {
		return []any{last.Hour(), before.Hour(), last.Location() == time.Local}
	}),
	oneOf("floats", func() [operations]float64 { return [...]float64{0, math.Copysign(0, -1), math.NaN()} },
		func(last, before float64) any { return []any{1 / last, 1 / before, last == before} }),
	oneOf("regexps", func() [operations]*regexp.Regexp {
		return [...]*regexp.Regexp{regexp.MustCompile("a|ab"), regexp.MustCompilePOSIX("a|ab"), regexp.MustCompile("b")}
	}, func(last, _ *regexp.Regexp) any { return last.FindString("ab") }),
	oneOf("declared funcs", func() [operations]func(string) string {
		return [...]func(string) string{strings.ToUpper, strings.ToLower, strings.TrimSpace}
	}, func(last, _ func(string) string) any { return last(" aB") }),
	oneOf("func literals", func() [operations]func(int) int {
		return [...]func(int) int{func(n int) int { return n + 1 }, func(n int) int { return -n }, func(n int) int { return n * n }}
	}, func(last, _ func(int) int) any { return last(3) }),
}

var memoryKinds = []kind{
	of("appends that alias", func(s *[]int, operation int) {
		if operation < 2 {
			*s = append(make([]int, 0, 1+operation), 1)
			return
		}
		first := append(*s, 10)
		_ = append(*s, 20)
		*s = []int{first[len(first)-1]}
	}, func(s *[]int) any { return *s }),
	of("what lies in spare capacity", func(s *[]int, operation int) {
		if operation < 2 {
			*s = []int{operation + 1}[:0]
		} else {
			*s = (*s)[:cap(*s)]
		}
	}, func(s *[]int) any { return *s }),
	of("slices of one array", func(v *[2][]int, operation int) {
		switch {
		case v[0] == nil || operation == 0:
			array := []int{0, 0, 0}
			*v = [2][]int{array[:2], array[1:]}
		case operation == 1:
			v[1] = slices.Clone(v[1])
		default:
			v[0][1]++
		}
	}, func(v *[2][]int) any { return *v }),
	of("a pointer to a field", func(v *struct {
		counts  [2]int
		current *int
	}, operation int) {
		if operation < 2 {
			v.current = &v.counts[operation]
		} else if v.current != nil {
			*v.current++
		}
	}, func(v *struct {
		counts  [2]int
		current *int
	}) any {
		return v.counts
	}),
	of("pointers as keys", func(v *keyed, operation int) {
		if v.votes == nil {
			v.roles = []*role{{}, {}, {}}
			v.votes = map[*role]int{v.roles[0]: 0, v.roles[1]: 0}
		}
		v.votes[v.roles[operation]]++
	}, func(v *keyed) any { return []int{v.votes[v.roles[0]], v.votes[v.roles[1]], v.votes[v.roles[2]]} }),
	of("NaN as a key", func(m *map[float64]int, operation int) {
		if *m == nil {
			*m = map[float64]int{}
		}
		(*m)[[...]float64{math.NaN(), 0, 1}[operation]] += len(*m)
	}, func(m *map[float64]int) any { return slices.Sorted(maps.Values(*m)) }),
	of("method values", func(m *machine, operation int) {
		if operation < 2 {
			m.next = [...]func(){m.raise, m.double}[operation]
		} else if m.next != nil {
			m.next()
		}
	}, func(m *machine) any { return m.count }),
}

type keyed struct {
	votes map[*role]int
	roles []*role
}

type indexed struct {
	order list.List
	marks []*list.Element
}

type guarded struct {
	mu    sync.RWMutex
	once  sync.Once
	pool  sync.Pool
	group sync.WaitGroup
	count int
}

type atomics struct {
	count   atomic.Int32
	pointer atomic.Pointer[role]
	value   atomic.Value
}

type logging struct {
	plain *log.Logger
	rich  *slog.Logger
	count int
}

var libraryKinds = []kind{
	of("container/list", func(v *indexed, operation int) {
		switch {
		case operation == 0 || len(v.marks) == 0:
			v.marks = slices.Clip(append(v.marks, v.order.PushBack(len(v.marks))))
		case operation == 1:
			v.order.MoveToBack(v.marks[0])
		default:
			v.order.Remove(v.marks[0])
		}
	}, func(v *indexed) any {
		var values []any
		for e := v.order.Front(); e != nil; e = e.Next() {
			values = append(values, e.Value)
		}
		return values
	}),
	of("container/ring", func(r **ring.Ring, operation int) {
		if *r == nil {
			*r = ring.New(2)
		}
		(*r).Value = operation
		*r = (*r).Move(operation)
	}, func(r **ring.Ring) any { return []any{(*r).Value, (*r).Next().Value} }),
	of("container/heap", func(h *numbers, operation int) {
		if operation == 0 && len(*h) > 0 {
			heap.Pop(h)
		} else {
			heap.Push(h, -operation)
		}
	}, func(h *numbers) any { return *h }),
	of("big.Int", func(n *big.Int, operation int) { n.Add(n.Lsh(n, 40), big.NewInt(int64(operation-1))) }, func(n *big.Int) any { return n }),
	of("big.Rat", func(n *big.Rat, operation int) { n.Add(n, big.NewRat(1, int64(operation+1))) }, func(n *big.Rat) any { return n }),
	of("bytes.Buffer", func(b *bytes.Buffer, operation int) {
		if operation == 0 {
			b.Next(1)
		} else {
			fmt.Fprint(b, operation)
		}
	}, func(b *bytes.Buffer) any { return b }),
	of("strings.Builder", func(b *strings.Builder, operation int) { fmt.Fprint(b, operation/2) }, func(b *strings.Builder) any { return b }),
	of("net.IP", func(ip *net.IP, operation int) {
		*ip = [...]net.IP{net.IPv4(192, 0, 2, 1), ip.To4(), net.IPv6loopback}[operation]
	}, func(ip *net.IP) any { return []any{*ip, len(*ip)} }),
	of("url.URL", func(u *url.URL, operation int) {
		*u = *u.JoinPath(fmt.Sprint(operation / 2))
		u.User = url.User(fmt.Sprint(operation))
	}, func(u *url.URL) any { return u }),
	of("locks", func(g *guarded, operation int) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.pool.Put(g.pool.Get())
		g.pool.Put(&role{operation})
		g.group.Add(1)
		g.group.Done()
		if operation == 0 {
			g.once.Do(func() { g.count++ })
		} else {
			g.count = (g.count + operation) % 2
		}
	}, func(g *guarded) any { return g.count }),
	of("atomics", func(a *atomics, operation int) {
		if old := a.pointer.Swap(&role{operation}); old != nil {
			a.value.Store([]int{old.rank})
		}
		a.count.Add(int32(operation / 2))
	}, func(a *atomics) any { return []any{a.count.Load(), *a.pointer.Load(), a.value.Load()} }),
	of("sync.Map", func(m *sync.Map, operation int) {
		r, _ := m.LoadOrStore(operation/2, &role{})
		r.(*role).rank += operation
	}, func(m *sync.Map) any {
		first, _ := m.Load(0)
		second, _ := m.Load(1)
		return fmt.Sprint(first, second)
	}),
	of("context", func(ctx *context.Context, operation int) {
		if *ctx == nil {
			*ctx = context.Background()
		}
		*ctx = context.WithValue(*ctx, contextKey(operation/2), operation)
	}, func(ctx *context.Context) any { return []any{(*ctx).Value(contextKey(0)), (*ctx).Value(contextKey(1))} }),
	of("math/rand", func(r **oldrand.Rand, operation int) {
		if *r == nil || operation == 0 {
			*r = oldrand.New(oldrand.NewSource(int64(operation)))
		}
		(*r).Int()
	}, func(r **oldrand.Rand) any { return (*r).Int() }),
	of("math/rand/v2", func(r **rand.Rand, operation int) {
		if *r == nil || operation == 0 {
			*r = rand.New(rand.NewPCG(uint64(operation), 0))
		}
		(*r).Int()
	}, func(r **rand.Rand) any { return (*r).Int() }),
	of("loggers", func(l *logging, operation int) {
		if l.plain == nil {
			l.plain = log.New(&bytes.Buffer{}, "", log.LstdFlags|log.Lmicroseconds)
			l.rich = slog.New(slog.NewTextHandler(io.Discard, nil))
		}
		l.count += operation
		l.plain.Print(l.count)
		l.rich.Info("changed", "count", l.count)
	}, func(l *logging) any { return l.count }),
}
