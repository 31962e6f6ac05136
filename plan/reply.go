package plan

import (
	"strings"

	"goalrun/internal/text"

	"golang.org/x/text/unicode/norm"
)

// Answer is what a person's reply to a plan or a yes/no question means.
type Answer int

// The answers. Change is anything that is not plainly one of the others.
const (
	Change Answer = iota
	Agree
	Refuse
)

var (
	clauseEnd = text.NewPattern(`[,.;!~、。\n]+`)
	courtesy  = text.NewPattern(`\b(?:please|thanks|thank you)\b|谢谢|謝謝|请|請`)
	agreement = text.NewPattern(`^(?:(?:y|yes|yeah|yep|yup|ok|okay|sure|fine|good|great|perfect|alright|all right|` +
		`go|go ahead|go on|go for it|let'?s go|do it|let'?s do it|ship it|start|begin|proceed|continue|` +
		`(?:i )?(?:agree|approve|confirm|accept)|agreed|approved|confirmed|accepted|lgtm|` +
		`(?:looks|sounds) (?:good|fine|great)(?: to me)?|no problem|\+1|👍)(?: |$)|` +
		`(?:ok|我?同意|好|是|对|對|行|嗯|可以|继续|繼續|开始|開始|确认|確認|确定|確定|执行|執行|批准|通过|没问题|沒問題|就这样|就这么办)[的吧啊呀了]? ?)+$`)
	refusal = text.NewPattern(`^(?:no )?(?:n|no|nope|nah|cancel|stop|abort|quit|reject|refuse|never ?mind|not now|` +
		`(?:cancel|drop|forget) (?:it|that|the plan)|` +
		`(?:不|否|不要|不用|不行|不好|不同意|不可以|不做|取消|取消计划|算了|停|停止|放弃|放棄|拒绝|拒絕)[吧了]?)$`)
)

// Classify reads a whole reply: "yes, go ahead" agrees, but "ok but skip stage
// 2" asks for a change. So does "ok?", since a question is no consent.
func Classify(reply string) Answer {
	reply = strings.ToLower(norm.NFKC.String(strings.Map(visible, reply)))
	reply = courtesy().ReplaceAllString(strings.ReplaceAll(reply, "’", "'"), " ")
	answer := Change
	for _, clause := range clauseEnd().Split(reply, -1) {
		clause = strings.Join(strings.Fields(strings.Trim(clause, " \"'“”「」`")), " ")
		switch {
		case clause == "":
		case answer != Refuse && agreement().MatchString(clause):
			answer = Agree
		case answer != Agree && refusal().MatchString(clause):
			answer = Refuse
		default:
			return Change
		}
	}
	return answer
}
