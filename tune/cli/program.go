package cli

import "github.com/spf13/cobra"

func (a *app) programCommands() []*cobra.Command { return nil }
