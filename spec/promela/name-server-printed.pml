/* The name server as printed, with no loss and no crash. One member writes one message
   to another, which may quit or vanish and come back at either of two addresses.
   The sender times out only while nothing is on its way to a node. */
#ifndef DISCONNECTS
#define DISCONNECTS 1
#endif
#ifndef TRIES
#define TRIES 1
#endif
#if REQUESTS > 1 || MOVES || NODE_FAILURES || DROPS || DUPLICATES || LINK_FAILURES
#error only one message and disconnections are modelled
#endif
#include "include/claims.pml"
#include "include/mail.pml"

#define SENDER 0
#define SERVER 1   /* nodes 2 and 3 are the addresses */
#define NODES 4
#define OFF 0
#define KINDS 7
mtype = { JOIN, QUIT, UPDATE, DATA, ACK, STORE };   /* UPDATE(address or OFF), STORE(it did not answer) */
#include "include/links.pml"
#define send(to, what, x) put(LINK(me, to), what, x, 0, 0)

byte address = 2, table = 2, copy = 2;   /* where the receiver is, and where the server and the sender think it is */
byte tries_left;                         /* of DATA, counting the one under way */
bool in_queue;
byte disconnects_left = DISCONNECTS;
hidden byte travelling, carried;

#define CLIENTS 1
#define TIMEOUT ALL_LINKS
#define TASKS (ALL_LINKS + 1)
#define IS_HELD(node) (node < 2 || node == address)
#define DELIVERS(l) (queued[l] && IS_HELD(l % NODES))
#define PARKED(node) (node != address)*(queued[LINK(SENDER, node)] + queued[LINK(SERVER, node)])
#define TIMES_OUT (tries_left && len(net) == PARKED(2) + PARKED(3))
#define DUE(t) (t == TIMEOUT -> TIMES_OUT : DELIVERS(t))
#ifdef DIRECTORY_CONVERGENCE
#define WAITS(client) (address != OFF && (table != address || copy != address))
#else
#define WAITS(client) (address != OFF && delivered < submitted)
#endif
#include "include/fairness.pml"

inline finish(task) {
  carried = 0;
  for (travelling : 1 .. len(net)) { survey(); carried = carried || k_ == STORE || k_ == DATA && IS_HELD(l_ % NODES) }
  ALWAYS(nothing_lost, delivered == submitted || tries_left || in_queue || carried);
  took(task)
}

inline list(where) { table = where; send(SENDER, UPDATE, where) }

#define MY_LINK (_pid % ALL_LINKS)
active [ALL_LINKS] proctype carrier() {
  do
  :: d_step { DELIVERS(MY_LINK) ->
       peer = MY_LINK / NODES; me = MY_LINK % NODES; take(MY_LINK);
       if
       :: kind == JOIN && in_queue -> list(peer); send(peer, DATA, 0); in_queue = false
       :: kind == JOIN && !in_queue -> list(peer)
       :: kind == QUIT -> list(OFF)
       :: kind == STORE && a -> in_queue = true; list(OFF)
       :: kind == STORE && !a -> in_queue = true
       :: kind == UPDATE -> copy = a
       :: kind == DATA && peer == SENDER -> deliver(1); send(SENDER, ACK, 0)
       :: kind == DATA && peer == SERVER -> deliver(1)
       :: kind == ACK -> tries_left = 0
       fi;
       finish(MY_LINK) }
  od
}

inline try_or_store(silent) {
  me = SENDER;
  if
  :: tries_left && copy != OFF -> send(copy, DATA, 0)
  :: else -> tries_left = 0; send(SERVER, STORE, silent)
  fi
}

active proctype sender() {
  do
  :: d_step { !submitted -> submitted++; tries_left = TRIES; try_or_store(false); finish(UNFAIR) }
  :: d_step { TIMES_OUT -> tries_left--; try_or_store(true); finish(TIMEOUT) }
  od
}

#define MY_ADDRESS (2 + _pid % 2)
active [2] proctype receiver() {
  do
  :: d_step { address == MY_ADDRESS && disconnects_left -> disconnects_left--; address = OFF; finish(UNFAIR) }
  :: d_step { address == MY_ADDRESS && disconnects_left ->
       disconnects_left--; me = address; send(SERVER, QUIT, 0); address = OFF; finish(UNFAIR) }
  :: d_step { address == OFF && !flying[QUIT] -> address = MY_ADDRESS; me = address; send(SERVER, JOIN, 0); finish(UNFAIR) }
  od
}
