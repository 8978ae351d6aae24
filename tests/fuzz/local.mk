# These link only with clang's libFuzzer. tests/fuzz/run builds them.
EXTRA_PROGRAMS =
fuzz_shared = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/json_syntax.c \
	tests/fuzz/token.c tests/fuzz/token.h
fuzz_provider = tests/fuzz/provider.c tests/fuzz/provider.h $(fuzz_shared)
fuzz_site = tests/fuzz/site.c tests/fuzz/site.h $(fuzz_shared)

EXTRA_PROGRAMS += tests/fuzz/anthropic-fuzzer
tests_fuzz_anthropic_fuzzer_SOURCES = tests/fuzz/anthropic.c $(fuzz_provider)
tests_fuzz_anthropic_fuzzer_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=fetch_post

EXTRA_PROGRAMS += tests/fuzz/envelope-fuzzer
tests_fuzz_envelope_fuzzer_SOURCES = tests/fuzz/envelope.c $(fuzz_site)
tests_fuzz_envelope_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += tests/fuzz/jwt-fuzzer
tests_fuzz_jwt_fuzzer_SOURCES = tests/fuzz/jwt.c $(fuzz_shared)
tests_fuzz_jwt_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += tests/fuzz/openai-fuzzer
tests_fuzz_openai_fuzzer_SOURCES = tests/fuzz/openai.c $(fuzz_provider)
tests_fuzz_openai_fuzzer_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=fetch_post

EXTRA_PROGRAMS += tests/fuzz/request-fuzzer
tests_fuzz_request_fuzzer_SOURCES = tests/fuzz/request.c $(fuzz_site)
tests_fuzz_request_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += tests/fuzz/rules-fuzzer
tests_fuzz_rules_fuzzer_SOURCES = tests/fuzz/rules.c $(fuzz_site)
tests_fuzz_rules_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += tests/fuzz/slack-fuzzer
tests_fuzz_slack_fuzzer_SOURCES = tests/fuzz/slack.c $(fuzz_shared)
tests_fuzz_slack_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += tests/fuzz/sql-fuzzer
tests_fuzz_sql_fuzzer_SOURCES = tests/fuzz/sql.c $(fuzz_site)
tests_fuzz_sql_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_DIST += tests/fuzz/run tests/fuzz/dictionaries tests/fuzz/findings tests/fuzz/seeds
