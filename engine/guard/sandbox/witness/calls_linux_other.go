//go:build linux && !amd64

package witness

// sysRenameat is arm64's. Some architectures lack the call, and its constant.
const sysRenameat = 38

// sysSetTLS32 is 32-bit ARM's set_tls, which a program calls as it starts.
const sysSetTLS32 = 0xf0005

func nativeTraps() []trap { return nil }
