/* A token ring of stations that are told of each move of a waiting host.
   -DPRINTED has no misses, and believes every inform for a queued request. */
#define RING STATIONS
#define FIRST_OWNER FIRST_STATION
#include "include/ring.pml"
#include "include/records.pml"

inline host_asks() { asked_at[me] = at[me]; send(at[me], REQUEST, stay[me], 0, 0) }
inline host_leaves(off) { send(at[me], LEAVE, 0, 0, 0) }
inline host_joins(from_offline) { stay[me]++; send(at[me], JOIN, OWNER_TO_INFORM, stay[me], 0) }

inline lend(host) { send(location[AT(me, host)], LOAN, host, me, 0) }

inline fixed_receives() {
  if
  :: kind == REQUEST -> record(peer, me, a); enqueue(peer)
  :: kind == JOIN && a != NOBODY -> send(a, INFORM, peer, me, b)
  :: kind == INFORM -> record(a, b, c)
  :: else -> ring_receives()
  fi
}

inline invariants() { count_tokens(TOKENS_IN_FLIGHT) }

#include "include/cellular-steps.pml"
