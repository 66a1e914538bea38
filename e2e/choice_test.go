package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// installSmall installs a release of one ConfigMap, which has its name. It sets the labels on the record, as older Helms cannot.
func installSmall(s *scene.Scene, name, labels string, more ...string) {
	s.InstallAs(name, s.NewChart(configMapWith(name, "")+strings.Join(more, "")))
	s.Patch(recordOf(name, 1), "{metadata: {labels: {"+labels+"}}}")
}

func skippedIn(t *testing.T, result scene.Result) map[string]string {
	t.Helper()
	var report struct {
		Skipped []struct{ Name, Reason string }
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report))
	reasons := map[string]string{}
	for _, skipped := range report.Skipped {
		reasons[skipped.Name] = skipped.Reason
	}
	return reasons
}

// expired is a label that has run out by the time that a test has waited for passTTL.
const expired = "helm-tidy/release-ttl: 1ms"

// passTTL outwaits the API server's clock, which tidy knows only to the second.
func passTTL() { time.Sleep(2 * time.Second) }

func TestAWholeEnvironmentGoesAndARetryPasses(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	elsewhere := s.Neighbour()
	installSmall(elsewhere, "web", "")
	for _, name := range []string{"web", "api", "jobs"} {
		installSmall(s, name, "", workloadWith("Deployment", name, "", ""))
	}
	before := s.Settle(3)

	s.Tidy("uninstall", "--all", "--delete-namespace", "--dry-run=server").Exits(0).Says("3 releases chosen by --all in namespace " + s.Namespace)
	s.Unchanged(before)
	s.Tidy("uninstall", "--all", "--delete-namespace").Exits(0).Says(`Release "api" is clean`, "all clean")
	s.Gone("Namespace/" + s.Namespace)
	s.Tidy("uninstall", "--all", "--delete-namespace").Exits(0).Says("No release matches")
	elsewhere.Intact("ConfigMap/web")
}

func TestAReleaseMustMeetEveryPartOfAChoice(t *testing.T) {
	s := scene.New(t)
	installSmall(s, "ours", "team: a")
	installSmall(s, "theirs", "team: b")
	passTTL()

	s.Tidy("uninstall", "-l", "team=a", "--older-than", "3d").Exits(0).Says("No release matches")
	s.Tidy("uninstall", "-l", "team=a", "--expired").Exits(0).Says("No release matches")
	s.Tidy("uninstall", "-l", "team=a", "--older-than", "1ms").Exits(0)
	s.HoldsOnly("ConfigMap/theirs", recordOf("theirs", 1))
}

func TestABadChoiceIsRefusedBeforeAnyChange(t *testing.T) {
	s := scene.New(t)
	installSmall(s, "shop", "")
	mark := s.Mark()
	for flags, cause := range map[string]string{
		"shop --all": "not both", "--selector=": "-l is empty", "-l=team==a==b": "not a label selector", "--older-than=soon": "such as 90s",
		"--older-than=0d": "every release", "--older-than=-1h": "negative", "--all -A": "--expired", "-A -l=team!=a": "--expired",
		"-A -l=owner=helm": "--expired", "--all --allow-protected": "needs the release's name", "--all --trusted-namespaces=a": "needs -A",
		"--expird": "Did you mean --expired", "--all=maybe": "true or false", "shop --dry-run=perhaps": "client, server or none",
	} {
		s.Tidy(append([]string{"uninstall"}, strings.Fields(flags)...)...).Exits(1).Says(cause).Omits("strconv", "time:")
	}
	assert.Empty(t, s.Writes(mark))
}

func TestOnlyAReleaseThatHasPassedItsTTLExpires(t *testing.T) {
	s := scene.New(t)
	installSmall(s, "stale", expired)
	installSmall(s, "fresh", "helm-tidy/release-ttl: 2d")
	installSmall(s, "never", "helm-tidy/release-ttl: 'off'")
	installSmall(s, "typo", "helm-tidy/release-ttl: 2days")
	installSmall(s, "plain", "")
	passTTL()

	result := s.Tidy("uninstall", "--expired", "-o=json").Exits(0)
	assert.Equal(t, map[string]string{"typo": "bad-ttl"}, skippedIn(t, result))
	s.Gone("ConfigMap/stale")
	s.Intact("ConfigMap/fresh", "ConfigMap/never", "ConfigMap/typo", "ConfigMap/plain")
}

func TestTheWrappersSetTheTTL(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		chart := s.NewChart(configMapWith("settings", ""))
		s.Tidy("install", "shop", chart, "--release-ttl=soon").Exits(1).Says("--release-ttl")
		if !strings.Contains(s.Helm("install", "--help").Stdout, "--labels") {
			s.Tidy("install", "shop", chart, "--release-ttl=2d").Exits(1).Says("3.13")
			s.HoldsOnly()
			return
		}
		s.Tidy("install", "shop", chart, "--release-ttl=2d", "--labels=team=a").Exits(0)
		assert.Subset(t, s.Get(recordOf("shop", 1)).GetLabels(), map[string]string{"helm-tidy/release-ttl": "2d", "team": "a"})
		s.Tidy("upgrade", "shop", chart, "--release-ttl=off").Exits(0)
		assert.Equal(t, "off", s.Get(recordOf("shop", 2)).GetLabels()["helm-tidy/release-ttl"])
	})
}

func TestProtectionHoldsUntilALaterRevisionLiftsIt(t *testing.T) {
	s := scene.New(t)
	installSmall(s, "shop", "helm-tidy/protect: 'true'")
	s.Helm("upgrade", "shop", s.NewChart(configMapWith("shop", ""))).Exits(0)
	s.Patch(recordOf("shop", 2), "{metadata: {labels: {helm-tidy/protect: null}}}") // as a rollback to an unlabelled revision leaves it
	installSmall(s, "scratch", "")

	s.Tidy("uninstall", "scratch", "shop").Exits(1).Says("--allow-protected")
	s.Intact("ConfigMap/scratch")
	s.Tidy("uninstall", "--all", "--delete-namespace").Exits(0).Says(`Skipped "shop"`, "1 more skipped")
	s.HoldsOnly("ConfigMap/shop", recordOf("shop", 1), recordOf("shop", 2))
	s.Uninstall("--allow-protected", "--dry-run").Exits(0).Lists("planned", "manifest", "ConfigMap/shop")

	s.Patch(recordOf("shop", 2), "{metadata: {labels: {helm-tidy/protect: 'false'}}}")
	s.Tidy("uninstall", "--all").Exits(0)
	s.HoldsOnly()
}

func TestAChoiceInAllNamespacesTrustsARecordOnlyAtHome(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	other, role := s.Neighbour(), "ClusterRole/"+s.Namespace
	defineHelmReleases(s)
	installSmall(s, "web", expired)
	installSmall(other, "web", expired)
	installSmall(s, "wide", expired, clusterRoleWith(s.Namespace, ""))
	installSmall(s, "hooked", expired, configMapWith("farewell", hookOn("pre-delete")))
	installSmall(s, "synced", expired)
	s.Create(helmReleaseWith("synced", ""))
	passTTL()

	result := s.Tidy("uninstall", "--expired", "-A", "-o=json").Exits(0)
	assert.Equal(t, map[string]string{"wide": "untrusted", "hooked": "untrusted", "synced": "managed"}, skippedIn(t, result))
	other.HoldsOnly()
	s.Gone("ConfigMap/web", "ConfigMap/farewell")
	s.Intact(role)

	s.Tidy("uninstall", "--expired", "-A", "--trusted-namespaces", s.Namespace).Exits(0).Says(`Release "wide" in `+s.Namespace, "HelmRelease/synced")
	s.Gone(role, "ConfigMap/hooked")
	s.Intact("ConfigMap/synced")
}

func TestAChoiceIsCheckedAgainWhenTheReleasesTurnComes(t *testing.T) {
	s := scene.New(t)
	installSmall(s, "first", "", configMapWith("farewell", hookOn("pre-delete"))) // its hook puts it first
	installSmall(s, "second", "")
	gate := faultproxy.NewGate(faultproxy.Before, func(r *faultproxy.Request) bool { return r.Is(http.MethodDelete, "/configmaps/first") })
	command := s.Through(gate.Rule).StartTidy("uninstall", "--all", "-o=json")
	s.Until("the first release's delete", func() bool { return gate.Reached() != "" })
	s.Patch(recordOf("second", 1), "{metadata: {labels: {helm-tidy/protect: 'true'}}}")
	gate.Open()

	assert.Equal(t, map[string]string{"second": "protected"}, skippedIn(t, command.Wait().Exits(0)))
	s.HoldsOnly("ConfigMap/second", recordOf("second", 1))
}

func TestAReleaseThatFailsHoldsBackNoneThatItDoesNotNeed(t *testing.T) {
	s := scene.New(t)
	installSmall(s, "broken", "", jobWith("farewell", "fail", hookOn("pre-delete")))
	installSmall(s, "web", "")

	s.Tidy("uninstall", "--all").Exits(1).Says(`1 not clean ("broken")`)
	s.Intact("ConfigMap/broken")
	s.Gone("ConfigMap/web")
}

func TestTheChartsExpiryRunsWithTheRoleThatItsInstallerNames(t *testing.T) {
	s := scene.New(t)
	install := []string{"install", "tidy", s.Checkout.Path("deploy", "sweeper"), "--set=schedule=,expiry.enabled=true,expiry.schedule=0 0 30 2 *"}
	s.Helm(install...).Exits(1).Says("expiry.clusterRole")
	s.Helm(append(install, "--set=expiry.clusterRole=admin,expiry.extraArgs={--delete-data}")...).Exits(0)
	cronJob, err := s.Cluster.Client.BatchV1().CronJobs(s.Namespace).Get(t.Context(), "tidy-expiry", metav1.GetOptions{})
	require.NoError(t, err)
	pod := cronJob.Spec.JobTemplate.Spec.Template.Spec
	expiry := sweeper{t, s, pod, s.As(s.ServiceAccount(pod.ServiceAccountName)).WithEnv("HELM_NAMESPACE=")}
	installSmall(s, "stale", expired, databaseUsing("login"))
	installSmall(s, "plain", "")
	s.Settle(1)
	passTTL()
	s.Until("the role to apply", func() bool { return expiry.may("delete", "secrets", s.Namespace) })

	expiry.run().Exits(0)
	s.Gone("ConfigMap/stale", databaseClaim)
	s.Intact("ConfigMap/plain", "CronJob/tidy-expiry")
	assert.False(t, expiry.may("list", "secrets", "default"))
}
