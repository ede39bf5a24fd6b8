/* A search asks each station in its scope whether it lists a host, waits for all
   the answers, and takes the first yes. As printed, only a yes is sent.
   The algorithm defines search_ended(host, station), where station may be NOBODY. */
mtype = { QUERY, ANSWER };

byte unanswered[NODES], found[NODES] = NOBODY;

inline search(host, first, last) {
  for (s : first .. last) {
    if
    :: s != me -> send(s, QUERY, host, 0, 0); unanswered[me]++
    :: else
    fi
  }
}

inline search_receives() {
  if
#ifdef PRINTED
  :: kind == QUERY && !listed[AT(me, a)]
  :: kind == ANSWER && !unanswered[me]
  :: kind == ANSWER && unanswered[me] -> unanswered[me] = 0; search_ended(a, peer)
#else
  :: kind == ANSWER ->
     found[me] = (b && found[me] == NOBODY -> peer : found[me]); unanswered[me]--;
     if
     :: !unanswered[me] -> b = found[me]; found[me] = NOBODY; search_ended(a, b)
     :: else
     fi
#endif
  :: else -> send(peer, ANSWER, a, listed[AT(me, a)], 0)
  fi
}

hidden byte one_token;

/* The token is in flight, or with a host, or with a node that is searching. */
inline count_tokens(in_flight) {
  sum = in_flight;
  for (s : 0 .. NODES-1) { sum = sum + (IS_HOST(s) -> phase[s] == HOLDING || owes[s] : unanswered[s] > 0) }
  ALWAYS(one_token, sum == 1)
}
