package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainFlagError rewords pflag's errors for a person. It returns any other error as it is.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			name = letters // as in -timeout
		}
		if similar := similarFlags(cmd, name); len(similar) > 0 {
			return fmt.Errorf("%w. Did you mean %s?", err, strings.Join(similar, " or "))
		}
		return fmt.Errorf("%w. To list the flags, run: %s --help", err, cmd.CommandPath())
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag := invalid.GetFlag()
	var want string
	switch _, number := errors.AsType[*strconv.NumError](err); {
	case number && flag.Value.Type() == "bool":
		want = "it must be true or false"
	case number && strings.HasPrefix(flag.Value.Type(), "int"):
		want = "it must be a whole number"
	case number:
		want = "it must be a number"
	default:
		return err
	}
	return fmt.Errorf("invalid argument %q for \"--%s\" flag: %s", invalid.GetValue(), flag.Name, want)
}

// similarFlags borrows cobra's suggestions, which it makes only for commands.
func similarFlags(cmd *cobra.Command, typed string) (similar []string) {
	if len(typed) < 3 {
		return nil
	}
	flags := &cobra.Command{SuggestionsMinimumDistance: 2}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: flag.Name, Hidden: flag.Hidden, Run: func(*cobra.Command, []string) {}})
	})
	for _, name := range flags.SuggestionsFor(typed) {
		similar = append(similar, "--"+name)
	}
	return similar
}

func addDryRunFlag(flags *pflag.FlagSet, into *bool, usage string) {
	flags.VarPF((*dryRunFlag)(into), "dry-run", "", usage).NoOptDefVal = "true"
}

// dryRunFlag also takes the values of Helm's and kubectl's --dry-run. A dry run always reads the cluster.
type dryRunFlag bool

func (d *dryRunFlag) String() string { return strconv.FormatBool(bool(*d)) }
func (*dryRunFlag) Type() string     { return "bool" }
func (*dryRunFlag) IsBoolFlag() bool { return true }

func (d *dryRunFlag) Set(value string) error {
	dry, err := strconv.ParseBool(value)
	if err != nil && value != "client" && value != "server" && value != "none" {
		return errors.New("it must be true, false, client, server or none")
	}
	*d = dryRunFlag(dry || value == "client" || value == "server")
	return nil
}
