// Package loopback tells the names of this machine from others. It asks no resolver, so
// no name that someone else controls passes for one.
package loopback

import (
	"net/netip"
	"net/url"
	"strings"
)

// Is reports whether a host, with or without a port, is this machine.
func Is(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name)
	return address.IsLoopback() || strings.EqualFold(name, "localhost")
}
