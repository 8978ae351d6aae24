if HAVE_CMOCKA
include tests/unit/base.mk
include tests/unit/config.mk
include tests/unit/db.mk
include tests/unit/schema.mk
include tests/unit/sql.mk
include tests/unit/data.mk
include tests/unit/llm.mk
include tests/unit/chat.mk
include tests/unit/http.mk
include tests/unit/slack.mk
endif

check_PROGRAMS += tests/support/gate-driver
tests_support_gate_driver_SOURCES = tests/support/gate-driver.c

# The responder with an arena that calls malloc() every time, so that each allocation can fail.
check_PROGRAMS += tests/support/unpooled.fcgi
tests_support_unpooled_fcgi_SOURCES = cgi-bin/main.c src/base/arena.c
tests_support_unpooled_fcgi_CPPFLAGS = $(AM_CPPFLAGS) -DARENA_UNPOOLED

# `make check ONLY='word ...'` runs only the test files whose path holds one of the words.
check-local: $(check_PROGRAMS) $(bin_PROGRAMS) $(pkglibexec_PROGRAMS)
	@TABLECHAT_BUILD='$(abs_top_builddir)' node '$(top_srcdir)/tests/run.mjs' $(ONLY)

# The totals are the last line, with no "Leaving directory" after them.
GNUMAKEFLAGS = --no-print-directory

bench_programs = tests/bench/bare-cgi tests/bench/process-driver \
	tests/bench/query-driver tests/bench/stitch-driver
check_PROGRAMS += $(bench_programs)
stopwatch = tests/bench/stopwatch.c tests/bench/stopwatch.h
tests_bench_bare_cgi_SOURCES = tests/bench/bare-cgi.c
tests_bench_process_driver_SOURCES = tests/bench/process-driver.c $(stopwatch)
tests_bench_query_driver_SOURCES = tests/bench/query-driver.c $(stopwatch)
tests_bench_stitch_driver_SOURCES = tests/bench/stitch-driver.c $(stopwatch)

# `make bench ONLY='word ...'` likewise.
bench: $(bench_programs) $(bin_PROGRAMS) $(pkglibexec_PROGRAMS)
	@TABLECHAT_BUILD='$(abs_top_builddir)' node '$(top_srcdir)/tests/bench/run.mjs' $(ONLY)

.PHONY: bench

EXTRA_DIST += tests/run.mjs tests/e2e tests/slow tests/standin

# Programs are built in these folders, so in EXTRA_DIST they would bring their objects along.
dist-tests:
	for folder in tests/bench tests/bench/baseline tests/support; do \
	    $(MKDIR_P) '$(distdir)'/$$folder || exit; \
	    for file in '$(srcdir)'/$$folder/*; do \
	        case $$file in *.c | *.json | *.mjs) cp -fp "$$file" '$(distdir)'/$$folder || exit ;; esac; \
	    done; \
	done
