package judge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A preset is a provider's endpoint and the variable that holds its key, if it needs one.
type preset struct{ url, keyVar string }

var presets = map[string]preset{
	"anthropic":  {"https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"},
	"deepseek":   {"https://api.deepseek.com", "DEEPSEEK_API_KEY"},
	"gemini":     {"https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"},
	"ollama":     {"http://localhost:11434/v1", ""},
	"openai":     {"https://api.openai.com/v1", "OPENAI_API_KEY"},
	"openrouter": {"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"},
}

// Endpoint returns the function that calls a model on an OpenAI-compatible server.
//
// With a baseURL, the model's name is sent as given and the only key is
// GOALRUN_API_KEY. Without one, the model is provider/modelId for a preset, or
// a bare name for OpenAI, whose address OPENAI_BASE_URL replaces.
//
// Endpoint itself calls nobody. The function's errors are fault.Fault values.
func Endpoint(model, baseURL string, getenv func(string) string) (Complete, error) {
	s, err := resolve(strings.TrimSpace(model), strings.TrimSpace(baseURL), getenv)
	if err != nil {
		return nil, err
	}
	return s.complete, nil
}

func resolve(model, baseURL string, getenv func(string) string) (server, error) {
	s := server{model: model, url: baseURL, keyVar: "GOALRUN_API_KEY"}
	urlFrom, needsKey := "--base-url", false
	if baseURL == "" {
		provider, id, found := strings.Cut(model, "/")
		if !found {
			provider, id = "openai", model
		}
		p, known := presets[strings.ToLower(provider)]
		if !known {
			return server{}, fmt.Errorf("unknown provider %q in --model; use one of %s, or give its --base-url",
				provider, strings.Join(slices.Sorted(maps.Keys(presets)), ", "))
		}
		// With OPENAI_BASE_URL set, OPENAI_API_KEY is that server's key and not OpenAI's.
		if p == presets["openai"] {
			baseURL, urlFrom = strings.TrimSpace(getenv("OPENAI_BASE_URL")), "OPENAI_BASE_URL"
		}
		s = server{model: id, url: cmp.Or(baseURL, p.url), keyVar: p.keyVar}
		needsKey = p.keyVar != "" && baseURL == ""
	}
	if s.keyVar != "" {
		s.key = strings.TrimSpace(getenv(s.keyVar))
	}
	s.url = strings.TrimSuffix(strings.TrimRight(s.url, "/"), "/chat/completions")
	switch {
	case s.model == "":
		return server{}, errors.New("the judge's model has no name; give it with --model")
	case !plainURL(s.url):
		// The value is not shown: a key may have been put in it.
		return server{}, fmt.Errorf("%s must be an http or https address without a login or a query, such as http://localhost:8080/v1; a key goes in %s", urlFrom, s.keyVar)
	case needsKey && s.key == "":
		return server{}, fmt.Errorf("the judge %q needs a key; set %s, or choose another with --model or --base-url", model, s.keyVar)
	case strings.ContainsFunc(s.key, unicode.IsControl):
		return server{}, fmt.Errorf("%s holds a line break or another control character; set it to the key alone", s.keyVar)
	}
	return s, nil
}

func plainURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(address, "?#")
}
