package scene

import (
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
)

// Chart returns the path of a chart in charts-testdata. An absolute path is returned as it is.
func (s *Scene) Chart(name string) string {
	s.t.Helper()
	if !filepath.IsAbs(name) {
		name = s.Checkout.Chart(name)
	}
	require.FileExists(s.t, filepath.Join(name, "Chart.yaml"))
	return name
}

// NewChart writes a chart with one template and returns its path.
func (s *Scene) NewChart(template string) string {
	s.t.Helper()
	return s.Files(map[string]string{
		"Chart.yaml":             "apiVersion: v2\nname: sample\nversion: 1.0.0\n",
		"templates/objects.yaml": template,
	})
}

// Files writes contents by relative path into a new folder, and returns that.
func (s *Scene) Files(files map[string]string) string {
	s.t.Helper()
	dir := s.t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(s.t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}
