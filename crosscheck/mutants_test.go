//go:build crosscheck

package crosscheck

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestPromelaPropertiesCanFail breaks a rule for each property that no printed
// algorithm violates, since agreeing with a check that cannot fail shows nothing.
func TestPromelaPropertiesCanFail(t *testing.T) {
	const dag = "-DTOPOLOGY=COMPLETE -DTOTAL_REQUESTS=1 -DLINK_FAILURES=1"
	const replicas = "-DNODES=3 -DTOTAL_REQUESTS=3"
	for _, m := range []struct{ property, model, defines, file, rule, broken string }{
		{"agreement", "two-phase-commit", "", "", "gotPrepared == ALL", "gotPrepared"},
		{"starvation-freedom", "naimi-trehel", "-DN=3", "", "next[ME] != NONE ->", "next[ME] == 1 ->"},
		{"starvation-freedom", "ring-search", "-DHOSTS=3 -DMOVES=0", "include/ring.pml", "!IS_HOST(peer) -> serve()", "!IS_HOST(peer) -> token_arrives(); serve()"},
		{"true-flags", "ring-search", "-DHOSTS=1 -DMOVES=0 -DDISCONNECTS=1", "", " && b >= heard[AT(me, peer)]", ""},
		{"within-allowance", "ring-search", "-DHOSTS=1 -DFAIRNESS=CUMULATIVE", "include/ring.pml", ":: credit[h] ->", ":: true ->"},
		{"grants-per-round", "ring-search", "-DHOSTS=1 -DFAIRNESS=PER_TRAVERSAL", "include/ring.pml", ":: credit[h] ->", ":: true ->"},
		{"fairness-bound", "ring-hosts", "-DHOSTS=3 -DMOVES=0", "", "(peer + 1) % HOSTS", "(peer + 1) % 2"},
		{"local-views", "tracking-dag", dag, "include/dag.pml", "REMOVE(live[me], peer); drop_edge()", "REMOVE(live[me], peer); REMOVE(out[me], peer)"},
		{"settled-views", "tracking-dag", dag, "include/dag.pml", "announced[me] || !TERSE", "false"},
		{"service-during-fault", "tracking-dag", dag, "", "  announce(); peek()", "  peek()"},
		{"copies-counted", "tracking-replicas", replicas, "", "kind == RETURN -> owed[me]++", "kind == RETURN"},
		{"at-most-k-copies", "tracking-replicas", replicas, "", " && LENT(me) < COPIES - 1", ""},
		{"addressee-only", "name-server", "-DNODE_FAILURES=0", "", " && b == to", ""},
		{"in-order", "name-server", "-DNODE_FAILURES=0", "", "deliver(a)", "deliver(a + 1)"},
		{"linearizable", "name-server", "-DNODE_FAILURES=0", "", "a == delivered + 1", "a >= delivered"},
		{"admission", "name-server", "-DNODE_FAILURES=0", "", ":: forged || ", ":: "},
		{"mirrored", "name-server", "-DNODE_FAILURES=0", "", "MIN(held[s], peer_held[s])", "held[s]"},
		{"eventual-delivery", "name-server", "-DNODE_FAILURES=0", "", "0, 0, FINDS_RECEIVER(s))", "0, 0, false)"},
		{"directory-convergence", "name-server", "-DNODE_FAILURES=0 -DMOVES=1", "", "online && s == RECEIVERS_SERVER", "false"},
		{"agreement", "meeting", "-DHOSTS=2", "", "kind == BALLOT && !closed", "kind == BALLOT"},
		{"counted-once", "meeting", "-DHOSTS=2", "", " && !IN((ayes | noes), peer)", ""},
		{"equals-tally", "meeting", "-DHOSTS=2", "", "lead > 0 -> YES", "lead >= 0 -> YES"},
		{"termination", "meeting", "-DHOSTS=2", "", "proposed && !closed :", "false :"},
	} {
		t.Run(m.model+" "+m.property, func(t *testing.T) {
			t.Parallel()
			dir := workspace(t)
			path := filepath.Join(dir, cmp.Or(m.file, m.model+".pml"))
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), m.rule) != 1 {
				t.Fatalf("%s should have %q once (%v)", path, m.rule, err)
			}
			if err := os.WriteFile(path, []byte(strings.Replace(string(source), m.rule, m.broken, 1)), 0o600); err != nil {
				t.Fatal(err)
			}
			defines := append(strings.Fields(m.defines), "-D"+macro(m.property))
			if slices.Contains(leadsTo, m.property) {
				defines = append(defines, liveness)
			}
			if a := spin(t, dir, m.model, defines...); !a.starves && !slices.Contains(a.violated, identifier(m.property)) {
				t.Errorf("SPIN accepts %q in place of %q", m.broken, m.rule)
			}
		})
	}
}
