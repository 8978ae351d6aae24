base_fixture = tests/unit/base_fixture.c tests/unit/base_fixture.h

check_PROGRAMS += tests/unit/base_crypto_test
tests_unit_base_crypto_test_SOURCES = tests/unit/base_crypto_test.c $(base_fixture)
tests_unit_base_crypto_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_file_test
tests_unit_base_file_test_SOURCES = tests/unit/base_file_test.c $(base_fixture)
tests_unit_base_file_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_job_test
tests_unit_base_job_test_SOURCES = tests/unit/base_job_test.c $(base_fixture)
tests_unit_base_job_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_js_test
tests_unit_base_js_test_SOURCES = tests/unit/base_js_test.c $(base_fixture)
tests_unit_base_js_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_log_test
tests_unit_base_log_test_SOURCES = tests/unit/base_log_test.c $(base_fixture)
tests_unit_base_log_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_memory_test
tests_unit_base_memory_test_SOURCES = tests/unit/base_memory_test.c $(base_fixture)
tests_unit_base_memory_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_phrase_test
tests_unit_base_phrase_test_SOURCES = tests/unit/base_phrase_test.c $(base_fixture)
tests_unit_base_phrase_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/base_text_test
tests_unit_base_text_test_SOURCES = tests/unit/base_text_test.c $(base_fixture)
tests_unit_base_text_test_LDADD = $(unit_libs)
