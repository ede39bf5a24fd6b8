package syscall

import "sync"

// seededEnvs holds the environment of each node's process that has changed its own.
var seededEnvs sync.Map

func seededEnv() (entries []string, changed bool) {
	own, changed := seededEnvs.Load(SeededProcess())
	entries, _ = own.([]string)
	return entries, changed
}

// seededSetEnv replaces the caller's environment, and reports false if the caller is in no node.
func seededSetEnv(entries []string) bool {
	if SeededProcess() == 0 {
		return false
	}
	seededEnvs.Store(SeededProcess(), entries)
	return true
}

func seededEnvWithout(key string) (entries []string) {
	for _, entry := range Environ() {
		if _, found := seededFind([]string{entry}, key); !found {
			entries = append(entries, entry)
		}
	}
	return entries
}

func seededFind(entries []string, key string) (value string, found bool) {
	for _, entry := range entries {
		if len(entry) > len(key) && entry[len(key)] == '=' && entry[:len(key)] == key {
			return entry[len(key)+1:], true
		}
	}
	return "", false
}
