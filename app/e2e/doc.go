// Package e2e tests the built binary, with real git, tmux and agent programs.
// This package has workers, the app and the daemon. The rest is in the packages
// below it, each of which must stay well within the time that Go gives one.
package e2e
