package sandbox

import (
	"errors"

	"goalrun/internal/text"
)

// aiderMain starts aider with one retry of its own. It has no setting for that, and would go on for a minute.
const aiderMain = `import sys, aider.main, aider.coders.base_coder as coder
coder.RETRY_TIMEOUT = 0.25
sys.exit(aider.main.main())`

// UseAider makes `aider` the pinned aider, offline and logged in to the box's
// model. It is told what the model costs, which it would otherwise look up.
func (b *Box) UseAider() error {
	root, err := Root()
	b.Env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
	b.Env["OPENAI_API_KEY"] = "made-up-aider-key"
	b.Env["OPENAI_API_BASE"] = b.Model.BaseURL()
	b.Env["PATH"] = b.Dir + "/aider:" + b.Env["PATH"]
	return errors.Join(err, b.UsePinned("aider"),
		// Only aider joins the PATH, and not the Python beside it.
		b.Write(b.Dir+"/aider/aider", "#!/bin/sh\nexec "+text.Quote(root+"/.tools/aider/bin/python")+" -c "+text.Quote(aiderMain)+` "$@"`),
		b.Write(b.Home+"/.aider.model.metadata.json", `{"openai/scripted-model":
			{"max_input_tokens": 200000, "max_output_tokens": 8000, "litellm_provider": "openai", "mode": "chat"}}`),
		b.Write(b.Home+"/.aider.conf.yml", `model: openai/scripted-model
edit-format: diff
git: false
check-update: false
show-release-notes: false
analytics: false
chat-history-file: ../aider/chat.md
input-history-file: ../aider/input
`))
}
