package valuetree

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/roamcheck/roamcheck/spec/step"
)

// draw makes a tree from few parts, so that two trees often share some.
func draw(random *rand.Rand, kind step.ValueKind, depth int) *step.Value {
	v := &step.Value{Kind: kind}
	if !v.Composite() {
		v.Text = [...]string{step.OtherValue: "nil", step.BoolValue: "true", step.IntValue: "9007199254740993", step.StringValue: `a", b`, step.NodeValue: "n1"}[kind]
		return v
	}
	if kind == step.StructValue {
		v.Type = "t"
	}
	for i := range 4 {
		if kind != step.StructValue && random.IntN(3) == 0 {
			continue
		}
		item := step.Item{Value: draw(random, step.ValueKind(random.IntN(int(step.StructValue))), 0)}
		if depth > 0 {
			item.Value = draw(random, step.StructValue+step.ValueKind(i%3), depth-1)
		}
		if kind != step.ListValue {
			item.Key = fmt.Sprint("k", 5*i)
		}
		v.Items = append(v.Items, item)
	}
	return v
}

func TestEditsTurnOneTreeIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		from, to := draw(random, step.StructValue, 2), draw(random, step.StructValue, 2)
		from.Items[0].Value.Text = []string{"", "old"}[random.IntN(2)]
		to.Items[0].Value.Text = []string{"", "new"}[random.IntN(2)]
		edited := Clone(from)
		before := from.String()
		for _, e := range Diff(from, to) {
			Apply(edited, e)
		}
		if !Equal(edited, to) || from.String() != before {
			t.Fatalf("from %s\nto   %s\ngot  %s", from, to, edited)
		}
	}
}

func TestTreesSurviveTextAndJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 100 {
		v := draw(random, step.StructValue, 2)
		if parsed := Parse(v.String(), func(name string) bool { return name == "n1" }); !Equal(parsed, v) {
			t.Fatalf("%s is parsed as another tree", v)
		}
		data, _ := json.Marshal(v)
		var read step.Value
		if err := json.Unmarshal(data, &read); err != nil || !Equal(&read, v) {
			t.Fatalf("%s is read as %s: %v", data, &read, err)
		}
	}
}

func TestTextOfNoKnownFormIsLeftWhole(t *testing.T) {
	for _, text := range []string{"", "{", `"open`, "a{b}", "{a: 1, a: 2}", "1->2 MsgVote Term:1", "x{}"} {
		if v := Parse(text, func(string) bool { return false }); v.Composite() || v.String() != text {
			t.Errorf("%q is parsed as %#v", text, v)
		}
	}
}
