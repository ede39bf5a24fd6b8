/* A vote on one meeting. Member 0 organises it and is one of the HOSTS voters. Messages
   arrive once and in order, as the name server promises. A voter may stay silent, and
   one may vote twice. With weights, member 0 has 3 and the others 2. With priority, the last decides. */
#ifndef HOSTS
#define HOSTS 3
#endif
#define EQUAL 1
#define WEIGHTED 2
#define PRIORITY 3
#ifndef SCHEME
#define SCHEME EQUAL
#endif
#define WEIGHT(voter) (SCHEME == WEIGHTED -> 2 + (voter == 0) : (SCHEME == PRIORITY && voter == HOSTS - 1 -> HOSTS : 1))
#include "include/claims.pml"

#define NODES HOSTS
#define KINDS 4
mtype = { PROPOSE, BALLOT, OUTCOME };   /* BALLOT(choice), OUTCOME(result, the ayes, the noes) */
#include "include/links.pml"

#define YES 1
#define NO 2
#define TIE 3
#define IN(set, voter) ((set >> voter) & 1)

bool proposed, closed;
byte ayes, noes;   /* the sets of voters that were counted */
short lead;
bool invited[HOSTS];
bool repeated;
byte first_choice[HOSTS], outcome[HOSTS];
hidden byte v, unheard, yes_sum, no_sum, agreement, counted_once, equals_tally;

#define CLIENTS HOSTS
#define DEADLINE ALL_LINKS
#define TASKS (ALL_LINKS + 1)
#define DUE(t) (t == DEADLINE -> proposed && !closed : queued[t])
#define WAITS(voter) (proposed && !outcome[voter])
#include "include/fairness.pml"

inline tell_all(what, x, y, z) { for (v : 0 .. HOSTS-1) { put(LINK(0, v), what, x, y, z) } }

inline close_vote() { closed = true; a = (lead > 0 -> YES : (lead < 0 -> NO : TIE)); tell_all(OUTCOME, a, ayes, noes) }

inline count_ballot() {
  if
  :: a == YES -> ayes = ayes | 1 << peer; lead = lead + WEIGHT(peer)
  :: a == NO -> noes = noes | 1 << peer; lead = lead - WEIGHT(peer)
  fi;
  unheard = 0;
  for (v : 0 .. HOSTS-1) { unheard = unheard + !IN((ayes | noes), v)*WEIGHT(v) }
  if
  :: unheard == 0 || lead > unheard || -lead > unheard -> close_vote()
  :: else
  fi
}

inline learn() {
  outcome[me] = a; yes_sum = 0; no_sum = 0;
  for (v : 0 .. HOSTS-1) {
    ALWAYS(agreement, !outcome[v] || outcome[v] == a);
    ALWAYS(counted_once, (!IN(b, v) || first_choice[v] == YES) && (!IN(c, v) || first_choice[v] == NO));
    yes_sum = yes_sum + IN(b, v)*WEIGHT(v); no_sum = no_sum + IN(c, v)*WEIGHT(v)
  }
  ALWAYS(equals_tally, (a == YES) == (yes_sum > no_sum) && (a == NO) == (no_sum > yes_sum))
}

#define MY_LINK (_pid % ALL_LINKS)
active [ALL_LINKS] proctype carrier() {
  do
  :: d_step { queued[MY_LINK] ->
       peer = MY_LINK / NODES; me = MY_LINK % NODES; take(MY_LINK);
       if
       :: kind == PROPOSE -> invited[me] = true
       :: kind == BALLOT && !closed && !IN((ayes | noes), peer) -> count_ballot()
       :: kind == OUTCOME -> learn()
       :: else
       fi;
       took(MY_LINK) }
  od
}

active proctype organiser() {
  do
  :: d_step { !proposed -> proposed = true; tell_all(PROPOSE, 0, 0, 0); took(UNFAIR) }
  :: d_step { DUE(DEADLINE) -> close_vote(); took(DEADLINE) }
  od
}

#define ME (_pid % HOSTS)
#define CHOICE (YES + _pid / HOSTS % 2)
active [2*HOSTS] proctype voter() {
  do
  :: d_step { invited[ME] && !outcome[ME] && !(first_choice[ME] && repeated) ->
       repeated = repeated || first_choice[ME]; first_choice[ME] = (first_choice[ME] -> first_choice[ME] : CHOICE);
       put(LINK(ME, 0), BALLOT, CHOICE, 0, 0); took(UNFAIR) }
  od
}
