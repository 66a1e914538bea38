package main

import (
	"github.com/spf13/cobra"
	"helm.sh/helm/v3/pkg/cli"
)

func addRenderCommands(*cobra.Command, *cli.EnvSettings) {}
