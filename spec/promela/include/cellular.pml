/* Mobile hosts in the cells of stations. The hosts are the first nodes, then come
   the stations and any proxies. cellular-steps.pml has the steps.

   A downlink delivers nothing while the station has an unread LEAVE from that
   host. When it reads the LEAVE, the downlink holds the unreceived suffix. */
#ifndef STATIONS
#define STATIONS 2
#endif
#ifndef HOSTS
#define HOSTS 2
#endif
#ifndef MOVES
#define MOVES 1
#endif
#ifndef DISCONNECTS
#define DISCONNECTS 0
#endif
#ifndef PROXIES
#define PROXIES 0
#endif
#include "claims.pml"
#if MOVES == ENDLESS || DISCONNECTS == ENDLESS || DOZES || NODE_FAILURES || LINK_FAILURES || defined(PRINTED) && DISCONNECTS
#error only finitely many moves are modelled, and disconnections only for the repaired rules
#endif

#define CLIENTS HOSTS
#define NODES (HOSTS + STATIONS + PROXIES)
#define FIRST_STATION HOSTS
#define LAST_STATION (HOSTS + STATIONS - 1)
#define IS_HOST(node) (node < HOSTS)
#define KINDS 16
mtype = { JOIN, LEAVE, TOKEN };
#include "links.pml"
#include "lock.pml"

#define UNPLACED 253
#define MOVING 254
#define OFFLINE 255
#define IN_CELL(host) (at[host] < UNPLACED)
#define AT(node, host) ((node - HOSTS)*HOSTS + host)   /* indexes what a fixed node knows of a host */
#define PAIRS ((NODES - HOSTS)*HOSTS)

byte at[HOSTS] = UNPLACED;
bool owes[HOSTS];   /* it finished outside a cell, and has yet to say so */
bool listed[PAIRS];
byte moves_left = MOVES, disconnects_left = DISCONNECTS;
hidden byte h, s, sum;

#define send(to, what, x, y, z) put(LINK(me, to), what, x, y, z)

inline send_down(host, what, x) {
  if
  :: listed[AT(me, host)] -> send(host, what, x, 0, 0)
  :: else
  fi
}
