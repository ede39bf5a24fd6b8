/* A token ring of proxies that are told of moves between areas, and search within
   one. -DPRINTED also compares a host's area with the one where it asked, and
   serves the request queue, which it has just emptied. */
#ifndef AREAS
#define AREAS 2
#endif
#define PROXIES AREAS
#define RING AREAS
#define FIRST_OWNER (LAST_STATION + 1)
#ifdef PRINTED
#define SERVED_QUEUE REQUEST_QUEUE
#endif
#include "include/ring.pml"
#include "include/records.pml"

#define AREA_SIZE (STATIONS / AREAS)
#define PROXY_OF(station) (FIRST_OWNER + (station - FIRST_STATION) / AREA_SIZE)
#define AREA_START (FIRST_STATION + (me - FIRST_OWNER)*AREA_SIZE)

mtype = { SEEK };   /* SEEK(host, owner): find the host in your area, and lend it the token */

byte last_area[HOSTS];     /* of a host that is between cells */
byte seeking_for[NODES];   /* the owner that a proxy is searching for */

inline host_asks() { asked_at[me] = PROXY_OF(at[me]); send(at[me], REQUEST, me, stay[me], 0) }
inline host_leaves(off) { last_area[me] = PROXY_OF(at[me]); send(at[me], LEAVE, 0, 0, 0) }

inline host_joins(from_offline) {
  stay[me]++;
#ifdef PRINTED
  last_area[me] = asked_at[me];
#endif
  send(at[me], JOIN, OWNER_TO_INFORM, last_area[me], stay[me]);
  last_area[me] = 0
}

inline lend(host) { send(location[AT(me, host)], SEEK, host, me, 0) }

inline search_ended(host, station) {
  if
  :: station == NOBODY -> miss(host, seeking_for[me])
  :: else -> send(station, LOAN, host, seeking_for[me], 0)
  fi;
  seeking_for[me] = 0
}

inline fixed_receives() {
  if
  :: kind == REQUEST && IS_HOST(peer) -> send(PROXY_OF(me), REQUEST, a, b, 0)
  :: kind == REQUEST && !IS_HOST(peer) -> record(a, me, b); enqueue(a)
  :: kind == JOIN && a != NOBODY && b != PROXY_OF(me) -> send(a, INFORM, peer, PROXY_OF(me), c)
  :: kind == INFORM -> record(a, b, c)
  :: kind == SEEK -> seeking_for[me] = b; search(a, AREA_START, AREA_START + AREA_SIZE - 1)
  :: kind == QUERY || kind == ANSWER -> search_receives()
  :: else -> ring_receives()
  fi
}

inline invariants() { count_tokens(TOKENS_IN_FLIGHT + flying[SEEK]) }

#include "include/cellular-steps.pml"
