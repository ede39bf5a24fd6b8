/* An object found along a tree of pointers that each request turns towards its sender. */
#define ROUTED
#define BOUND (NODES - 2)
#include "graph.pml"

byte parent[NODES], next[NODES] = NOBODY;   /* a root is its own parent */
bool has[NODES], asking[NODES];

inline boot() { parent[me] = 0; next[me] = NOBODY; has[me] = (me == 0); asking[me] = false }
inline settle() { skip }

/* A node whose client has crashed may still be asking. A new request takes that over. */
inline asks() {
  if
  :: has[me] -> grant(me)
  :: !has[me] && !asking[me] -> send(parent[me], REQUEST, me, 0, 0); parent[me] = me
  :: else
  fi;
  asking[me] = true
}

inline releases() {
  asking[me] = false;
  if
  :: next[me] != NOBODY -> has[me] = false; send(next[me], OBJECT, 0, 0, 0); next[me] = NOBODY
  :: else
  fi
}

inline tree_receives() {
  if
  :: kind == OBJECT -> has[me] = true; grant(me)
  :: else ->
     if
     :: parent[me] != me -> send(parent[me], REQUEST, a, 0, 0)
     :: parent[me] == me && asking[me] -> next[me] = a
     :: else -> has[me] = false; send(a, OBJECT, 0, 0, 0)
     fi;
     parent[me] = a
  fi
}

hidden byte group[NODES], places[NODES], edges, n, single_tree, single_queue;

/* Adds an edge, which must join two groups. */
inline join(x, y) {
  ALWAYS(single_tree, group[x] != group[y]);
  edges++; w = group[y];
  for (v : 0 .. NODES-1) { group[v] = (group[v] == w -> group[x] : group[v]) }
}

/* Parents and requests in flight form one tree. A node that waits is in one place: its
   request is in flight, it is some node's next, or the object is on its way to it. */
inline invariants() {
  edges = 0; sum = flying[OBJECT];
  for (u : 0 .. NODES-1) { group[u] = u; places[u] = 0; sum = sum + has[u] }
  ALWAYS(one_token, sum == 1);
  for (n : 1 .. len(net)) {
    survey();
    if
    :: k_ == REQUEST -> places[a_]++; join(a_, l_ % NODES)
    :: else -> places[l_ % NODES]++
    fi
  }
  for (u : 0 .. NODES-1) {
    if
    :: parent[u] != u -> join(u, parent[u])
    :: else -> ALWAYS(single_tree, (has[u] || asking[u]) && next[u] == NOBODY)
    fi;
    for (v : 0 .. NODES-1) { places[u] = places[u] + (next[v] == u) }
    ALWAYS(single_queue, places[u] == (asking[u] && !has[u]));
    v = next[u];
    for (n : 1 .. NODES) {
#ifdef FAIRNESS_BOUND
      if
      :: has[u] && v != NOBODY -> in_line[v] = WAITS(v)
      :: else
      fi;
#endif
      v = (v == NOBODY -> v : next[v])
    }
    ALWAYS(single_queue, v == NOBODY)
  }
  ALWAYS(single_tree, edges == NODES - 1)
}
