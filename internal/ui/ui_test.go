package ui_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ragauge.dev/ragauge/api/v1alpha1"
	"ragauge.dev/ragauge/internal/calibrate"
	"ragauge.dev/ragauge/internal/report/reporttest"
	"ragauge.dev/ragauge/internal/testkit"
	"ragauge.dev/ragauge/internal/ui"
)

var (
	english = reporttest.English
	must    = testkit.Must
	text    = reporttest.Text
)

func newServer(lab *reporttest.Lab) *ui.Server {
	return ui.New(ui.Config{Archive: lab, AddLabels: lab.AddLabels, Labeller: "tester"})
}

// send answers a request without a socket. One with a form is a POST.
func send(server *ui.Server, address string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, address, nil)
	if form != nil {
		request = httptest.NewRequest(http.MethodPost, address, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply := httptest.NewRecorder()
	server.ServeHTTP(reply, request)
	return reply
}

func TestRefusals(t *testing.T) {
	lab := reporttest.NewLab(t)
	lab.Evaluate(reporttest.Run{Name: "r", Spec: v1alpha1.RunSpec{Judge: lab.Judge}, Cases: english.Cases(1)})
	lab.Evaluate(reporttest.Run{Name: "unjudged", Cases: english.Cases(1)})
	server := newServer(lab)
	base := "http://127.0.0.1:8600" + server.Path()
	label := func(changes ...string) url.Values {
		form := url.Values{"run": {"r"}, "at": {"1"}, "case": {"q0"}, "choice0": {"0"}}
		for i := 0; i < len(changes); i += 2 {
			form.Set(changes[i], changes[i+1])
		}
		return form
	}
	for name, test := range map[string]struct {
		reply *httptest.ResponseRecorder
		want  int
	}{
		"no token":               {send(server, "http://127.0.0.1:8600/report?run=r", nil), 403},
		"another server's token": {send(server, "http://127.0.0.1:8600"+newServer(lab).Path(), nil), 403},
		"another host name":      {send(server, "http://localhost.example:8600"+server.Path(), nil), 403},
		"another site's form":    {send(server, base+"review", label(), "Sec-Fetch-Site", "cross-site"), 403},
		"another port's form":    {send(server, base+"review", label(), "Origin", "http://127.0.0.1:8601"), 403},
		"an unknown run":         {send(server, base+"report?run=nope", nil), 404},
		"an unknown gate":        {send(server, base+"gate?name=nope", nil), 404},
		"one run to compare":     {send(server, base+"compare?run=r", nil), 400},
		"a run with no judge":    {send(server, base+"review?run=unjudged", nil), 400},
		"another case":           {send(server, base+"review", label("case", "q1")), 400},
		"no such choice":         {send(server, base+"review", label("choice0", "9")), 400},
		"a reason alone":         {send(server, base+"review", label("choice0", "", "reason0", "why")), 400},
		"too long a reason":      {send(server, base+"review", label("reason0", strings.Repeat("x", 2<<20))), 400},
	} {
		if body := test.reply.Body.String(); test.reply.Code != test.want || strings.Contains(body, "invoice") || strings.Contains(body, server.Path()) {
			t.Errorf("%s: status %d, want %d: %.200s", name, test.reply.Code, test.want, body)
		}
	}
	if labels, err := lab.Labels(t.Context(), "r"); len(labels) > 0 || err != nil {
		t.Errorf("stored %v, %v", labels, err)
	}
	if reply := send(server, "http://localhost:9"+server.Path()+"review", label(), "Sec-Fetch-Site", "same-origin"); reply.Code != http.StatusSeeOther {
		t.Errorf("the page's own form, through a tunnel: %d %s", reply.Code, reply.Body)
	}
}

func TestReviewHidesASetThatBecameBlind(t *testing.T) {
	lab := reporttest.NewLab(t)
	ended := lab.Evaluate(reporttest.Run{Name: "r", Spec: v1alpha1.RunSpec{Judge: lab.Judge}, Cases: english.Cases(1)})
	server := newServer(lab)
	shown := func() bool {
		return strings.Contains(send(server, "http://127.0.0.1"+server.Path()+"review?run=r", nil).Body.String(), "invoice")
	}
	before := shown()
	must(t, lab.MarkBlind(t.Context(), ended.Provenance.DatasetDigest))
	if after := shown(); !before || after {
		t.Errorf("the question was shown before: %t, after: %t", before, after)
	}
}

func TestPages(t *testing.T) {
	b, lab := reporttest.NewBrowser(t), reporttest.NewLab(t)
	chinese := reporttest.Chinese
	rules := []v1alpha1.Rule{{Metric: "hit@5", Min: new(0.8)}, {Metric: "faithfulness", MaxDrop: new(0.1)}}
	for night, oneIn := range []int{12, 15, 10, 12, 8, 3} {
		name := fmt.Sprint("nightly-", night)
		lab.Evaluate(reporttest.Run{Name: name, Spec: v1alpha1.RunSpec{Judge: lab.Judge, Revision: fmt.Sprint("v", night)}, Rules: rules,
			Cases: chinese.Cases(60, reporttest.Miss(reporttest.Every(oneIn, 0)), chinese.Invent("", func(int) bool { return true }))})
		if night == 0 {
			must(t, lab.SetBaseline(t.Context(), name, "test"))
		}
	}
	pages := newServer(lab)
	server := httptest.NewServer(pages)
	defer server.Close()
	home := chromedp.Navigate(server.URL + pages.Path())
	click := func(selector string) chromedp.Action[chromedp.Void] { return chromedp.Click(chromedp.CSS(selector)) }

	b.Do(home)
	b.CheckLayouts("runs")
	b.Follow(click(`a[href^="gate"]`))
	b.Expect(`[...document.querySelector(".card svg.history").querySelectorAll("circle")].map((dot) => +dot.matches(".bad")).join("")`, "000001")
	b.CheckLayouts("history")
	b.Follow(click("circle.bad"))
	b.Expect(text("#fault strong"), "Retrieval: not retrieved")

	b.Do(home, click("tbody tr:first-child input"), click("tbody tr:last-child input"))
	b.Follow(click("form button"))
	b.Expect(`document.querySelector("h1").textContent.startsWith("Against nightly-0, nightly-5 is worse in Retrieval")`, "true")
	b.Expect(`document.querySelectorAll(".flip .sides").length`, "15")
	b.CheckLayouts("compare")

	b.Do(home)
	b.Follow(click(`a[href^="review"]`))
	first := b.Eval(text("#query"))
	b.CheckLayouts("review")
	b.Do(chromedp.KeyEvent("nyu"))
	// chromedp would also type the r, although the page cancels the key.
	b.Expect(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "r", bubbles: true, cancelable: true}))`, "false")
	b.Do(chromedp.KeyEvent("not sure" + kb.Enter + "n"))
	b.Follow(chromedp.KeyEvent(kb.Enter))
	b.Expect(text("h2 small"), "case 2 · 1 of 63 labelled by tester")
	b.Follow(chromedp.KeyEvent("s"))
	b.Follow(chromedp.KeyEvent("b"))
	b.Follow(chromedp.KeyEvent("b"))
	b.Expect(text("#query")+` + document.querySelector("[name=choice1]:checked").dataset.key`, first+"y")
	checkLabels(t, lab)

	// A page of another origin that even knows the address cannot read it.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>other") }))
	defer other.Close()
	b.AllowErrors()
	b.Do(chromedp.Navigate(other.URL))
	b.Expect(fmt.Sprintf(`fetch(%q).then((reply) => reply.text(), () => "refused")`, server.URL+pages.Path()), "refused")
}

func checkLabels(t *testing.T, lab *reporttest.Lab) {
	t.Helper()
	labels, err := lab.Labels(t.Context(), "nightly-5")
	must(t, err)
	var got []string
	for _, label := range labels {
		got = append(got, fmt.Sprintf("claim=%t value=%v unsure=%t %s", label.Claim != "", label.Value, label.Unsure, label.Reason))
		if label.Metric != calibrate.ClaimMetric || label.Labeller != "tester" || !label.Audit {
			t.Errorf("%+v", label)
		}
	}
	want := "claim=false value=0 unsure=false |claim=true value=1 unsure=false |claim=true value=0 unsure=true not sure"
	if strings.Join(got, "|") != want {
		t.Errorf("stored %q", got)
	}
}
