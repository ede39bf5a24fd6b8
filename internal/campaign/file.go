package campaign

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/internal/plumbing/files"
	"github.com/roamcheck/roamcheck/internal/plumbing/version"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/traces"
)

const (
	formatName = version.ShardFormat
	// formatVersion is that of new files. Files without one are of version 0, which
	// differs only in how it lists the events of a stage; see [eventCounts].
	formatVersion = 1
)

// fileName also matches the names of copies, such as "shard-1-of-4 (2).json".
var fileName = regexp.MustCompile(`^shard-\d+-of-\d+.*\.json$`)

// A File is all that one shard found. It needs no other file.
type File struct {
	Format    string `json:"format"`
	Version   int    `json:"version"`
	Roamcheck string `json:"roamcheck"`
	Shard     int    `json:"shard"`
	Plan      Plan   `json:"plan"`
	// CutShort says what stopped the shard before its work was done.
	CutShort string `json:"cutShort,omitempty"`
	// Checks and Shares are by model.
	Checks map[string]*results.Result `json:"checks"`
	Shares map[string]*Share          `json:"shares"`
	// Traces are by the path that a finding gives.
	Traces map[string]json.RawMessage `json:"traces"`

	path string
}

// New starts the file of a shard.
func New(plan Plan, shard int) *File {
	return &File{
		Format: formatName, Version: formatVersion, Roamcheck: version.String(), Shard: shard, Plan: plan,
		Checks: map[string]*results.Result{}, Shares: map[string]*Share{}, Traces: map[string]json.RawMessage{},
	}
}

func (f *File) results() []*results.Result {
	all := slices.Collect(maps.Values(f.Checks))
	for _, share := range f.Shares {
		all = append(all, cmp.Or(share, &Share{}).Result)
	}
	return all
}

// Save writes the file in one step and returns its path. It replaces that of an
// earlier attempt, unless that one did the same work to the end and this one did not.
func (f *File) Save(dir string) (path string, err error) {
	path = filepath.Join(dir, fmt.Sprintf("shard-%d-of-%d.json", f.Shard, f.Plan.Shards))
	if f.CutShort != "" {
		if earlier, err := load(path); err == nil && earlier.CutShort == "" && f.Plan.difference(earlier.Plan) == "" {
			return path, nil
		}
	}
	for _, r := range f.results() {
		for _, finding := range r.Properties {
			if finding.Trace != nil {
				f.Traces[finding.Path], err = json.Marshal(finding.Trace)
				if err != nil {
					return "", err
				}
			}
		}
	}
	return path, files.Write(path, func(w io.Writer) error { return files.EncodeJSON(w, f) })
}

func load(path string) (*File, error) {
	data, err := files.Load(path, files.MaxTraceSize)
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	if err := f.decode(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) decode(data []byte) error {
	err := json.Unmarshal(data, f)
	switch _, garbled := errors.AsType[*json.SyntaxError](err); {
	case garbled:
	case f.Format != formatName:
		return fmt.Errorf(`not a shard's file: "format" is %q, not %q`, f.Format, formatName)
	case f.Version > formatVersion || f.Version < 0:
		return fmt.Errorf("roamcheck %s wrote it in version %d of the format, and this one reads up to %d: merge with a newer program", f.Roamcheck, f.Version, formatVersion)
	case err == nil:
		err = f.validate()
	}
	if err != nil {
		return fmt.Errorf("%w; copy it or run it again", files.Damaged("shard", data, err))
	}
	return nil
}

// validate checks all that merging relies on, and gives the findings their traces.
func (f *File) validate() error {
	switch p := f.Plan; {
	case f.Shard < 1 || f.Shard > p.Shards || p.Shards > Most:
		return fmt.Errorf("there is no shard %d/%d", f.Shard, p.Shards)
	case len(p.Models) == 0 || p.Runs < 1 || p.Seed == 0 || p.Command != Verify && (p.Command != Fuzz || len(p.Models) > 1):
		return errors.New(`"plan" is not that of a fuzz or a verify`)
	}
	for _, r := range f.results() {
		if r == nil || len(r.Properties) == 0 && f.CutShort == "" || slices.Contains(r.Properties, nil) {
			return errors.New("a result or one of its properties is missing")
		}
		for _, finding := range r.Properties {
			if err := f.restore(finding); err != nil {
				return fmt.Errorf("%s of %s: %w", finding.Name, r.Model, err)
			}
		}
		stated := *r
		verdict.Conclude(&stated, 0)
		if stated.Verdict != r.Verdict {
			return fmt.Errorf("the verdict on %s is %q, but its properties make it %q", r.Model, r.Verdict, stated.Verdict)
		}
	}
	return nil
}

func (f *File) restore(finding *results.Finding) error {
	if v := finding.Verdict; !v.Holds() && v != results.Violated && v != results.Incomplete {
		return fmt.Errorf("%q is not a verdict", v)
	}
	if finding.Path == "" && finding.Verdict != results.Violated {
		return nil
	}
	text, ok := f.Traces[finding.Path]
	if !ok {
		return errors.New("its trace is missing")
	}
	trace, err := traces.Read(bytes.NewReader(text))
	if err != nil {
		return errors.New(err.Error()) // its offsets are not the shard's
	}
	verdict.Attach(finding, trace)
	return nil
}

// eventCounts counts steps by the name of their kind.
type eventCounts map[string]int64

// kindsOfVersion0 are the kinds of step in the order in which version 0 lists their counts.
var kindsOfVersion0 = []string{
	"deliver", "timer", "request", "follow-up", "sync", "tick", "move", "join", "disconnect", "reconnect", "doze",
	"node-fail", "node-recover", "link-fail", "link-recover", "drop", "duplicate", "pause", "resume",
}

// UnmarshalJSON reads an object, or the list of version 0.
func (c *eventCounts) UnmarshalJSON(data []byte) error {
	var list []int64
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*map[string]int64)(c))
	}
	*c = eventCounts{}
	for i, n := range list[:min(len(list), len(kindsOfVersion0))] {
		(*c)[kindsOfVersion0[i]] = n
	}
	return nil
}
