//go:build crosscheck

package crosscheck

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/roamcheck/roamcheck/checker"
	"github.com/roamcheck/roamcheck/impl"
	"github.com/roamcheck/roamcheck/spec"
)

// A pair is a model of the catalogue and its counterpart in Promela, at one size.
type pair struct {
	model    string
	settings string // NAME=VALUE ...; SPIN gets these and the defaults as -DNAME=VALUE
	promela  string // by default the model's name, with -DPRINTED for /printed
	defines  string // more for SPIN
	without  string // the properties that the Promela model lacks
	count    graph
}

// A graph says how SPIN's states correspond to roamcheck's.
type graph int

const (
	unrelated graph = iota
	same
	sameAfterSetup // SPIN has one more, before its first step sets the system up
)

const liveness = "-DLIVENESS"

func TestAgreesWithSPIN(t *testing.T) {
	for _, p := range pairs {
		t.Run(strings.TrimSpace(p.model+" "+p.settings), func(t *testing.T) {
			t.Parallel()
			p.compare(t)
		})
	}
}

func TestEveryAlgorithmHasAPair(t *testing.T) {
	for _, m := range impl.Catalogue() {
		_, variant, _ := strings.Cut(m.Name, "/")
		if (variant == "" || variant == "printed") && !slices.ContainsFunc(pairs, func(p pair) bool { return p.model == m.Name }) {
			t.Errorf("%s is not compared with SPIN", m.Name)
		}
	}
}

func (p pair) compare(t *testing.T) {
	result := p.check(t)
	name, printed := strings.CutSuffix(p.model, "/printed")
	defines := strings.Fields(p.defines)
	if printed {
		defines = append(defines, "-DPRINTED")
	}
	for parameter, value := range result.Parameters {
		defines = append(defines, "-D"+macro(parameter)+"="+macro(value))
	}
	search := func(more ...string) answer {
		return spin(t, workspace(t), cmp.Or(p.promela, name), slices.Concat(defines, more)...)
	}

	findings := slices.DeleteFunc(result.Properties, func(f *checker.Finding) bool {
		return slices.Contains(strings.Fields(p.without), f.Name)
	})
	safety := search()
	if p.count != unrelated {
		ours, theirs := findings[0].States, safety.states
		if p.count == sameAfterSetup {
			theirs--
		}
		agree(t, "states", ours, theirs)
	}
	for _, f := range findings {
		id, a := identifier(f.Name), safety
		if slices.Contains(bounds, f.Name) {
			a = search("-D" + macro(f.Name))
			if f.Verdict == checker.Proved {
				agree(t, f.Name+" at worst", *f.Worst, a.worst)
			}
		}
		switch {
		case f.Situation:
			agree(t, f.Name, f.Verdict.Holds(), slices.Contains(a.reached, id))
		case slices.Contains(a.asserted, id):
			agree(t, f.Name, f.Verdict, verdict(slices.Contains(a.violated, id)))
		case slices.Contains(leadsTo, f.Name):
			agree(t, f.Name, f.Verdict, verdict(search(liveness, "-D"+macro(f.Name)).starves))
		default:
			t.Errorf("the Promela model lacks %s: add it there, or to this pair's without", f.Name)
		}
	}
}

func (p pair) check(t *testing.T) *checker.Result {
	catalogue := impl.Catalogue()
	i := slices.IndexFunc(catalogue, func(m spec.Model) bool { return m.Name == p.model })
	if i < 0 {
		t.Fatalf("the catalogue has no %s", p.model)
	}
	settings := spec.Settings{}
	for _, setting := range strings.Fields(p.settings) {
		name, value, _ := strings.Cut(setting, "=")
		settings[name] = value
	}
	result, err := checker.Check(t.Context(), catalogue[i], checker.Options{Settings: settings, Unreduced: p.count != unrelated, Memory: 1 << 30})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func identifier(name string) string { return strings.ReplaceAll(name, "-", "_") }
func macro(name string) string      { return strings.ToUpper(identifier(name)) }

func verdict(violated bool) checker.Verdict {
	if violated {
		return checker.Violated
	}
	return checker.Proved
}

func agree[T comparable](t *testing.T, what string, ours, theirs T) {
	t.Helper()
	if ours == theirs {
		t.Logf("%s: both %v", what, ours)
	} else {
		t.Errorf("%s: roamcheck %v, SPIN %v", what, ours, theirs)
	}
}
