package main

import (
	"cmp"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-tidy/helm-tidy/internal/ui"
)

var commandGroups = []struct {
	title    string
	commands []string
}{
	{"Remove releases:", []string{"uninstall", "watch"}},
	{"Find and remove what was left:", []string{"scan", "sweep", "doctor"}},
	{"Install with tracking labels and Job TTLs:", []string{"install", "upgrade", "template", "post-render", "patches"}},
	{"Check a chart:", []string{"verify"}},
}

// groupHelp makes help list the commands, and each command's flags, by job.
func groupHelp(root *cobra.Command) {
	for _, group := range commandGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(group.commands, cmd.Name()) {
				cmd.GroupID = group.title
			}
		}
	}
	cobra.AddTemplateFuncs(template.FuncMap{
		"flagHelp": func(cmd *cobra.Command) string { return flagHelp(cmd, ui.Width(cmd.OutOrStdout())) },
		"globalFlagHelp": func(cmd *cobra.Command) string {
			return cmd.InheritedFlags().FlagUsagesWrapped(ui.Width(cmd.OutOrStdout()))
		},
	})
	root.SetUsageTemplate(strings.NewReplacer(
		"Flags:\n{{.LocalFlags.FlagUsages", "{{flagHelp .", "{{.InheritedFlags.FlagUsages", "{{globalFlagHelp .").Replace(root.UsageTemplate()))
}

// A flag's annotation of this name has its group's title. The command's has all the titles, a line each.
const flagGroup = "helm-tidy/flag-group"

// groupFlags adds a heading to the command's help, with these flags under it.
func groupFlags(cmd *cobra.Command, title string, names ...string) {
	cmd.Annotations = map[string]string{flagGroup: cmd.Annotations[flagGroup] + title + "\n"}
	for _, name := range names {
		cobra.CheckErr(cmd.Flags().SetAnnotation(name, flagGroup, []string{title}))
	}
}

// flagHelp lists the command's own flags. A width of 0 leaves lines whole.
func flagHelp(cmd *cobra.Command, width int) string {
	var sections []string
	titles := strings.Split(cmd.Annotations[flagGroup], "\n") // the last is "", for the flags of no group
	for _, title := range titles {
		group := pflag.NewFlagSet(title, pflag.ContinueOnError)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if strings.Join(flag.Annotations[flagGroup], "") == title {
				group.AddFlag(flag)
			}
		})
		if group.HasAvailableFlags() {
			sections = append(sections, cmp.Or(title, map[bool]string{true: "Flags", false: "Other flags"}[len(titles) == 1])+":\n"+group.FlagUsagesWrapped(width))
		}
	}
	return strings.Join(sections, "\n")
}
