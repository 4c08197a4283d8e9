// Package e2e tests the built binary, with real git, tmux and agent programs.
package e2e
