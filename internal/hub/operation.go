package hub

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"winnow/internal/apikey"
	"winnow/internal/blob"
	"winnow/internal/refusal"
	"winnow/internal/runfiles"
)

// This file has the routes that are not part of the API.

type outcome struct {
	Status string `json:"status"`
}

// Check reports whether the database and the blob store answer.
func (h *Hub) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err := blob.ReadAll(ctx, h.Blobs, "absent")
	if errors.Is(err, blob.ErrAbsent) {
		err = nil
	}
	return errors.Join(err, h.Team.Ping(ctx))
}

func (h *Hub) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if h.isStopping.Load() {
		sendJSON(w, http.StatusServiceUnavailable, outcome{"stopping"})
	} else if err := h.Check(r.Context()); err != nil {
		sendJSON(w, http.StatusServiceUnavailable, outcome{h.hide(err)})
	} else {
		sendJSON(w, http.StatusOK, outcome{"ok"})
	}
}

func (h *Hub) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if h.MetricsToken != "" && subtle.ConstantTimeCompare([]byte(apikey.Hash(keyOf(r))), []byte(apikey.Hash(h.MetricsToken))) != 1 {
		h.fail(w, r, refusal.Unauthorized.Errorf("the token is missing or wrong; send that of WINNOW_HUB_METRICS_TOKEN as a bearer"))
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	h.metrics.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}

// serveFile serves what anyone with a key may have uploaded. The sandbox gives it an
// origin of its own, so that its scripts reach neither the cookie nor the pages.
func (h *Hub) serveFile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := h.OpenSigned(r.Context(), r.PathValue("signed"), name)
	if err != nil {
		h.fail(w, r, err)
		return
	}
	defer content.Close()
	kind := runfiles.ContentType(name)
	if strings.HasPrefix(kind, "text/") && !strings.Contains(kind, "charset") {
		kind += "; charset=utf-8"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts allow-downloads")
	w.Header().Set("Referrer-Policy", "no-referrer")
	// From its own origin, a report's request for the files beside it is a foreign one.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	http.ServeContent(w, r, "", time.Time{}, content)
}
