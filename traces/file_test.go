package traces_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/roamcheck/roamcheck/internal/plumbing/files"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

const small = `{
 "format": "roamcheck-trace", "version": 2, "model": "m",
 "nodes": [{"name": "a", "role": "node"}, {"name": "b", "role": "node"}],
 "links": [["a", "b"]],
 "start": {"changes": [{"node": "a", "path": ["n"], "to": 0}]},
 "steps": [
  {"event": {"kind": "timer", "node": "a", "choices": [1]},
   "notes": [{"kind": "sent", "node": "a", "peer": "b", "text": "é"}]}
 ],
 "loop": 0,
 "history": {"partitions": [{"operations": [{"node": "b", "text": "get", "call": 1, "return": 2}], "orders": [[{"operation": 0}]]}]}
}`

func differences(want, got *traces.Trace) string {
	return cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(spec.Note{}, "Value"))
}

func TestRoundTrip(t *testing.T) {
	for name, trace := range samples(t) {
		path := filepath.Join(t.TempDir(), "new", "folder", "trace.json")
		if err := trace.Save(path); err != nil {
			t.Fatal(err)
		}
		if diff := differences(trace, must(traces.Load(path))); diff != "" {
			t.Errorf("%s (-saved +loaded):\n%s", name, diff)
		}
	}
}

func TestOtherSpellingsReadTheSame(t *testing.T) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(small), &fields); err != nil {
		t.Fatal(err)
	}
	want := must(traces.Read(strings.NewReader(small)))
	for name, text := range map[string]string{
		"byte-order mark":      "\ufeff" + small,
		"CRLF":                 strings.ReplaceAll(small, "\n", "\r\n"),
		"UTF-16":               must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(small)),
		"one line, sorted":     string(must(json.Marshal(fields))),
		"escaped":              strings.ReplaceAll(small, "é", `\u00e9`),
		"with a field unknown": strings.Replace(small, "{", `{"remark": [1],`, 1),
	} {
		if got, err := traces.Read(strings.NewReader(text)); err != nil || differences(want, got) != "" {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDamageIsPlaced(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{small, "", "line 1, column 1: unexpected end"},
		{small, small[:strings.Index(small, `"links"`)], "line 4, column 2: unexpected end"},
		{small, `{"results": []}`, `not a trace: "format" is ""`},
		{small, `{"format": "roamcheck-shard"}`, "this is a shard, not a trace: merge"},
		{small, `[]`, "line 1, column 2: a trace cannot be a JSON array"},
		{`"version": 2`, `"version": 3, "steps": 7`, "format version 3 and this roamcheck reads up to 2"},
		{`"version": 2,`, ``, `"version" is missing`},
		{`"model": "m"`, `"model": ""`, `"model" is missing`},
		{`"nodes"`, `"knots"`, `"nodes" is missing`},
		{`"steps"`, `"stops"`, `"steps" is missing`},
		{`"loop": 0,`, `"loop": 0`, "line 11, column 2: invalid character"},
		{`"loop": 0`, `"loop": "0"`, `line 10, column 13: "loop" cannot be a JSON string`},
		{`"loop": 0`, `"loop": 2`, `"loop" is 2, but there are 1 steps`},
		{`"loop": 0`, `"deep": ` + strings.Repeat("[", 1e6), "exceeded max depth"},
		{`"timer"`, `"timmer"`, `line 7, column 22: unknown kind of event "timmer"`},
		{`"name": "b"`, `"name": "a"`, `node 2: the name "a" is empty or used twice`},
		{`["a", "b"]`, `["a", "c"]`, `link 1: the node "c" is not in "nodes"`},
		{`"node": "a", "path"`, `"node": "c", "path"`, `the start: the node "c"`},
		{`"node": "a", "choices"`, `"node": "c", "choices"`, `step 1: the node "c"`},
		{`"peer": "b"`, `"peer": "c"`, `step 1: the node "c"`},
		{`[1]`, `[-1]`, "step 1: a choice is negative"},
		{`["n"]`, `[]`, `the start: a change has no "path"`},
		{`"to": 0`, `"to": {"fields": ["a"]}`, "not keys and values in turn"},
		{`"to": 0`, `"to": [null]`, "a value is null"},
		{`"to": 0`, `"to": 0.5`, "not an exact integer"},
		{`"steps": [`, `"steps": [{}, `, `line 6, column 13: {} is not enough for an item of "steps"`},
		{`"notes": [`, `"notes": [null,`, `null is not enough for an item of "notes"`},
		{`"changes": [`, `"changes": [0,`, `0 is not enough for an item of "changes"`},
		{`"sent"`, `"thrown"`, `step 1: unknown kind of note "thrown"`},
		{`"return": 2`, `"return": 0`, "partition 1 of the history: operation 0 returns before its call"},
		{`"operation": 0`, `"operation": 1`, "an order names operation 1, but there are 1"},
	} {
		_, err := traces.Read(strings.NewReader(strings.Replace(small, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %.40q the error is %v, want %q", c.new, err, c.want)
		}
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, files.MaxTraceSize+1)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := traces.Load(path)
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "huge.json: the file is over the limit of 256 MiB") {
		t.Errorf("the error is %v", err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > files.MaxTraceSize/4 {
		t.Errorf("refusing it took %d bytes", used)
	}
}

func TestReadErrorIsPassedOn(t *testing.T) {
	if _, err := traces.Read(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the error is %v", err)
	}
}

func TestReaderNeverSeesHalfATrace(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "trace.json")
	trace := wander(ring(3), 1, 30)
	save := func() {
		if err := trace.Save(path); err != nil {
			t.Error(err)
		}
	}
	save()
	whole := must(os.ReadFile(path))
	var saving atomic.Bool
	saving.Store(true)
	var writer sync.WaitGroup
	writer.Go(func() {
		for range 50 {
			save()
		}
		saving.Store(false)
	})
	for saving.Load() && !t.Failed() {
		if seen, err := os.ReadFile(path); !bytes.Equal(seen, whole) {
			t.Errorf("a reader saw %d bytes of %d, and the error %v", len(seen), len(whole), err)
		}
	}
	writer.Wait()
	if left := must(os.ReadDir(dir)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

// Whatever the reader accepts can be rendered in every format, and saved again.
func FuzzRead(f *testing.F) {
	f.Add([]byte(small))
	f.Add([]byte(strings.Replace(small, `"partitions": [`, `"partitions": [{"operations": []}, `, 1)))
	f.Add([]byte(strings.Replace(small, `"version": 2`, `"version": 1`, 1)))
	for _, model := range []spec.Model{cells, ring(3), datagrams(spec.Unordered)} {
		f.Add(must(json.Marshal(wander(model, 1, 4))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := traces.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		for _, text := range []string{trace.Story(), must(trace.Snapshot(len(trace.Steps), traces.Plain)), rendered(trace.WriteMermaid)} {
			if strings.ContainsAny(text, "\x1b\r\x00") {
				t.Errorf("a control character got through: %q", text)
			}
		}
		rendered(trace.WriteHTML)
		readITF(t, rendered(trace.WriteITF))
		readShiViz(t, rendered(trace.WriteShiViz))
		if diff := differences(trace, must(traces.Read(bytes.NewReader(must(json.Marshal(trace)))))); diff != "" {
			t.Errorf("(-read +read again):\n%s", diff)
		}
	})
}
