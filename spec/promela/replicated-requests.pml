/* A queue of requests that every station keeps in the same order. With -DPRINTED
   any deliverable entry may be granted, every join carries the host's count,
   and a late final brings its entry back. */
#ifndef REQUESTS
#define REQUESTS 1
#endif
#define MAY_STAY_AWAY(host) false
#include "include/cellular.pml"

/* Each names a host and its count. PROPOSAL and FINAL add a priority. */
mtype = { REQUEST, COPY, PROPOSAL, FINAL, GRANT, RELEASED, DELETE };

/* Entries of priority, host, count and whether it is deliverable, sorted in that order. */
chan queue[STATIONS] = [HOSTS*REQUESTS] of { byte, byte, byte, bool };
#define QUEUE queue[me - FIRST_STATION]
#define IS_QUEUED QUEUE??[_, eval(a), eval(b), _]

byte count[HOSTS];
byte want[PAIRS];   /* the count that a host in the cell waits with, or 0 */
byte proposals[PAIRS], highest[PAIRS];
hidden byte priority_, host_, count_, final_, last, queues_drain;

inline start() { skip }

inline host_asks() { count[me]++; send(at[me], REQUEST, me, count[me], 0) }
inline host_receives() { grant(me) }
inline host_finishes() { send(at[me], RELEASED, me, count[me], 0) }
inline host_leaves(off) { send(at[me], LEAVE, 0, 0, 0) }
inline unreceived(host) { skip }

#ifdef PRINTED
inline host_joins(from_offline) { send(at[me], JOIN, me, count[me], 0) }
#define GRANTABLE(place) true
#define CAN_SETTLE true
#else
inline host_joins(from_offline) { send(at[me], JOIN, me, (WAITS(me) -> count[me] : 0), 0) }
#define GRANTABLE(place) (place == 1)
#define CAN_SETTLE IS_QUEUED
#endif

inline broadcast(what, x, y, z) { for (s : FIRST_STATION .. LAST_STATION) { send(s, what, x, y, z) } }

/* Reads the head of the queue, and puts it back at the tail. */
inline rotate() { QUEUE?priority_, host_, count_, final_; QUEUE!priority_, host_, count_, final_ }

/* A delete removes an entry, and a final puts it in its place. Either may find none. */
inline settle_entry() {
  final_ = (kind == FINAL && CAN_SETTLE);
  if
  :: IS_QUEUED -> QUEUE??_, eval(a), eval(b), _
  :: else
  fi;
  if
  :: final_ -> QUEUE!!c, a, b, true
  :: else
  fi
}

inline fixed_receives() {
  if
  :: kind == JOIN -> want[AT(me, peer)] = b
  :: kind == LEAVE -> want[AT(me, peer)] = 0
  :: kind == REQUEST -> want[AT(me, a)] = b; broadcast(COPY, a, b, 0)
  :: kind == COPY ->
     priority_ = 0; last = len(QUEUE);
     for (s : 1 .. last) { rotate() }
     QUEUE!priority_ + 1, a, b, false; send(peer, PROPOSAL, a, b, priority_ + 1)
  :: kind == PROPOSAL ->
     h = AT(me, a); proposals[h]++; highest[h] = (c > highest[h] -> c : highest[h]);
     if
     :: proposals[h] == STATIONS -> broadcast(FINAL, a, b, highest[h]); proposals[h] = 0; highest[h] = 0
     :: else
     fi
  :: kind == RELEASED -> broadcast(DELETE, a, b, 0)
  :: kind == FINAL || kind == DELETE -> settle_entry()
  fi;
  last = len(QUEUE);
  for (s : 1 .. last) {
    rotate();
    if
    :: GRANTABLE(s) && final_ && want[AT(me, host_)] == count_ -> send_down(host_, GRANT, 0); want[AT(me, host_)] = 0
    :: else
    fi
  }
}

/* The queues are empty once every host is idle and nothing is on its way to a station. */
inline invariants() {
  sum = len(net) - flying[GRANT];
  for (h : 0 .. HOSTS-1) { sum = sum + (phase[h] != IDLE || owes[h]) }
  for (s : 0 .. STATIONS-1) { ALWAYS(queues_drain, sum > 0 || len(queue[s]) == 0) }
}

#include "include/cellular-steps.pml"
