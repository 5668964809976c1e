package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	maxBody   = 16 << 10 // unless a route says otherwise
	maxTarget = 2 << 10  // bytes of a path and its query
)

// ServeHTTP serves the API, the pages, and the probes.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// No cookie is used, so a page of any origin can do only what its own token allows.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	switch err := s.limits.address.Take(s.home(r), s.now()); {
	case err != nil:
		s.refuse(w, err)
	case len(r.URL.RequestURI()) > maxTarget:
		s.refuse(w, problem.New(http.StatusRequestURITooLong, "invalid", "the URL is over the limit of %d bytes", maxTarget))
	case r.Method == http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		w.Header().Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) route() {
	config := huma.DefaultConfig("Tandem ladder", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Info.Description = "Accounts, a queue that ends at a server, and ratings. An error's type ends with its code."
	config.Transformers = []huma.Transformer{withoutEchoes}
	config.Servers = []*huma.Server{{URL: "."}}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{}
	for _, a := range []access{player, serverKey, member, operator} {
		config.Components.SecuritySchemes[a.scheme] = &huma.SecurityScheme{Type: "http", Scheme: "bearer", Description: a.credential}
	}
	s.routes = http.NewServeMux()
	s.api = humago.New(s.routes, config)
	s.routeAccounts()
	s.routeQueue()
	s.routePool()
	s.routeResults()
	s.routeOperator()
	s.routePages()
	s.routeProbes()

	description, err := json.Marshal(s.api.OpenAPI())
	s.plain("/openapi.json", anyone, func(w http.ResponseWriter, _ *http.Request) error {
		return errors.Join(err, send(w, "application/json", description))
	})
	s.routes.HandleFunc("/", s.noRoute)
}

// withoutEchoes keeps a request's body, and so its password, out of the error that a client may log.
func withoutEchoes(_ huma.Context, _ string, reply any) (any, error) {
	if refusal, ok := reply.(*huma.ErrorModel); ok {
		for _, cause := range refusal.Errors {
			if cause != nil {
				cause.Value = nil
			}
		}
	}
	return reply, nil
}

func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		other := *r
		other.Method = method
		if _, pattern := s.routes.Handler(&other); pattern != "/" && pattern != "" {
			w.Header().Add("Allow", method)
		}
	}
	if allowed := w.Header().Values("Allow"); allowed != nil {
		s.refuse(w, problem.New(http.StatusMethodNotAllowed, "invalid", "this route takes %s", strings.Join(allowed, " or ")))
		return
	}
	s.refuse(w, problem.NotFound("route; /openapi.json lists them"))
}

// route is an operation of the API.
type route struct {
	pattern, id string
	access      access
	way         string // of signing in, which the operator may have turned off
	summary     string
	status      int   // of a success, if not 200 or 204
	maxBody     int64 // if not the usual
}

// body is a request or a reply that has nothing else.
type body[T any] struct{ Body T }

type nothing struct{}

// answer wraps a handler's result.
func answer[T any](value T, err error) (*body[T], error) { return &body[T]{value}, err }

func done(err error) (*nothing, error) { return nil, err }

type callerKey struct{}

// handle adds a route. Its limit and its credential are checked before its body is read.
func handle[In, Out any](s *Server, r route, handler func(context.Context, caller, *In) (*Out, error)) {
	method, path, _ := strings.Cut(r.pattern, " ")
	tag, _, _ := strings.Cut(path[1:], "/")
	operation := huma.Operation{OperationID: r.id, Method: method, Path: path, Summary: r.summary, Tags: []string{tag}, DefaultStatus: r.status}
	operation.MaxBodyBytes = max(r.maxBody, maxBody)
	large := r.maxBody > 1<<20
	if large {
		operation.BodyReadTimeout = transferTime
	}
	if r.access.scheme != "" {
		operation.Security = []map[string][]string{{r.access.scheme: {}}}
	}
	operation.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		request, w := humago.Unwrap(ctx)
		who, err := s.admit(request, r.access)
		if ways := s.cfg.SignIn; err == nil && r.way != "" && len(ways) > 0 && !slices.Contains(ways, r.way) {
			err = problem.New(http.StatusForbidden, "no-such-sign-in", "this ladder signs players in only by %s", strings.Join(ways, " or "))
		}
		if err == nil && request.ContentLength >= operation.MaxBodyBytes {
			err = problem.New(http.StatusRequestEntityTooLarge, "invalid", "the body has %d bytes, and must have under %d", request.ContentLength, operation.MaxBodyBytes)
		}
		if err == nil && large {
			var leave func()
			if leave, err = s.uploads.enter(request.Context(), who.home); err == nil {
				defer leave()
			}
		}
		if err != nil {
			s.metrics.request(r.pattern, s.refuse(w, err))
			return
		}
		ctx = huma.WithValue(ctx, callerKey{}, who)
		next(ctx)
		s.metrics.request(r.pattern, ctx.Status())
	}}
	huma.Register(s.api, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, ctx.Value(callerKey{}).(caller), in)
		if err != nil {
			return nil, huma.ErrorWithHeaders(s.explain(err))
		}
		return out, nil
	})
}

// plain adds a GET route that is not JSON. Its handler writes nothing if it fails.
func (s *Server) plain(path string, a access, handler func(http.ResponseWriter, *http.Request) error) {
	s.routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		_, err := s.admit(r, a)
		if err == nil {
			err = handler(w, r)
		}
		status := http.StatusOK
		if isPage := strings.HasPrefix(path, pagesPrefix); err != nil && isPage {
			status = s.refuseOnPage(w, r, err)
		} else if err != nil {
			status = s.refuse(w, err)
		}
		s.metrics.request("GET "+path, status)
	})
}

// describe enters a plain route into the API's description.
func (s *Server) describe(path, id, summary, mediaType string) {
	operation := &huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary, Responses: map[string]*huma.Response{
		"200": {Description: "OK", Content: map[string]*huma.MediaType{mediaType: {}}},
	}}
	if strings.Contains(path, "{match}") {
		operation.Parameters = []*huma.Param{{Name: "match", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	}
	s.api.OpenAPI().AddOperation(operation)
}

// send has no error to give, since a client that has gone cannot be told.
func send(w http.ResponseWriter, mediaType string, content []byte) error {
	w.Header().Set("Content-Type", mediaType)
	_, _ = w.Write(content)
	return nil
}

// explain turns any error into one for a client. One that is no refusal goes to the log alone.
func (s *Server) explain(err error) (*huma.ErrorModel, http.Header) {
	refusal, ok := errors.AsType[*problem.Error](err)
	if !ok {
		refusal = problem.New(http.StatusServiceUnavailable, "unavailable", "the ladder has failed, most likely to reach its database; its log has the cause")
		if !errors.Is(err, context.Canceled) {
			s.complain("a request", err)
		}
	}
	headers := http.Header{}
	if refusal.RetryAfter > 0 {
		headers.Set("Retry-After", strconv.Itoa(int(refusal.RetryAfter/time.Second)))
	}
	if refusal.Status == http.StatusUnauthorized {
		headers.Set("WWW-Authenticate", "Bearer")
	}
	return &huma.ErrorModel{Type: refusal.Type(), Title: http.StatusText(refusal.Status), Status: refusal.Status, Detail: refusal.Detail}, headers
}

func (s *Server) refuse(w http.ResponseWriter, err error) (status int) {
	model := s.beginRefusal(w, err, "application/problem+json")
	_ = json.NewEncoder(w).Encode(model) // a client that has gone cannot be told
	return model.Status
}

func (s *Server) beginRefusal(w http.ResponseWriter, err error, mediaType string) *huma.ErrorModel {
	model, headers := s.explain(err)
	for name, values := range headers {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(model.Status)
	return model
}

// await calls look until it has news, a wait is over, or the instance drains.
func (s *Server) await(ctx context.Context, id string, wait time.Duration, look func() (news bool, err error)) error {
	if wait <= 0 {
		_, err := look()
		return err
	}
	changed, stop, err := s.db.Watch(id)
	if err != nil {
		return err
	}
	defer stop()
	for over := time.After(wait); ; {
		if news, err := look(); news || err != nil {
			return err
		}
		select {
		case <-changed:
			continue
		case <-ctx.Done():
			return ctx.Err()
		case <-over:
		case <-s.draining.Done():
		}
		_, err := look()
		return err
	}
}
