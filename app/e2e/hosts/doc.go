// Package hosts tests, in the built binary, workers on other machines. Each of those has a real sshd.
package hosts
