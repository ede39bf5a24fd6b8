/* A primary copy tracked as in tracking-dag, with secondaries for readers that a
   writer recalls. Secondaries and their returns are assumed to arrive exactly once.
   With -DPRINTED a secondary is lent during a write too, and a writer does not wait. */
#ifndef COPIES
#define COPIES 2
#endif
#define READ 0
#define WRITE 1
#define MODES 2
#define SHARED
#define KEPT(what) (what == SECONDARY || what == RETURN)
mtype = { SECONDARY, RETURN, INVALIDATE };   /* SECONDARY(writes), INVALIDATE(floor) */
#include "include/dag.pml"

/* The primary carries the number of secondaries, and that of writes, which stands for its value. */
#define LENT(node) (cargo[node] % COPIES)
#define WRITES(node) (cargo[node] / COPIES)

byte secondary[NODES] = NOBODY;   /* the writes that it has seen */
byte floor_[NODES];               /* secondaries with fewer writes are invalid */
byte owed[NODES];                 /* secondaries dropped here, and not yet returned */
bool writing[NODES], on_secondary[NODES];
byte committed;
hidden byte linearizable, at_most_k_copies, copies_counted;

#ifdef PRINTED
#define MAY_LEND true
#define MAY_WRITE true
#else
#define MAY_LEND (!writing[me])
#define MAY_WRITE (LENT(me) == 0)
#endif

/* If writers are alone, reads are linearizable exactly when each sees the last write. */
inline enter(how, writes) {
  writing[me] = how; grant(me);
  for (other : 0 .. NODES-1) { ALWAYS(mutual_exclusion, other == me || phase[other] != HOLDING || !writing[me] && !writing[other]) }
  ALWAYS(linearizable, writes == committed)
}

inline drop_secondary() { owed[me] = owed[me] + (secondary[me] != NOBODY); secondary[me] = NOBODY }

inline crash() { forget(); drop_secondary(); writing[me] = false; on_secondary[me] = false }

inline asks() {
  if
  :: a == READ && secondary[me] != NOBODY -> on_secondary[me] = true; enter(READ, secondary[me])
  :: else -> enqueue(me, a)
  fi
}

inline releases() {
  cargo[me] = cargo[me] + writing[me]*COPIES; committed = committed + writing[me];
  writing[me] = false; on_secondary[me] = false
}

inline receives() {
  if
  :: kind == SECONDARY ->
     asked[me] = (asked[me] == peer -> NOBODY : asked[me]); peek();
     if
     :: head == NOBODY || mode != READ || has[me] -> owed[me]++
     :: else ->
        dequeue(head);
        if
        :: head == me -> secondary[me] = a; on_secondary[me] = true; enter(READ, a)
        :: else -> send(head, SECONDARY, a, 0, 0)
        fi
     fi
  :: kind == RETURN -> owed[me]++
  :: kind == INVALIDATE && a > floor_[me] -> floor_[me] = a; tell_all_but(1 << peer, INVALIDATE, a, 0)
  :: else -> dag_receives()
  fi;
  if
  :: kind == UP && floor_[me] > 0 -> send(peer, INVALIDATE, floor_[me], 0, 0)
  :: else
  fi
}

inline collect() {
  if
  :: !on_secondary[me] && (has[me] || secondary[me] < floor_[me]) -> drop_secondary()
  :: else
  fi;
  if
  :: has[me] -> cargo[me] = cargo[me] - owed[me]; owed[me] = 0
  :: else
  fi
}

inline restart() { announce(); collect() }

#define IN_USE (phase[me] == HOLDING && !on_secondary[me])

inline settle() {
  announce(); collect();
  do
  :: peek();
     if
     :: has[me] && head != NOBODY && IN_USE && mode == READ && MAY_LEND && LENT(me) < COPIES - 1 ->
        dequeue(head); cargo[me]++; send(head, SECONDARY, WRITES(me), 0, 0)
     :: has[me] && head != NOBODY && !IN_USE && head != me -> hand_over()
     :: has[me] && head == me ->
        if
        :: mode == WRITE && LENT(me) > 0 && floor_[me] <= WRITES(me) ->
           floor_[me] = WRITES(me) + 1; tell_all_but(0, INVALIDATE, floor_[me], 0)
        :: else
        fi;
        if
        :: mode == READ || MAY_WRITE -> dequeue(me); enter(mode, WRITES(me))
        :: else -> break
        fi
     :: else -> break
     fi
  od; skip
}

#define MAY_TURN_TO(node, v) ((MUST_ASK(node) || owed[node] > 0) && IN(out[node], v))

inline turn_to(neighbour) {
  for (n : 1 .. owed[me]) { send(neighbour, RETURN, 0, 0, 0) }
  owed[me] = 0;
  if
  :: MUST_ASK(me) -> ask_onward(neighbour)
  :: else
  fi
}

inline invariants() {
  dag_invariants();
  ALWAYS(one_token, WRITES(keeper) == committed);
  sum = flying[SECONDARY];
  for (u : 0 .. NODES-1) { sum = sum + (secondary[u] != NOBODY) }
  ALWAYS(at_most_k_copies, sum < COPIES);
  for (u : 0 .. NODES-1) { sum = sum + owed[u] }
  ALWAYS(copies_counted, LENT(keeper) == sum + flying[RETURN])
}

#include "include/graph-steps.pml"
