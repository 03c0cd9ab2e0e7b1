// Package lostlinks remembers the links that have gone, with the names that their ends had.
// The alarms alone do not tell those, nor which links went with a switch.
package lostlinks

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

const (
	storeFile   = "lost-links.json"
	storeFormat = 1
	// maxUntold ends a loss that has no alarm to clear, as when the link is up but its far end is silent.
	maxUntold = 24 * time.Hour
)

// Options are what a tracker works with.
type Options struct {
	Events *event.Log
	// Folder may be nil.
	Folder *state.Folder
	Now    func() time.Time
	// Directory names the nodes of a look.
	Directory func(Look) *naming.Directory
	// Last is the last look of an earlier run, or zero.
	Last Look
}

// Look is the fabric as one sweep or scan found it.
type Look struct {
	Graph *topology.Graph
	Self  mad.GUID
}

// Tracker keeps a lost link until one of its ports has a link again, or its alarm is cleared by hand.
type Tracker struct {
	options     Options
	unsubscribe func()
	working     sync.WaitGroup

	// queue has the looks that are yet to be compared. Its lock is taken under mu.
	queue struct {
		sync.Mutex
		looks []Look
	}

	// mu is held while the file is written.
	mu   sync.Mutex
	last Look
	// lost is by the key of a link.
	lost map[string]loss
}

type loss struct {
	Link Link `json:"ends"`
	// Untold is since when no alarm has told of it, and zero while one does.
	Untold time.Time `json:"untold,omitzero"`
}

type stored struct {
	Format int    `json:"format"`
	Links  []loss `json:"links"`
}

// Open returns a tracker with what an earlier one stored.
func Open(options Options) (*Tracker, error) {
	var all stored
	_, err := options.Folder.ReadJSON(storeFile, storeFormat, &all)
	if err != nil {
		all.Links = nil
	}
	if err := options.Folder.SetAside(storeFile, err, "the metrics know lost links only by their alarms"); err != nil {
		return nil, err
	}
	t := &Tracker{options: options, last: options.Last, lost: map[string]loss{}}
	t.options.Last = Look{}
	for _, l := range all.Links {
		t.lost[l.Link.key()] = l
	}
	t.unsubscribe = options.Events.Subscribe(func(e event.Event) {
		if e.Kind == event.Resolved && e.Cleared.IsLoss() {
			t.dismiss(e.Key)
		}
	})
	return t, nil
}

// Close returns once all is stored. No call of See may follow it.
func (t *Tracker) Close() error {
	t.unsubscribe()
	t.working.Wait()
	return nil
}

// See takes in a look. It waits neither for the comparison nor for the disk.
func (t *Tracker) See(look Look) {
	t.queue.Lock()
	defer t.queue.Unlock()
	if t.queue.looks = append(t.queue.looks, look); len(t.queue.looks) == 1 {
		t.working.Go(func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.update()
		})
	}
}

// LackingIn returns the links that a view of the fabric lacks, in order. The view may be newer or older than the last look.
func (t *Tracker) LackingIn(names *naming.Directory) (links []Link) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.update()
	all := maps.Clone(t.lost)
	t.addMissing(all, names.Graph)
	alarms, _ := t.alarms()
	for _, a := range alarms {
		if _, known := all[a.Key]; !known && a.Kind == event.LinkDown {
			if link, ok := linkOf(a, names); ok {
				all[a.Key] = loss{Link: link}
			}
		}
	}
	// A port has one series, even if two cables that it had are missing.
	taken := map[survey.Port]bool{}
	for _, l := range inOrder(all) {
		if a, b := l.Link[0].socket(), l.Link[1].socket(); isFreeIn(names.Graph, a, b) && !taken[a] && !taken[b] {
			links, taken[a], taken[b] = append(links, l.Link), true, true
		}
	}
	return links
}

// Forget drops all links, for the fabric is now another.
func (t *Tracker) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takeLooks()
	t.last = Look{}
	clear(t.lost)
	t.store()
}

// alarms returns those of lost links and switches, and their keys.
func (t *Tracker) alarms() (alarms []event.Alarm, keys map[string]bool) {
	keys = map[string]bool{}
	for _, a := range t.options.Events.Alarms() {
		if a.IsLoss() {
			alarms, keys[a.Key] = append(alarms, a), true
		}
	}
	return alarms, keys
}

func (t *Tracker) takeLooks() (looks []Look) {
	t.queue.Lock()
	defer t.queue.Unlock()
	looks, t.queue.looks = t.queue.looks, nil
	return looks
}

func (t *Tracker) update() {
	before := maps.Clone(t.lost)
	for _, look := range t.takeLooks() {
		t.addMissing(t.lost, look.Graph)
		if t.last.Graph != nil && !shareANode(t.last.Graph, look.Graph) {
			clear(t.lost)
		}
		t.last = look
		maps.DeleteFunc(t.lost, func(_ string, l loss) bool { return !isFreeIn(look.Graph, l.Link[0].socket(), l.Link[1].socket()) })
	}
	t.dropUntold()
	if !maps.Equal(before, t.lost) {
		t.store()
	}
}

func shareANode(a, b *topology.Graph) bool {
	return slices.ContainsFunc(a.Nodes, func(n topology.Node) bool {
		_, found := b.Find(n.GUID)
		return found
	})
}

func (t *Tracker) dropUntold() {
	now := t.options.Now()
	_, told := t.alarms()
	for key, l := range t.lost {
		switch {
		case l.Link.isToldBy(told):
			t.lost[key] = loss{Link: l.Link}
		case l.Untold.IsZero():
			t.lost[key] = loss{l.Link, now}
		case now.Sub(l.Untold) > maxUntold:
			delete(t.lost, key)
		}
	}
}

// addMissing adds the links of the last look that a graph lacks.
func (t *Tracker) addMissing(to map[string]loss, now *topology.Graph) {
	was := t.last.Graph
	if was == nil || was == now {
		return
	}
	names := sync.OnceValue(func() *naming.Directory { return t.options.Directory(t.last) })
	for a, b := range was.Cables() {
		if isFreeIn(now, survey.At(was, a), survey.At(was, b)) {
			link := join(Describe(names(), a), Describe(names(), b))
			to[link.key()] = loss{Link: link}
		}
	}
}

// dismiss drops the links of an alarm that was cleared by hand, but not those that another alarm tells of.
func (t *Tracker) dismiss(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.update()
	_, told := t.alarms()
	dismissed := map[string]bool{key: true}
	maps.DeleteFunc(t.lost, func(_ string, l loss) bool { return l.Link.isToldBy(dismissed) && !l.Link.isToldBy(told) })
	t.store()
}

func inOrder(losses map[string]loss) []loss {
	return slices.SortedFunc(maps.Values(losses), func(a, b loss) int {
		return cmp.Or(a.Link[0].Compare(b.Link[0]), a.Link[1].Compare(b.Link[1]))
	})
}

func (t *Tracker) store() {
	if len(t.lost) == 0 {
		t.options.Folder.Discard(storeFile)
		return
	}
	_ = t.options.Folder.KeepJSON(storeFile, stored{storeFormat, inOrder(t.lost)}) // the folder reports what it could not store
}
