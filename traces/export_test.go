package traces

// InFlightAfter lists the texts of the messages that are on their way after a step, by their sends and arrivals.
func (t *Trace) InFlightAfter(step int) (texts []string) {
	counted := map[[2]int]bool{} // copies share their send
	for _, m := range t.messages() {
		if send := [2]int{m.Sent, m.sentNote}; m.Sent <= step && (m.Ended == inFlight || m.Ended > step) && !counted[send] {
			texts, counted[send] = append(texts, m.Text), !m.Notice
		}
	}
	return texts
}

// Journeys gives the steps in which each message was sent and ended.
func (t *Trace) Journeys() (steps [][2]int) {
	for _, m := range t.messages() {
		steps = append(steps, [2]int{m.Sent, m.Ended})
	}
	return steps
}

// Bystanders lists the steps that are off the causal path.
func (t *Trace) Bystanders() (steps []int) {
	for step, cause := range t.causes(t.messages()) {
		if !cause {
			steps = append(steps, step)
		}
	}
	return steps
}
