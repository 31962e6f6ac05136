// Package control is the way into a live run: its Unix socket, which speaks
// JSON-RPC, and the three goal tools, which it serves there and over MCP.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"goalrun/internal/goal"
)

// The variables that a run sets for its agent.
const (
	SocketVar = "GOALRUN_SOCKET"
	RunVar    = "GOALRUN_RUN"
)

// The socket's methods. All that begin with AgentMethods are the profile's.
const (
	VerbMethod   = "verb" // Verb in, Answer out
	ToolMethod   = "tool" // ToolCall in, text out
	AgentMethods = "agent/"
)

const (
	answerWithin = 10 * time.Second
	closeWithin  = time.Second // for answers that are on their way
	codeRefused  = 1
	codeGone     = 2
)

// ErrGone says that no run took the call: it has not begun to listen, or has stopped.
var ErrGone = errors.New("the run is not listening")

// ErrOwnRun refuses a verb from the run's own agent, which must not rewrite its exam.
var ErrOwnRun = errors.New("the run's own agent may not change it: ask the user, or use another shell")

// A Verb is a command from a shell, and where it comes from.
type Verb struct {
	goal.Command
	PID    int    `json:"pid"`
	Inside string `json:"inside,omitzero"` // the caller's GOALRUN_RUN
}

// An Answer is how the goal stands after a Verb.
type Answer struct {
	Summary goal.Summary `json:"summary"`
	Notices []string     `json:"notices,omitzero"`
}

// A Handler answers one call. The calls of one connection come in order.
type Handler func(conn *jsonrpc2.Conn, method string, params json.RawMessage) (any, error)

// A Server is a run's socket.
type Server struct {
	listener net.Listener
	busy     sync.RWMutex // read-locked by each call in hand
}

// Listen makes a socket in a private folder. That is under /tmp and not in the
// run's own, because a socket's path may have only about 100 bytes.
func Listen() (*Server, error) {
	dir, err := os.MkdirTemp("/tmp", "goalrun-")
	if err != nil {
		return nil, fmt.Errorf("the run's socket needs a writable /tmp: %w", err)
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &Server{listener: listener}, nil
}

// Path returns the socket's path.
func (s *Server) Path() string { return s.listener.Addr().String() }

// Serve answers calls until Close.
func (s *Server) Serve(h Handler) {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		connect(conn, handler{s, h})
	}
}

// Close removes the socket, once the calls in hand have their answers.
func (s *Server) Close() {
	s.listener.Close()
	Remove(s.Path())
	idle := make(chan struct{})
	go func() {
		s.busy.Lock()
		defer s.busy.Unlock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(closeWithin):
	}
}

// Remove removes the socket that a run has left behind, and its empty folder.
func Remove(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == os.ModeSocket {
		_ = os.Remove(path)
	}
	_ = os.Remove(filepath.Dir(path))
}

type handler struct {
	server *Server
	answer Handler
}

func (h handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	h.server.busy.RLock()
	defer h.server.busy.RUnlock()
	params := json.RawMessage("{}")
	if req.Params != nil {
		params = *req.Params
	}
	// A caller that has left needs no answer.
	switch result, err := h.answer(conn, req.Method, params); {
	case req.Notif:
	case errors.Is(err, ErrGone):
		_ = conn.ReplyWithError(ctx, req.ID, &jsonrpc2.Error{Code: codeGone, Message: err.Error()})
	case err != nil:
		_ = conn.ReplyWithError(ctx, req.ID, &jsonrpc2.Error{Code: codeRefused, Message: err.Error()})
	default:
		_ = conn.Reply(ctx, req.ID, result)
	}
}

func connect(conn net.Conn, h jsonrpc2.Handler) *jsonrpc2.Conn {
	return jsonrpc2.NewConn(context.Background(), jsonrpc2.NewPlainObjectStream(conn), h, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
}

// Call makes one call to the run that listens on a socket. A refusal comes back in the run's own words.
func Call(ctx context.Context, socket, method string, params, result any) error {
	raw, err := net.DialTimeout("unix", socket, answerWithin)
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("the run's socket cannot be reached from here, as in a sandbox: %w", err)
	} else if err != nil {
		return ErrGone
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	deadline, _ := ctx.Deadline()
	_ = raw.SetWriteDeadline(deadline)
	conn := connect(raw, nil)
	defer conn.Close()

	err = conn.Call(ctx, method, params, result)
	refusal, answered := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return nil
	case answered && refusal.Code != codeGone:
		return errors.New(refusal.Message)
	case ctx.Err() != nil:
		return errors.New("the run does not answer: if it is suspended, continue it with fg")
	default:
		return ErrGone
	}
}
