package escape

import (
	"errors"
	"strings"
)

// Error returns the error's message with a line for each error that errors.Join has joined, at any depth. Any other
// newline is part of a name or of a server's message, and is escaped.
func Error(err error) string {
	message := err.Error()
	causes := []error{errors.Unwrap(err)}
	joined, isJoined := err.(interface{ Unwrap() []error })
	if isJoined {
		causes = joined.Unwrap()
	}
	var out strings.Builder
	for _, cause := range causes {
		if cause == nil {
			continue
		}
		before, after, found := strings.Cut(message, cause.Error())
		if !found {
			continue
		}
		if !isJoined || before != "\n" {
			before = Line(before)
		}
		out.WriteString(before + Error(cause))
		message = after
	}
	return out.String() + Line(message)
}
