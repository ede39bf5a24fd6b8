/* The baseline: node 0 hears every request, and forwards it to the node that asked before. */
#define ROUTED
#include "include/graph.pml"
#if NODE_FAILURES
#error crashes are not modelled
#endif

mtype = { FORWARD };   /* FORWARD(node): give it the object when you are done */

byte last;   /* at the home: who will have the object once all requests are served */
byte next[NODES] = NOBODY;
bool has[NODES];

inline boot() { has[me] = (me == 0) }
inline releases() { skip }

inline asks() {
  if
  :: has[me] -> grant(me)
  :: else -> send(0, REQUEST, 0, 0, 0)
  fi
}

inline receives() {
  if
  :: kind == REQUEST -> send(last, FORWARD, peer, 0, 0); last = peer
  :: kind == FORWARD -> next[me] = a
  :: kind == OBJECT -> has[me] = true; grant(me)
  fi
}

inline settle() {
  if
  :: has[me] && phase[me] == IDLE && next[me] != NOBODY -> has[me] = false; send(next[me], OBJECT, 0, 0, 0); next[me] = NOBODY
  :: else
  fi
}

inline invariants() {
  sum = flying[OBJECT];
  for (u : 0 .. NODES-1) { sum = sum + has[u] }
  ALWAYS(one_token, sum == 1)
}

#include "include/graph-steps.pml"
