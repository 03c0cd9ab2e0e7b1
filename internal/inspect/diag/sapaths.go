package diag

import (
	"context"

	"isrsh/internal/ib/mad"
)

// Paths returns the path records between two LIDs.
func (sa SA) Paths(ctx context.Context, from, to uint16) ([]mad.PathRecord, error) {
	return recordsLike(ctx, sa, &mad.PathRecord{SLID: from, DLID: to}, mad.PathBySLID|mad.PathByDLID)
}

// PathsLike returns the path records for a query.
func (sa SA) PathsLike(ctx context.Context, like *mad.PathRecord, named mad.Components) ([]mad.PathRecord, error) {
	return recordsLike(ctx, sa, like, named)
}

// Broadcast returns a partition's IPoIB broadcast group, or nil if it has none.
func (sa SA) Broadcast(ctx context.Context, pkey uint16) (*mad.MemberRecord, error) {
	pkey |= mad.FullMember
	like := mad.MemberRecord{MGID: mad.GID{0xff, 0x12, 0x40, 0x1b, byte(pkey >> 8), byte(pkey), 12: 0xff, 0xff, 0xff, 0xff}}
	records, err := recordsLike(ctx, sa, &like, mad.MemberByMGID)
	if len(records) == 0 {
		return nil, err
	}
	return &records[0], err
}
