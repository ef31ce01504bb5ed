package hub

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/op"
	"winnow/internal/refusal"
	"winnow/internal/team"
	"winnow/internal/toolbox"
)

// A route is one operation of the API.
type route struct {
	method, path, id, summary string
	// scope is the least that its key needs. With none it takes no key.
	scope team.Scope
	// status is that of its answer, and also one that it has for a repeat.
	status, also int
	// args is a struct of op.Params, from the path, the query or a form. Its field Body, if it has one, is the request's.
	args, result reflect.Type
	// most is the size of the largest body.
	most    int64
	isForm  bool
	headers []string
	handle  func(*call, any) (any, error)
}

// on declares a route by its method and path, as in "GET /a/{b}".
func on[A, R any](pattern, id string, scope team.Scope, summary string, handle func(*call, A) (R, error)) route {
	method, path, _ := strings.Cut(pattern, " ")
	return route{
		method: method, path: path, id: id, summary: summary, scope: scope, status: http.StatusOK, most: 64 << 10,
		args: reflect.TypeFor[A](), result: reflect.TypeFor[R](), isForm: strings.HasPrefix(path, "/oauth/"),
		handle: func(c *call, args any) (any, error) { return handle(c, *args.(*A)) },
	}
}

func (r route) creates() route {
	r.status = http.StatusCreated
	return r
}

func (r route) takes(most int64, headers ...string) route {
	r.most, r.headers = most, headers
	return r
}

func routes() []route {
	return slices.Concat(readRoutes(), writeRoutes(), clientRoutes(), oauthRoutes(), adminRoutes())
}

// A call is one request to a route.
type call struct {
	*Hub
	ctx    context.Context
	r      *http.Request
	actor  *team.Actor
	scope  team.Scope
	status int
}

// project returns one in which the key has the route's scope.
func (c *call) project(id string) (*team.Project, error) {
	return c.Team.Project(c.ctx, c.actor, id, c.scope)
}

func keyOf(r *http.Request) string {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		bearer = ""
	}
	return strings.TrimSpace(cmp.Or(r.Header.Get("X-API-Key"), bearer))
}

// authenticate takes no cookie, so that no other site can make a browser call the API.
func (h *Hub) authenticate(r *http.Request) (*team.Actor, error) {
	if keyOf(r) == "" {
		return nil, refusal.Unauthorized.Errorf("a key is needed; send it in X-API-Key, or as Authorization: Bearer KEY")
	}
	return h.Team.Authenticate(r.Context(), keyOf(r))
}

func (h *Hub) serveRoute(route *route, w http.ResponseWriter, r *http.Request) {
	c := &call{Hub: h, ctx: r.Context(), r: r, scope: route.scope, status: route.status}
	result, err := c.run(route, w)
	if data, isRaw := result.(raw); err != nil {
		h.fail(w, r, err)
	} else if isRaw {
		w.Header().Set("Content-Type", rawType)
		_, _ = w.Write(data)
	} else {
		sendJSON(w, c.status, result)
	}
}

func (c *call) run(route *route, w http.ResponseWriter) (_ any, err error) {
	if route.scope != "" {
		if c.actor, err = c.authenticate(c.r); err != nil {
			return nil, err
		} else if err := c.actor.Needs(route.scope); err != nil {
			return nil, err
		}
	}
	if route.most > 1<<20 {
		// One sender, however slow, must leave room for the others.
		own := c.shares[xxh3.HashString(c.actor.User+c.actor.Project)%uint64(len(c.shares))]
		for _, slots := range []chan struct{}{own, c.bodies} {
			release, err := acquire(c.ctx, slots)
			if err != nil {
				return nil, err
			}
			defer release()
		}
	}
	args := reflect.New(route.args).Interface()
	if err := bind(route, w, c.r, args); err != nil {
		return nil, err
	}
	return route.handle(c, args)
}

func acquire(ctx context.Context, slots chan struct{}) (release func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func sendJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(toolbox.Encode(value), '\n'))
}

// Gaffer's clients expect an error in one of three forms, by the start of the path.
type (
	apiError struct {
		Error struct {
			Code    string `json:"code"`
			Message string `json:"message"`
		} `json:"error"`
	}
	oauthError struct {
		Code    string `json:"error"`
		Message string `json:"error_description"`
	}
	uploadError struct {
		Status  int     `json:"statusCode"`
		Message string  `json:"statusMessage"`
		Data    ceiling `json:"data,omitzero"`
	}
	ceiling struct {
		Ceiling int64 `json:"ceiling"`
	}
)

func errorFor(path string, e *refusal.Error) any {
	switch {
	case strings.HasPrefix(path, "/api/upload"):
		return uploadError{int(e.Kind), e.Message, ceiling{e.Ceiling}}
	case !strings.HasPrefix(path, "/oauth/"):
		var answer apiError
		answer.Error.Code, answer.Error.Message = strings.ToUpper(strings.ReplaceAll(http.StatusText(int(e.Kind)), " ", "_")), e.Message
		return answer
	case e.Kind >= http.StatusInternalServerError:
		return oauthError{"server_error", e.Message}
	}
	return oauthError{cmp.Or(e.Code, "invalid_request"), e.Message}
}

func (h *Hub) fail(w http.ResponseWriter, r *http.Request, err error) {
	e := refusal.Of(err)
	if status, ok := errors.AsType[*op.Status](err); ok {
		if e = refusal.Of(status.Cause); e == nil && !status.Internal {
			e = refusal.Invalid.Errorf("%s", status.Message)
		}
	}
	switch {
	case e == nil:
		e = &refusal.Error{Kind: http.StatusInternalServerError, Message: h.hide(err)}
	case e.Kind == refusal.Unauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case e.Wait > 0:
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.Wait.Seconds()))))
	}
	sendJSON(w, int(e.Kind), errorFor(r.URL.Path, e))
}

func (h *Hub) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		other := *r
		other.Method = method
		if _, pattern := h.mux.Handler(&other); strings.HasPrefix(pattern, method) {
			allowed = append(allowed, method)
		}
	}
	e := refusal.Missing.Errorf("there is no route %.20s %.100q; /openapi/v1.yaml lists them", r.Method, r.URL.Path)
	if allowed != nil {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		e.Kind = http.StatusMethodNotAllowed
	}
	h.fail(w, r, e)
}
