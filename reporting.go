package roamcheck

import (
	"cmp"
	"flag"
	"sync"
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/report"
)

// reporting holds the results of every test in the binary so far.
var reporting struct {
	sync.Mutex
	report.Report
	folder string
}

func init() {
	if testing.Testing() {
		flag.StringVar(&reporting.folder, "roamcheck.report", "", "write a report on every model to this `folder`")
	}
}

// report adds a result to the report. Nothing runs after the last test, so it saves it each time.
func (t *test) report(result *checker.Result) {
	t.Helper()
	if reporting.folder == "" {
		return
	}
	reporting.Lock()
	defer reporting.Unlock()
	reporting.Add(t.model, result, t.command())
	if err := cmp.Or(reporting.Measure(t.model), reporting.Save(reporting.folder)); err != nil {
		t.Errorf("the report: %v", err)
	}
}
