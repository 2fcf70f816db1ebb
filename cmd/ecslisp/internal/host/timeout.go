package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ecslisp/ecslisp/lang"
)

// timeoutError is the cause of a context that --timeout ended.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("error[E0910]: the time limit of %v was passed; raise it with --timeout", time.Duration(e))
}

// Within returns a context that ends after limit, or just with ctx if limit is 0.
func Within(ctx context.Context, limit time.Duration) (context.Context, func()) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, timeoutError(limit))
}

// Explain replaces an error that came from the end of ctx with the reason for that end: a signal,
// a closed pipe or --timeout. A timeout's diagnostic is kept, since it shows where the script was.
func Explain(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		if failure, ok := errors.AsType[*lang.Error](err); ok && len(failure.Diagnostics) > 0 && failure.Diagnostics[0].Line > 0 {
			return err
		}
		if _, ok := ctx.Deadline(); ok {
			<-ctx.Done() // a context derived with the same deadline may have ended a moment earlier
			return context.Cause(ctx)
		}
	}
	if cause := context.Cause(ctx); cause != nil && errors.Is(err, context.Canceled) {
		return cause
	}
	return err
}
