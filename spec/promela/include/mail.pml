/* What the receiver's application is promised of the messages 1, 2, ... from one sender. */
byte submitted, delivered;
byte seen;   /* the set of those delivered */
hidden byte at_most_once, in_order, linearizable, nothing_lost, delivery;

#define SEEN(number) ((seen >> (number)) & 1)

inline deliver(number) {
  SOMETIMES(delivery, true);
  ALWAYS(at_most_once, !SEEN(number));
  ALWAYS(in_order, SEEN(number) || number == delivered + 1);
  ALWAYS(linearizable, number == delivered + 1 && number <= submitted);   /* the head of a queue that is not empty */
  delivered = delivered + !SEEN(number); seen = seen | 1 << number
}
