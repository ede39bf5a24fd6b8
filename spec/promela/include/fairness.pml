/* The claim that no client waits for ever in a weakly fair run, under -DLIVENESS,
   or under -DWAITER=k for client k alone. Run it with `./pan -a`, without -f.

   SPIN's -f is fair to whole processes, and always. Here each link must be served,
   and some steps are owed only in some states. So a model numbers its TASKS, says
   when one is DUE(task) and who WAITS(client), and ends each step with took(task).
   The first WATCHERS process ids are taken. */
#define UNFAIR 255   /* the task of a step that need never happen */

#ifndef STARVES
#define STARVES(client) WAITS(client)
#endif

#ifndef LIVENESS
#define WATCHERS 0
#define took(task) skip
#else

byte watched = NOBODY;   /* a client that has waited ever since it was picked */
byte turn;               /* stays at a task until that is taken or is not due */
bool lap;                /* turn has just passed the last task */

inline took(task) {
  if
  :: watched != NOBODY && STARVES(watched) ->
     do
     :: turn < TASKS && (turn == task || !(DUE(turn))) -> turn++
     :: else -> break
     od;
     lap = (turn == TASKS); turn = turn % TASKS
  :: else -> watched = NOBODY; turn = 0; lap = false
  fi
}

#ifdef WAITER
#define WATCHERS 1
#define SUSPECT WAITER
#else
#define WATCHERS CLIENTS
#define SUSPECT _pid
#endif

/* Picks a waiting client. It also lets a run stay for ever where nothing is due. */
active [WATCHERS] proctype watcher() {
  do
  :: d_step { STARVES(SUSPECT) && (watched == NOBODY || watched == SUSPECT && lap) -> watched = SUSPECT; took(UNFAIR) }
  od
}

ltl nobody_waits_for_ever { ([] <> lap) -> ([] <> (watched == NOBODY)) }

#endif
