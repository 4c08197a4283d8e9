// Package agents tests, in the built binary, what every agent does alike under jig.
package agents
