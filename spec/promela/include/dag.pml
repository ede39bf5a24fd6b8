/* An object found along edges that lead to higher versions, while nodes and links fail.

   -DTERSE says less, as the catalogue's code does. A node tells no neighbour that it
   points at of its way, is silent on a new link until it has a way, and does not
   point at a pending target until that has answered. */
#ifndef TERSE
#define TERSE false
#endif
#ifndef ROOM
#define ROOM 24
#endif
#define BOUND ((NODES - 2)*(FAULTS + 1))
#include "graph.pml"

/* REQUEST(mode), VERSION(version, has a way), OBJECT(version, 1 + mode if it is wanted back, cargo) */
mtype = { VERSION };

/* Durable. */
byte version[NODES];
bool has[NODES];
byte pending[NODES] = NOBODY;   /* the target of a hand-over that is not yet confirmed */
byte cargo[NODES];              /* what travels with the object */

/* Volatile. */
byte live[NODES], out[NODES], asked[NODES] = NOBODY;
bool announced[NODES];          /* whether it last said that it has a way to the object */
chan queue[NODES] = [NODES] of { byte, byte };   /* a neighbour or the node itself, and a mode */

hidden byte head, mode, n, m;

inline boot() {
  version[me] = NODES - me; has[me] = (me == 0); announced[me] = true;
  for (v : 0 .. NODES-1) { live[me] = live[me] | ADJACENT(me, v) << v }
  out[me] = live[me] & ((1 << me) - 1)
}

inline forget() {
  live[me] = 0; out[me] = 0; asked[me] = NOBODY; announced[me] = false;
  do
  :: len(queue[me]) > 0 -> queue[me]?_, _
  :: else -> break
  od
}

/* A repeated request keeps its place. */
inline enqueue(who, how) {
  sum = len(queue[me]);
  for (n : 1 .. sum) { queue[me]?head, m; m = (head == who -> how : m); queue[me]!head, m }
  if
  :: queue[me]??[eval(who), _]
  :: else -> queue[me]!who, how
  fi
}

inline dequeue(who) {
  if
  :: queue[me]??[eval(who), _] -> queue[me]??eval(who), _
  :: else
  fi
}

inline peek() {
  if
  :: len(queue[me]) > 0 -> queue[me]?<head, mode>
  :: else -> head = NOBODY
  fi
}

inline tell_all_but(except, what, x, y) {
  for (v : 0 .. NODES-1) {
    if
    :: IN(live[me], v) && !IN(except, v) -> send(v, what, x, y, 0)
    :: else
    fi
  }
}

inline announce() {
  if
  :: announced[me] != (has[me] || out[me]) -> announced[me] = !announced[me]; tell_all_but(TERSE*out[me], VERSION, version[me], announced[me])
  :: else
  fi
}

inline hand_over() {
  queue[me]?pending[me], _; has[me] = false; ADD(out[me], pending[me]); peek();
  asked[me] = (head == NOBODY -> NOBODY : pending[me]);
  send(pending[me], OBJECT, version[me] + 1, (head != NOBODY)*(1 + mode), cargo[me])
}

#define MUST_ASK(node) (!has[node] && asked[node] == NOBODY && len(queue[node]) > 0)

inline ask_onward(neighbour) { asked[me] = neighbour; peek(); send(neighbour, REQUEST, mode, 0, 0) }

inline drop_edge() { REMOVE(out[me], peer); asked[me] = (asked[me] == peer -> NOBODY : asked[me]) }

inline dag_receives() {
  if
  :: kind == REQUEST -> enqueue(peer, a)
  :: kind == OBJECT && a > version[me] ->
     version[me] = a; cargo[me] = c; has[me] = true; pending[me] = NOBODY;
     out[me] = 0; asked[me] = NOBODY; announced[me] = true;
     tell_all_but(0, VERSION, a, true);
     if
     :: b -> enqueue(peer, b - 1)
     :: else
     fi
  :: kind == VERSION ->
     if
     :: a > version[me] && b -> pending[me] = NOBODY; ADD(out[me], peer)
     :: a > version[me] && !b -> pending[me] = NOBODY; drop_edge()
     :: else
     fi;
     dequeue(peer)
  :: kind == DOWN -> REMOVE(live[me], peer); drop_edge(); dequeue(peer)
  :: kind == UP ->
     ADD(live[me], peer);
     if
     :: announced[me] || !TERSE -> send(peer, VERSION, version[me], announced[me], 0)
     :: else
     fi;
     if
     :: pending[me] == peer -> out[me] = out[me] | (!TERSE) << peer; send(peer, OBJECT, version[me] + 1, 0, cargo[me])
     :: else
     fi
  :: else
  fi
}

/* The owner has the object, or is the target of an open hand-over from the keeper. */
#define OPEN(node) (pending[node] != NOBODY && version[pending[node]] <= version[node])
hidden byte height[NODES], owner, keeper, higher, single_sink, local_views, settled_views;

inline find_owner() {
  sum = 0; owner = 0; keeper = 0;
  for (u : 0 .. NODES-1) { height[u] = version[u] }
  for (u : 0 .. NODES-1) {
    if
    :: has[u] -> owner = u; keeper = u; sum = sum + 1 + OPEN(u)
    :: !has[u] && OPEN(u) -> owner = pending[u]; keeper = u; sum++; height[owner] = version[u] + 1
    :: else
    fi
  }
}

inline dag_invariants() {
  find_owner();
  ALWAYS(one_token, sum == 1);
  sum = len(net);
  for (u : 0 .. ALL_LINKS-1) { sum = sum + cut[u] + down[u % NODES] }
  for (u : 0 .. NODES-1) {
    higher = 0;
    for (v : 0 .. NODES-1) {
      higher = higher | (ADJACENT(u, v) && height[v] > height[u]) << v;
      ALWAYS(single_sink, u == v || height[u] != height[v]);
      ALWAYS(local_views, !IN(out[u], v) || height[v] > version[u])
    }
    ALWAYS(single_sink, (higher == 0) == (u == owner));
    ALWAYS(local_views, asked[u] == NOBODY || IN(out[u], asked[u]));
    ALWAYS(settled_views, sum > 0 || out[u] == higher && pending[u] == NOBODY)
  }
}
