package canon

import "testing"

func TestSameNeverMistakesOneValueForAnother(t *testing.T) {
	c := Copier{Schema: NewSchema()}
	all := languageSamples()
	for i, a := range all {
		for j, b := range all {
			if i != j && c.Same(a, b) {
				t.Errorf("%#v is taken for %#v", a, b)
			}
		}
	}
	c.Same(loop(3), loop(3)) // it must return
}

func TestSameSeesAChangeDeepInACopiedValue(t *testing.T) {
	type message struct {
		byPair  map[pair[int]][]string
		byBytes map[[3]byte]*cell
		payload any
	}
	for name, change := range map[string]func(*message){
		"element": func(m *message) { m.byPair[pair[int]{7, 7}][0] = "b" },
		"key": func(m *message) {
			m.byPair[pair[int]{0, 1}] = m.byPair[pair[int]{}]
			delete(m.byPair, pair[int]{})
		},
		"pointer":   func(m *message) { m.byBytes[[3]byte{}].next.n++ },
		"interface": func(m *message) { m.payload.([]byte)[1]++ },
	} {
		m := &message{map[pair[int]][]string{}, map[[3]byte]*cell{{}: {next: &cell{}}}, []byte("ab")}
		for i := range 20 { // so many that the map is hashed
			m.byPair[pair[int]{i, i}] = []string{"a"}
		}
		c := Copier{Schema: NewSchema()}
		copied := c.Copy(m, nil)
		if !c.Same(m, copied) || len(copied.(*message).byPair[pair[int]{7, 7}]) != 1 {
			t.Fatal("a fresh copy differs")
		}
		change(m)
		if c.Same(m, copied) {
			t.Errorf("a change of the %s was not seen", name)
		}
	}
}
