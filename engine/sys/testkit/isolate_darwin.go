package testkit

// isolate does nothing: macOS has no namespaces, and every orphan goes to launchd.
func isolate([]Option) {}
