package covered

import (
	"fmt"
	"testing"

	"github.com/roamcheck/roamcheck"
)

func TestModels(t *testing.T) {
	for _, model := range Models() {
		if f := roamcheck.Fuzz(t, model, roamcheck.Runs(3)).Finding(model.Breaks); f != nil {
			fmt.Printf("STORY %q %s\n", f.Trace.Story(), f.Trace.Program)
		}
	}
}
