package lab

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const (
	micromambaReleases = "https://github.com/mamba-org/micromamba-releases/releases"
	micromambaRelease  = "2.9.0-0"
)

// download is a program on the web, and the checksum that it must have.
type download struct {
	url    string
	sha256 string
}

// pinnedMicromamba returns the zero download on a platform for which none is pinned.
func pinnedMicromamba() download {
	const asset = micromambaReleases + "/download/" + micromambaRelease + "/micromamba-"
	return map[string]download{
		"linux/amd64":  {asset + "linux-64", "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3"},
		"linux/arm64":  {asset + "linux-aarch64", "9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7"},
		"darwin/amd64": {asset + "osx-64", "1e71054bb3ac9a076e21f7ec48acfef536f9b3f1408f371a942784bf5ef83d8a"},
		"darwin/arm64": {asset + "osx-arm64", "ec2a072f028e1a7cf20f3e2e74d5a8127cf5a5f27636375b5359811565f4e5be"},
	}[runtime.GOOS+"/"+runtime.GOARCH]
}

// saveAs puts the program at path, but only once it is whole and has the right checksum.
func (d download) saveAs(ctx context.Context, path string) error {
	if d.url == "" {
		return fmt.Errorf("no build is pinned for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	program, err := d.fetch(ctx)
	if err != nil {
		return err
	}
	if sum := sha256.Sum256(program); hex.EncodeToString(sum[:]) != d.sha256 {
		return fmt.Errorf("%s has the SHA-256 checksum %x, not %s", d.url, sum, d.sha256)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path+".part", program, 0o755); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}

func (d download) fetch(ctx context.Context) ([]byte, error) {
	const sizeLimit = 100 << 20 // several times the real size
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", d.url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, sizeLimit))
}
