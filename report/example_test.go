package report_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/impl/classic"
	"github.com/roamcheck/roamcheck/report"
)

func ExampleReport() {
	folder, err := os.MkdirTemp("", "report")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	model := classic.TwoPhaseCommit
	result, err := checker.Check(context.Background(), model, checker.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var r report.Report
	r.Add(model, result, "the command that repeats it")
	err = errors.Join(r.Measure(model), r.Save(folder))
	written, _ := os.ReadDir(folder)
	fmt.Println(written, err)
	// Output: [- junit.xml - report.html - report.json - report.md] <nil>
}
