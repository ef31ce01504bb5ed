package extractor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Marker is a variable that every program gets, so that one which starts winnow
// is not started again by it.
const Marker = "WINNOW_IN_EXTRACTOR"

const (
	// maxStops is how often a Program may have to be stopped before it is given up.
	maxStops  = 3
	maxOutput = 8 << 20
	// maxComplaint bounds what is kept of the end of standard error.
	maxComplaint = 4 << 10
	// pipeWait bounds the wait for a child that has got away with the program's output.
	pipeWait = time.Second
)

// ErrGivenUp is the error of a Program that is not started any more. It completes "the program ...".
var ErrGivenUp = fmt.Errorf("had to be stopped %d times", maxStops)

// run returns the program's output. An error completes "the program ...".
func (p *Program) run(ctx context.Context, input []byte) ([]byte, error) {
	if p.stops.Load() >= maxStops {
		return nil, ErrGivenUp
	}
	running, stop := context.WithTimeout(ctx, p.Timeout)
	defer stop()
	output, complaint := &boundedOutput{stop: stop}, &lastOutput{}
	cmd := exec.CommandContext(running, p.Path)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), Marker+"=1")
	held, err := runAlone(cmd, input, output, complaint)
	if held || err != nil && running.Err() != nil || output.exceeded {
		p.stops.Add(1)
	}
	switch {
	case output.exceeded:
		return nil, fmt.Errorf("printed more than %d MB", maxOutput>>20)
	case err == nil:
		return output.data, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case running.Err() != nil:
		return nil, fmt.Errorf("timed out after %v (WINNOW_EXTRACTOR_TIMEOUT gives it more seconds)", p.Timeout)
	case cmd.ProcessState == nil:
		return nil, fmt.Errorf("could not be started (%w; check its #! line, and that it has no CRLF)", err)
	default:
		return nil, fmt.Errorf("ended with %w%s", err, complaint.lastLine())
	}
}

// runAlone is Cmd.Run, but ends the program's children with it, where Run would
// wait for them to close its streams. Held is set if one got away and kept them open.
func runAlone(cmd *exec.Cmd, input []byte, stdout, stderr io.Writer) (held bool, err error) {
	var ours, theirs []*os.File
	closeAll := func(files []*os.File) {
		for _, file := range files {
			_ = file.Close()
		}
	}
	defer func() { closeAll(append(ours, theirs...)) }()
	for range 2 {
		read, write, err := os.Pipe()
		if err != nil {
			return false, err
		}
		ours, theirs = append(ours, read), append(theirs, write)
	}
	cmd.Stdout, cmd.Stderr = theirs[0], theirs[1]
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	killLeftovers := killWithChildren(cmd)
	if err := cmd.Start(); err != nil {
		return false, err
	}
	closeAll(theirs)
	var streams sync.WaitGroup
	// A program need not read its input.
	streams.Go(func() { _, _ = stdin.Write(input); _ = stdin.Close() })
	streams.Go(func() { _, _ = io.Copy(stdout, ours[0]) })
	streams.Go(func() { _, _ = io.Copy(stderr, ours[1]) })
	err = cmd.Wait()
	killLeftovers()
	patience := time.AfterFunc(pipeWait, func() { closeAll(ours) })
	streams.Wait()
	return !patience.Stop(), err
}

// A boundedOutput stops the program that writes too much to it.
type boundedOutput struct {
	data     []byte
	exceeded bool
	stop     func()
}

func (o *boundedOutput) Write(data []byte) (int, error) {
	if o.exceeded = o.exceeded || len(o.data)+len(data) > maxOutput; o.exceeded {
		o.stop()
	} else {
		o.data = append(o.data, data...)
	}
	return len(data), nil
}

// A lastOutput keeps the end of what is written to it.
type lastOutput struct{ data []byte }

func (o *lastOutput) Write(data []byte) (int, error) {
	o.data = append(o.data, data...)
	o.data = o.data[max(0, len(o.data)-maxComplaint):]
	return len(data), nil
}

func (o *lastOutput) lastLine() string {
	data := bytes.TrimSpace(o.data)
	if len(data) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%.200q)", data[bytes.LastIndexByte(data, '\n')+1:])
}
