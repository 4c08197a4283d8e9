package cli

import "github.com/spf13/cobra"

func checkWorkerCommand() *cobra.Command { return &cobra.Command{Use: "check"} }
