// Roamcheck checks the algorithms of its catalogue. Run it with no argument for help.
package main

import (
	"github.com/roamcheck/roamcheck/cli"
	"github.com/roamcheck/roamcheck/impl"
)

func main() { cli.Main(impl.Catalogue()...) }
