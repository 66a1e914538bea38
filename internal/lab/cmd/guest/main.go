// Command guest fetches what the node's guest is made of, so that a machine that cannot run it is told once, and early.
package main

import (
	"github.com/helm-tidy/helm-tidy/internal/lab"
	"github.com/helm-tidy/helm-tidy/internal/lab/node"
)

func main() { lab.Main(node.Prepare) }
