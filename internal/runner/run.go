package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// Run runs every command, even after one fails, and returns the exit code of the
// first that does: 128+N if signal N killed it, and 1 if it could not start. The
// error tells of each that could not start.
//
// Signals to this process go to the running command, and no further one starts.
// The end of ctx has the same effect as SIGTERM.
func Run(ctx context.Context, commands []Command, opts RunOptions) (int, error) {
	s := &session{RunOptions: opts, ctx: ctx, signals: make(chan os.Signal, 8)}
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		// A signal that is ignored, as under nohup, stays so for the children.
		if !signal.Ignored(sig) {
			signal.Notify(s.signals, sig)
		}
	}
	defer signal.Stop(s.signals)
	code, err := s.runAll(commands)
	// A runner may stop cleanly when told to, but its tests have not all passed.
	if s.stopped() {
		code = firstFailure(code, 128+int(s.stop))
		if s.Observer != nil {
			s.Observer.Interrupted()
		}
	}
	return code, err
}

// A session is one call of Run.
type session struct {
	RunOptions
	ctx     context.Context
	signals chan os.Signal
	// stop is the first signal that was received, or 0.
	stop syscall.Signal
	// driving is set during a command's drive, which may run others.
	driving bool
}

func (s *session) runAll(commands []Command) (int, error) {
	first := 0
	var errs []error
	for _, c := range commands {
		if s.stopped() {
			break
		}
		for _, note := range c.allNotes() {
			s.warn(note)
		}
		drive := c.drive
		if drive == nil {
			drive = (*session).run
		}
		nested := s.driving
		s.driving = true
		code, err := drive(s, c)
		if s.driving = nested; !nested && s.Observer != nil {
			s.Observer.Finished(code, err)
		}
		first = firstFailure(first, code)
		// The commands of one runner all fail to start for the same reason.
		if err != nil && (len(errs) == 0 || errs[len(errs)-1].Error() != err.Error()) {
			errs = append(errs, err)
		}
	}
	return first, errors.Join(errs...)
}

func firstFailure(earlier, later int) int { return cmp.Or(earlier, later) }

// run starts the command itself, whatever its drive.
func (s *session) run(c Command) (int, error) {
	s.announce(c)
	return s.runUnannounced(c)
}

func (s *session) runUnannounced(c Command) (int, error) {
	cmd, err := prepare(s.Root, c)
	if err != nil {
		return 1, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Stdin, s.Stdout, s.Stderr
	if s.Observer == nil {
		return s.execute(c, cmd)
	}
	ended := s.Observer.Starting(cmd)
	code, err := s.execute(c, cmd)
	ended(code)
	return code, err
}

// capture runs a command out of the user's sight, and returns its output.
func (s *session) capture(c Command) ([]byte, int, error) {
	cmd, err := prepare(s.Root, c)
	if err != nil {
		return nil, 1, err
	}
	var out bytes.Buffer
	cmd.Stdout = &out
	code, err := s.execute(c, cmd)
	return out.Bytes(), code, err
}

func (s *session) stopped() bool {
	select {
	case sig := <-s.signals:
		s.note(sig)
	default:
		if s.ctx.Err() != nil {
			s.note(syscall.SIGTERM)
		}
	}
	return s.stop != 0
}

func (s *session) note(sig os.Signal) {
	if number, ok := sig.(syscall.Signal); ok && s.stop == 0 {
		s.stop = number
	}
}

func (s *session) announce(c Command) {
	if s.Announce != nil {
		s.Announce(c)
	}
}

func (s *session) warn(message string) {
	if s.Warn != nil {
		s.Warn(message)
	}
}

// some names the first of several files for a message.
func some(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	return fmt.Sprintf("%s and %d more", files[0], len(files)-1)
}

func folderName(dir string) string {
	if dir == "." {
		return "the project's root"
	}
	return dir
}
