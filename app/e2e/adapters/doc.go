// Package adapters tests, in the built binary, what is particular to each agent.
package adapters
