package soak

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"strings"
	"time"

	"jig/engine/sys/proc"
)

// puppetCommand makes this test's program stand in for an agent. It runs what
// the test tells it to, inside a worker's terminal, and dies with that. The
// test hears each result over a socket, so its account needs no disk.
const puppetCommand = "puppet"

type order struct {
	Argv  []string
	Stdin string
}

func obey(socket string) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	orders, results := json.NewDecoder(conn), json.NewEncoder(conn)
	for o := (order{}); orders.Decode(&o) == nil; {
		res, err := proc.Run(context.Background(), proc.Cmd{Argv: o.Argv, Env: os.Environ(), Stdin: strings.NewReader(o.Stdin), Timeout: time.Hour})
		if err != nil && res.Code == 0 {
			res.Code, res.Stderr = -1, []byte(err.Error())
		}
		_ = results.Encode(res)
	}
}

// puppet is the test's end of one.
type puppet struct {
	net.Conn
	gone bool
}

// run reports false once the puppet has died, whether or not the program ran.
func (p *puppet) run(stdin string, argv ...string) (res proc.Result, heard bool) {
	p.gone = p.gone || json.NewEncoder(p).Encode(order{argv, stdin}) != nil || json.NewDecoder(p).Decode(&res) != nil
	return res, !p.gone
}
