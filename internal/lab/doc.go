// Package lab runs Helm against a real, throwaway Kubernetes control plane, for the demo, the tests and the benchmark.
//
// It needs no container engine and no privileges. Everything listens on loopback, every child process dies with its
// parent, and the user's kubeconfig and Helm folders are neither read nor written.
package lab
