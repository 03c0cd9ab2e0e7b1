package image

import (
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/event"
)

// change is a record in the making, and the events to add once it is stored.
type change struct {
	store *Store
	record
	events []event.Event
	// silent marks a change that must be stored even if it has no event.
	silent bool
}

func (s *Store) begin() *change { return &change{store: s, record: *s.current.Load()} }

func (c *change) tell(kind event.Kind, format string, args ...any) {
	c.events = append(c.events, event.Event{Kind: kind, Message: fmt.Sprintf(format, args...)})
}

func (c *change) commit() error {
	if len(c.events) == 0 && !c.silent {
		return nil
	}
	if err := c.store.commit(c.record); err != nil {
		return err
	}
	for _, e := range c.events {
		c.store.events.Add(e.Kind, e.Message)
	}
	return nil
}

// Boot activates what waits among some kinds, if it passes its check, and
// falls back from active software that does not.
func (s *Store) Boot(kinds []Kind) error {
	c := s.begin()
	var activated []Kind
	for _, kind := range kinds {
		shelf := c.shelf(kind)
		if !shelf.Waits() {
			continue
		}
		next := &shelf.Banks[shelf.Next]
		if !s.check(next) {
			c.tellFallback(*next, shelf.Next, shelf.Running())
			shelf.cancel()
			continue
		}
		shelf.activate()
		activated = append(activated, kind)
		if !shelf.Unfinished { // otherwise Finish tells, once the chips have it
			c.tellActive(kind)
		}
	}
	if activated != nil {
		c.Latest, c.silent = activated, true
	}
	if !slices.Contains(activated, Software) {
		c.checkSoftware()
	}
	return c.commit()
}

func (c *change) tellActive(kind Kind) {
	shelf := c.shelf(kind)
	c.tell(event.ImageActivated, "%s %s in bank %s is active", kind, shelf.Running().Version, BankName(shelf.Active))
}

// Finish notes that every chip has followed the active firmware bank.
func (s *Store) Finish() error {
	c := s.begin()
	c.Firmware.Unfinished = false
	c.tellActive(Firmware)
	return c.commit()
}

func (c *change) checkSoftware() {
	shelf := &c.Software
	active, idle := shelf.Active, 1-shelf.Active
	if c.store.check(&shelf.Banks[active]) {
		return
	}
	if !c.store.check(&shelf.Banks[idle]) {
		// The factory image is part of the program, and so always to be had.
		shelf.Banks[idle] = factoryShelf(Software).Banks[0]
	}
	shelf.Active, shelf.Next = idle, idle
	c.tellFallback(shelf.Banks[active], active, shelf.Running())
}

func (c *change) tellFallback(failed Bank, bank int, instead Image) {
	c.tell(event.ImageFallback, "%s %s in bank %s failed its check (%s); falling back to %s", failed.Kind, failed.Version, BankName(bank), failed.Fault, instead.Version)
}

// Rollback withdraws an update that waits, or else makes the idle bank the
// active one; it returns the kinds for which it did the latter. Without kinds
// it takes back the latest step.
func (s *Store) Rollback(kinds []Kind) (turned []Kind, err error) {
	c := s.begin()
	if len(kinds) == 0 {
		kinds = slices.DeleteFunc(slices.Clone(Kinds), func(kind Kind) bool { return !c.shelf(kind).Waits() })
	}
	if len(kinds) == 0 {
		kinds = c.Latest
	}
	if len(kinds) == 0 {
		return nil, errors.New("there is no earlier image to go back to")
	}
	for _, kind := range kinds {
		shelf := c.shelf(kind)
		if shelf.Waits() {
			c.tell(event.ImageRolledBack, "%s %s is withdrawn; %s stays active", kind, shelf.Banks[shelf.Next].Version, shelf.Running().Version)
			if shelf.Next != shelf.Active {
				// Otherwise the next rollback would go "back" to an image that never ran.
				shelf.Banks[shelf.Next] = Bank{}
			}
			shelf.cancel()
			continue
		}
		left := shelf.Running().Version
		s.check(&shelf.Banks[1-shelf.Active])
		if err := shelf.turnBack(); err != nil {
			return nil, fmt.Errorf("%s: %w", kind, err)
		}
		shelf.activate()
		turned = append(turned, kind)
		c.Latest = turned
		verb := "is"
		if shelf.Unfinished {
			verb = "goes"
		}
		c.tell(event.ImageRolledBack, "%s %s back from %s to %s in bank %s", kind, verb, left, shelf.Running().Version, BankName(shelf.Active))
	}
	return turned, c.commit()
}
