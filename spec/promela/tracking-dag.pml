/* An object found along edges that all lead to its holder, on any graph, while
   nodes and links fail. The rules are in include/dag.pml. */
#include "include/dag.pml"

inline crash() { forget() }
inline restart() { announce() }
inline asks() { enqueue(me, 0) }
inline releases() { skip }
inline receives() { dag_receives() }

inline settle() {
  announce(); peek();
  if
  :: !has[me] || phase[me] == HOLDING || head == NOBODY
  :: else ->
     if
     :: head == me -> dequeue(me); grant(me)
     :: else -> hand_over()
     fi
  fi
}

#define MAY_TURN_TO(node, v) (MUST_ASK(node) && IN(out[node], v))
inline turn_to(neighbour) { ask_onward(neighbour) }

#ifdef SERVICE_DURING_FAULT
byte in_reach;   /* the nodes with a working path upwards to an object that is available */
#define STARVES(node) (WAITS(node) && IN(in_reach, node))
#endif

inline invariants() {
  dag_invariants();
#ifdef SERVICE_DURING_FAULT
  in_reach = (owner == keeper -> !down[owner] : WORKS(keeper, owner)) << owner;
  for (n : 0 .. ALL_LINKS*NODES-1) {
    u = n / NODES % NODES; v = n % NODES;
    in_reach = in_reach | (WORKS(u, v) && height[v] > height[u] && IN(in_reach, v)) << u
  }
#endif
#ifdef FAIRNESS_BOUND
  /* A request is in line once each node on its way to the holder is in the next one's queue. */
  for (u : 0 .. NODES-1) {
    v = u;
    for (n : 1 .. NODES) { v = (asked[v] != NOBODY && queue[asked[v]]??[eval(v), _] -> asked[v] : v) }
    in_line[u] = WAITS(u) && (in_line[u] || has[v])
  }
#endif
}

#include "include/graph-steps.pml"
