libtablechat_a_SOURCES += \
	src/http/auth.c src/http/auth.h \
	src/http/bearer.c src/http/bearer.h \
	src/http/confirmations.c \
	src/http/conversations.c \
	src/http/export.c \
	src/http/gateway.c src/http/gateway.h \
	src/http/generation.c src/http/generation.h \
	src/http/handlers.h \
	src/http/health.c \
	src/http/mcp.c \
	src/http/mcp_methods.c src/http/mcp_methods.h \
	src/http/jwks.c src/http/jwks.h \
	src/http/jwt.c src/http/jwt.h \
	src/http/media.c \
	src/http/origin.c src/http/origin.h \
	src/http/page.c \
	src/http/probe.c src/http/probe.h \
	src/http/request.c src/http/request.h \
	src/http/responder.c src/http/responder.h \
	src/http/response.c src/http/response.h \
	src/http/routes.c src/http/routes.h \
	src/http/session.c \
	src/http/slack.c \
	src/http/sse.c src/http/sse.h \
	src/http/stop.c src/http/stop.h \
	src/http/worker.c src/http/worker.h
