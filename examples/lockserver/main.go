// Lockserver is a first model: a lock server with a bug, and the same server
// fixed. The program is roamcheck's whole command line for the two.
package main

import "github.com/roamcheck/roamcheck/cli"

func main() { cli.Main(lock, fixedLock) }
