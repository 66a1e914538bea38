package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"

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
	log, err := os.ReadFile(c.path(auditLogFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// The server may have been in the middle of a line at the mark, and may be now.
	text := string(log)
	text = text[strings.LastIndexByte(text[:since], '\n')+1 : strings.LastIndexByte(text, '\n')+1]
	var requests []Request
	for line := range strings.Lines(text) {
		var request Request
		if err := json.Unmarshal([]byte(line), &request); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		requests = append(requests, request)
	}
	return requests, nil
}
