// Package bench times roamcheck beside its peers, in one run on one machine. Run it with make bench.
package bench
