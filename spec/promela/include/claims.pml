/* Safety properties by name. Each declares `hidden byte name`, which is outside
   the state and lets it be reported once: `./pan -c0` lists all that fail. */
#define ENDLESS 255
#define NOBODY  255

#if defined(WAITER) && !defined(LIVENESS)
#define LIVENESS
#endif

#ifdef BENCHMARK   /* plain assertions: breadth-first search allows nothing hidden */
#define ALWAYS(name, condition) assert(condition)
#elif defined(LIVENESS)
#define ALWAYS(name, condition) skip
#define SOMETIMES(name, condition) skip
#else
#define ALWAYS(name, condition) if :: (condition) || name :: else -> name = true; assert(!name) fi
/* A situation that should be reached. pan prints it if compiled with -DPRINTF. */
#define SOMETIMES(name, condition) if :: (condition) && !name -> name = true; printf(#name); printf(" reached\n") :: else fi
#endif

/* A bound. pan prints each new record, likewise. */
#ifndef BENCHMARK
hidden byte worst;
#endif
#define AT_MOST(name, count, limit) ALWAYS(name, count <= limit); if :: count > worst -> worst = count; printf("worst %d\n", worst) :: else fi
