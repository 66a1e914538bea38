package watch

import (
	"context"
	"log/slog"
)

// libraryHandler passes on the errors of controller-runtime and client-go. What they call information is debugging here.
type libraryHandler struct{ slog.Handler }

func (h libraryHandler) Enabled(ctx context.Context, level slog.Level) bool {
	if level < slog.LevelWarn {
		level += slog.LevelDebug - slog.LevelInfo
	}
	return h.Handler.Enabled(ctx, level)
}

func (h libraryHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return libraryHandler{h.Handler.WithAttrs(attrs)}
}

func (h libraryHandler) WithGroup(name string) slog.Handler {
	return libraryHandler{h.Handler.WithGroup(name)}
}
