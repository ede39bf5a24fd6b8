/* One member writes REQUESTS messages to another, directly or through a name server
   and its backup. With -DZONES=2 the sender reaches those servers only through a relay.
   The directory holds the receiver's entry alone. Of credentials there is one bit:
   whether a record is forged.

   Every record ever sent may arrive at any time, any number of times, or never.
   Sending early is allowed, so after each step every node sends all that it can.
   In a fair run, a record that would be sent again and again arrives. */
#ifndef REQUESTS
#define REQUESTS 1
#endif
#ifndef ZONES
#define ZONES 1
#endif
#ifndef NODE_FAILURES
#define NODE_FAILURES 1
#endif
#ifndef MOVES
#define MOVES 0
#endif
#ifndef DISCONNECTS
#define DISCONNECTS 0
#endif
#ifndef FALSE_ALARMS
#define FALSE_ALARMS 0
#endif
#include "include/claims.pml"
#include "include/mail.pml"

/* The servers are nodes 0 and 1. */
#define SENDER 2
#define RECEIVER 3
#define RELAY 4
#define OTHER_HOST 5   /* may have any address that the receiver had */
#define RELAYED (ZONES > 1)
#define MAX(x, y) ((x) > (y) -> (x) : (y))
#define MIN(x, y) ((x) < (y) -> (x) : (y))
#define RAISE(counter, x) counter = MAX(counter, x)

/* ENTRY(entry), DATA(number, addressee), ACK(delivered), STORE(number, acked),
   STATUS(done, safe), COPY(number), HAVE(boot, the peer's boot, done, held) */
mtype = { ENTRY, DATA, ACK, STORE, STATUS, COPY, HAVE };
hidden byte kind, to, a, b, c, d, resent, forged, r, s, n, mirrored;

/* The set of records ever sent, greatest first, in four bits a field. pan reports an overflow. */
#define ROOM 48
int sent[ROOM];
hidden int record, smaller;
hidden byte slot;
#define FIELD(packed, i) ((packed >> 4*i) & 15)

inline unpack(packed) {
  kind = FIELD(packed, 5); to = FIELD(packed, 4); a = FIELD(packed, 3); b = FIELD(packed, 2); c = FIELD(packed, 1); d = FIELD(packed, 0);
  resent = false
}

/* An entry is twice its epoch, plus 1 if it is off, so the greater one wins. */
#define IS_ACTIVE(e) ((e) % 2 == 0)
#define UNKNOWN 1
#define AT_STRANGER 14   /* later than any true entry */
byte entry[5] = 2;

bool online = true;     /* the receiver. Nothing is promised to it while it is away. */
byte attached_as = 2;   /* its first entry at its present address */
#define FINDS_RECEIVER(node) (online && IS_ACTIVE(entry[node]) && entry[node] >= attached_as)

byte acked, safe;   /* the sender's */
#define ACCEPTED MAX(acked, safe)

bool up[2] = true, recovered[2] = true;
byte boot[2] = 1, peer_boot[2] = 1, done_[2], held[2], peer_held[2];
byte queue[2];   /* a set of numbers */
#define QUEUED(server, number) ((queue[server] >> number) & 1)

/* Each member keeps to one live server. Where they can, the two use different ones. */
#define SENDERS_SERVER (up[0] -> 0 : 1)
#define RECEIVERS_SERVER (up[1] -> 1 : 0)
#define SENDERS_SIDE (RELAYED -> RELAY : SENDER)

byte failures_left = NODE_FAILURES, moves_left = MOVES, disconnects_left = DISCONNECTS, false_alarms_left = FALSE_ALARMS;

#define CLIENTS 1
#define FORMS 15
#define RECORDS (FORMS*2*REQUESTS)
#define TASKS 1
#define DUE(t) true
#define AGREES(node) (entry[node] == entry[RECEIVER])
#ifdef DIRECTORY_CONVERGENCE
#define WAITS(client) (online && !(AGREES(SENDER) && (!up[0] || AGREES(0)) && (!up[1] || AGREES(1))))
#else
#define WAITS(client) (online && delivered < submitted)
#endif
#include "include/fairness.pml"

#define RECORD(what, addressee, w, x, y, z, periodic) kind = what; to = addressee; a = w; b = x; c = y; d = z; resent = (periodic)

/* The records that can be sent now, by their form, a server s and a message n. The kind
   is 0 if there is none. resent says that timers, or answers to them, repeat the record. */
inline compose(index) {
  r = index % FORMS; s = index / FORMS % 2; n = index / FORMS / 2 + 1;
  if
  :: r == 0 -> RECORD(ENTRY, s, entry[RECEIVER], 0, 0, 0, online && s == RECEIVERS_SERVER)
  :: r == 1 && up[s] -> RECORD(ENTRY, RECEIVER, entry[s], 0, 0, 0, s == RECEIVERS_SERVER)
  :: r == 2 && up[s] -> RECORD(ENTRY, 1 - s, entry[s], 0, 0, 0, true)
  :: r == 3 && up[s] -> RECORD(ENTRY, SENDERS_SIDE, entry[s], 0, 0, 0, s == SENDERS_SERVER)
  :: r == 4 -> RECORD(ENTRY, s, entry[SENDERS_SIDE], 0, 0, 0, s == SENDERS_SERVER)
  :: r == 5 && RELAYED -> RECORD(ENTRY, SENDER, entry[RELAY], 0, 0, 0, true)
  :: r == 6 && RELAYED -> RECORD(ENTRY, RELAY, entry[SENDER], 0, 0, 0, true)
  :: r == 7 && n > ACCEPTED && n <= submitted && IS_ACTIVE(entry[SENDER]) -> RECORD(DATA, RECEIVER, n, RECEIVER, 0, 0, false)
  :: r == 8 -> RECORD(ACK, SENDER, delivered, 0, 0, 0, false)
  :: r == 9 && n > ACCEPTED && n <= submitted -> RECORD(STORE, (RELAYED -> RELAY : s), n, acked, 0, 0, s == SENDERS_SERVER)
  :: r == 10 && up[s] ->
     RECORD(STATUS, SENDERS_SIDE, done_[s], MIN(held[s], peer_held[s]), 0, 0, s == SENDERS_SERVER && submitted > ACCEPTED)
  :: r == 11 && QUEUED(s, n) && IS_ACTIVE(entry[s]) -> RECORD(DATA, RECEIVER, n, RECEIVER, 0, 0, FINDS_RECEIVER(s))
  :: r == 12 -> RECORD(ACK, s, delivered, 0, 0, 0, queue[s] && FINDS_RECEIVER(s))
  :: r == 13 && QUEUED(s, n) -> RECORD(COPY, 1 - s, n, 0, 0, 0, true)
  :: r == 14 && up[s] -> RECORD(HAVE, 1 - s, boot[s], peer_boot[s], done_[s], held[s], true)
  :: else -> kind = 0; resent = false
  fi
}

inline send() {
  record = (kind -> kind << 20 | to << 16 | a << 12 | b << 8 | c << 4 | d : 0); slot = 0;
  do
  :: !record || sent[slot] == record -> break
  :: record && sent[slot] > record -> slot++
  :: else -> smaller = sent[slot]; sent[slot] = record; record = smaller
  od; skip
}

inline server_receives() {
  RAISE(done_[to], (kind == STORE -> b : (kind == ACK -> a : (kind == HAVE -> c : 0))));
  queue[to] = (queue[to] | (kind == STORE || kind == COPY) << a) & ~((2 << done_[to]) - 1);
  held[to] = done_[to];
  do
  :: QUEUED(to, (held[to] + 1)) -> held[to]++
  :: else -> break
  od;
  if
  :: kind == HAVE && a > peer_boot[to] -> peer_boot[to] = a; peer_held[to] = 0
  :: else
  fi;
  if
  :: kind == HAVE && a == peer_boot[to] && b == boot[to] -> RAISE(peer_held[to], d); recovered[to] = recovered[to] || d <= held[to]
  :: else
  fi
}

/* The relay passes a record on. If it is one that gets through, it goes all the way. */
inline receive() {
  if
  :: to == RELAY && kind == STATUS -> to = SENDER; send()
  :: to == RELAY && kind == STORE -> to = 1 - SENDERS_SERVER; send(); to = 1 - to; send()
  :: else -> resent = true
  fi;
  if
  :: forged || !resent || to < 2 && !up[to] || to == RECEIVER && !online
  :: else ->
     if
     :: kind == ENTRY -> RAISE(entry[to], a); entry[to] = entry[to] + (to == RECEIVER && !IS_ACTIVE(entry[to]))
     :: kind == DATA && b == to && a == delivered + 1 -> ALWAYS(addressee_only, to == RECEIVER); deliver(a)
     :: kind != ENTRY && to == SENDER -> RAISE(acked, a); RAISE(safe, b)
     :: kind != ENTRY && to < 2 -> server_receives()
     :: else
     fi
  fi
}

hidden byte index_, addressee_only, admission;

inline finish(task) {
  for (index_ : 0 .. RECORDS-1) { compose(index_); send() }
  ALWAYS(nothing_lost, acked <= delivered && done_[0] <= delivered && done_[1] <= delivered);
  ALWAYS(admission, entry[0] != AT_STRANGER && entry[1] != AT_STRANGER);
  for (n : delivered + 1 .. ACCEPTED) {
    ALWAYS(nothing_lost, QUEUED(0, n) || QUEUED(1, n));
    for (s : 0 .. 1) { ALWAYS(mirrored, !recovered[s] || QUEUED(s, n)) }
  }
  took(task)
}

/* Any record that was ever sent. One meant for the receiver may find another host. */
#define MY_SLOT (_pid % ROOM)
active [ROOM] proctype network() {
  do
  :: d_step { sent[MY_SLOT] -> unpack(sent[MY_SLOT]); receive(); finish(UNFAIR) }
  :: d_step { FIELD(sent[MY_SLOT], 5) == DATA -> unpack(sent[MY_SLOT]); to = OTHER_HOST; receive(); finish(UNFAIR) }
  od
}

/* The one fair task: every repeated record arrives. Once faults stop the nodes' states
   only grow, so it does not matter that they all arrive in one step. */
#ifdef LIVENESS
active proctype repeats() {
  do
  :: d_step { watched != NOBODY ->
       for (index_ : 0 .. RECORDS-1) {
         compose(index_);
         if
         :: resent -> receive()
         :: else
         fi
       }
       finish(0) }
  od
}
#endif

/* A crash of the receiver is a move, since all that it has is durable. It may quit as it goes. */
active proctype members() {
  do
  :: atomic {
       if
       :: submitted < REQUESTS -> submitted++
       :: online && (moves_left || failures_left || disconnects_left) ->
          if
          :: moves_left -> moves_left--
          :: failures_left -> failures_left--
          :: disconnects_left -> disconnects_left--
          :: disconnects_left -> disconnects_left--; entry[RECEIVER]++
          fi;
          online = false
       :: !online -> online = true; entry[RECEIVER] = entry[RECEIVER] / 2*2 + 2; attached_as = entry[RECEIVER]
       fi;
       d_step { finish(UNFAIR) } }
  od
}

/* A server crashes only while the other is recovered, and need not restart. */
#define ME (_pid % 2)
active [2] proctype server() {
  do
  :: atomic {
       if
       :: up[ME] && recovered[1 - ME] && failures_left ->
          failures_left--; up[ME] = false; recovered[ME] = false;
          entry[ME] = UNKNOWN; peer_boot[ME] = 0; done_[ME] = 0; held[ME] = 0; peer_held[ME] = 0; queue[ME] = 0
       :: !up[ME] -> up[ME] = true; boot[ME]++
       :: IS_ACTIVE(entry[ME]) && (!online || entry[ME] < entry[RECEIVER]) -> entry[ME]++
       :: IS_ACTIVE(entry[ME]) && online && AGREES(ME) && false_alarms_left -> false_alarms_left--; entry[ME]++
       fi;
       d_step { finish(UNFAIR) } }
  od
}

/* A stranger tries to divert the receiver's mail, to write to it, and to have its mail thrown away. */
inline forge(what, addressee, w, x) {
  RECORD(what, addressee, w, x, 0, 0, false); forged = true; receive(); forged = false; finish(UNFAIR)
}

active proctype stranger() {
  do
  :: d_step { forge(ENTRY, 0, AT_STRANGER, 0) }
  :: d_step { forge(ENTRY, 1, AT_STRANGER, 0) }
  :: d_step { forge(DATA, RECEIVER, 1, RECEIVER) }
  :: d_step { forge(ACK, SENDER, 1, 0) }
  od
}
