package automata

import "fmt"

// String tells the note as a sentence.
func (n Note) String() string {
	switch n.Kind {
	case Sent:
		return fmt.Sprintf("%s sends %s to %s", n.Node, n.Text, n.Peer)
	case Received:
		return fmt.Sprintf("%s receives %s from %s", n.Node, n.Text, n.Peer)
	case Lost:
		return fmt.Sprintf("%s from %s never reaches %s", n.Text, n.Peer, n.Node)
	case Called:
		return fmt.Sprintf("%s's client calls %s", n.Node, n.Text)
	case Emitted:
		return fmt.Sprintf("%s reports %s", n.Node, n.Text)
	}
	return n.Node + " " + n.Text
}
