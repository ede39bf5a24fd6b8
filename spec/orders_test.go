package spec

import (
	"math/rand/v2"
	"testing"

	"github.com/anishathalye/porcupine"
)

func TestSharedOrdersAgreeWithPorcupine(t *testing.T) {
	const histories = 3000
	var known knownOrders
	rng := rand.New(rand.NewPCG(1, 2))
	schema := mustDeclare(t).core.Printer.Schema
	asked, legal := 0, 0
	model := func() porcupine.Model {
		asked++
		return RegisterModel()
	}
	for range histories {
		var history []porcupine.Operation
		for client := range 4 {
			op := porcupine.Operation{ClientId: client, Input: Write{client + 1}, Call: rng.Int64N(6)}
			op.Return = op.Call + rng.Int64N(4)
			if client >= 2 {
				op.Input, op.Output = Read{}, rng.IntN(3)
			}
			history = append(history, op)
		}
		want := porcupine.CheckOperations(RegisterModel(), history)
		if got := known.legal(schema, model, history); got != want {
			t.Fatalf("legal = %v, want %v, for %+v", got, want, history)
		}
		legal += one(want)
	}
	if searches := asked - (histories - legal); legal < histories/10 || searches > legal/10 {
		t.Errorf("%d legal histories took %d searches; want many histories and few searches", legal, searches)
	}
}

func mustDeclare(t *testing.T) *System {
	t.Helper()
	s, err := Model{Build: func(s *System) { s.Node("n", func(Context) Node { return nil }) }}.Declare(Small, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// storeHistory returns a legal history of one key. Some of its calls stay open, and take effect late or never.
func storeHistory(rng *rand.Rand, length, openOneIn int) []porcupine.Operation {
	const apart, never = 4, 1 << 30
	history := make([]porcupine.Operation, length)
	value := 0
	for i := range history {
		effectAt := int64(apart * (i + 10))
		op := porcupine.Operation{Input: Get{}, Output: value, Call: effectAt - rng.Int64N(2*apart), Return: effectAt + rng.Int64N(2*apart)}
		isOpen := rng.IntN(openOneIn) == 0
		if rng.IntN(2) == 0 {
			op.Input, op.Output = Put{Value: i + 1}, nil
			if !isOpen || rng.IntN(2) == 0 {
				value = i + 1
			}
		}
		if isOpen {
			op.Call -= rng.Int64N(8 * apart)
			op.Output, op.Return = NoReply{}, never
		}
		history[i] = op
	}
	return history
}

func TestLazyOrderIsFoundAmongManyOpenCalls(t *testing.T) {
	rules := historyRules{model: KeyValueModel()}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		if history := storeHistory(rng, 200, 3); !rules.findsLazyOrder(history) {
			t.Fatalf("no order is found for %+v", history)
		}
	}
}

func TestLazyOrderIsFoundOnlyIfThereIsOne(t *testing.T) {
	rules := historyRules{model: KeyValueModel()}
	rng := rand.New(rand.NewPCG(1, 2))
	illegal := 0
	for range 2000 {
		history := storeHistory(rng, 14, 3)
		if spoilt := &history[rng.IntN(len(history))]; spoilt.Input == (Get{}) && !isOpen(*spoilt) {
			spoilt.Output = rng.IntN(len(history))
		}
		legal := porcupine.CheckOperations(KeyValueModel(), history)
		illegal += one(!legal)
		if !legal && rules.findsLazyOrder(history) {
			t.Fatalf("an order is found for %+v", history)
		}
	}
	if illegal < 200 {
		t.Errorf("only %d histories are illegal", illegal)
	}
}
