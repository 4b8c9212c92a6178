package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/biogauge/biogauge/engine"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version and the kernel in use",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "biogauge", engine.Version())
			return err
		},
	}
}
