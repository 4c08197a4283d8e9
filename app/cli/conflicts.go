package cli

import "github.com/spf13/cobra"

func conflictsCommand() *cobra.Command { return &cobra.Command{Use: "conflicts"} }
