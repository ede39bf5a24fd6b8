/* The steps of a cellular network. The algorithm gives them as inlines, for the node `me`:

     start()           sets the system up once the hosts are placed
     host_asks()       host_finishes()       host_receives()
     host_leaves(off)  sends LEAVE           host_joins(from_offline) sends JOIN
     fixed_receives()  unreceived(host)      invariants()

   With -DSERVICE_WHILE_DISCONNECTED an idle host may stay offline for ever. */
#ifdef SERVICE_WHILE_DISCONNECTED
#undef MAY_STAY_AWAY
#define MAY_STAY_AWAY(host) (phase[host] == IDLE)
#endif

#define RELEASE(host) (ALL_LINKS + host)
#define ARRIVAL(host) (ALL_LINKS + HOSTS + host)
#define TASKS (ALL_LINKS + 2*HOSTS)
#define DELIVERS(l) (queued[l] && !(IS_HOST(l % NODES) && CARRIES(LINK(l % NODES, l / NODES), LEAVE)))
#define MUST_ARRIVE(host) (at[host] == MOVING || at[host] == OFFLINE && (owes[host] || !(MAY_STAY_AWAY(host))))
#define DUE(t) (t < ALL_LINKS -> DELIVERS(t) : (t < ARRIVAL(0) -> phase[t - RELEASE(0)] == HOLDING : MUST_ARRIVE(t - ARRIVAL(0))))
#include "fairness.pml"

#define HOST (_pid % HOSTS)

hidden byte idle_host_undisturbed;
hidden byte moves_while_waiting, moves_while_holding, disconnects_while_waiting, disconnects_while_holding;

inline finish(task) { invariants(); took(task) }

inline leave(where) {
  me = HOST; host_leaves((where == OFFLINE)); at[me] = where;
  SOMETIMES(moves_while_waiting, where == MOVING && phase[me] == WAITING);
  SOMETIMES(moves_while_holding, where == MOVING && phase[me] == HOLDING);
  SOMETIMES(disconnects_while_waiting, where == OFFLINE && phase[me] == WAITING);
  SOMETIMES(disconnects_while_holding, where == OFFLINE && phase[me] == HOLDING);
  finish(UNFAIR)
}

/* A message that a fixed node sends to itself is handled in the same step, unless it is the token. */
inline fixed_step() {
  do
  :: if
     :: kind == JOIN || kind == LEAVE -> listed[AT(me, peer)] = (kind == JOIN)
     :: else
     fi;
     fixed_receives();
     do
     :: IS_HOST(peer) && !listed[AT(me, peer)] && queued[LINK(me, peer)] -> take(LINK(me, peer)); unreceived(peer)
     :: else -> break
     od;
     if
     :: queued[LINK(me, me)] && !CARRIES(LINK(me, me), TOKEN) -> peer = me; take(LINK(me, me))
     :: else -> break
     fi
  od; skip
}

#define MY_LINK (_pid % ALL_LINKS)
active [ALL_LINKS] proctype carrier() {
  do
  :: d_step { DELIVERS(MY_LINK) ->
       peer = MY_LINK / NODES; me = MY_LINK % NODES; take(MY_LINK);
       if
       :: IS_HOST(me) -> ALWAYS(idle_host_undisturbed, phase[me] != IDLE); host_receives()
       :: else -> fixed_step()
       fi;
       finish(MY_LINK) }
  od
}

active [HOSTS] proctype mobile() {
  do
  :: d_step { IN_CELL(HOST) && MAY_ASK(HOST) -> me = HOST; ask(me); host_asks(); finish(UNFAIR) }
  :: d_step { phase[HOST] == HOLDING ->
       me = HOST; phase[me] = IDLE;
       if
       :: IN_CELL(me) -> host_finishes()
       :: else -> owes[me] = true
       fi;
       finish(RELEASE(me)) }
  :: d_step { IN_CELL(HOST) && moves_left -> moves_left--; leave(MOVING) }
  :: d_step { IN_CELL(HOST) && disconnects_left -> disconnects_left--; leave(OFFLINE) }
  od
}

#define CELL (FIRST_STATION + _pid / HOSTS % STATIONS)
active [HOSTS*STATIONS] proctype arriving() {
  do
  :: d_step { at[HOST] == MOVING || at[HOST] == OFFLINE ->
       me = HOST; s = at[me]; at[me] = CELL; host_joins((s == OFFLINE));
       if
       :: owes[me] -> owes[me] = false; host_finishes()
       :: else
       fi;
       finish(ARRIVAL(me)) }
  od
}

/* Each host starts in any cell. SPIN thus has one state more, the one before this. */
active proctype placement() {
  byte i, cell;
  atomic {
    for (i : 0 .. HOSTS-1) { select (cell : FIRST_STATION .. LAST_STATION); at[i] = cell; listed[AT(cell, i)] = true }
    d_step { i = 0; cell = 0; start(); finish(UNFAIR) }
  }
  false
}
