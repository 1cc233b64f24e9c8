package manual

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"mvdan.cc/sh/v3/interp"

	"ragauge.dev/ragauge/internal/testkit"
)

// helped does for a command what its reader would: be in the checkout, leave a server running, fill a sheet in, and notice a
// refused request.
func (r *Reader) helped(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		switch line := strings.Join(args, " ") + " "; {
		case r.Instead[args[0]] != nil:
			return r.Instead[args[0]](ctx, args)
		case args[0] == "go" || args[0] == "make" || strings.HasPrefix(line, "hack/"):
			return r.inCheckout(ctx, args)
		case strings.HasPrefix(line, "ragauge ui "):
			return next(ctx, []string{"curl", "--fail", "--silent", r.start(ctx, args)})
		case slices.Contains(args, "--listen"):
			r.Move("http://"+args[slices.Index(args, "--listen")+1], servedURL.FindStringSubmatch(r.start(ctx, args))[1])
			return nil
		case strings.HasPrefix(line, "ragauge review import "):
			r.label(r.Path(args[4]))
		case args[0] == "curl":
			args = append(slices.Clone(args), "--fail")
		}
		return next(ctx, args)
	}
}

func exported(shell interp.HandlerContext) (env []string) {
	for name, variable := range shell.Env.Each {
		if variable.Exported {
			env = append(env, name+"="+variable.String())
		}
	}
	return env
}

// inCheckout runs a program in the real checkout, with the user's caches and Go settings but never the user's judge.
func (r *Reader) inCheckout(ctx context.Context, args []string) error {
	shell := interp.HandlerCtx(ctx)
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stdout, command.Stderr = testkit.Root(r.t), shell.Stdout, shell.Stderr
	users := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "LLM_") })
	command.Env = slices.Concat(users, exported(shell), []string{"HOME=" + os.Getenv("HOME")})
	err := command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return interp.ExitStatus(exit.ExitCode())
	}
	return err
}

var servedURL = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)\S*`)

// start runs a server on a free port until the test ends, and returns the URL that it prints.
func (r *Reader) start(ctx context.Context, args []string) string {
	shell := interp.HandlerCtx(ctx)
	program, err := interp.LookPathDir(shell.Dir, shell.Env, args[0])
	r.must(err)
	server := exec.CommandContext(r.t.Context(), program, append(slices.Clone(args[1:]), "--listen", "127.0.0.1:0")...)
	server.Dir, server.Env = shell.Dir, exported(shell)
	output, err := server.StdoutPipe()
	r.must(err)
	server.Stderr = server.Stdout
	r.must(server.Start())
	r.t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	for lines := bufio.NewScanner(output); lines.Scan(); {
		r.output.WriteString(lines.Text() + "\n")
		if url := servedURL.FindString(lines.Text()); url != "" {
			return url
		}
	}
	r.t.Fatalf("%s gave no address:\n%s", args, &r.output)
	return ""
}

// label does what people do between a sheet's export and its import: it says yes to every row.
func (r *Reader) label(path string) {
	book, err := excelize.OpenFile(path)
	r.must(err)
	defer book.Close()
	sheet := book.GetSheetName(0)
	rows, err := book.GetRows(sheet)
	r.must(err)
	for row := 2; row <= len(rows); row++ {
		cell, err := excelize.CoordinatesToCellName(slices.Index(rows[0], "label")+1, row)
		r.must(err)
		r.must(book.SetCellStr(sheet, cell, "yes"))
	}
	r.must(book.Save())
}
