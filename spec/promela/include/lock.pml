/* The CLIENTS of a lock, and what they are promised. Two counts add states, so
   they are kept only on demand: -DFAIRNESS_BOUND holds the grants to others while a client
   is in line to BOUND, and -DGRANTS_PER_ROUND holds one client's grants to PER_ROUND. */
#ifndef REQUESTS
#define REQUESTS ENDLESS
#endif
#ifndef TOTAL_REQUESTS
#define TOTAL_REQUESTS ENDLESS
#endif
#define IDLE 0
#define WAITING 1
#define HOLDING 2

byte phase[CLIENTS], requests_left[CLIENTS] = REQUESTS, total_left = TOTAL_REQUESTS;
hidden byte mutual_exclusion, at_most_one_grant, other;

#define SPEND(budget) budget = budget - (budget != ENDLESS)
#define MAY_ASK(client) (phase[client] == IDLE && requests_left[client] && total_left)
#define WAITS(client) (phase[client] == WAITING)

#ifdef FAIRNESS_BOUND
bool in_line[CLIENTS];
byte passed[CLIENTS];
hidden byte fairness_bound;

inline line_up(client) { in_line[client] = WAITS(client); passed[client] = 0 }

inline overtake(client) {
  line_up(client);
  for (other : 0 .. CLIENTS-1) {
    passed[other] = passed[other] + (in_line[other] && passed[other] <= BOUND);
    AT_MOST(fairness_bound, passed[other], BOUND)
  }
}
#else
#define line_up(client) skip
#define overtake(client) skip
#endif

#ifdef GRANTS_PER_ROUND
byte served[CLIENTS];
hidden byte grants_per_round;

inline count_grant(client) { served[client] = served[client] + (served[client] <= PER_ROUND); AT_MOST(grants_per_round, served[client], PER_ROUND) }
inline new_round_if(starts) { for (other : 0 .. CLIENTS-1) { served[other] = served[other]*!(starts) } }
#else
#define count_grant(client) skip
#define new_round_if(starts) skip
#endif

inline ask(client) { phase[client] = WAITING; SPEND(requests_left[client]); SPEND(total_left) }

inline grant(client) {
  ALWAYS(at_most_one_grant, WAITS(client));
#ifndef SHARED
  for (other : 0 .. CLIENTS-1) { ALWAYS(mutual_exclusion, other == client || phase[other] != HOLDING) }
#endif
  phase[client] = HOLDING;
  overtake(client); count_grant(client)
}
