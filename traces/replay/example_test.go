package replay_test

import (
	"fmt"
	"log"

	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/traces/replay"
)

func ExampleScript() {
	script, err := replay.LoadScript("testdata/back.txt")
	if err != nil {
		log.Fatal(err)
	}
	trace, err := script.Run(tracking.DAG)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trace.Violation, trace.StateAt(len(trace.Steps))["C"]["has"])
	// Output: false true
}
