version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - makezero
    - misspell
    - nilerr
    - nilnesserr
    - nolintlint
    - testifylint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # ARCHITECTURE.md explains these two. They keep every write to a cluster in the gate, or in one of the narrow writers.
    depguard:
      rules:
        clients:
          files:
            - $all
            - "!$test"
            - "!**/e2e/**"
            - "!**/internal/lab/**"
            - "!**/internal/cluster/*.go"
            - "!**/internal/engine/internal/write/*.go"
            - "!**/internal/release/driver_kube.go"
            - "!**/internal/watch/store.go"
            - "!**/internal/event/*.go"
            - "!**/internal/doctor/probe_writer.go"
            # These two only read, before any connection is made.
            - "!**/internal/wrap/installed.go"
            - "!**/cmd/helm-tidy/complete.go"
          deny:
            - {pkg: k8s.io/client-go/kubernetes, desc: &clients "read through internal/cluster; only the gate and the narrow writers have clients"}
            - {pkg: k8s.io/client-go/dynamic, desc: *clients}
            - {pkg: k8s.io/client-go/metadata, desc: *clients}
            - {pkg: k8s.io/client-go/scale, desc: *clients}
            - {pkg: k8s.io/cli-runtime/pkg/resource, desc: *clients}
            - {pkg: k8s.io/kubectl, desc: *clients}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/client, desc: *clients}
            - {pkg: helm.sh/helm/v3/pkg/kube, desc: *clients}
            - {pkg: helm.sh/helm/v3/pkg/storage, desc: *clients}
        pure:
          list-mode: strict
          files: ["**/internal/plan/**", "**/internal/kube/*.go", "**/internal/inventory/*.go", "!$test"]
          allow:
            - $gostd
            - k8s.io/api/
            - k8s.io/apimachinery/
            - github.com/helm-tidy/helm-tidy/internal/hint
            - github.com/helm-tidy/helm-tidy/internal/inventory
            - github.com/helm-tidy/helm-tidy/internal/kube
            - github.com/helm-tidy/helm-tidy/internal/optin
            - github.com/helm-tidy/helm-tidy/internal/plan
            - github.com/helm-tidy/helm-tidy/internal/reason
            - github.com/helm-tidy/helm-tidy/internal/track
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: '\.(Create|Update|UpdateStatus|Patch|Apply|ApplyStatus|Delete|DeleteCollection|DeleteAllOf|Evict|Put|Post|Verb|GetClient)$'
          pkg: '^(k8s\.io/client-go/(kubernetes|dynamic|metadata|rest|gentype)|sigs\.k8s\.io/controller-runtime)'
          msg: &writes only the gate and the narrow writers may write to a cluster
        - pattern: '^(rest\.(HTTPClientFor|TransportFor)|action\.New(Uninstall|Upgrade|Rollback)|http\.Method(Delete|Patch|Put))$'
          msg: *writes
    errcheck:
      # Nothing useful can be done when a message cannot be printed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # Whether a test can go on after a failed check is for its author to say.
      disable: [require-error]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path: '_test\.go$|^e2e/|^internal/(lab/|engine/internal/write/|event/|release/driver_kube\.go|watch/store\.go|doctor/probe_writer\.go)'
      # The first makes the connection. The second asks what the user may do, which takes a create and stores nothing.
      - linters: [forbidigo]
        path: '^internal/cluster/client\.go'
        text: rest\.
      - linters: [forbidigo]
        path: '^internal/cluster/access\.go'
        text: \.Create

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/helm-tidy/helm-tidy]
