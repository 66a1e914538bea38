package lab

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"

	// longestAuditEntry is generous: an entry holds no object, and takes about a kilobyte.
	longestAuditEntry = 64 << 10

	// Bodies are logged for deletes alone, where they hold the preconditions and no object.
	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
- {level: None, users: ["system:apiserver", ` + labUser + `]}
- {level: Request, verbs: [delete]}
- {level: None, users: [` + controllersUser + `]}
- {level: Metadata}
`
)

// Request is one entry of the audit log, which holds all that accounts sent, and the controllers' deletes.
type Request struct {
	Verb      string `json:"verb"`
	URI       string `json:"requestURI"`
	UserAgent string `json:"userAgent"`
	User      struct {
		Name string `json:"username"`
	} `json:"user"`
	Object struct {
		Group       string `json:"apiGroup"`
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	Response struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	// DeleteOptions is the body of a delete, if it had one.
	DeleteOptions metav1.DeleteOptions `json:"requestObject"`
}

func (r Request) String() string { return r.Verb + " " + r.URI }

// Writes reports whether the request asked for a change. Dry runs and access reviews do not.
func (r Request) Writes() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb) &&
		!strings.Contains(r.URI, "dryRun=") && len(r.DeleteOptions.DryRun) == 0 &&
		!strings.HasSuffix(r.Object.Resource, "reviews")
}

// AuditMark is a place in the audit log. The zero mark is its start.
type AuditMark int64

// AuditMark returns the present end of the audit log.
func (c *Cluster) AuditMark() (AuditMark, error) {
	log, err := os.Open(c.path(auditLogFile))
	if errors.Is(err, os.ErrNotExist) {
		return 0, nil // some versions create it with the first entry
	}
	if err != nil {
		return 0, err
	}
	defer log.Close()
	end, err := log.Seek(0, io.SeekEnd)
	return AuditMark(end), err
}

// Requests returns the requests that have ended since the mark.
func (c *Cluster) Requests(since AuditMark) ([]Request, error) {
	return c.requestsContaining("", since)
}

// RequestsBy returns one account's part of Requests. It does not decode the rest, so it suits a busy cluster.
func (c *Cluster) RequestsBy(account Account, since AuditMark) ([]Request, error) {
	requests, err := c.requestsContaining(strconv.Quote(account.User), since)
	return slices.DeleteFunc(requests, func(r Request) bool { return r.User.Name != account.User }), err
}

func (c *Cluster) requestsContaining(text string, since AuditMark) ([]Request, error) {
	log, err := os.Open(c.path(auditLogFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// The server may have been in the middle of a line at the mark, and may be now.
	start := max(0, int64(since)-longestAuditEntry)
	tail, err := io.ReadAll(io.NewSectionReader(log, start, math.MaxInt64-start))
	if err != nil {
		return nil, err
	}
	tail = tail[bytes.LastIndexByte(tail[:int64(since)-start], '\n')+1 : bytes.LastIndexByte(tail, '\n')+1]
	var requests []Request
	for line := range bytes.Lines(tail) {
		if !bytes.Contains(line, []byte(text)) {
			continue
		}
		var request Request
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		requests = append(requests, request)
	}
	return requests, nil
}
