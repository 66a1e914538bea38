package uninstall_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"helm.sh/helm/v3/pkg/cli"

	"github.com/helm-tidy/helm-tidy/uninstall"
)

func ExampleRun() {
	config, err := cli.New().RESTClientGetter().ToRESTConfig()
	if err != nil {
		log.Fatal(err)
	}
	target := uninstall.Target{Config: config, Namespace: "demo"}
	options := uninstall.Options{GCWait: time.Second, Common: uninstall.Common{Timeout: 5 * time.Minute}}

	report := uninstall.Run(context.Background(), target, options, "shop")
	for _, o := range report.Objects {
		fmt.Println(o.Outcome, o.Kind, o.Name, o.Reason)
	}
	if !report.Clean {
		log.Fatalf("exit code %d: %v", report.ExitCode(), report.Err())
	}
}

// Options are checked before the cluster is touched, and a failure is a report too.
func ExampleReport_ExitCode() {
	report := uninstall.Sweep(context.Background(), uninstall.Target{}, uninstall.SweepOptions{Selector: "team=web"})
	fmt.Println(report.ExitCode(), report.Err())
	// Output: 1 -l picks Jobs, so it needs --jobs
}
