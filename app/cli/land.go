package cli

import "github.com/spf13/cobra"

func landCommand() *cobra.Command { return &cobra.Command{Use: "land"} }
