package model

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// object is a JSON object under construction.
type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only a script that holds a channel or a function gets here.
	}
	return string(data)
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encode(value))
}

// sendEvent writes one server-sent event, whose name may be empty. It does not
// flush: the closing events of an answer leave together, at a known time.
func sendEvent(w http.ResponseWriter, name, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
}

func flush(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush() // A client that has left shows in Request.Cancelled.
}
