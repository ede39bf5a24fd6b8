/* The steps of a graph or routed network. The algorithm gives them as inlines, for the node `me`:

     boot()  crash()  restart()  asks()  releases()  receives()  invariants()

   Then settle() runs. If it leaves MAY_TURN_TO(me, v) true for some neighbours, the
   step ends in turn_to(way) for any one. With -DSERVICE_DURING_FAULT nothing need recover. */
#ifdef SERVICE_DURING_FAULT
#define RECOVERS false
#else
#define RECOVERS true
#endif
#ifndef MODES
#define MODES 1   /* the kinds of request; asks() finds which in a */
#endif

#define RELEASE(node) (ALL_LINKS + node)   /* or its restart, if it is down */
#define REPAIR(link) (ALL_LINKS + NODES + link)
#define TASKS REPAIR(ALL_LINKS)
#define DELIVERS(l) (queued[l] && (!down[l % NODES] || IS_ROUTED && !KEPT(OBJECT)))
#define OWES(node) (down[node] -> RECOVERS : phase[node] == HOLDING)
#define FROM(link) ((link) / NODES)
#define TO(link) ((link) % NODES)
#define NEEDS_REPAIR(link) (cut[link] && FROM(link) < TO(link))
#define DUE(t) (t < ALL_LINKS -> DELIVERS(t) : (t < REPAIR(0) -> OWES(t - RELEASE(0)) : RECOVERS && NEEDS_REPAIR(t - REPAIR(0))))
#include "fairness.pml"

#define MY_NODE (_pid % NODES)
#define MY_LINK (_pid % ALL_LINKS)

bool booted;
hidden byte fault_in_transit, unread, end_;

inline finish(task) { invariants(); took(task) }

#ifdef MAY_TURN_TO
byte way = NOBODY;

inline choose_way(node, task) {
  if
  :: MAY_TURN_TO(node, 0) -> way = 0
  :: MAY_TURN_TO(node, 1) -> way = 1
  :: MAY_TURN_TO(node, 2) -> way = 2
  :: MAY_TURN_TO(node, 3) -> way = 3
  :: else
  fi;
  d_step {
    if
    :: way != NOBODY -> me = node; turn_to(way); way = NOBODY
    :: else
    fi;
    finish(task) }
}
#else
inline choose_way(node, task) { d_step { finish(task) } }
#endif

/* Empties a link, but for what is KEPT and, if asked, the notices. */
inline lose(link, keep_notices) {
  unread = queued[link];
  do
  :: unread > 0 ->
     unread--; take(link);
     if
     :: KEPT(kind) || keep_notices && (kind == DOWN || kind == UP) -> put(link, kind, a, b, c)
     :: else
     fi
  :: else -> break
  od
}

inline notify(from, to, what) {
  if
  :: !IS_ROUTED && WORKS(from, to) -> put(LINK(from, to), what, 0, 0, 0)
  :: else
  fi
}

inline fault(budget) {
  SPEND(budget); SPEND(faults_left); SOMETIMES(fault_in_transit, flying[OBJECT] > 0);
#ifdef FAIRNESS_BOUND
  for (u : 0 .. NODES-1) { in_line[u] = false }
#endif
}

active [ALL_LINKS] proctype carrier() {
  do
  :: atomic {
       d_step { DELIVERS(MY_LINK) ->
         peer = FROM(MY_LINK); me = TO(MY_LINK); take(MY_LINK);
         if
         :: !down[me] -> receives(); settle()
         :: else
         fi }
       choose_way(TO(MY_LINK), MY_LINK) }
  od
}

#define MY_CALL (_pid / NODES % (MODES + 1))   /* a mode of request, or else a release */
active [NODES*(MODES + 1)] proctype client() {
  do
  :: atomic {
       d_step { (MY_CALL < MODES -> booted && !down[MY_NODE] && MAY_ASK(MY_NODE) : phase[MY_NODE] == HOLDING) ->
         me = MY_NODE; a = MY_CALL;
         if
         :: a < MODES -> ask(me); asks()
         :: else -> phase[me] = IDLE; releases()
         fi;
         settle() }
       choose_way(MY_NODE, (MY_CALL < MODES) * UNFAIR + (MY_CALL == MODES) * RELEASE(MY_NODE)) }
  od
}

#if NODE_FAILURES
/* On a graph, what a node had sent may or may not be lost when it crashes. */
#define LOSES_SENT (_pid / NODES % 2)
active [2*NODES] proctype node_faults() {
  do
  :: d_step { booted && !down[MY_NODE] && node_failures_left && faults_left ->
       me = MY_NODE; fault(node_failures_left);
#ifndef ROUTED
       for (end_ : 0 .. NODES-1) {
         lose(LINK(end_, me), false);
         if
         :: LOSES_SENT -> lose(LINK(me, end_), true)
         :: else
         fi;
         notify(me, end_, DOWN)
       }
#endif
       down[me] = true; phase[me] = IDLE; line_up(me); crash(); finish(UNFAIR) }
  :: d_step { down[MY_NODE] && !LOSES_SENT ->
       me = MY_NODE; restart(); down[me] = false;
       for (end_ : 0 .. NODES-1) { notify(me, end_, UP); notify(end_, me, UP) }
       finish(RELEASE(me)) }
  od
}
#endif

#if LINK_FAILURES
#define ONE_END FROM(MY_LINK)
#define OTHER_END TO(MY_LINK)
#define BACK LINK(OTHER_END, ONE_END)
active [ALL_LINKS] proctype link_faults() {
  do
  :: d_step { booted && ONE_END < OTHER_END && ADJACENT(ONE_END, OTHER_END) && !cut[MY_LINK] && link_failures_left && faults_left ->
       fault(link_failures_left); lose(MY_LINK, true); lose(BACK, true);
       notify(ONE_END, OTHER_END, DOWN); notify(OTHER_END, ONE_END, DOWN);
       cut[MY_LINK] = true; cut[BACK] = true; finish(UNFAIR) }
  :: d_step { NEEDS_REPAIR(MY_LINK) ->
       cut[MY_LINK] = false; cut[BACK] = false;
       notify(ONE_END, OTHER_END, UP); notify(OTHER_END, ONE_END, UP); finish(REPAIR(MY_LINK)) }
  od
}
#endif

/* SPIN has one state more than the system, the one before this. */
active proctype booting() {
  d_step { for (me : 0 .. NODES-1) { boot() }; booted = true; finish(UNFAIR) }
  false
}
