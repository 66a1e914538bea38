# shellcheck shell=sh
# Sourced by the scripts that run Go: moves to the project's root, and gives them all the same build flags, so that the
# large dependencies are compiled once.
CDPATH='' cd -P "$(dirname "$0")/.." || exit
if ! command -v go >/dev/null 2>&1; then
	echo "$0 needs Go $(sed -n 's/^go //p' go.mod) or later on PATH: https://go.dev/dl/" >&2
	exit 1
fi
export CGO_ENABLED=0 GOWORK=off
