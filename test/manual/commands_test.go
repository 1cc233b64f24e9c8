package manual_test

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"ragauge.dev/ragauge/internal/cli"
	"ragauge.dev/ragauge/test/manual"
)

// usageMarks drops the notation of a usage line, such as (RUN | --gate GATE), which is not shell.
var usageMarks = strings.NewReplacer("(", "", ")", "", "|", "")

func TestCommandsFitTheCommandTreeAndTheMakefile(t *testing.T) {
	makefile := string(readFile(t, "Makefile"))
	for _, p := range manual.Pages(t) {
		check := func(script string, whole bool) {
			for _, words := range callsIn(manual.ParseShell(t, script)) {
				if args, ok := ragaugeArgs(words); ok {
					if err := checkCommand(args, whole); err != nil {
						t.Errorf("%s: %s: %v", p.Path, strings.Join(words, " "), err)
					}
				} else if len(words) > 1 && words[0] == "make" && !strings.Contains(makefile, "\n"+words[1]+":") {
					t.Errorf("%s: the Makefile has no target %s", p.Path, words[1])
				}
			}
		}
		for _, script := range p.Code("sh") {
			check(script, true)
		}
		for _, span := range p.Spans {
			if strings.HasPrefix(span, "ragauge ") || strings.HasPrefix(span, "kubectl ragauge ") || strings.HasPrefix(span, "make ") {
				check(usageMarks.Replace(span), false)
			}
		}
	}
}

func TestFlagsNamedInSentencesExist(t *testing.T) {
	known := map[string]bool{}
	eachCommand(newRoot(), func(command *cobra.Command) {
		command.InitDefaultHelpFlag()
		command.Flags().VisitAll(func(flag *pflag.Flag) { known["--"+flag.Name] = true })
	})
	for _, p := range manual.Pages(t) {
		for _, span := range p.Spans {
			flag, _, _ := strings.Cut(strings.ReplaceAll(span, "=", " "), " ")
			// A flag of another program is shown with that program somewhere on the page.
			shown := slices.ContainsFunc(p.Code("sh"), func(script string) bool { return strings.Contains(script, flag) })
			if strings.HasPrefix(flag, "--") && !known[flag] && !shown {
				t.Errorf("%s: no command has the flag %s", p.Path, flag)
			}
		}
	}
}

func TestWrongCommandsAreCaught(t *testing.T) {
	for line, want := range map[string]string{
		"rnu -f eval":             "unknown command",
		"dataset chekc cases.csv": "unknown command",
		"run --dryrun":            "unknown flag",
		"run --sample many":       "invalid argument",
		"run --probe --dry-run":   "none of the others",
		"run eval":                "unknown command",
		"report latest --out":     "needs an argument",
	} {
		if err := checkCommand(strings.Fields(line), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ragauge %s: got %v, want %q", line, err, want)
		}
	}
}

// checkCommand parses a command line and runs nothing. One within a sentence is not whole: it may lack its arguments.
func checkCommand(args []string, whole bool) error {
	command, rest, err := newRoot().Find(args)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	err = command.ParseFlags(rest)
	if _, lacksValue := errors.AsType[*pflag.ValueRequiredError](err); err != nil && (whole || !lacksValue) {
		return err
	}
	args = command.Flags().Args()
	if command.HasSubCommands() && len(args) > 0 {
		return fmt.Errorf("unknown command %q", args[0])
	}
	if !whole || command.Flags().Changed("help") {
		return nil
	}
	return errors.Join(command.ValidateArgs(args), command.ValidateRequiredFlags(), command.ValidateFlagGroups())
}

func newRoot() *cobra.Command {
	root := cli.NewRoot(strings.NewReader(""), io.Discard, io.Discard)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}

// ragaugeArgs finds ragauge as the program, as a kubectl plugin, or after the -- of kubectl exec.
func ragaugeArgs(words []string) ([]string, bool) {
	for i, word := range words {
		if path.Base(word) == "ragauge" && (i == 0 || words[i-1] == "kubectl" || words[i-1] == "--") {
			return words[i+1:], true
		}
	}
	return nil, false
}

// callsIn lists the words of every simple command, as they are written but for their outer quotes.
func callsIn(node syntax.Node) [][]string {
	var calls [][]string
	syntax.Walk(node, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, strings.Trim(manual.PrintShell(word), `"'`))
			}
			calls = append(calls, words)
		}
		return true
	})
	return calls
}
