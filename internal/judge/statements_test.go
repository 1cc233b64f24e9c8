package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/dataset"
	"ragauge.dev/ragauge/internal/judge"
)

func passages(ids ...string) []dataset.Passage {
	all := make([]dataset.Passage, len(ids))
	for i, id := range ids {
		all[i] = dataset.Passage{ID: id, URL: "https://example.com/" + id, Text: "text"}
	}
	return all
}

// outline writes each statement as the judge reads it, with the positions that it cites.
func outline(text string, from []dataset.Passage, scoring v1alpha1.Scoring) string {
	var parts []string
	for _, claim := range judge.Split(text, from, scoring) {
		part := claim.Reason
		for _, citation := range claim.Citations {
			part += fmt.Sprintf("<%d>", citation.Passage)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " | ")
}

var splitCases = []struct{ text, want string }{
	{"渡轮七点出发。票价十元！\n- 可以带狗", "渡轮七点出发。 | 票价十元！ | 可以带狗"},
	{"Steps:\r\n1. Boil it\r\n2) Serve\r\n\r\n---\r\n3、吃", "Steps: | Boil it | Serve | 吃"},
	{"Dr. Wu and J. R. Smith paid 3.50, e.g. Cash. Take vitamin C. It helps", "Dr. Wu and J. R. Smith paid 3.50, e.g. Cash. | Take vitamin C. | It helps"},
	{"The line was wrapped\nby an editor.", "The line was wrapped by an editor."},
	{"42", "42"},
	{"How many? 42.", "How many? | 42."},
	{"There are two plans. 1. Monthly is cheap. 2. Yearly is cheaper.", "There are two plans. | 1. Monthly is cheap. | 2. Yearly is cheaper."},
	{"-5 degrees is cold.", "-5 degrees is cold."},

	{"One [1]. Two [2][3].", "One.<0> | Two.<1><2>"},
	{"One.[1] Two. [2] Three.\n[3]", "One.<0> | Two.<1> | Three.<2>"},
	{"一[1]。二。【2】三【ID: 2】", "一。<0> | 二。<1> | 三<2>"},
	{"Aa [1,2]. Bb [1， 3]. Cc [1-3]. Dd [2–3].", "Aa.<0><1> | Bb.<0><2> | Cc.<0><1><2> | Dd.<1><2>"},
	{"One [doc1]. Two [Source 2]. Three [^3]. Four [b-2].", "One.<0> | Two.<1> | Three.<2> | Four.<1>"},
	{"One [ID:0]. Two ##1$$. Three (ID: 2). Four ref0. Five [ID:١].", "One.<0> | Two.<1> | Three.<2> | Four.<0> | Five.<1>"},
	{"One [1](https://example.com/c). Two [1](https://example.com/x_(y)).", "One.<2> | Two.<-1>"},
	{"One【4:0†c】. Two【4:0†faq】.", "One.<2> | Two.<-1>"},
	{"Broken [7]. Twice [1] over [1].", "Broken.<-1> | Twice over.<0>"},
	{"The sky is blue[1] and wide[9].", "The sky is blue and wide.<0><-1>"},
	{"[1] says so.\n[2] Agrees too.", "says so.<0> | Agrees too.<1>"},

	{"Use items[0] or my_list[1] or rows[2].name or `a [1]`.", "Use items[0] or my_list[1] or rows[2].name or `a [1]`."},
	{"Run:\n```\nx = y [1]\n\nz\n```\nDone [1].", "Run: | ```\nx = y [1]\n\nz\n``` | Done.<0>"},
	{"- [x] In [2024] it lay in [0, 1], not [1-999999999], as ref88213 says", "[x] In [2024] it lay in [0, 1], not [1-999999999], as ref88213 says"},
	{"Fact[^1].\n\n[^1]: The handbook.", "Fact.<0>"},
	{"Fact [1].\n\n**Sources:**\n[1] Handbook\n- https://example.com", "Fact.<0>"},
	{"Fact [1].\n[1] Handbook\n[2] Guide", "Fact.<0>"},
	{"Fact.\nSource: the moon is cheese.", "Fact. | Source: the moon is cheese."},
}

func TestStatementsAndTheirCitations(t *testing.T) {
	for _, tc := range splitCases {
		equal(t, tc.text, tc.want, outline(tc.text, passages("a", "b-2", "c"), v1alpha1.Scoring{}))
	}
}

func TestWhatANumberNames(t *testing.T) {
	const text = "Fact [4][2][0]."
	equal(t, "ids that are labels", "Fact.<1><-1><-1>", outline(text, passages("1", "4"), v1alpha1.Scoring{}))
	equal(t, "ids from a corpus", "Fact.<-1><1><-1>", outline(text, passages("184", "1029"), v1alpha1.Scoring{}))
	equal(t, "a corpus id cited", "Fact.<1>", outline("Fact [1999].", passages("184", "1999"), v1alpha1.Scoring{}))
	equal(t, "base 0", "Fact.<-1><2><0>", outline(text, passages("a", "b", "c"), v1alpha1.Scoring{CitationBase: new(0)}))
}

func TestWithoutCitations(t *testing.T) {
	equal(t, "text", "Paris, in [2024].", judge.WithoutCitations("Paris [1][doc2], in [2024]【3】."))
}

func FuzzSplit(f *testing.F) {
	for _, tc := range splitCases {
		f.Add(tc.text)
	}
	from := passages("a", "b-2", "c")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, claim := range judge.Split(text, from, v1alpha1.Scoring{}) {
			if claim.Start < end || claim.End <= claim.Start || strings.TrimSpace(claim.Reason) == "" {
				t.Fatalf("%+v is empty or overlaps the statement that ends at %d", claim, end)
			}
			end = claim.End
			for _, citation := range claim.Citations {
				if citation.Passage < -1 || citation.Passage >= len(from) || !strings.Contains(claim.Text, citation.Marker) {
					t.Fatalf("bad citation %+v in %q", citation, claim.Text)
				}
			}
		}
	})
}
