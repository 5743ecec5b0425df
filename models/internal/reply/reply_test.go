package reply_test

import (
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/models"
	"github.com/claimgrid/claimgrid/models/internal/reply"
)

// unreadable, followed by a part of the cause, stands in a table for a reply that must not be read.
const unreadable = "unreadable: "

// A reading pairs a reply, as received, with what it must be read as.
type reading struct{ reply, want string }

func checkReadings(t *testing.T, read func(models.Reply) (string, error), cases []reading) {
	t.Helper()
	for _, c := range cases {
		text, _, _ := reply.Separate(c.reply)
		got, err := read(models.Reply{Text: text})
		cause, refused := strings.CutPrefix(c.want, unreadable)
		switch {
		case refused && (models.StatusOf(err) != models.Unreadable || got != "" || !strings.Contains(err.Error(), cause)):
			t.Errorf("%.200q: got %q, %v; want it unreadable, with %q", c.reply, got, err, cause)
		case !refused && (err != nil || got != c.want):
			t.Errorf("%.200q: got %q, %v; want %q", c.reply, got, err, c.want)
		}
	}
}

func labelOf(set ...string) func(models.Reply) (string, error) {
	return func(r models.Reply) (string, error) { return r.Label(set) }
}

func TestReadingVerdicts(t *testing.T) {
	checkReadings(t, labelOf("True", "False", "Conflicting"), []reading{
		{"False", "False"},
		{"  **conflicting**.\n", "Conflicting"},
		{`"TRUE"`, "True"},
		{"Verdict: False", "False"},
		{"## Label\nFalse", "False"},
		{"Here is my final answer:\n\nFalse", "False"},
		{"This claim is false.", "False"},
		{"False, the figure is wrong.", "False"},
		{"False - the figure is wrong.", "False"},
		{"The claim is false because the figure is wrong.", "False"},
		{"The claim is false. The figure was 3%, so it is false.", "False"},
		{"Based on the evidence, the claim is **False**.", "False"},
		{`The claim "It is true: it cost nine million." is false.`, "False"},
		{"The claim that it cost nine million is False.", "False"},
		{"False: the figure is wrong.", "False"},
		{"The evidence shows that the claim is false.", "False"},
		{"It cost four million. The figure does not match so the claim is false.", "False"},
		{"The figure is wrong.\n\nFalse", "False"},
		{"The figure is wrong.\n\n**Verdict:** False", "False"},
		{"It would be true if it had cost nine million. Did it? No.\nVerdict: False", "False"},
		{"Verdict: False, although the bridge exists.", "False"},
		{"False. The claim is not true.", "False"},
		{"True. There is no conflicting evidence.", "True"},
		{"<answer>False</answer>", "False"},
		{`\boxed{False}`, "False"},
		{`The final answer is $\boxed{\text{False}}$`, "False"},
		{"False<|im_end|>", "False"},
		{"<reasoning>True? Verdict: True.</reasoning>False", "False"},
		{`<|channel|>analysis<|message|>Might be true.<|end|><|start|>assistant<|channel|>final<|message|>{"label": "False"}`, "False"},
		{`{"verdict": false}`, "False"},
		{`{'label': 'False'}`, "False"},
		{`{"reasoning": "It is not true, or False.", "label": "True"}`, "True"},
		{`{"label": "False", "verdict": "The figure is wrong."}`, "False"},
		{"{\"reason\": \"line one\nline two\", \"label\": \"False\"}", "False"},
		{"```json\n{\"label\": \"True\"}\n```\nThere is no conflicting evidence.", "True"},
		{"{\"label\": \"False\"}\n\nThe true cost was four million.", "False"},
		{`You asked for {"label": "..."}: {"label": "False"}`, "False"},
		{"Verdict: True\nExplanation: I found nothing false in it.", "True"},
		{"Verdict: False\nThe evidence does not give that sum and the claim is false.", "False"},
		{"Step 1: {\"cost\": 4}\nStep 2: {\"cost\": 9}\n{\"label\": \"False\"}", "False"},
		{"Look at the date. So far, the claim is true. Now the sum.\nVerdict: False", "False"},
		{"analysisIt may be true.assistantfinalFalse", "False"},

		{"", unreadable + "not one of the labels"},
		{"T", unreadable},
		{"Not True", unreadable},
		{"The claim isn't true.", unreadable},
		{"Verdict: not False", unreadable},
		{"Partly true", unreadable},
		{"The claim is mostly true.", unreadable},
		{"Verdict: True (partially)", unreadable},
		{"True, in part.", unreadable},
		{"True: 0.1", unreadable},
		{"True - 10%", unreadable},
		{"True (0.1)", unreadable},
		{"{\"label\": \"True\"}\nOn reflection it is false.", unreadable + "names both"},
		{"Verdict: True. No it is false.", unreadable + "names both"},
		{"Verdict: True. It is not right but false.", unreadable + "names both"},
		{"Verdict: True\nNothing in the evidence shows that it is true.", unreadable + "denies"},
		{`{"verdict": "True"} {"label": "False"}`, unreadable + "names both"},
		{`{"label": "True"} {"result": "False"}`, unreadable},
		{"True. Not really.", unreadable + "goes back"},
		{`The post says: "The claim is true."`, unreadable},
		{"The claim that the report is false has no support.", unreadable},
		{"The claim that it is new is wrong and the rest is true.", unreadable},
		{"Falsely accused", unreadable},
		{"True or False", unreadable},
		{"Verdict: True/False", unreadable},
		{"True? Hardly.", unreadable},
		{"Is the claim true", unreadable},
		{"True, the bridge was built, but the figure is wrong.", unreadable},
		{"At first glance, the claim is true. The figure is wrong.", unreadable},
		{"If the figure holds, the claim is true.", unreadable},
		{"Some say that the claim is true.", unreadable},
		{"No evidence shows that the claim is true.", unreadable},
		{"It is false that the claim is true.", unreadable},
		{"I cannot tell whether this is true", unreadable},
		{"Evidence for the label True: none.", unreadable},
		{"The wrong label:\nTrue", unreadable},
		{"True: the evidence bears it out\nFalse: it does not", unreadable + "names both"},
		{"True. On reflection, False.", unreadable + "names both True and False"},
		{"True. It is a false claim.", unreadable + "names both"},
		{"True. Die Aussage ist aber False weil es vier waren.", unreadable + "names both"},
		{"True. Actually no, the claim is not true.", unreadable + "both gives and denies True"},
		{"True. It is not entirely true.", unreadable + "denies"},
		{"True.\n\nWait, the evidence gives four million, so the claim is incorrect.", unreadable + "goes back"},
		{"Verdict: True\nFinal verdict: incorrect", unreadable + "goes back"},
		{"Verdict: True\nVerdict: False", unreadable + "names both"},
		{"The claim is not true.\nVerdict: True", unreadable + "denies"},
		{`{"claim": "True"}`, unreadable},
		{`{"label": 1}`, unreadable},
		{`{"label": "Not True"}`, unreadable},
		{`{"label": "True", "verdict": "False"}`, unreadable + "names both"},
		{`{"label": "True", "verdict": "not true"}`, unreadable + "denies"},
		{`{"label": "True", "final_answer": "False"}`, unreadable + "names both"},
		{`{"label": "True", "final_answer": "incorrect"}`, unreadable + "goes back"},
		{`False. {"label": "True"}`, unreadable + "names both"},
		{`{"label": "True"} No wait, the final answer is False.`, unreadable},
		{"{\"label\": \"True\"}\nCorrection: {'label': 'False'}", unreadable + "broken"},
		{"Format: {\"label\": \"True\"}\nMy answer: {“label”: “False”}", unreadable + "broken"},
		{`{"sentences": [{"label": "True"}], "label": `, unreadable + "broken"},
		{strings.Repeat("true false ", 20_000), unreadable},
	})
}

func TestReadingLabelsThatAreVerbs(t *testing.T) {
	checkReadings(t, labelOf("SUPPORTS", "REFUTES", "NOT ENOUGH INFO"), []reading{
		{"{\"label\": \"REFUTES\"}\nNothing in the evidence supports the claim.", "REFUTES"},
		{"Verdict: REFUTES\nExplanation: No tweet supports the rumor.", "REFUTES"},
		{"Verdict: NOT ENOUGH INFO\nThe evidence neither supports nor refutes the claim.", "NOT ENOUGH INFO"},

		{"{\"label\": \"REFUTES\"}\nThe evidence supports the claim.", unreadable + "names both"},
		{"Verdict: REFUTES\nNo tweet denies it and one supports it.", unreadable + "names both"},
		{"Verdict: SUPPORTS\nNo tweet supports the rumor.", unreadable + "denies"},
	})
}

func TestReadingYesAndNo(t *testing.T) {
	checkReadings(t, labelOf("Yes", "No"), []reading{
		{"Yes, it states a figure.", "Yes"},
		{"Yes. There is no doubt about it.", "Yes"},
		{"{\"label\": \"Yes\"}\nNo further context is needed.", "Yes"},
		{"No, it is no fact.", "No"},
		{"Is it an opinion? No, it is not.\nAnswer: Yes", "Yes"},

		{"No idea.", unreadable},
		{"No, sorry, I can't help with that.", unreadable},
		{"No, I cannot determine that.", unreadable},
		{"Yes and no.", unreadable},
		{"Yes. Actually no it is an opinion.", unreadable + "names both"},
		{"Yes. I mean no.", unreadable + "names both"},
	})
}

func TestReadingLabelsThatHoldOthers(t *testing.T) {
	checkReadings(t, labelOf("true", "half-true", "mostly-true", "false", "NOTENOUGHINFO", "not checked", "checked"), []reading{
		{"Half true", "half-true"},
		{"The claim is half-true.", "half-true"},
		{"Mostly true. It is mostly-true, really.", "mostly-true"},
		{"Verdict: not enough info", "NOTENOUGHINFO"},
		{"not_enough_info", "NOTENOUGHINFO"},
		{"Not checked.", "not checked"},

		{"Mostly true. Or simply true.", unreadable + "names both"},
		{"Mostly false", unreadable},
		{"false. There is not enough info.", unreadable + "names both"},
	})
	checkReadings(t, labelOf("A", "A+", "+", "yes", "yes, partly"), []reading{
		{"A+", "A+"},
		{`{"label": "+"}`, "+"},
		{"<answer>A+</answer>", "A+"},
		{"Label: Yes, partly.", "yes, partly"},
		{"Label: A+", unreadable},
	})
}

func TestReadingOtherLanguages(t *testing.T) {
	checkReadings(t, labelOf("Wahr", "Falsch", "صحيح", "是", "否"), []reading{
		{"falsch.", "Falsch"},
		{"Falsch, die Zahl stimmt nicht.", "Falsch"},
		{"صحيح.", "صحيح"},
		{"是。", "是"},

		{"Nicht wahr", unreadable},
		{"غير صحيح", unreadable},
		{"不是", unreadable},
		{"Wahr. Nein, die Aussage ist falsch weil es vier waren.", unreadable + "names both"},
	})
}

func TestReadingNumbers(t *testing.T) {
	checkReadings(t, labelOf("-1", "0", "1"), []reading{
		{"-1", "-1"},
		{"−1.", "-1"},
		{"Label: -1", "-1"},
		{"Label:-1", "-1"},
		{`{"label": "+1"}`, "1"},
		{`{"label": 1}`, "1"},
		{`{"label": -1.0}`, "-1"},
		{"1, as it cites 0 sources.", "1"},
		{"1. It is on topic.\nLabel: 0", "0"},
		{"1. It has a figure.\n2. It is wrong.\nAnswer: 0", "0"},

		{"0.85", unreadable},
		{"1. The text is negative.", unreadable},
		{"1. It cites 0 sources.", unreadable},
		{"0,85", unreadable},
		{".1", unreadable},
		{"1%", unreadable},
		{"10", unreadable},
		{"1/2", unreadable},
		{"0-1", unreadable},
		{`{"label": 0.85}`, unreadable},
		{"1. It has a figure.\n2. It is wrong.", unreadable},
	})
	checkReadings(t, labelOf("0", "1"), []reading{{"-1", unreadable}, {`{"label": -1}`, unreadable}})
}

func TestReadingBareClaims(t *testing.T) {
	const claim = "The footbridge cost nine million."
	cases := []reading{
		{"<|channel|>analysis<|message|>We need one claim.<|end|><|start|>assistant<|channel|>final<|message|>" + claim, claim},
		{"<reasoning>A bridge and a sum.</reasoning>" + claim, claim},
		{"<think>A sum.</think><answer>" + claim + "</answer>", claim},
		{"Here is the claim: " + claim, claim},
		{"Sure! Here's the normalized claim:\n\n\"" + claim + "\"", claim},
		{"The main claim of this post is that " + claim, claim},
		{"It is about a bridge.\n\n**Claim:** " + claim, claim},
		{"```\n" + claim + "\n```", claim},
		{"Voici la phrase :\n```text\n" + claim + "\n```\nVoilà.", claim},
		{`{"normalized_claim": "` + claim + `"}`, claim},
		{`{"claim": "` + claim + `"}`, claim},
		{claim + "<|im_end|>", claim},
		{"analysisWe need one claim.assistantfinal" + claim, claim},
		{"Here is the normalized claim based on the post: " + claim, claim},
		{"Here is the extracted claim in English: " + claim, claim},
		{"Here's a concise, self-contained claim: " + claim, claim},
		{"Here is the sentence you asked for:\n" + claim, claim},
		{"Here is my analysis:\nIt is about a bridge.\nClaim: " + claim, claim},
		{"Answer:\nNormalized claim (in English): " + claim, claim},
		{"Output: " + claim, claim},

		{"", unreadable + "empty"},
		{"...", unreadable + "empty"},
		{"Here is the claim:", unreadable + "empty"},
		{"<your claim here>", unreadable + "empty"},
		{"Here is why there is no claim:\nThe post is empty.", unreadable + "several lines"},
		{"<answer>A bridge exists.</answer>\nA better version: It cost nine million.", unreadable + "goes back"},
		{"```\nA bridge exists.\n```\nA better version: It cost nine million.", unreadable + "goes back"},
		{claim + "\n\nNote: I removed the hashtags.", unreadable + "several lines"},
		{"Hier ist die Behauptung:\n" + claim, unreadable + "several lines"},
		{"Claim: A bridge exists.\nClaim: " + claim, unreadable + "more lines"},
		{"<answer>A bridge exists.</answer><answer>" + claim + "</answer>", unreadable + "differ"},
		{"<plan>A sum.</plan>" + claim, unreadable + "tags"},
		{claim + "<|im_end|><|im_start|>user Thanks", unreadable + "tags"},
		{`{"error": "I cannot"}`, unreadable + "normalized_claim"},
		{`{"normalized_claim": "The mayor said "nine million"."}`, unreadable + "broken"},
	}
	for _, whole := range []string{
		"Here is the video of the footbridge.", "Here is the truth: the footbridge cost nine million.",
		"Here is the answer to cancer: lemons.", "Note: the footbridge is closed.", "The mayor's claim: nine million.",
		"Mayor: the footbridge cost nine million.", `"It cost nine million."`, "The sign says {closed: today}.", "3 < 4 and 5 > 4",
	} {
		cases = append(cases, reading{whole, whole})
	}
	checkReadings(t, func(r models.Reply) (string, error) { return r.Line("normalized_claim", "claim") }, cases)
}

func TestReadingProse(t *testing.T) {
	checkReadings(t, func(r models.Reply) (string, error) { return r.Prose("summary") }, []reading{
		{"Here is a short summary:\n\nOne.\n\nTwo.", "One.\n\nTwo."},
		{"Here is a brief summary of the sentences: One.", "One."},
		{"Here's a summary of bridges built: two.", "Here's a summary of bridges built: two."},
		{"One.\nSummary: two.", "One.\nSummary: two."},
		{"Here is a two-sentence summary:\n\nOne. Two.", "One. Two."},
		{"Sure! Here is a brief summary of the sentences:\n\nOne.", "One."},
		{"The mayor gave a summary of the costs:\nOne.", "The mayor gave a summary of the costs:\nOne."},
	})
}

func TestReadingClaimsInJSON(t *testing.T) {
	checkReadings(t, func(r models.Reply) (string, error) { return r.Field("normalized_claim", "claim") }, []reading{
		{`{"reasoning": "Draft: {\"normalized_claim\": \"b\"}. Wait, no.</think>", "normalized_claim": "a"}`, "a"},
		{`{"claim": "the post's own words", "normalized_claim": "a"}`, "a"},
		{"{\"normalized_claim\": \"a\"}\nI removed the hashtags.", "a"},
		{"{\"normalized_claim\": \"a\"}\n**Note:** I removed \"#bridge\".", "a"},
		{`You asked for {"normalized_claim": "..."}. Here it is: {"normalized_claim": "a"}`, "a"},
		{`<answer>{"normalized_claim": "a"}</answer> I hope this helps.`, "a"},
		{"It is about a bridge.\nNormalized claim: a", "a"},

		{"I cannot help with that.", unreadable + `set reply = "text"`},
		{`{"normalized_claim": "..."}`, unreadable},
		{`{"claim": "a"}`, unreadable + `no "normalized_claim"`},
		{`{"normalized_claim": 3}`, unreadable},
		{`{"normalized_claim": "<your claim here>"}`, unreadable},
		{"{\"normalized_claim\": \"a\"}\n\nA better version: \"b\"", unreadable + "goes back"},
		{"{\"normalized_claim\": \"a\"}\nShorter would be \"b\".", unreadable + "goes back"},
		{"{\"normalized_claim\": \"a\"}\n{\"final_claim\": \"b\"}", unreadable},
		{`{"normalized_claim": "a", "final_claim": "b"}`, unreadable + "goes back"},
		{"{\"normalized_claim\": \"A bridge exists.\"}\nFinal: It cost nine million.", unreadable + "goes back"},
		{"Draft: {\"normalized_claim\": \"A bridge exists.\"}\nIt cost nine million.", unreadable + "goes back"},
		{"<plan>{\"normalized_claim\": \"A bridge exists.\"}</plan>\nIt cost nine million.", unreadable + "goes back"},
		{"<reasoning>{\"normalized_claim\": \"A bridge exists.\"}</reasoning>\nIt cost nine million.", unreadable + "no JSON"},
		{`Like {"normalized_claim": "..."}: {"normalized_claim": "He said "nine"."}`, unreadable + "broken"},
		{"Draft: {\"normalized_claim\": \"a\"}\nFinal: {\"normalized_claim\": \"b\nc\"}", unreadable + "disagree"},
	})
}

func TestReadingJSON(t *testing.T) {
	read := func(r models.Reply) (string, error) {
		var object struct{ Label string }
		err := r.JSON(&object)
		return object.Label, err
	}
	checkReadings(t, read, []reading{
		{`{"label":"a"}`, "a"},
		{"Sure!\n```json\n{\n \"label\": \"a\"\n}\n```\nBye.", "a"},
		{`{x} and :-{ then {"label":"a } {\" b"}`, `a } {" b`},
		{`{"label":"a"} so { "label" : "a" }`, "a"},
		{`Like {"label": ...}: {"label":"a"}`, "a"},
		{`{"why":{"label":"b"},"label":"a"}`, "a"},
		{`{"cost":4} so {"label":"a"}`, "a"},

		{`{"label":"a"} or {"label":"b"}`, unreadable + "disagree"},
		{`{"label":"a"} or {label: "b"}`, unreadable + "broken"},
		{`{"label":"a"} Final answer: b`, unreadable + "goes back"},
		{`{"label":"a","Label":"b"}`, unreadable + "two values"},
		{`{"why":{"label":"b"},"label":`, unreadable + "broken"},
		{`{"why":oops,"not":{"label":"b"}}`, unreadable + "broken"},
		{`{'label':'a'}`, unreadable + "broken"},
		{`{"label":3}`, unreadable + "form asked for"},
		{`label: a`, unreadable + "no JSON"},
		{strings.Repeat(`{"a":`, 200_000), unreadable + "broken"},
	})
}
