/* A token ring of stations that search for a host that has moved. -DPRINTED has
   no misses and no negative answers. */
#define RING STATIONS
#define FIRST_OWNER FIRST_STATION
#include "include/ring.pml"

mtype = { NOTICE };   /* NOTICE(host, stay): it has reconnected elsewhere */

byte left_from[HOSTS];   /* where a host that is offline disconnected */
bool flag[PAIRS];
byte heard[PAIRS];       /* the stay that last set or cleared the flag */

inline host_asks() { send(at[me], REQUEST, 0, 0, 0) }

inline host_leaves(off) {
  left_from[me] = (off -> at[me] : 0);
  send(at[me], LEAVE, off, (off -> stay[me] : 0), 0)
}

inline host_joins(from_offline) {
  stay[me] = stay[me] + from_offline;   /* only the flags compare stays, so a move need not count */
  send(at[me], JOIN, from_offline, (from_offline -> stay[me] : 0), left_from[me]);
  left_from[me] = 0
}

inline lend(host) {
  if
  :: listed[AT(me, host)] -> send_down(host, LOAN, me)
  :: else -> search(host, FIRST_STATION, LAST_STATION)
  fi
}

inline search_ended(host, station) {
  if
  :: station == NOBODY -> miss(host, me)
  :: else -> send(station, LOAN, host, me, 0)
  fi
}

inline fixed_receives() {
  if
  :: kind == REQUEST -> enqueue(peer)
  :: kind == QUERY || kind == ANSWER -> search_receives()
  :: kind == JOIN && a -> send(c, NOTICE, peer, b, 0)
  :: kind == LEAVE && a && b >= heard[AT(me, peer)] -> flag[AT(me, peer)] = true; heard[AT(me, peer)] = b
  :: kind == NOTICE && b > heard[AT(me, a)] -> flag[AT(me, a)] = false; heard[AT(me, a)] = b
  :: else -> ring_receives()
  fi
}

hidden byte true_flags;

inline invariants() {
  count_tokens(TOKENS_IN_FLIGHT);
  for (h : 0 .. HOSTS-1) {
    for (s : FIRST_STATION .. LAST_STATION) {
      ALWAYS(true_flags, flying[JOIN] || flying[LEAVE] || flying[NOTICE] || flag[AT(s, h)] == (left_from[h] == s))
    }
  }
}

#include "include/cellular-steps.pml"
