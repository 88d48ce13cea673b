package cli

import "github.com/spf13/cobra"

func (a *app) slurmFlags(*cobra.Command) {}
