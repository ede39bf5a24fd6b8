package steps

// whoOf numbers the code that Busy can name, from 1. A guard is the property -1.
func whoOf(property int) uint32 { return uint32(property + 2) }

func (x *Stepper) enter(who uint32) {
	x.calls++
	x.call.Store(uint64(pairOf(x.calls, who)))
}

func (x *Stepper) leave() { x.call.Store(0) }

// Busy names the property or guard that the stepper is running, or returns "". The
// number tells one call from the next. Unlike all other methods, any goroutine may call it.
func (x *Stepper) Busy() (who string, call uint64) {
	call = x.call.Load()
	return x.table.whoIs(pair(call).second()), call
}

func (t *Table) whoIs(who uint32) string {
	switch who {
	case 0:
		return ""
	case whoOf(-1):
		return "a restriction"
	}
	return "the property " + t.System.Properties[who-whoOf(0)].Name
}
