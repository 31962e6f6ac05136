package claude

import (
	"encoding/json"
	"strings"
	"time"

	"goalrun/internal/agent"
	"goalrun/internal/fault"
)

// An entry is one line of a session file.
type entry struct {
	Type, Subtype string
	Timestamp     time.Time
	IsMeta        bool // Claude Code wrote it in the user's name
	IsSummary     bool `json:"isCompactSummary"`
	Message       struct {
		ID, Model string
		Content   content
		Usage     usage
	}
	Attachment struct {
		Type   string
		Prompt content
	}

	Failed      bool            `json:"isApiErrorMessage"`
	Error       json.RawMessage // a kind of error, where Failed
	Status      int             `json:"apiErrorStatus"`
	QuotaLimits struct {
		Status   string
		ResetsAt int64
	}
}

// usage is Anthropic's count of tokens. Its Input leaves out what was read from or written to the cache.
type usage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	Output     int `json:"output_tokens"`
}

// A content is a list of blocks. A string stands for one block of text.
type content []block

type block struct {
	Type, Text, Name string
	Input            json.RawMessage
	Content          content
}

// UnmarshalJSON takes any other shape, such as the result of a provider's own tool, as empty.
func (c *content) UnmarshalJSON(data []byte) error {
	if *c = (content{{Type: "text"}}); json.Unmarshal(data, &(*c)[0].Text) != nil {
		*c = nil
		_ = json.Unmarshal(data, (*[]block)(c))
	}
	return nil
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// events returns an entry's part of the transcript.
func (e entry) events() (events []agent.Event) {
	say := func(role agent.Role, text string) {
		if text != "" {
			events = append(events, agent.Said{Role: role, Text: text})
		}
	}
	switch {
	case e.Attachment.Type == "queued_command": // a message that joined a running turn
		say(agent.User, e.Attachment.Prompt.text())
	case e.IsMeta || e.IsSummary || e.Message.Model == "<synthetic>":
	case e.Type == "user" || e.Type == "assistant":
		say(agent.Role(e.Type), e.Message.Content.text())
		for _, b := range e.Message.Content {
			switch b.Type {
			case "tool_use":
				events = append(events, agent.Called{Name: b.Name, Args: string(b.Input)})
			case "tool_result":
				say(agent.ToolResult, b.Content.text())
			}
		}
	}
	return events
}

func (e entry) fault() *fault.Fault {
	f := fault.Classify(e.Status, e.Message.Content.text(), time.Now())
	switch kind := strings.Trim(string(e.Error), `"`); {
	case e.QuotaLimits.Status == "rejected" && e.QuotaLimits.ResetsAt > 0:
		f.Kind, f.Until = fault.UsageLimit, time.Unix(e.QuotaLimits.ResetsAt, 0)
	case kind == "authentication_failed" || kind == "billing_error":
		f.Kind = fault.Fatal
	}
	return &f
}
