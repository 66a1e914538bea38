package e2e

import (
	"encoding/base64"
	"testing"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const hiddenValue = "hunter2"

func secretWithBody(body string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n" + body + "\n"
}

func omitsHiddenValue(result scene.Result) scene.Result {
	return result.Exits(1).Omits(hiddenValue, base64.RawStdEncoding.EncodeToString([]byte(hiddenValue)))
}

func TestAChartThatCannotBeReadIsNamedButNotQuoted(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		badVersion := s.NewChart("apiVersion: a/b/c\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}\n")
		omitsHiddenValue(s.Tidy("verify", badVersion, "--offline", "-o=json")).Says("Secret/login", "templates/objects.yaml")
		omitsHiddenValue(s.Tidy("verify", badVersion))
		omitsHiddenValue(s.Tidy("install", "shop", badVersion))

		for _, value := range []string{"*hunter2", "{ {hunter2} }", "!!int hunter2", "a\n---\nhunter2"} {
			chart := s.NewChart(secretWithBody("stringData:\n  password: " + value))
			omitsHiddenValue(s.Tidy("verify", chart, "--offline")).Says("objects.yaml")
			omitsHiddenValue(s.Tidy("template", chart))
		}
	})
}

func TestAnObjectThatTheServerRefusesIsNotQuoted(t *testing.T) {
	scene.OnEachHelm(t, func(_ *testing.T, s *scene.Scene) {
		pod := func(value string) string {
			return "---\n{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: main, image: app, args: [" + value + "]}]}}"
		}
		good := s.NewChart(secretWithBody("stringData: {password: hunter2}\n" + pod("hunter2")))
		s.Install(good)
		for _, body := range []string{
			pod("another"),
			"stringData: {password: hunter2, pin: 1234}",
			"stringData: {password: [hunter2]}",
			"data: {password: hunter2!}",
			"---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: hunter2, ports: [{port: 80}]}}",
		} {
			omitsHiddenValue(s.Tidy("upgrade", "shop", s.NewChart(secretWithBody(body)))).Says("UPGRADE FAILED")
		}
		omitsHiddenValue(s.Tidy("verify", s.NewChart(secretWithBody("stringData: {password: hunter2, pin: 1234}")), "--from", good)).Says("helm upgrade")
	})
}
