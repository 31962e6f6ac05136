package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"goalrun/internal/control"
)

// maxHook bounds what a hook may pass on, which can hold an agent's whole answer.
const maxHook = 8 << 20

func serveMCP(invocation) (int, error) {
	return 0, control.ServeMCP(context.Background(), os.Getenv(control.SocketVar), version())
}

func callTool(in invocation) (int, error) {
	args := append(in.arguments(), "{}")
	if !json.Valid([]byte(args[1])) {
		return 0, errors.New(`the tool's arguments are not JSON: give one object in single quotes, such as '{"status":"complete"}'`)
	}
	result, err := control.ToolCall{Name: args[0], Arguments: json.RawMessage(args[1])}.Send(context.Background(), os.Getenv(control.SocketVar))
	if err == nil {
		fmt.Println(result)
	}
	return 0, err
}

// hook never fails, since an agent would take that for an order to stop or to go on.
func hook(in invocation) (int, error) {
	args := in.arguments()
	var params, result json.RawMessage
	if len(args) > 1 {
		params = json.RawMessage(args[1])
	} else {
		params, _ = io.ReadAll(io.LimitReader(os.Stdin, maxHook))
	}
	if !json.Valid(params) {
		params = json.RawMessage("{}")
	}
	_ = control.Call(context.Background(), os.Getenv(control.SocketVar), control.AgentMethods+args[0], params, &result)
	if len(result) > 0 && string(result) != "null" {
		fmt.Println(string(result))
	}
	return 0, nil
}
