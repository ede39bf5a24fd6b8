/* What the rings of stations or proxies share. RING nodes from FIRST_OWNER pass a
   token round. Each lends it to the hosts that had asked there when it came.
   The strategy defines lend(host), and passes its other messages to ring_receives(). */
#define NONE 0
#define PER_TRAVERSAL 1
#define CUMULATIVE 2
#ifndef FAIRNESS
#define FAIRNESS NONE
#endif

#if FAIRNESS == NONE
#define BOUND ((HOSTS - 1)*RING)
#elif FAIRNESS == PER_TRAVERSAL
#define BOUND (2*(HOSTS - 1))
#define PER_ROUND 1
#define CREDIT 1
#else
#define BOUND ((HOSTS - 1)*(2*RING - 1))
#define PER_ROUND RING
#define CREDIT (2*RING)   /* the scheme has no such limit, so runs that save up more are left out */
#endif

#define MAY_STAY_AWAY(host) (host != watched && phase[host] != HOLDING)
#include "cellular.pml"
#include "search.pml"

mtype = { REQUEST, LOAN, RETURN, MISS };   /* LOAN(host, owner), RETURN(owner, host), MISS(host) */

chan request_queue[RING] = [HOSTS] of { byte };
chan grant_queue[RING] = [HOSTS] of { byte };
#define REQUEST_QUEUE request_queue[me - FIRST_OWNER]
#define GRANT_QUEUE grant_queue[me - FIRST_OWNER]

byte stay[HOSTS] = 1;   /* numbers a host's visits to cells */
byte lender[HOSTS];     /* whom the host must give the token back to */

/* The token's count of traversals less the host's count of accesses, up to CREDIT. */
byte credit[HOSTS] = (FAIRNESS == NONE);
hidden byte within_allowance;

inline start() { put(LINK(FIRST_OWNER, FIRST_OWNER), TOKEN, 0, 0, 0) }

inline host_receives() {
  ALWAYS(within_allowance, credit[me] > 0);
  lender[me] = a; credit[me] = credit[me] - (FAIRNESS != NONE && credit[me] > 0); grant(me)
}

inline host_finishes() { send(at[me], RETURN, lender[me], me, 0); lender[me] = 0 }

inline enqueue(host) { REQUEST_QUEUE!host; line_up(host) }

#ifdef PRINTED
inline miss(host, owner) { skip }
#else
inline miss(host, owner) { send(owner, MISS, host, 0, 0) }
#endif

inline unreceived(host) { miss(host, a) }

inline token_arrives() {
#if FAIRNESS != NONE
  new_round_if(me == FIRST_OWNER);
  for (h : 0 .. HOSTS-1) { credit[h] = credit[h] + (me == FIRST_OWNER && credit[h] < CREDIT) }
#endif
  sum = len(REQUEST_QUEUE);
  for (s : 1 .. sum) {
    REQUEST_QUEUE?h;
    if
    :: credit[h] -> GRANT_QUEUE!h
    :: else -> REQUEST_QUEUE!h
    fi
  }
}

#ifndef SERVED_QUEUE
#define SERVED_QUEUE GRANT_QUEUE
#endif

inline serve() {
  if
  :: len(SERVED_QUEUE) > 0 -> SERVED_QUEUE?h; lend(h)
  :: else -> send(FIRST_OWNER + (me - FIRST_OWNER + 1) % RING, TOKEN, 0, 0, 0)
  fi
}

inline ring_receives() {
  if
  :: kind == TOKEN -> token_arrives(); serve()
  :: kind == LOAN && listed[AT(me, a)] -> send_down(a, LOAN, b)
  :: kind == LOAN && !listed[AT(me, a)] -> miss(a, b)
  :: kind == RETURN && IS_HOST(peer) -> send(a, RETURN, a, b, 0)
  :: kind == RETURN && !IS_HOST(peer) -> serve()
  :: kind == MISS -> enqueue(a); serve()
  :: else
  fi
}

#define TOKENS_IN_FLIGHT (flying[TOKEN] + flying[LOAN] + flying[RETURN] + flying[MISS])
