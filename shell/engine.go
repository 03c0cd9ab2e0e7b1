package shell

import (
	"io"
	"slices"

	"github.com/chzyer/readline"
)

// engine is the line being edited. The readline library keeps the buffer, the
// kill ring and the history with its search, and gives each key its meaning.
//
// It is kept from all else, since it was made for one process with one
// terminal. It sees only keys that are known to be safe, one at a time, never
// Enter, Ctrl-C, Ctrl-D, Ctrl-Z or Tab, and it draws nothing: its redraw of the
// whole line at each key is what breaks scripts that wait for a prompt.
type engine struct {
	library *readline.Instance
	keys    *io.PipeWriter
	// Each key takes one step from here, and puts one state into settled.
	steps   chan step
	settled chan lineState

	lineState
}

type lineState struct {
	line   []rune
	cursor int
}

// step runs on the library's goroutine once it has handled a key, and may replace the outcome.
type step func(outcome lineState) lineState

func newEngine() (*engine, error) {
	source, keys := io.Pipe()
	e := &engine{keys: keys, steps: make(chan step, 1), settled: make(chan lineState, 1)}
	nothing := func() error { return nil }
	var err error
	// Whatever is left unset would touch the terminal and the signals of the whole process.
	e.library, err = readline.NewEx(&readline.Config{
		Stdin: source, Stdout: io.Discard, Stderr: io.Discard,
		FuncIsTerminal: func() bool { return false }, FuncMakeRaw: nothing, FuncExitRaw: nothing,
		FuncGetWidth: func() int { return defaultColumns }, FuncOnWidthChanged: func(func()) {},
		HistoryLimit: maxHistory, HistorySearchFold: true, DisableAutoSaveHistory: true,
		Listener: readline.FuncListener(e.afterKey),
	})
	if err != nil {
		return nil, err
	}
	e.library.Terminal.KickRead()
	e.set(nil, 0) // gives the history its first entry, without which a search crashes
	return e, nil
}

func (e *engine) afterKey(line []rune, cursor int, _ rune) ([]rune, int, bool) {
	// Ctrl-T on a line of one character leaves the cursor beyond it.
	state := (<-e.steps)(lineState{line, min(cursor, len(line))})
	own := append([]rune(nil), state.line...)
	e.settled <- state
	return own, state.cursor, true
}

func (e *engine) send(key string, then step) {
	e.steps <- then
	_, _ = io.WriteString(e.keys, key) // only close closes the pipe
	e.lineState = <-e.settled
}

// press gives the library one key.
func (e *engine) press(key rune) {
	e.send(string(key), func(outcome lineState) lineState { return outcome })
}

// set replaces the line, and ends any search.
func (e *engine) set(line []rune, cursor int) {
	e.send(string(rune(ctrlE)), func(lineState) lineState { return lineState{line, cursor} })
}

// accept puts an entry, unless it is empty, into the history, and starts a new line.
func (e *engine) accept(entry string) {
	e.send(string(rune(ctrlE)), func(lineState) lineState {
		// Saving nothing goes back to the end of the history. Otherwise the library
		// would store a recalled line as it was edited, secrets included.
		_ = e.library.SaveHistory("")
		if entry != "" {
			_ = e.library.SaveHistory(entry) // can only fail on a history file
		}
		return lineState{}
	})
}

// replaceHistory keeps the line.
func (e *engine) replaceHistory(entries []string) {
	line := e.lineState
	e.send(string(rune(ctrlE)), func(lineState) lineState {
		e.library.ResetHistory()
		for _, entry := range entries {
			_ = e.library.SaveHistory(entry) // can only fail on a history file
		}
		return line
	})
}

// remove takes a part out of the line.
func (e *engine) remove(start, end int) {
	e.set(slices.Concat(e.line[:start], e.line[end:]), start)
}

// kill is remove into the kill ring. The library's own keys for that wipe the
// rest of the line along with its first word, and empty the ring at the line's end.
func (e *engine) kill(start, end int) {
	line := e.line
	e.set(line[start:end], end-start)
	e.press(ctrlU)
	e.line = line
	e.remove(start, end)
}

// close ends the library's goroutines. One would wait for ever to hand over a
// line that is not empty, or its last error if Instance.Close took the room for it.
func (e *engine) close() {
	e.set(nil, 0)
	_ = e.keys.Close()
	_ = e.library.Terminal.Close()
}
