//go:build linux

package program_test

import (
	"errors"
	"testing"

	"github.com/roamcheck/roamcheck/internal/campaign"
	"github.com/roamcheck/roamcheck/internal/engine/verdict"
	"github.com/roamcheck/roamcheck/program"
	"github.com/roamcheck/roamcheck/results"
	"github.com/roamcheck/roamcheck/spec"
)

func TestShardsMergeToTheResultOfOneCampaign(t *testing.T) {
	for _, want := range []results.Verdict{results.Passed, results.Violated} {
		fatal := want == results.Violated
		t.Run(string(want), func(t *testing.T) {
			m := model(func(s *spec.System) {
				id := program.Node(s, "a", func(p *program.Process) { p.Emit(fatal && p.Restarted()) })
				s.Allow(spec.NodeFail, 0, 1)
				s.Invariant("never-restarts", func(state spec.State) error {
					if restarted, _ := program.Last[bool](state.Node(id)); restarted {
						return errors.New("it has restarted")
					}
					return nil
				})
			})
			plan := campaign.Plan{Command: campaign.Fuzz, Models: []string{m.Name}, Seed: 1, Runs: 6, Shards: 2, Program: "one"}
			dir, o := t.TempDir(), plan.Options(verdict.Stage{})
			whole := must(campaign.Run(t.Context(), m, o)).Result
			o.Shards = plan.Shards
			for o.Shard = 1; o.Shard <= o.Shards; o.Shard++ {
				file := campaign.New(plan, o.Shard)
				file.Shares[m.Name] = must(campaign.Run(t.Context(), m, o))
				check(file.Shares[m.Name].Result.Save(dir))
				must(file.Save(dir))
			}
			merged := must(must(campaign.Gather([]string{dir})).Fuzz(verdict.Stage{Model: m}))
			if merged.Verdict != want || whole.Verdict != want || merged.Coverage() != whole.Coverage() {
				t.Fatalf("one campaign:\n%v\nmerged:\n%v", whole, merged)
			}
			if fatal && merged.Finding("never-restarts").Trace.Story() != whole.Finding("never-restarts").Trace.Story() {
				t.Errorf("the merged story is another:\n%s", merged.Finding("never-restarts").Trace.Story())
			}
		})
	}
}
