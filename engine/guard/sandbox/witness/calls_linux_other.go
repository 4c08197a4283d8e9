//go:build linux && !amd64

package witness

// sysRenameat is arm64's. Some architectures lack the call, and its constant.
const sysRenameat = 38

func nativeTraps() []trap { return nil }
