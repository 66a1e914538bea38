package main

import (
	"bytes"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/internal/helmrelease"
	"github.com/helm-tidy/helm-tidy/postrender"
)

func newPatchesCommand() *cobra.Command {
	var renderer postrender.Renderer
	var controller, file string
	cmd := &cobra.Command{
		Use:   "patches --for fleet|flux",
		Short: "Turn the post-renderer's edits into kustomize patches for Fleet or Flux",
		Long: `Read rendered manifests and print the post-renderer's edits as kustomize patches:
a kustomization.yaml for Fleet, or a HelmRelease's postRenderers for Flux.

The patches name each object, so make them again when the chart or its values change.`,
		Example: `  helm template shop ./chart | helm tidy patches --for fleet --release-name shop > kustomization.yaml
  helm template shop ./chart | helm tidy patches --for flux --release-name shop --update helmrelease.yaml`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			actAsFilter(&renderer)
			if !cmd.Flags().Changed("update") {
				return renderer.Patches(cmd.OutOrStdout(), cmd.InOrStdin(), postrender.Controller(controller))
			}
			if controller != string(postrender.Flux) {
				return errors.New("--update edits a HelmRelease, so it needs --for flux")
			}
			var spec bytes.Buffer
			if err := renderer.Patches(&spec, cmd.InOrStdin(), postrender.Flux); err != nil {
				return err
			}
			return helmrelease.UpdateFile(file, renderer.ReleaseName, spec.Bytes())
		},
	}
	cmd.Flags().StringVar(&controller, "for", "", "the controller that will apply the patches: fleet or flux")
	cmd.Flags().StringVar(&file, "update", "", "with --for flux, put the patches into the HelmRelease in this `FILE`, in place of earlier ones")
	cobra.CheckErr(cmd.MarkFlagRequired("for"))
	completeWith(cmd, "for", string(postrender.Fleet), string(postrender.Flux))
	renderer.AddFlags(cmd.Flags())
	completeRendererFlags(cmd)
	return cmd
}
