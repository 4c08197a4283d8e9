// Package bench holds the benchmarks behind the figures in the manual's
// performance page. They drive the built binary.
package bench
