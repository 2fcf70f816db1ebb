package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
)

// installedPeers returns LuaJIT and C, where this machine has them.
func (l loop) installedPeers() (peers []Side) {
	if _, err := exec.LookPath("luajit"); err == nil {
		peers = append(peers, l.process("LuaJIT", "scene.lua", func(source string) ([]string, error) {
			return []string{"luajit", source}, nil
		}))
	}
	if _, err := exec.LookPath("cc"); err == nil && runtime.GOARCH == "amd64" {
		peers = append(peers, l.process("C", "scene.c", func(source string) ([]string, error) {
			binary := source + ".exe"
			return []string{binary}, runCommand("cc", "-O3", "-mavx2", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-o", binary, source, "-lm")
		}))
	}
	return peers
}

func runCommand(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return nil
}

// inFolder gives start a folder that lasts as long as its Trial.
func inFolder(start func(folder string) (Trial, error)) func() (Trial, error) {
	return func() (Trial, error) {
		folder, err := os.MkdirTemp("", "ecslisp-bench")
		if err != nil {
			return Trial{}, err
		}
		trial, err := start(folder)
		closeTrial := trial.Close
		trial.Close = func() {
			if closeTrial != nil {
				closeTrial()
			}
			_ = os.RemoveAll(folder)
		}
		return trial, err
	}
}

// process is a peer that stays running, so that its start is not timed. Given a file of peers,
// prepare returns the command.
func (l loop) process(name, file string, prepare func(source string) ([]string, error)) Side {
	return Side{Name: name, Start: inFolder(func(folder string) (Trial, error) {
		if err := os.CopyFS(folder, sources); err != nil {
			return Trial{}, err
		}
		command, err := prepare(filepath.Join(folder, "peers", file))
		if err != nil {
			return Trial{}, err
		}
		return l.converse(exec.Command(command[0], append(command[1:], l.name, strconv.Itoa(l.entities))...))
	})}
}

func (l loop) converse(command *exec.Cmd) (Trial, error) {
	requests, err := command.StdinPipe()
	if err != nil {
		return Trial{}, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return Trial{}, err
	}
	answers := bufio.NewReader(output)
	ask := func(ticks int) (answer float64, err error) {
		if _, err = fmt.Fprintln(requests, ticks); err == nil {
			_, err = fmt.Fscanln(answers, &answer)
		}
		return answer, err
	}
	return Trial{
		Run:      func() error { _, err := ask(l.ticks); return err },
		Checksum: func() (float64, error) { return ask(0) },
		Close:    func() { _, _ = requests.Close(), command.Wait() },
	}, command.Start()
}
