package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxTraceSize is the size in bytes of the largest trace or shard that can be read.
const MaxTraceSize = 256 << 20

// EncodeJSON writes v as indented JSON.
func EncodeJSON(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", " ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

// Damaged words an error of package json, with its line and column. What names the kind of file.
func Damaged(what string, data []byte, err error) error {
	offset := int64(-1)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
		if strings.HasPrefix(syntax.Error(), "invalid character") {
			offset-- // it has been read
		}
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := "a " + what
		if mismatch.Field != "" {
			field = fmt.Sprintf("%q", mismatch.Field)
		}
		offset = mismatch.Offset
		err = fmt.Errorf("%s cannot be a JSON %s", field, mismatch.Value)
	}
	return DamagedAt(what, data, int(offset), err)
}

// DamagedAt words an error at an offset in a file, or at no known place if that is negative.
func DamagedAt(what string, data []byte, offset int, err error) error {
	if offset < 0 {
		return fmt.Errorf("damaged %s: %w", what, err)
	}
	before := data[:min(offset, len(data))]
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	return fmt.Errorf("damaged %s at line %d, column %d: %w", what, line, column, err)
}
