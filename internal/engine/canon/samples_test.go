package canon

import (
	"bytes"
	"container/list"
	"container/ring"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"
)

type cell struct {
	n    int
	next *cell
}

func (c *cell) raise() { c.n++ }
func (c *cell) lower() { c.n-- }

type pair[T any] struct{ a, b T }

type (
	celsius int
	kelvin  int
)

var left, right cell

// loop returns a ring of n cells.
func loop(n int) *cell {
	first := &cell{}
	last := first
	for range n - 1 {
		last = &cell{next: last}
	}
	first.next = last
	return first
}

// with returns a new value, after f has changed it.
func with[T any](f func(*T)) *T {
	v := new(T)
	f(v)
	return v
}

// samples makes values that a program can all tell apart.
func samples() []any {
	return append(append(languageSamples(), sharingSamples()...), librarySamples()...)
}

func languageSamples() []any {
	nans := map[float64]int{}
	nans[math.NaN()] = 1
	nans[math.NaN()] = 2
	return []any{
		nil, 0, 1, -1, 1 << 40, int8(1), uint(1), uint64(math.MaxUint64), celsius(1), kelvin(1), true, "", "a", [2]byte{1, 2}, Rank(1),
		1.5, 0.0, math.Copysign(0, -1), math.NaN(), nans, 1i,
		pair[string]{"ab", "c"}, pair[string]{"a", "bc"}, struct{}{}, &struct{}{}, make([]struct{}, 3), [1]*int{new(1)},
		[]int(nil), []int{}, []int{0}, [][]int{{1}, {}}, [][]int{{}, {1}}, []any{nil, 1, "a", &cell{}},
		map[int]int(nil), map[int]int{}, map[int]int{1: 2, 3: 4}, map[int]int{1: 4, 3: 2}, map[int]struct{}{1: {}, 2: {}},
		map[int]bool{1: true, 2: false}, map[string][]int{"a": {1}, "b": nil}, map[string]*cell{"a": {}, "b": nil}, map[string]string{"a": "b", "": ""},
		map[int32]pair[int]{1: {1, 2}, 2: {3, 4}}, map[int]any{1: 1, 2: "b"}, map[int]map[int]int{1: {2: 3}, 2: {}},
		map[any]string{1: "a", "b": "c", celsius(1): "d"}, map[pair[int8]]int{{1, 2}: 1, {2, 1}: 1},
		pair[any]{pair[[]int]{a: []int{1}}, pair[[]int]{a: []int{2}}}, pair[fmt.Stringer]{time.Second, nil},
		strings.ToUpper, strings.ToLower, (func(string) string)(nil),
		with(func(m *map[int]int) {
			*m = map[int]int{}
			for i := range 100 {
				(*m)[i] = -i
			}
		}),
	}
}

func sharingSamples() []any {
	one, array, table := new(1), []int{1, 1, 1}, map[int]int{1: 1}
	long := make([]*int, 40)
	for i := range long {
		long[i] = new(1)
	}
	longShared := append(append([]*int(nil), long[:39]...), long[30])
	inner, cells, c, d := &pair[int]{1, 1}, []cell{{n: 1}, {n: 2}, {n: 3}}, &cell{}, &cell{}
	cells[0].next = &cells[2]
	return []any{
		pair[*int]{one, one}, pair[*int]{new(1), new(1)}, pair[*int]{nil, one}, struct{ p *int }{one},
		pair[map[int]int]{table, table}, pair[map[int]int]{table, map[int]int{1: 1}},
		pair[[]int]{array, array}, pair[[]int]{array, []int{1, 1, 1}},
		pair[[]int]{array[:2:2], array[1:]}, pair[[]int]{array[1:], array[:2:2]}, pair[[]int]{[]int{1, 1}, []int{1, 1}},
		pair[any]{inner, &inner.b}, pair[any]{inner, &inner.a}, pair[any]{&inner.a, inner}, pair[any]{inner, new(1)},
		cells, pair[any]{&cells[1].n, cells[:1]}, long, longShared, loop(1), loop(2), loop(30),
		&left, &right, &cell{}, pair[*cell]{&left, &left},
		map[*cell]int{{n: 1}: 1, {n: 2}: 2}, map[*cell]int{{}: 1, {}: 1}, map[*cell]int{{}: 1, {}: 2},
		pair[any]{map[*cell]int{c: 1, d: 2}, c}, pair[any]{map[*cell]int{c: 1, d: 2}, d},
		with(func(m *map[*any]int) { *m = map[*any]int{new(any(m)): 1, new(any(m)): 2} }),
		pair[any]{c.raise, c}, pair[any]{c.lower, c}, pair[any]{cells, cells[1].raise}, pair[any]{cells, cells[2].raise},
	}
}

func librarySamples() []any {
	type key struct{}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	address, _ := url.Parse("https://user:secret@example.com/a?b=c")
	return []any{
		io.EOF, errors.New("EOF"), io.ErrUnexpectedEOF, fmt.Errorf("read: %w", io.EOF), fmt.Errorf("read: %v", "EOF"), errors.Join(io.EOF, os.ErrClosed),
		noon, noon.Add(1), noon.Local(), noon.In(time.FixedZone("", 3600)), noon.In(time.FixedZone("", 7200)), noon.In(time.FixedZone("x", 3600)),
		netip.Addr{}, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("::ffff:192.0.2.1"), netip.MustParseAddr("fe80::1%a"), netip.MustParseAddr("fe80::1%b"),
		map[netip.Addr]int{netip.MustParseAddr("192.0.2.1"): 1, netip.MustParseAddr("::1"): 2}, net.IPv4(192, 0, 2, 1), address,
		unique.Make("a"), unique.Make("b"), unique.Make(pair[int]{1, 2}), reflect.TypeFor[int](), reflect.TypeFor[celsius](),
		regexp.MustCompile("a|ab"), regexp.MustCompilePOSIX("a|ab"), slog.String("k", "ab"), slog.String("k", "ac"), os.Stdin, os.Stdout,
		big.NewInt(7), big.NewRat(1, 3), big.NewFloat(1.5), rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(1, 3)),
		context.Background(), context.WithValue(context.Background(), key{}, 1),
		list.New(), with(func(l *list.List) { l.PushBack(1) }), with(func(l *list.List) { l.PushBack(2) }), ring.New(3),
		bytes.NewBufferString("ab"), with(func(b *strings.Builder) { b.WriteString("ab") }),
		&struct{ sync.RWMutex }{}, &sync.Once{}, with(func(o *sync.Once) { o.Do(func() {}) }), &sync.Pool{},
		&sync.Map{}, with(func(m *sync.Map) { m.Store(1, m) }), with(func(m *sync.Map) { m.Store(1, []int{2}) }),
		&atomic.Pointer[cell]{}, with(func(p *atomic.Pointer[cell]) { p.Store(&cell{n: 1}) }), with(func(p *atomic.Pointer[cell]) { p.Store(&cell{n: 2}) }),
		with(func(v *atomic.Value) { v.Store([]int{1}) }), with(func(v *atomic.Int64) { v.Store(1) }),
	}
}
