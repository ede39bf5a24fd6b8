/* A token that goes round the mobile hosts themselves. The station that gets it
   from one host finds the next. -DPRINTED leaves out every retry. */
#define BOUND (HOSTS - 1)
#define PER_ROUND 1
#define MAY_STAY_AWAY(host) false
#include "include/cellular.pml"
#include "include/search.pml"

/* Between stations, TOKEN(host) names the host that is next. */
inline start() { put(LINK(FIRST_STATION, FIRST_STATION), TOKEN, 0, 0, 0) }

inline host_asks() { line_up(me) }
inline host_finishes() { send(at[me], TOKEN, 0, 0, 0) }
inline host_leaves(off) { send(at[me], LEAVE, off, 0, 0) }
inline host_joins(from_offline) { send(at[me], JOIN, from_offline, 0, 0) }

inline host_receives() {
  new_round_if(me == 0);
  if
  :: WAITS(me) -> grant(me)
  :: else -> host_finishes()
  fi
}

inline pass_to(host) {
  if
  :: listed[AT(me, host)] -> send_down(host, TOKEN, 0)
  :: else -> search(host, FIRST_STATION, LAST_STATION)
  fi
}

inline search_ended(host, station) {
  if
  :: station == NOBODY -> pass_to(host)
  :: else -> send(station, TOKEN, host, 0, 0)
  fi
}

#ifdef PRINTED
inline forwarded(host) { send_down(host, TOKEN, 0) }
inline unreceived(host) { skip }
#else
inline forwarded(host) { pass_to(host) }
inline unreceived(host) { pass_to(host) }
#endif

inline fixed_receives() {
  if
  :: kind == TOKEN && IS_HOST(peer) -> a = (peer + 1) % HOSTS; pass_to(a)
  :: kind == TOKEN && peer == me -> pass_to(a)
  :: kind == TOKEN && peer != me && !IS_HOST(peer) -> forwarded(a)
  :: kind == QUERY || kind == ANSWER -> search_receives()
  :: else
  fi
}

inline invariants() { count_tokens(flying[TOKEN]) }

#include "include/cellular-steps.pml"
