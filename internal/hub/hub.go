// Package hub is a team's server: the routes that Gaffer's clients call, those that
// manage people and keys, MCP, and what an operator needs.
//
// It keeps no state. Each route is declared once, and the OpenAPI document comes from that.
package hub

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"winnow/internal/identity"
	"winnow/internal/intake"
	"winnow/internal/team"
	"winnow/internal/web"
)

// Options is what an operator may choose.
type Options struct {
	// SignOn is the team's provider, or nil.
	SignOn *identity.Provider
	// GitHub is the issuer of workflows' tokens.
	GitHub string
	// Proxied takes a client's address from X-Forwarded-For.
	Proxied bool
	// MetricsToken, if it is set, is needed for /metrics.
	MetricsToken string
	// Program is the name under which winnow runs.
	Program, Version string
	Log              *slog.Logger
}

// A Hub is an http.Handler.
type Hub struct {
	Options
	*intake.Intake
	mux       *http.ServeMux
	workflows *identity.Provider
	metrics   *metrics.Set
	// bodies and scripts bound the memory and the processes that requests take at once.
	bodies, scripts chan struct{}
	// shares bounds how many of those bodies are one sender's.
	shares     [256]chan struct{}
	isStopping atomic.Bool
}

// New returns the server of what an Intake stores.
func New(in *intake.Intake, opts Options) *Hub {
	h := &Hub{
		Options: opts, Intake: in, mux: http.NewServeMux(), metrics: metrics.NewSet(), bodies: make(chan struct{}, 8), scripts: make(chan struct{}, 4),
		workflows: &identity.Provider{Issuer: opts.GitHub, ClientID: in.Team.Origin},
	}
	for _, r := range routes() {
		h.mux.HandleFunc(r.method+" "+r.path, func(w http.ResponseWriter, req *http.Request) { h.serveRoute(&r, w, req) })
	}
	for _, prefix := range []string{"/api/", "/oauth/"} {
		h.mux.HandleFunc(prefix, h.noRoute)
	}
	h.mux.Handle("GET /api/v1", http.RedirectHandler("/openapi/v1.json", http.StatusSeeOther))
	h.mux.HandleFunc("/mcp", h.serveMCP)
	h.mux.HandleFunc("GET /openapi/v1.json", h.serveOpenAPI)
	h.mux.HandleFunc("GET /openapi/v1.yaml", h.serveOpenAPI)
	h.mux.HandleFunc("GET /files/{signed}/{name...}", h.serveFile)
	h.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { sendJSON(w, http.StatusOK, outcome{"ok"}) })
	h.mux.HandleFunc("GET /readyz", h.serveReadiness)
	h.mux.HandleFunc("GET /metrics", h.serveMetrics)
	for i := range h.shares {
		h.shares[i] = make(chan struct{}, cap(h.bodies)/2)
	}
	h.metrics.NewGauge("winnow_ingested_results_total", func() float64 { return float64(in.Results.Load()) })
	(&web.Site{
		Program: opts.Program, Version: opts.Version, Origin: in.Team.Origin, Hide: h.hide,
		Hub: &web.Hub{Intake: in, SignOn: opts.SignOn, GitHub: opts.GitHub, From: h.from, KeyOf: keyOf},
	}).AddTo(h.mux)
	return h
}

// from returns what stands for a client in limits on its tries.
func (h *Hub) from(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	// Only the last entry is the proxy's own word.
	if hops := strings.Join(r.Header.Values("X-Forwarded-For"), ","); h.Proxied && hops != "" {
		host = strings.TrimSpace(hops[strings.LastIndexByte(hops, ',')+1:])
	}
	// One machine has a whole network of IPv6.
	if address, err := netip.ParseAddr(host); err == nil && address.Unmap().Is6() {
		return netip.PrefixFrom(address.WithZone(""), 64).Masked().String()
	}
	return host
}

// hide logs an error that is not the client's, and returns what to tell it.
func (h *Hub) hide(err error) string {
	id := team.NewID()[:8]
	if !errors.Is(err, context.Canceled) {
		h.Log.Error("a request failed", "error", err.Error(), "id", id)
	}
	return "the hub failed; try again, and if it stays, ask its operator to look for " + id + " in its log"
}

// A recorder notes the status of an answer.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// ServeHTTP logs a request by its route, since a path may hold a secret.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, start := &recorder{w, http.StatusOK}, time.Now()
	defer func() {
		if fault := recover(); fault != nil {
			h.fail(answer, r, fmt.Errorf("%v\n%s", fault, debug.Stack()))
		}
		h.metrics.GetOrCreateCounter(fmt.Sprintf("winnow_http_requests_total{route=%q,status=\"%d\"}", r.Pattern, answer.status)).Inc()
		h.metrics.GetOrCreatePrometheusHistogram(fmt.Sprintf("winnow_http_request_duration_seconds{route=%q}", r.Pattern)).UpdateDuration(start)
		if answer.status >= http.StatusBadRequest || !strings.Contains(" /healthz /readyz /metrics ", " "+r.URL.Path+" ") {
			h.Log.Info("request", "method", r.Method, "route", r.Pattern, "status", answer.status, "ms", time.Since(start).Milliseconds(), "from", h.from(r))
		}
	}()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	web.Unsuffix(r)
	h.mux.ServeHTTP(answer, r)
}

// lastRequests is how long those that have begun get when the server stops.
const lastRequests = 25 * time.Second

// Serve answers requests until the context ends, and then finishes those that have begun.
func (h *Hub) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler: h, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(h.Log.Handler(), slog.LevelWarn),
	}
	failed, tended := make(chan error, 1), make(chan struct{})
	ctx, stop := context.WithCancel(ctx)
	defer func() { stop(); <-tended }()
	go func() { failed <- server.Serve(l) }()
	go func() { h.tend(ctx); close(tended) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	h.isStopping.Store(true)
	h.Log.Info("stopping")
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastRequests)
	defer cancel()
	return errors.Join(server.Shutdown(last), server.Close())
}

// tend runs the upkeep about every hour. Copies that started together drift apart.
func (h *Hub) tend(ctx context.Context) {
	for pause := time.Minute; ; pause = 45*time.Minute + rand.N(30*time.Minute) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if err := h.Upkeep(ctx); err != nil && ctx.Err() == nil {
			h.metrics.GetOrCreateCounter("winnow_upkeep_failures_total").Inc()
			h.Log.Error("the upkeep failed", "error", err.Error())
		}
	}
}
