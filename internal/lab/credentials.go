package lab

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	certificateFile = "server.crt"
	serverKeyFile   = "server.key"
	signingKeyFile  = "service-accounts.key"
	tokensFile      = "tokens.csv"

	labUser         = "lab"
	controllersUser = "controllers"
	// maxAdmins is a limit because the API server reads its tokens once, when it starts.
	maxAdmins = 5000
)

// Account is a way into a cluster. Change its fields to get a kubeconfig for another user or server.
type Account struct {
	User   string
	Token  string
	Server string
	// CA holds the PEM certificates to trust the server by.
	CA []byte
}

// NewAdmin returns an administrator whom nobody else has, so that the audit log tells its requests from all others.
func (c *Cluster) NewAdmin() (Account, error) {
	number := c.keys.admins.Add(1)
	if number > maxAdmins {
		return Account{}, fmt.Errorf("this cluster's %d administrators are all taken", maxAdmins)
	}
	return c.account(adminName(number)), nil
}

func (c *Cluster) account(user string) Account {
	return Account{User: user, Token: c.keys.token(user), Server: c.server, CA: c.keys.certificate}
}

// WriteKubeconfig writes a kubeconfig whose one context is named "lab".
func (a Account) WriteKubeconfig(path string) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "lab",
		Contexts:       map[string]*clientcmdapi.Context{"lab": {Cluster: "lab", AuthInfo: a.User}},
		Clusters:       map[string]*clientcmdapi.Cluster{"lab": {Server: a.Server, CertificateAuthorityData: a.CA}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{a.User: {Token: a.Token}},
	}, path)
}

type credentials struct {
	certificate []byte
	seed        string
	admins      atomic.Int32
}

// newCredentials makes a cluster's keys and tokens, and writes them into dir.
func newCredentials(dir string) (*credentials, error) {
	certificate, serverKey, err := cert.GenerateSelfSignedCertKey(loopback, []net.IP{net.ParseIP(GuestAPIServer)}, nil)
	if err != nil {
		return nil, err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	c := &credentials{certificate: certificate, seed: rand.Text()}

	users := []string{labUser, controllersUser}
	for number := range int32(maxAdmins) {
		users = append(users, adminName(number+1))
	}
	var tokens []byte
	for _, user := range users {
		tokens = fmt.Appendf(tokens, "%s,%s,%s,system:masters\n", c.token(user), user, user)
	}

	for name, content := range map[string][]byte{
		certificateFile: certificate, serverKeyFile: serverKey, signingKeyFile: signingKey, tokensFile: tokens,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *credentials) token(user string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.seed+user)))
}

func adminName(number int32) string { return fmt.Sprintf("admin-%d", number) }
