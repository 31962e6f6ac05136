package agent

import (
	"encoding/base64"
	"strings"

	"goalrun/internal/text"
)

const (
	statusPrefix = "7501;"
	statusProbe  = "7501;?"
	probeAnswer  = "\x1b]7501;?\x1b\\"
	maxReports   = 64 // kept between two reads
)

// A Report is one Program Status sequence (OSC 7501). Model text can forge one,
// so it is a hint about state and never proof of anything.
type Report struct {
	State   string // idle, working, done, error, blocked or clear
	Kind    string
	ID      string // of a separate record; empty for the program itself
	Message string
}

// ParseReport reads the payload of an OSC sequence, if it is a report.
func ParseReport(payload string) (r Report, ok bool) {
	fields, ok := strings.CutPrefix(payload, statusPrefix)
	if !ok {
		return r, false
	}
	for field := range strings.SplitSeq(fields, ":") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "state":
			r.State = value
		case "kind":
			r.Kind = value
		case "id":
			r.ID = value
		case "msg":
			message, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
			r.Message = text.Line(string(message))
		}
	}
	return r, r.State != ""
}
