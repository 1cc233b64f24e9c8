package reporttest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"ragauge.dev/ragauge/internal/testkit"
)

// patience only ends a test that hangs. It is far beyond what a busy machine needs.
const patience = 3 * time.Minute

// Browser is a tab of a headless Chromium. Anything that a page logs as an error, such as a breach of its policy, fails the test.
type Browser struct {
	// Context is for chromedp's own functions.
	Context context.Context
	t       testing.TB
	lenient atomic.Bool
}

// NewBrowser starts the Chromium on PATH, or the one that CHROMIUM names. With none it skips the test, except in CI.
func NewBrowser(t testing.TB) *Browser {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs chromium on PATH, or CHROMIUM set to a browser")
	}
	testkit.Must(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &Browser{Context: ctx, t: t}

	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if !b.lenient.Load() && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) {
				t.Errorf("the page logged: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stop()
		cancel()
		<-done
	})
	b.Do(chromedp.EmulateViewport(1280, 800))
	return b
}

// AllowErrors lets pages log errors from now on.
func (b *Browser) AllowErrors() { b.lenient.Store(true) }

// Do runs steps in the tab.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testkit.Must(b.t, chromedp.Do(b.Context, steps...))
}

// Follow runs steps that lead to another page, and waits for it.
func (b *Browser) Follow(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.Context, steps...)
	testkit.Must(b.t, err)
}

// Eval returns a JavaScript expression's value as text.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.Context, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	testkit.Must(b.t, err)
	return value
}

// Expect waits for an expression to have a value.
func (b *Browser) Expect(expression, want string) {
	b.t.Helper()
	Await(b.t, expression, want, func() string { return b.Eval(expression) })
}

// Await polls until read gives what is wanted.
func Await(t testing.TB, what, want string, read func() string) {
	t.Helper()
	got := read()
	for deadline := time.Now().Add(patience); got != want && time.Now().Before(deadline); got = read() {
		time.Sleep(20 * time.Millisecond)
	}
	if got != want {
		t.Fatalf("%s is %q, want %q", what, got, want)
	}
}

// Text is an expression for the texts of what a selector finds, joined by "|".
func Text(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((node) => node.textContent.trim()).join("|")`, selector)
}

// CheckLayouts shows the page light and dark, narrow and wide, and fails if it must be scrolled sideways.
// It keeps a screenshot of each in the folder that RAGAUGE_SCREENSHOTS names.
func (b *Browser) CheckLayouts(name string) {
	b.t.Helper()
	for _, layout := range []struct {
		width  int64
		scheme string
	}{{390, "dark"}, {390, "light"}, {1280, "dark"}, {1280, "light"}} {
		b.Do(chromedp.EmulateViewport(layout.width, 800))
		_, err := chromedp.Call(b.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: layout.scheme}},
		})
		testkit.Must(b.t, err)
		if over := b.Eval("document.documentElement.scrollWidth - document.documentElement.clientWidth"); over != "0" {
			b.t.Errorf("%s is %s pixels too wide for a window of %d", name, over, layout.width)
		}
		b.Expect(`parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128 ? "dark" : "light"`, layout.scheme)
		if dir := os.Getenv("RAGAUGE_SCREENSHOTS"); dir != "" {
			image, err := chromedp.Run(b.Context, chromedp.FullScreenshot(100))
			testkit.Must(b.t, err)
			testkit.Must(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, layout.width, layout.scheme)), image, 0o644))
		}
	}
}
