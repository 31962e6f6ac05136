package judge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"goalrun/internal/fault"
	"goalrun/internal/text"
)

const (
	maxReason  = 1000 // characters of a reason, and of a next step
	maxExcerpt = 200  // characters of an unreadable answer that its error shows
	maxWait    = 30 * time.Minute
)

var (
	thinkStart  = text.NewPattern(`(?i)^<(think|thinking|thought)>`)
	thinkEnd    = text.NewPattern(`(?i)</(think|thinking|thought)>`)
	objectStart = text.NewPattern(`\{\s*"`)
	backslash   = text.NewPattern(`(\\(?:["\\/bfnrt]|u[[:xdigit:]]{4}))|(\\)`) // an escape, or a stray one
	notDone     = text.NewPattern(`(?i)\bdone\W{0,3}[:=：]\W{0,3}(false|no)\b`)
)

// parse finds the verdict in an answer to prompt. A wrong "done" is the one
// mistake that cannot be taken back, so it holds only if nothing else in the
// answer could be the verdict, and the object is not copied from the evidence.
func parse(answer, prompt string) (Verdict, error) {
	unreadable := func(why string) (Verdict, error) {
		return Verdict{}, fault.Fault{Kind: fault.Transient, Text: fmt.Sprintf("the judge's answer %s: %q", why, text.Brief(answer, maxExcerpt))}
	}
	found, doubt := objects(afterThinking(answer))
	evidence := sync.OnceValue(func() string { return squeeze(prompt) })
	var own []Verdict
	quoted := false
	for _, object := range found {
		v, present, ok := verdict(object)
		switch {
		case !present:
			doubt = doubt || notDone().MatchString(object)
		case !ok:
			doubt = true
		case (v.Done || len(found) > 1) && strings.Contains(evidence(), squeeze(object)):
			quoted, doubt = true, doubt || !v.Done
		default:
			own = append(own, v)
		}
	}
	for i := len(own) - 1; i >= 0; i-- {
		if !own[i].Done {
			return own[i], nil
		}
	}
	switch {
	case len(own) == 0 && quoted:
		return unreadable("only repeats a verdict from the evidence")
	case len(own) == 0:
		return unreadable(`holds no JSON object with a readable "done"`)
	case doubt:
		return unreadable("is ambiguous")
	}
	return own[len(own)-1], nil
}

// afterThinking drops a model's reasoning. Some servers leave out the opening
// tag, but a closing tag in an answer that begins with its object is a quotation.
func afterThinking(answer string) string {
	answer = strings.TrimLeft(answer, " \t\r\n\ufeff")
	end := thinkEnd().FindStringIndex(answer)
	switch {
	case end == nil && thinkStart().MatchString(answer):
		return ""
	case end == nil || strings.HasPrefix(answer, "{") || strings.HasPrefix(answer, "```"):
		return answer
	}
	return answer[end[1]:]
}

// objects returns the outermost JSON objects in s. Doubt reports a broken
// object, or a "done: false" outside any: either may be the real verdict.
func objects(s string) (found []string, doubt bool) {
	// Models put raw line breaks and backslashes in strings, which JSON forbids.
	s = strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Clean(s))
	s = backslash().ReplaceAllString(s, "$1$2$2")
	for {
		at := objectStart().FindStringIndex(s)
		if at == nil {
			return found, doubt || notDone().MatchString(s)
		}
		doubt = doubt || notDone().MatchString(s[:at[0]])
		s = s[at[0]:]
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(s)).Decode(&object)
		if err == nil {
			found, s = append(found, string(object)), s[len(object):]
			continue
		}
		syntax, ok := errors.AsType[*json.SyntaxError](err)
		if !ok {
			return found, true
		}
		doubt, s = true, s[max(syntax.Offset-1, 1):]
	}
}

// verdict reads a well-formed object, and reports whether it has a "done" and
// whether that can be read. It goes key by key, since decoding into a struct
// would let a repeated key overrule the first.
func verdict(object string) (v Verdict, present, ok bool) {
	v.Done, ok = true, true
	decoder := json.NewDecoder(strings.NewReader(object))
	decoder.UseNumber()
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var value any
		key, _ := decoder.Token()
		err = decoder.Decode(&value)
		s := plain(value)
		switch strings.ToLower(fmt.Sprint(key)) {
		case "done":
			yes := strings.EqualFold(s, "true")
			present, ok, v.Done = true, ok && (yes || strings.EqualFold(s, "false")), v.Done && yes
		case "blocked":
			v.Blocked = v.Blocked || strings.EqualFold(s, "true") || strings.EqualFold(s, "yes") || s == "1"
		case "reason":
			v.Reason = text.Brief(s, maxReason)
		case "next":
			v.Next = text.Brief(s, maxReason)
		case "wait":
			if seconds, _ := strconv.ParseFloat(s, 64); seconds > 0 {
				v.Wait = time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second))
			}
		}
	}
	v.Done = v.Done && !v.Blocked
	if v.Done || v.Blocked {
		v.Wait = 0
	}
	v.Reason = cmp.Or(v.Reason, "the judge gave no reason")
	return v, present, ok && err == nil
}

// plain gives a JSON value as text; models sometimes give steps as a list.
func plain(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, plain(item))
		}
		return strings.Join(items, "; ")
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

// squeeze drops what a quotation tends to change: spacing, escaping and case.
func squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`\"'`, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}
