package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/guard/gate"
	"jig/engine/sys/proc"
	"jig/models"
)

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rules [TOOL]", Short: "Show the decisions in force here, with their sources", Args: takes(0, 1)}
	cmd.AddCommand(checkCommand())
	return withJSON(cmd, "print a JSON object", printPolicy, func(_ context.Context, e *engine.Engine, args []string) (gate.Explanation, error) {
		warnOfConfig(e)
		return e.Policy.Explain(strings.Join(args, "")), nil
	})
}

func printPolicy(x gate.Explanation) {
	if x.Broken != "" {
		printf("The policy is broken, so everything but a local read asks.\n")
	}
	if x.Unknown {
		printf("%s is an unknown tool. Its calls are external writes unless a classify entry fits,\nand only a rule with its exact name allows those.\n", x.Tool)
	}
	var decisions, rules, classify, protected table
	for _, d := range x.Decisions {
		decisions.add(d.Tool, d.Environment, d.Effect, d.Decision, d.Origin)
	}
	for _, r := range x.Rules {
		rules.add(r.Decision, r.Tool, conditions(r.Rule), r.Origin)
	}
	for _, c := range x.Classify {
		test := c.Param + " = " + c.Value
		if c.Pattern != "" {
			test = c.Param + " matches " + c.Pattern
		}
		classify.add(strings.TrimSpace(c.Tool+" "+c.Action), test, c.Environment+" "+string(c.Effect), c.Origin)
	}
	for i, p := range x.Protected {
		if slices.Index(x.Protected, p) == i { // agents have some in common
			protected.add(p.Level, abbreviate(p.Path), p.Source)
		}
	}
	printf("Decisions")
	decisions.print("  ")
	for i, section := range []table{rules, classify, protected} {
		if len(section) > 0 {
			printf("\n%s", []string{"Rules, in order", "Classify entries", "Protected paths"}[i])
			section.print("  ")
		}
	}
}

func conditions(r models.Rule) string {
	var set []string
	for _, field := range [][2]string{{"action", r.Action}, {"environment", r.Environment}, {"effect", string(r.Effect)}, {"command", r.Command}} {
		if field[1] != "" {
			set = append(set, field[0]+" "+proc.Quote(field[1]))
		}
	}
	return cmp.Or(strings.Join(set, ", "), "every call")
}

// checked is a released format: fields may be added, and none changed.
type checked struct {
	Decision    models.Decision `json:"decision"`
	Environment string          `json:"environment"`
	Effect      models.Effect   `json:"effect"`
	Reason      string          `json:"reason"`
	Part        string          `json:"part"`
	Source      models.Source   `json:"source"`
	Origin      string          `json:"origin"`
}

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "check [--json] -- COMMAND", Short: "Judge a shell command without running it", Args: takes(1, -1),
		Long: "Judge a shell command as if an agent ran it in this folder. Nothing is run.\n\nOne argument is a whole command line; several are the words of one command.",
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			warnOfConfig(e)
			v := e.Policy.Check(ctx, commandLine(args))
			if asJSON {
				return printJSON(checked{v.Decision, v.Environment, v.Effect, v.Reason, v.Part, v.Source, v.Origin})
			}
			findings := v.Asks
			if len(findings) == 0 {
				findings = []models.Finding{v.Finding}
			}
			for _, f := range findings {
				printf("%s: %s\n  %s %s → %[1]s (%[5]s)", f.Decision, f.Reason, f.Environment, f.Effect, f.Origin)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// commandLine puts back the quotes that the user's shell took off several words.
func commandLine(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	words := make([]string, len(args))
	for i, arg := range args {
		// An assignment or an operator that was quoted to get it here stays one.
		bare := strings.ReplaceAll(arg, "=", "")
		words[i] = either(strings.Trim(arg, "&|;<>") == "" || proc.Quote(bare) == bare, arg, proc.Quote(arg))
	}
	return strings.Join(words, " ")
}
