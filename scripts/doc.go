// Package scripts holds the scripts that run campaigns on schedulers. Its only Go code is their tests.
package scripts
