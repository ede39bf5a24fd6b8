package cli

import (
	"github.com/spf13/cobra"

	"github.com/roamcheck/roamcheck/internal/suggest"
	"github.com/roamcheck/roamcheck/traces"
)

func (a *app) show() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "show TRACE", Short: "Render a trace, without the model's code", Args: one("trace"),
		RunE: func(_ *cobra.Command, args []string) error {
			if format != "text" {
				return suggest.Unknown("format", format, []string{"text"})
			}
			trace, err := traces.Load(args[0])
			if err == nil {
				a.printf("%s", trace.Story())
			}
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text")
	return cmd
}
