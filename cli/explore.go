package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/roamcheck/roamcheck/internal/explorer"
	"github.com/roamcheck/roamcheck/spec"
	"github.com/roamcheck/roamcheck/traces"
)

// exploreTime limits each search that the page asks for, unless --time is given.
const exploreTime = time.Minute

func (a *app) explore() *cobra.Command {
	var port int
	cmd := &cobra.Command{
		Use: "explore MODEL|TRACE", Short: "Take a model through steps by hand, in a browser", Args: one("model or trace"),
		Long: `Take a model through steps by hand, in a browser.

Open the address that is printed. The page offers the steps that can happen, shows how
each property stands, and can search or make random runs from any step. Given a trace,
it opens on that run. Only this machine can reach it. Ctrl-C ends it.`,
		Example:           a.examples("explore MODEL --set nodes=3", "explore roamcheck-out/TRACE.json --set node-failures=2"),
		ValidArgsFunction: a.completeModel,
	}
	f := cmd.Flags()
	sets := f.StringArray("set", nil, "set a parameter, as `NAME=VALUE` (repeatable)")
	f.Var(newValue(&port, count(math.MaxUint16, 8080), ""), "port", "listen on this `port` of 127.0.0.1 (default any free one)")
	f.StringVar(&a.out, "out", "roamcheck-out", "`folder` for the traces and scripts that are saved")
	a.addLimitFlags(cmd)
	f.Lookup("time").Usage = "stop each search after this `duration` (default 1m)"
	a.completeModelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := parseSettings(*sets)
		if err != nil {
			return err
		}
		return a.runExplorer(cmd.Context(), args[0], settings, port)
	}
	return cmd
}

func (a *app) runExplorer(ctx context.Context, subject string, settings spec.Settings, port int) error {
	e, err := within(ctx, a, "starting the model", func() (*explorer.Explorer, error) {
		o := explorer.Options{Settings: settings, Out: a.out, Time: cmp.Or(a.time, exploreTime), Memory: a.memory}
		model, err := a.model(subject)
		if _, missing := os.Stat(subject); err != nil && (missing == nil || filepath.Ext(subject) == ".json") {
			o.From, model, err = a.loadTrace(subject)
		}
		if err != nil {
			return nil, err
		}
		return explorer.New(model, o)
	})
	if err != nil {
		return err
	}
	return e.Serve(ctx, port, func(url string) { a.printf("Open %s\nCtrl-C ends the explorer.\n", url) })
}

// loadTrace reads a trace, and finds its model.
func (a *app) loadTrace(path string) (*traces.Trace, spec.Model, error) {
	trace, err := traces.Load(path)
	if err != nil {
		return nil, spec.Model{}, err
	}
	model, err := a.model(trace.Model)
	if err != nil {
		return nil, model, fmt.Errorf("%s needs the program or test that has its model, though show reads it anywhere: %w", path, err)
	}
	return trace, model, nil
}
