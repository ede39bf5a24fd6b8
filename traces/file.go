package traces

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roamcheck/roamcheck/internal/automata"
	"github.com/roamcheck/roamcheck/internal/files"
)

// MaxSize is the size in bytes of the largest trace that can be read.
const MaxSize = 256 << 20

// Save writes the trace to a file, which never holds half of it.
func (t *Trace) Save(path string) error {
	return files.Write(path, func(w io.Writer) error { return files.EncodeJSON(w, t) })
}

// Load reads the trace in a file.
func Load(path string) (*Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > MaxSize {
		return nil, fmt.Errorf("%s: the file is over the limit of %s", path, humanize.IBytes(MaxSize))
	}
	t, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a trace. If it is damaged, the error gives the place.
func Read(r io.Reader) (*Trace, error) {
	data, err := files.ReadText(r, MaxSize)
	if err != nil {
		return nil, err
	}
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, located(data, err)
	}
	switch {
	case head.Format != FormatName:
		return nil, fmt.Errorf(`not a trace: "format" is %q, not %q`, head.Format, FormatName)
	case head.Version > FormatVersion:
		return nil, fmt.Errorf("the trace has format version %d and this roamcheck reads up to %d: use a newer one", head.Version, FormatVersion)
	case head.Version < 1:
		return nil, errors.New(`damaged trace: "version" is missing`)
	}
	var t Trace
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, located(data, err)
	}
	if err := t.validate(); err != nil {
		return nil, fmt.Errorf("damaged trace: %w", err)
	}
	return &t, nil
}

// located adds the line and column to an error of package json.
func located(data []byte, err error) error {
	offset := int64(-1)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if offset = syntax.Offset; strings.HasPrefix(syntax.Error(), "invalid character") {
			offset-- // it has been read
		}
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = mismatch.Offset, fmt.Errorf("%s cannot be a JSON %s", fieldName(mismatch.Field), mismatch.Value)
	} else if kind, ok := errors.AsType[*automata.UnknownKindError](err); ok {
		offset = int64(bytes.Index(data, fmt.Appendf(nil, "%q", kind.Name)))
	}
	if offset < 0 {
		return fmt.Errorf("damaged trace: %w", err)
	}
	before := data[:min(offset, int64(len(data)))]
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	return fmt.Errorf("damaged trace at line %d, column %d: %w", line, column, err)
}

func fieldName(path string) string {
	if path == "" {
		return "a trace"
	}
	return fmt.Sprintf("%q", path)
}
