/* The scheme of tracking-dag as printed. Nothing is durable, and the sender of the
   object keeps no copy. A link that recovers points at the end that has held the
   object more often. A restarted node asks its neighbours which way its edges
   point, and recreates the object if none points away. */
#include "include/graph.pml"

/* POINT: I have the object. HOLDS(count, restarted, my edge points at you). */
mtype = { POINT, HOLDS };

bool has[NODES], asked[NODES];
byte out[NODES], live[NODES], holds[NODES];
byte unheard[NODES];   /* the neighbours that a restarted node has yet to hear from */
chan queue[NODES] = [NODES] of { byte };
hidden byte head, single_sink;

inline boot() {
  for (v : 0 .. NODES-1) { live[me] = live[me] | ADJACENT(me, v) << v }
  has[me] = (me == 0); out[me] = live[me] & ((1 << me) - 1)
}

inline crash() {
  has[me] = false; asked[me] = false; out[me] = 0; holds[me] = 0; unheard[me] = 0;
  do
  :: len(queue[me]) > 0 -> queue[me]?_
  :: else -> break
  od; skip
}

inline restart() { boot(); has[me] = false; unheard[me] = live[me]; live[me] = 0 }

inline enqueue(who) {
  if
  :: queue[me]??[eval(who)]
  :: else -> queue[me]!who
  fi
}

inline asks() { enqueue(me) }
inline releases() { skip }

inline receives() {
  if
  :: kind == REQUEST -> enqueue(peer)
  :: kind == OBJECT ->
     has[me] = true; asked[me] = false; out[me] = 0; holds[me]++;
     for (v : 0 .. NODES-1) {
       if
       :: IN(live[me], v) && v != peer -> send(v, POINT, 0, 0, 0)
       :: else
       fi
     }
  :: kind == POINT -> ADD(out[me], peer)
  :: kind == DOWN -> REMOVE(live[me], peer); asked[me] = false
  :: kind == UP -> ADD(live[me], peer); send(peer, HOLDS, holds[me], IN(unheard[me], peer), IN(out[me], peer))
  :: kind == HOLDS && IN(unheard[me], peer) ->
     REMOVE(out[me], peer); out[me] = out[me] | (!c) << peer;
     REMOVE(unheard[me], peer); has[me] = !unheard[me] && !out[me]
  :: kind == HOLDS && !IN(unheard[me], peer) && !b && a != holds[me] ->
     REMOVE(out[me], peer); out[me] = out[me] | (a > holds[me]) << peer
  :: else
  fi
}

inline settle() {
  if
  :: has[me] && phase[me] != HOLDING && len(queue[me]) > 0 ->
     queue[me]?head;
     if
     :: head == me -> grant(me)
     :: else -> has[me] = false; ADD(out[me], head); send(head, OBJECT, 0, 0, 0)
     fi
  :: else
  fi
}

#define MAY_TURN_TO(node, v) (!has[node] && !asked[node] && !unheard[node] && len(queue[node]) > 0 && IN(out[node] & live[node], v))
inline turn_to(neighbour) { asked[me] = true; send(neighbour, REQUEST, 0, 0, 0) }

/* The paper promises both only once every fault is over and every message read. */
inline invariants() {
  w = len(net); sum = 0;
  for (u : 0 .. ALL_LINKS-1) { w = w + cut[u] + down[u % NODES] }
  v = 0;
  for (u : 0 .. NODES-1) { sum = sum + has[u]; v = v + !out[u]; ALWAYS(single_sink, w > 0 || has[u] == !out[u]) }
  ALWAYS(single_sink, w > 0 || v == 1);
  ALWAYS(one_token, w > 0 || sum == 1)
}

#include "include/graph-steps.pml"
