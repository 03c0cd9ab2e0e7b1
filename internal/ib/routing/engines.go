package routing

import (
	"errors"
	"fmt"
	"slices"
)

// routeBalanced takes a tree as it stands, if that makes no route longer.
func routeBalanced(p *pattern, _ Request) (routes, error) {
	rank := p.byLevel()
	if m := p.totalHops(rank); m.connects() && m.hops == p.totalHops(nil).hops {
		return p.follow(rank, everyEntry), nil
	}
	return p.orByDimension(p.follow(p.search(shortestFirst), everyEntry)), nil
}

func routeDeadlockFree(p *pattern, _ Request) (routes, error) {
	return p.orByDimension(p.follow(p.search(lightestFirst), everyEntry)), nil
}

// orByDimension returns routes in dimension order if the fabric is a grid and they are lighter than the given ones.
func (p *pattern) orByDimension(best routes) routes {
	for _, g := range p.gridRules() {
		r := p.follow(g, everyEntry)
		if p.fillHoles(&r) == nil && p.busiest(&r) < p.busiest(&best) {
			best = r
		}
	}
	return best
}

// likeliestMisplaced blames a cable between two leaves, if there is one: it lifts one of them a level, whose good uplinks then look sideways.
func (p *pattern) likeliestMisplaced(sideways int32) int32 {
	fewerHosts := func(c int32) int32 { return min(p.hosts[p.channels[c].from], p.hosts[p.channels[c].to]) }
	blamed := sideways
	for c := range int32(len(p.channels)) {
		if fewerHosts(c) > fewerHosts(blamed) && 2*fewerHosts(c) > slices.Max(p.hosts) {
			blamed = c
		}
	}
	return blamed
}

func routeRearrangeable(p *pattern, request Request) (routes, error) {
	if c := p.sideways(); c != none {
		c = p.likeliestMisplaced(c)
		return routes{}, fmt.Errorf("the fabric is no fat tree: %q and %q are linked although they are on one level; %s",
			p.node(p.channels[c].from).Description, p.node(p.channels[c].to).Description, nonCompute("one of them serves"))
	}
	if found := p.stages(); request.Stages != 0 && found != request.Stages {
		return routes{}, fmt.Errorf("the topology is set to %d stages, but the fabric has %d", request.Stages, found)
	}
	r, err := p.followMostly(p.byLevel(), displacedOnly, "goes up the tree and then down")
	if err != nil {
		return routes{}, fmt.Errorf("the fabric is no whole fat tree: %w", err)
	}
	return r, nil
}

// sideways returns a channel of the tree that stays on its level, or none.
func (p *pattern) sideways() int32 {
	return int32(slices.IndexFunc(p.channels, func(c channel) bool {
		return p.level[c.from] == p.level[c.to] && !p.aside[c.from] && !p.aside[c.to]
	}))
}

func (p *pattern) stages() int { return 2*int(p.topLevel()) + 1 }

func routeUpDown(p *pattern, request Request) (routes, error) {
	var roots []int32
	for _, guid := range request.Spines {
		if index, found := p.graph.Find(guid); found && p.switchOf[index] != none {
			roots = append(roots, p.switchOf[index])
		}
	}
	if len(request.Spines) > 0 && len(roots) == 0 {
		return routes{}, errors.New("none of the switches in the spine list is in the fabric")
	}
	if len(roots) > 0 {
		return p.followMostly(p.asideLast(p.fromRoots(roots...)), everyEntry, "goes up toward the listed spines and then down")
	}
	if rank := p.byLevel(); p.totalHops(rank).connects() {
		return p.follow(rank, everyEntry), nil
	}
	var candidates []ranking
	for _, root := range p.promisingRoots(1) {
		candidates = append(candidates, p.fromRoots(root))
	}
	return p.follow(p.bestRanking(candidates, shortestFirst), everyEntry), nil
}
