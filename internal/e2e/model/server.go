// Package model is a scripted language-model server on loopback, shared by the
// tests and the demo. The agent's requests and the judge's each follow a
// script of their own, and every request is kept in a wire-neutral form.
package model

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"time"
)

// JudgeMark is the phrase that tells a judge's request from an agent's.
const JudgeMark = "You are the judge for goalrun"

const headerTimeout = time.Minute

// A wire is one provider's HTTP format.
type wire interface {
	// serves reports whether the request's path belongs to this format.
	serves(r *http.Request) bool
	// decode reads a request's body into the neutral fields of req.
	decode(r *http.Request, req *Request) error
	// answer sends a successful step. It sends text through step.stream.
	answer(w http.ResponseWriter, req *Request, step Step)
	// failure is the error body that the provider would send.
	failure(status int, message string) any
}

var wires = []wire{chat{}}

// A Server answers model requests from its two scripts.
type Server struct {
	URL   string // such as http://127.0.0.1:41234, with no path
	Agent *Script
	Judge *Script

	http *http.Server
}

// Start serves on a free loopback port until Close. A script that has run out
// and has no default answers with status 400, so a surplus request is noticed.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), Agent: newScript("agent"), Judge: newScript("judge")}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: headerTimeout}
	go func() { _ = s.http.Serve(listener) }() // It returns only when Close is called.
	return s, nil
}

// BaseURL is the address to give an OpenAI-compatible client.
func (s *Server) BaseURL() string { return s.URL + "/v1" }

// Close ends the server and every request in flight.
func (s *Server) Close() { s.http.Close() }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	for _, format := range wires {
		if r.Method == http.MethodPost && format.serves(r) {
			s.exchange(w, r, format)
			return
		}
	}
	http.NotFound(w, r)
}

func (s *Server) exchange(w http.ResponseWriter, r *http.Request, format wire) {
	req := &Request{Arrived: time.Now(), Path: r.URL.Path, Header: r.Header, ctx: r.Context(), ended: make(chan struct{})}
	defer close(req.ended)
	body, err := io.ReadAll(r.Body)
	req.Body = string(body)
	if err = errors.Join(err, format.decode(r, req)); err != nil {
		fail(w, format, Fail(http.StatusBadRequest, err.Error()))
		return
	}
	script := s.Agent
	if strings.Contains(req.Body, JudgeMark) {
		script = s.Judge
	}
	step := script.take(req).resolve(req)
	if step.hold != nil {
		select {
		case <-step.hold:
		case <-req.ctx.Done():
			req.cancelled = true
			return
		}
	}
	maps.Copy(w.Header(), step.header)
	switch {
	case step.drop:
		panic(http.ErrAbortHandler)
	case step.status != 0:
		fail(w, format, step)
	default:
		format.answer(w, req, step)
	}
	req.cancelled = req.ctx.Err() != nil
	req.lastByte = time.Now()
	flush(w)
}

func fail(w http.ResponseWriter, format wire, step Step) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(step.status)
	if step.body == "" {
		step.body = encode(format.failure(step.status, step.text))
	}
	fmt.Fprint(w, step.body)
}
