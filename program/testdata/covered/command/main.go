package main

import (
	"github.com/roamcheck/roamcheck/cli"
	"github.com/roamcheck/roamcheck/program/testdata/covered"
)

func main() { cli.Main(covered.Models()...) }
