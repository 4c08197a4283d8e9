// Package leaks tests, with the real agents, the ways to a model that pass no hook.
package leaks
