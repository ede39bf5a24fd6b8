package cellular

import "github.com/roamcheck/roamcheck/spec"

// A span is a run of IDs, from first up to but without end.
type span struct{ first, end spec.ID }

func (s span) size() int           { return int(s.end - s.first) }
func (s span) has(id spec.ID) bool { return s.first <= id && id < s.end }

// after returns an ID's successor in a ring over the span.
func (s span) after(id spec.ID) spec.ID { return s.first + (id+1-s.first)%(s.end-s.first) }

// A layout numbers the fixed nodes: first the stations, then the proxies if there are any.
type layout struct{ stations, proxies spec.ID }

func (l layout) allStations() span { return span{0, l.stations} }

// ring returns the nodes that the token visits.
func (l layout) ring() span {
	if l.proxies == 0 {
		return l.allStations()
	}
	return span{l.stations, l.stations + l.proxies}
}

// lenderOf returns the ring node that takes the requests made at a station.
func (l layout) lenderOf(station spec.ID) spec.ID {
	if l.proxies == 0 {
		return station
	}
	return l.stations + station*l.proxies/l.stations
}

// area returns the stations of a proxy.
func (l layout) area(proxy spec.ID) span {
	start := func(area spec.ID) spec.ID { return (area*l.stations + l.proxies - 1) / l.proxies }
	return span{start(proxy - l.stations), start(proxy - l.stations + 1)}
}
