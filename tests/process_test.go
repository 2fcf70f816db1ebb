//go:build unix

package tests

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// process is a run of the command that a test talks to while it goes on.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	ended chan struct{} // closed when the output ends

	mu   sync.Mutex
	text []byte
	seen int // how much of text the test has passed
}

func follow(t *testing.T, cmd *exec.Cmd, output io.Reader) *process {
	p := &process{t: t, cmd: cmd, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_, _ = io.Copy(p, output) // a pseudo-terminal ends with an error
	}()
	return p
}

// start runs the command with both of its outputs on one pipe.
func (f folder) start(args ...string) *process {
	cmd := f.command(args...)
	output, err := cmd.StdoutPipe()
	require.NoError(f.t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(f.t, cmd.Start())
	return follow(f.t, cmd, output)
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = append(p.text, text...)
	return len(text), nil
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.text)
}

// expect waits until the output that the test has not passed yet matches pattern, and passes the match.
func (p *process) expect(pattern string) string {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for ended := false; ; {
		rest := p.output()[p.seen:]
		if at := wanted.FindStringIndex(rest); at != nil {
			p.seen += at[1]
			return rest[at[0]:at[1]]
		}
		require.False(p.t, ended, "the output ended without %q:\n%q", pattern, rest[max(0, len(rest)-2000):])
		select {
		case <-p.ended:
			ended = true
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (p *process) signal(s os.Signal) { require.NoError(p.t, p.cmd.Process.Signal(s)) }

func (p *process) wait() int {
	<-p.ended
	return statusOf(p.t, p.cmd.Wait())
}

func TestSignalsEndAScript(t *testing.T) {
	t.Parallel()
	for signal, status := range map[os.Signal]int{os.Interrupt: 130, syscall.SIGTERM: 143} {
		p := newFolder(t).start("-e", `(println "running") (while true)`)
		p.expect("running\n")
		p.signal(signal)
		assert.Equal(t, status, p.wait())
		assert.Equal(t, "running\n", p.output())
	}
}

func TestCtrlCSavesAWholeTick(t *testing.T) {
	t.Parallel()
	dir := newFolder(t, "a.ecs", `(defresource Count [a : int b : int])
		(defsystem count-twice [] [Count]
		  (inc! (.a (resource w Count)))
		  (dotimes [i 20000] (str i))
		  (inc! (.b (resource w Count)))
		  (println "tick"))
		(defstage update [count-twice])`)
	p := dir.start("a.ecs", "--ticks", "1000000000", "--save", "s")
	p.expect("tick\n")
	p.signal(os.Interrupt)
	require.Equal(t, 130, p.wait())
	got := dir.pipe(":restore s\n(= (resource world Count) (Count (tick-count world) (tick-count world)))\n(pos? (tick-count world))", "repl", "a.ecs")
	assert.Equal(t, result{stdout: "true\ntrue\n"}, got)
}

func TestCtrlCBeforeLoadKeepsTheSnapshot(t *testing.T) {
	t.Parallel()
	dir := newFolder(t, "a.ecs", `(println "running") (while true)`, "s", "earlier")
	p := dir.start("a.ecs", "--load", "s", "--save", "s")
	p.expect("running\n")
	p.signal(os.Interrupt)
	assert.Equal(t, 130, p.wait())
	assert.Equal(t, "earlier", dir.read("s"))
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	t.Parallel()
	var stderr strings.Builder
	cmd := newFolder(t).command("-e", `(while true (println "more"))`)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	require.NoError(t, stdout.Close())
	assert.NoError(t, cmd.Wait())
	assert.Empty(t, stderr.String())
}

func TestWatch(t *testing.T) {
	t.Parallel()
	const main = `(import lib)
		(println "top level")
		(defsystem say (println (lib/word) (tick-count w)))
		(defstage update [say])`
	dir := newFolder(t, "main.ecs", "(unclosed", "lib.ecs", `(defn word [] "one")`)
	p := dir.start("main.ecs", "--watch")
	p.expect(`E0900(?s).*waiting for an edit`)
	dir.write("main.ecs", main)
	p.expect(`top level\n(?s).*one 0\n`)

	dir.write("lib.tmp", `(defn word [] "two")`)
	require.NoError(t, os.Rename(dir.join("lib.tmp"), dir.join("lib.ecs")))
	p.expect(`two [1-9]`)

	dir.write("lib.ecs", `(defn word [] (nope))`)
	p.expect(`lib.ecs:1:\d+: error\[E0003\](?s).*old program runs on\ntwo `)

	dir.write("main.ecs", "")
	p.expect(`main.ecs is empty(?s).*\ntwo `)
	dir.write("lib.ecs", `(defn word [] : str (error "at run time"))`)
	dir.write("main.ecs", main)
	p.expect(`at run time(?s).*waits for an edit`)

	dir.write("lib.ecs", `(defn word [] : str (while true) "never")`)
	p.expect(`reloaded`)
	dir.write("lib.ecs", `(defn word [] "three")`)
	p.expect(`three [1-9]`)
	p.signal(os.Interrupt)
	assert.Equal(t, 130, p.wait())
	assert.Equal(t, 1, strings.Count(p.output(), "top level\n"))
}
