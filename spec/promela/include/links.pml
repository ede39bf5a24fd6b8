/* FIFO links between NODES nodes. To keep a state small they share one channel,
   sorted by link and by place in the link. A message is a kind and three bytes. */
#ifndef ROOM
#define ROOM 16   /* pan reports a blocked d_step if more messages are in flight */
#endif
#define LINK(from, to) ((from)*NODES + (to))
#define ALL_LINKS (NODES*NODES)

chan net = [ROOM] of { byte, byte, mtype, byte, byte, byte };
byte queued[ALL_LINKS];
byte flying[KINDS];   /* how many of each kind are in flight */

/* Scratch for one step: the node that moves, and the message that it handles. */
hidden byte me, peer, kind, a, b, c;
hidden byte l_, n_, k_, a_, b_, c_;

#define put(link, what, x, y, z) net!!link, queued[link], what, x, y, z; queued[link]++; flying[what]++

/* Moves the head of a link into kind, a, b and c. */
inline take(link) {
  net??eval(link), 0, kind, a, b, c; queued[link]--; flying[kind]--;
  for (n_ : 1 .. queued[link]) {
    net??eval(link), eval(n_), k_, a_, b_, c_;
    net!!link, n_ - 1, k_, a_, b_, c_
  }
}

/* Reads the next message of all, on link l_. After len(net) of these the network is as it was. */
inline survey() { net?l_, n_, k_, a_, b_, c_; net!l_, n_, k_, a_, b_, c_ }

#define CARRIES(link, what) net??[eval(link), _, what, _, _, _]
