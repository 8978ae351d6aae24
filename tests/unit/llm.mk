check_PROGRAMS += tests/unit/llm_sse_test
tests_unit_llm_sse_test_SOURCES = tests/unit/llm_sse_test.c
tests_unit_llm_sse_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/llm_anthropic_test
tests_unit_llm_anthropic_test_SOURCES = tests/unit/llm_anthropic_test.c
tests_unit_llm_anthropic_test_LDADD = $(unit_libs)
