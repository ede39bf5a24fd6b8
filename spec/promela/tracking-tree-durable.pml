/* The rules of include/tree.pml on stable storage, with messages assumed to arrive
   exactly once. A crash ends only the client's request or hold. */
#define KEPT(what) true
#include "include/tree.pml"

inline receives() {
  if
  :: kind == OBJECT && !WAITS(me) -> has[me] = true; releases()
  :: else -> tree_receives()
  fi
}

inline crash() { skip }

inline restart() {
  if
  :: has[me] -> releases()
  :: else
  fi
}

#include "include/graph-steps.pml"
