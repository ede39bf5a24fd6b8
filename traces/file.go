package traces

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/roamcheck/roamcheck/internal/plumbing/files"
	"github.com/roamcheck/roamcheck/internal/plumbing/version"
	"github.com/roamcheck/roamcheck/spec/step"
)

// Save writes the trace to a file, which never holds half of it.
func (t *Trace) Save(path string) error { return files.Write(path, t.WriteJSON) }

// WriteJSON writes what [Read] reads. Each step has one line, which keeps a file
// small and its diffs readable.
func (t *Trace) WriteJSON(w io.Writer) error {
	// The fields of this struct hide those of the trace, and so leave them out.
	head := struct {
		*Trace
		Start *struct{} `json:"start,omitempty"`
		Steps *struct{} `json:"steps,omitempty"`
	}{Trace: t}
	var line bytes.Buffer
	if err := files.EncodeJSON(&line, head); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s", bytes.TrimSuffix(line.Bytes(), []byte("\n}\n")))
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	var err error
	put := func(before string, v any) {
		line.Reset()
		err = errors.Join(err, encoder.Encode(v))
		fmt.Fprintf(out, "%s%s", before, bytes.TrimSpace(line.Bytes()))
	}
	put(",\n \"start\": ", t.Start)
	fmt.Fprint(out, ",\n \"steps\": [")
	separator := "\n  "
	for i := range t.Steps {
		put(separator, &t.Steps[i])
		separator = ",\n  "
	}
	fmt.Fprint(out, "\n ]\n}\n")
	return errors.Join(err, out.Flush())
}

// Load reads the trace in a file.
func Load(path string) (*Trace, error) {
	data, err := files.Load(path, files.MaxTraceSize)
	if err != nil {
		return nil, err
	}
	t, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a trace of any version, and returns it in the newest. If it is
// damaged, the error gives the place.
func Read(r io.Reader) (*Trace, error) {
	data, err := files.ReadText(r, files.MaxTraceSize)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func decode(data []byte) (*Trace, error) {
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, located(data, err)
	}
	switch {
	case head.Format == version.ShardFormat:
		return nil, errors.New("this is a shard, not a trace: merge saves the traces that are in it")
	case head.Format != version.TraceFormat:
		return nil, fmt.Errorf(`not a trace: "format" is %q, not %q`, head.Format, version.TraceFormat)
	case head.Version > version.TraceVersion:
		return nil, fmt.Errorf("the trace has format version %d and this roamcheck reads up to %d: use a newer one", head.Version, version.TraceVersion)
	case head.Version < 1:
		return nil, errors.New(`damaged trace: "version" is missing`)
	}
	if err := refuseEmptyItems(data); err != nil {
		return nil, err
	}
	if head.Version == 1 {
		return decodeFormat1(data)
	}
	var t Trace
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, located(data, err)
	}
	if err := t.validate(); err != nil {
		return nil, err
	}
	return &t, nil
}

// located adds the line and column to an error of package json.
func located(data []byte, err error) error {
	if kind, ok := errors.AsType[*step.UnknownKindError](err); ok {
		return files.DamagedAt("trace", data, bytes.Index(data, fmt.Appendf(nil, "%q", kind.Name)), err)
	}
	return files.Damaged("trace", data, err)
}

// shortestItems gives, for each list of a trace, the length that a valid item has at least.
var shortestItems = map[string]int{
	"steps": len(`{"event":{"node":"a"}}`), "notes": len(`{"kind":"did","node":"a"}`), "pending": len(`{"event":{"node":"a"}}`),
	"changes": len(`{"node":"a"}`), "nodes": len(`{"name":"a"}`), "operations": len(`{"node":"a"}`),
	"partitions": len(`{"operations":[]}`), "links": len(`["a","b"]`),
}

// refuseEmptyItems looks through well-formed JSON for an item that is too short to
// be valid. Decoding would take hundreds of bytes for each "{}" before anything could check it.
func refuseEmptyItems(data []byte) error {
	type container struct {
		name     []byte
		shortest int // or 0 if its items are not checked
		start    int // of the current item
	}
	var open []container
	var last []byte // the last string
	for i := 0; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			start := i + 1
			for i = start; data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			last = data[start:i]
		case '{':
			open = append(open, container{})
		case '[':
			list := container{name: last, start: i + 1}
			if bytes.HasSuffix(bytes.TrimSpace(data[:i]), []byte(":")) {
				list.shortest = shortestItems[string(last)]
			}
			open = append(open, list)
		case ',', ']', '}':
			top := &open[len(open)-1]
			if top.shortest > 0 {
				item := bytes.TrimSpace(data[top.start:i])
				if len(item) > 0 && len(item) < top.shortest {
					return files.DamagedAt("trace", data, i-1, fmt.Errorf("%s is not enough for an item of %q", item, top.name))
				}
				top.start = i + 1
			}
			if c != ',' {
				open = open[:len(open)-1]
			}
		}
	}
	return nil
}
