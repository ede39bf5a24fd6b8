/* Where each owner believes each host to be. News from an earlier stay is ignored.
   As printed there are no stays, and an inform changes only a queued request. */
mtype = { INFORM };   /* INFORM(host, location, stay) */

byte location[PAIRS], located_in[PAIRS];
byte asked_at[HOSTS];   /* the owner of a host's last request */
#define OWNER_TO_INFORM (WAITS(me) -> asked_at[me] : NOBODY)

inline record(host, where, when) {
  if
#ifdef PRINTED
  :: kind == REQUEST || REQUEST_QUEUE??[eval(host)] -> location[AT(me, host)] = where
#else
  :: when > located_in[AT(me, host)] -> location[AT(me, host)] = where; located_in[AT(me, host)] = when
#endif
  :: else
  fi
}
