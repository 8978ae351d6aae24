libtablechat_a_SOURCES += \
	src/base/arena.c src/base/arena.h \
	src/base/buf.c src/base/buf.h \
	src/base/clock.c src/base/clock.h \
	src/base/crypto.c src/base/crypto.h \
	src/base/error.c src/base/error.h \
	src/base/fetch.c src/base/fetch.h \
	src/base/file.c src/base/file.h \
	src/base/first.h \
	src/base/job.c src/base/job.h \
	src/base/js.c src/base/js.h \
	src/base/log.c src/base/log.h \
	src/base/markdown.c src/base/markdown.h \
	src/base/phrase.c src/base/phrase.h \
	src/base/problems.c src/base/problems.h \
	src/base/signature.c src/base/signature.h \
	src/base/text.c src/base/text.h \
	src/base/thread.c src/base/thread.h \
	src/base/watch.c src/base/watch.h \
	src/base/zone.c src/base/zone.h
