/* The rules of include/tree.pml, as printed. They are right if no node crashes.
   One that does restarts in its first state. */
#include "include/tree.pml"

inline receives() { tree_receives() }
inline crash() { boot(); has[me] = false }
inline restart() { boot() }

#include "include/graph-steps.pml"
