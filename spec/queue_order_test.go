package spec

import (
	"math/rand/v2"
	"testing"

	"github.com/anishathalye/porcupine"
)

// queueHistory returns a legal history of five clients. Each call overlaps a few others, and some stay open.
func queueHistory(rng *rand.Rand, length, open int) []porcupine.Operation {
	const apart, never = 4, 1 << 30
	history := make([]porcupine.Operation, length)
	var queue []int
	for i := range history {
		effectAt := int64(apart * (i + 5))
		client := i % 5
		op := porcupine.Operation{ClientId: client, Input: Dequeue{}, Call: effectAt - rng.Int64N(2*apart), Return: effectAt + rng.Int64N(2*apart)}
		isOpen := rng.IntN(length) < open
		hasEffect := !isOpen || rng.IntN(2) == 0
		switch enqueues := rng.IntN(5) < 3; {
		case enqueues:
			value := freshValues*(1+client) + i/5%freshValues
			op.Input = Enqueue{value}
			if hasEffect {
				queue = append(queue, value)
			}
		case hasEffect && len(queue) > 0:
			op.Output = queue[0]
			queue = queue[1:]
		}
		if isOpen {
			op.Output = NoReply{}
			op.Return = never
		}
		history[i] = op
	}
	return history
}

func TestOrdersOfLongQueuesAreFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, open := range []int{0, 3, 10} {
		missed := 0
		for range 200 {
			missed += one(!findsQueueOrder(queueHistory(rng, 300, open)))
		}
		if missed > 0 {
			t.Errorf("with about %d open calls, %d of 200 legal histories get no order", open, missed)
		}
	}
}

func TestOrderOfAQueueIsFoundOnlyIfThereIsOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	illegal := 0
	for range 3000 {
		history := queueHistory(rng, 12, 2)
		spoilt, other := &history[rng.IntN(len(history))], history[rng.IntN(len(history))]
		if !isOpen(*spoilt) && !isOpen(other) {
			spoilt.Output = other.Output
		}
		if enqueue, ok := other.Input.(Enqueue); ok && !isOpen(*spoilt) {
			spoilt.Output = enqueue.Value
		}
		legal := porcupine.CheckOperations(QueueModel(), history)
		illegal += one(!legal)
		if findsQueueOrder(history) && !legal {
			t.Fatalf("an order is found for %+v", history)
		}
	}
	if illegal < 300 {
		t.Errorf("only %d histories are illegal", illegal)
	}
}
