package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"syscall"
)

// client does, as a program of its own, what a shell cannot.
func client(verb string, args []string) int {
	var err error
	switch verb {
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "serve-and-get":
		err = get(httptest.NewServer(greeter()).URL, "")
	case "get":
		err = get(args[0], args[1])
	case "ring":
		const ioUringSetup = 425
		_, _, _ = syscall.Syscall(ioUringSetup, 1, 0, 0) // it fails, but only after the witness has heard of it
	case "run":
		var run struct {
			Spec struct {
				Spec
				Ask, Tell struct{}
			}
			Script string
		}
		if err = json.Unmarshal([]byte(args[0]), &run); err == nil {
			var out Outcome
			out, err = Run(context.Background(), run.Spec.Spec, Command{Argv: []string{"sh", "-c", run.Script}, Env: os.Environ(), Stdout: os.Stdout})
			if err == nil {
				return out.Code
			}
		}
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

func greeter() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served") })
}

func get(address, via string) error {
	transport := &http.Transport{}
	if proxy, _ := url.Parse(via); via != "" {
		transport.Proxy = http.ProxyURL(proxy)
	}
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}
