package scene

import (
	"slices"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// ServiceAccount returns the account of an existing ServiceAccount in the namespace, for As.
func (s *Scene) ServiceAccount(name string) lab.Account {
	s.t.Helper()
	token, err := s.Cluster.Client.CoreV1().ServiceAccounts(s.Namespace).CreateToken(
		s.t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(s.t, err)
	account := s.Account
	account.User, account.Token = "system:serviceaccount:"+s.Namespace+":"+name, token.Status.Token
	return account
}

// Mark returns the present end of the audit log.
func (s *Scene) Mark() lab.AuditMark {
	s.t.Helper()
	mark, err := s.Cluster.AuditMark()
	require.NoError(s.t, err)
	return mark
}

// Requests returns what the scene's commands have sent since the mark. The scene's own methods leave no trace there.
func (s *Scene) Requests(since lab.AuditMark) []lab.Request {
	s.t.Helper()
	requests, err := s.Cluster.Requests(since)
	require.NoError(s.t, err)
	return slices.DeleteFunc(requests, func(r lab.Request) bool { return r.User.Name != s.Account.User })
}

// Writes returns those of Requests that asked for a change.
func (s *Scene) Writes(since lab.AuditMark) []lab.Request {
	s.t.Helper()
	return slices.DeleteFunc(s.Requests(since), func(r lab.Request) bool { return !r.Writes() })
}
