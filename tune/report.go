package tune

import "context"

// writeReport writes the report of an install.
func (s *session) writeReport(ctx context.Context) error { return ctx.Err() }
