package checker

import "sync/atomic"

// A prober looks up a batch of keys in passes, so that the cache misses of each pass overlap.
type prober struct {
	hashes []uint64
	places []uint32 // by key: the first slot that is empty or has its tag
	found  []uint32
	absent []uint32 // in the batch
}

// findAll returns the state of each key in a batch, or nowhere. The list is valid until the next call.
func (p *prober) findAll(s *store, batch []uint64) []uint32 {
	p.guess(s, batch)
	for _, i := range p.absent {
		p.found[i], _ = s.find(batch[int(i)*s.words:][:s.words], p.hashes[i], int(p.places[i]))
	}
	return p.found
}

// insertAll stores the keys of a batch that are new. It returns false if the store is full.
func (p *prober) insertAll(s *store, batch []uint64, c *cursor) bool {
	p.guess(s, batch)
	for _, i := range p.absent {
		if !s.insert(batch[int(i)*s.words:][:s.words], p.hashes[i], int(p.places[i]), c) {
			return false
		}
	}
	return true
}

// guess tries for each key the first slot that may be its own. It lists as absent the keys that are not there.
func (p *prober) guess(s *store, batch []uint64) {
	p.hashes = s.hashAll(p.hashes[:0], batch)
	n := len(p.hashes)
	p.places, p.found, p.absent = resized(p.places, n), resized(p.found, n), resized(p.absent, n)
	s.warm(p.hashes)
	slots, mask, places, found := s.slots.data, s.numberMask, p.places, p.found
	for i, h := range p.hashes {
		place := s.home(h)
		v := atomic.LoadUint32(&slots[place])
		for min(v, (v^uint32(h))&^mask) != 0 && place+1 < len(slots) {
			place++
			v = atomic.LoadUint32(&slots[place])
		}
		places[i], found[i] = uint32(place), v&mask-1
	}
	words, keys, absent := s.words, s.keys.data, p.absent
	n = 0
	for i, state := range found {
		empty := uint32(int32(state) >> 31) // all ones for nowhere, which is compared with state 0
		differs := uint64(empty)
		for w, word := range keys[int(state&^empty)*words:][:words] {
			differs |= word ^ batch[i*words+w]
		}
		absent[n] = uint32(i)
		n += int((differs | -differs) >> 63)
	}
	p.absent = absent[:n]
}
